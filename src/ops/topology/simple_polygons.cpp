// Covers a face that has holes with few simple polygons.
//
// Each hole goes to the smallest outline round it. A face with holes is triangulated, some of the
// diagonals are chosen as walls, and the triangles between the walls are joined again.
//
//     +-------------------+
//     |   +---+   +---+   |
//     +===+   +===+   +===+    One wall, drawn as ===, leaves two polygons.
//     |   +---+   +---+   |
//     +-------------------+
//
// A wall runs from a ring that is tied, through as many loose holes as it can, and back to a tied
// ring. At first only the outline is tied, and a hole is tied once a wall has passed through it.

#include <map>
#include <set>
#include <unordered_map>

#include "base/geometry.hpp"
#include "ops/topology/bridge_holes.hpp"
#include "ops/topology/outlines.hpp"
#include "snapshot/triangulator.hpp"

namespace kiln::impl {
namespace {

using PositionOf = std::function<Vec3(std::uint32_t)>;

class HoledFace {
 public:
  /// The first ring is the outline.
  HoledFace(const std::vector<Ring>& rings, const PositionOf& position)
      : position_(position), diagonals_(rings.size()), states_(rings.size(), State::loose) {
    for (std::uint32_t ring = 0; ring < rings.size(); ++ring) {
      for (const RingCorner& corner : rings[ring]) ring_of_.try_emplace(corner.id, ring);
      Box3 bounds;
      for (const RingCorner& corner : rings[ring]) bounds.extend(position(corner.id));
      centres_.emplace_back(bounds.center());
    }
    const Outline ids = bridge_holes(rings[0], {rings.begin() + 1, rings.end()}, true);
    std::vector<Vec3> positions(ids.size());
    std::ranges::transform(ids, positions.begin(), position);
    Outline numbers(ids.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    Triangulator().run(positions.data(), numbers.data(), static_cast<std::uint32_t>(ids.size()),
                       [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
                         add({ids[a], ids[b], ids[c]});
                       });
  }

  void divide(std::vector<Outline>& polygons) {
    // A wall reaches the most holes if it starts at the end of a row of them.
    std::vector<std::set<std::uint32_t>> neighbours(diagonals_.size());
    for (std::size_t ring = 1; ring < diagonals_.size(); ++ring) {
      for (const Link& diagonal : diagonals_[ring]) neighbours[ring].insert(ring_of_[diagonal.to]);
    }
    std::ranges::sort(diagonals_[0], {}, [&](const Link& diagonal) {
      return std::tuple(neighbours[ring_of_[diagonal.to]].size(), -squareness(diagonal),
                        diagonal.key());
    });
    states_[0] = State::tied;
    for (std::vector<std::uint32_t> tied{0}; !tied.empty();) {
      const std::uint32_t ring = tied.back();
      tied.pop_back();
      for (const Link& diagonal : diagonals_[ring]) {
        if (state_at(diagonal.to) == State::loose) build_wall(diagonal, tied);
      }
    }
    is_taken_.resize(triangles_.size());
    for (std::uint32_t seed = 0; seed < triangles_.size(); ++seed) {
      if (!is_taken_[seed]) polygons.push_back(grow(seed));
    }
  }

 private:
  enum class State : std::uint8_t { loose, on_wall, tied };

  void add(const Triangle& triangle) {
    if (std::set(triangle.begin(), triangle.end()).size() < 3) return;
    for (std::size_t i = 0; i < 3; ++i) {
      const Link side{triangle[i], triangle[(i + 1) % 3]};
      beyond_[{side.to, side.from}] = {triangles_.size(), triangle[(i + 2) % 3]};
      if (ring_of_[side.from] != ring_of_[side.to]) diagonals_[ring_of_[side.from]].push_back(side);
    }
    triangles_.push_back(triangle);
  }

  State state_at(std::uint32_t id) const { return states_[ring_of_.at(id)]; }

  /// How directly a diagonal leaves the holes at its ends. One that grazes a hole makes a sharp
  /// corner, which a bevel has no room in.
  float squareness(const Link& diagonal) const {
    float least = 1;
    for (const auto& [own, other] :
         {std::pair(diagonal.from, diagonal.to), {diagonal.to, diagonal.from}}) {
      const std::uint32_t ring = ring_of_.at(own);
      const Vec3 outward = (position_(own) - centres_[ring]).normalized();
      if (ring > 0)
        least = std::min(least, outward.dot((position_(other) - position_(own)).normalized()));
    }
    return least;
  }

  /// The squarest of the diagonals that leave the hole that `entry` leads to.
  template <class Accept>
  const Link* way_out(const Link& entry, State to, const Accept& accept) const {
    const Link* best = nullptr;
    for (const Link& exit : diagonals_[ring_of_.at(entry.to)]) {
      if (exit.from != entry.to && state_at(exit.to) == to &&
          (!best || squareness(exit) > squareness(*best)) && accept(exit))
        best = &exit;
    }
    return best;
  }

  /// A wall from what is tied, through as many holes as it can and back, adds only one polygon.
  void build_wall(const Link& first, std::vector<std::uint32_t>& tied) {
    const auto way_back = [&](const Link& entry) {
      return way_out(entry, State::tied, [&](const Link& exit) { return exit.to != first.from; });
    };
    const std::size_t before = tied.size();
    const Link* last = nullptr;
    for (const Link* next = &first; next != nullptr;) {
      last = next;
      const std::uint32_t hole = ring_of_[last->to];
      walls_.insert(last->key());
      states_[hole] = State::on_wall;
      tied.push_back(hole);
      // It goes on only to a hole from which it could still get back.
      next = way_out(*last, State::loose, way_back);
    }
    if (const Link* back = way_back(*last)) walls_.insert(back->key());
    for (const std::uint32_t ring : std::span(tied).subspan(before)) states_[ring] = State::tied;
  }

  /// Takes in each neighbouring triangle that brings a new corner, which keeps the polygon simple.
  Outline grow(std::uint32_t seed) {
    const auto [a, b, c] = triangles_[seed];
    is_taken_[seed] = true;
    std::set<std::uint32_t> corners{a, b, c};
    Outline polygon;
    for (Links sides{{c, a}, {b, c}, {a, b}}; !sides.empty();) {
      const Link side = sides.back();
      sides.pop_back();
      const auto found = beyond_.find({side.from, side.to});
      if (found == beyond_.end() || walls_.contains(side.key()) || is_taken_[found->second.first] ||
          !corners.insert(found->second.second).second) {
        polygon.push_back(side.from);
        continue;
      }
      const auto [triangle, tip] = found->second;
      is_taken_[triangle] = true;
      sides.insert(sides.end(), {{tip, side.to}, {side.from, tip}});
    }
    return polygon;
  }

  const PositionOf& position_;
  std::unordered_map<std::uint32_t, std::uint32_t> ring_of_;
  std::vector<Vec3> centres_;  // By ring.
  std::vector<Triangle> triangles_;
  /// By a directed edge: the triangle on its other side, and that triangle's third corner.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<std::size_t, std::uint32_t>> beyond_;
  std::vector<Links> diagonals_;  // By ring: those that lead to other rings.
  std::vector<State> states_;
  std::set<std::uint64_t> walls_;
  std::vector<bool> is_taken_;
};

struct FlatLoop {
  Outline ids;
  double area = 0;
  Box2 bounds;
  std::vector<Ring> rings;               // Its own, then its holes'.
  std::optional<RingInterior> interior;  // Made when it is first asked.

  bool encloses(const FlatLoop& hole) {
    // A loop of the same size is what fills the hole.
    if (area <= -hole.area * (1 + 1e-9) || !bounds.contains(hole.bounds)) return false;
    if (!interior) interior.emplace(rings[0]);
    for (const RingCorner& corner : hole.rings[0]) {
      if (const std::optional<bool> answer = interior->contains(corner.place)) return *answer;
    }
    return true;
  }
};

}  // namespace

std::vector<Outline> simple_polygons(std::vector<Outline> loops, const PositionOf& position) {
  if (loops.size() < 2) return loops;
  const auto area_of = [&](const Outline& loop) {
    return polygon_normal(loop.size(), [&](std::size_t i) { return position(loop[i]); });
  };
  Vec3d normal = Vec3d::Zero();
  for (const Outline& loop : loops) normal += area_of(loop);
  const auto [u, v] = plane_axes(normal);
  std::vector<FlatLoop> outers;
  std::vector<FlatLoop> holes;
  for (Outline& ids : loops) {
    FlatLoop loop{.area = area_of(ids).dot(normal), .rings = std::vector<Ring>(1)};
    for (const std::uint32_t id : ids) {
      loop.rings[0].push_back({{position(id)[u], position(id)[v]}, id});
      loop.bounds.extend(loop.rings[0].back().place);
    }
    loop.ids = std::move(ids);
    (loop.area < 0 ? holes : outers).push_back(std::move(loop));
  }

  std::vector<Outline> polygons;
  for (FlatLoop& hole : holes) {
    FlatLoop* smallest = nullptr;
    for (FlatLoop& outer : outers) {
      if ((!smallest || outer.area < smallest->area) && outer.encloses(hole)) smallest = &outer;
    }
    if (smallest) {
      smallest->rings.push_back(std::move(hole.rings[0]));
    } else {
      polygons.push_back(std::move(hole.ids));
    }
  }
  for (FlatLoop& outer : outers) {
    if (outer.rings.size() == 1) {
      polygons.push_back(std::move(outer.ids));
    } else {
      HoledFace(outer.rings, position).divide(polygons);
    }
  }
  return polygons;
}

}  // namespace kiln::impl
