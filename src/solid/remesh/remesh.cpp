// Botsch and Kobbelt, "A Remeshing Approach to Multiresolution Modeling" (2004). Each round:
//
//   1. splits the edges that are over 4/3 of the length;
//   2. collapses those that are under 4/5 of it;
//   3. flips edges, to give each point nearer six;
//   4. slides each point toward the middle of its neighbours, and back onto the old surface.

#include <numeric>

#include <kiln/solid/solid.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"
#include "solid/remesh/features.hpp"

namespace kiln {
namespace impl {
namespace {

/// The length that edges should have at each place.
class Sizing {
 public:
  Sizing(const Store& store, const TriangleMesh& mesh, const RemeshOptions& options) {
    double sum = 0;
    for (std::uint32_t side = 0; side < mesh.vertices.size(); ++side)
      sum += mesh.along(side).norm();
    length_ =
        options.edge_length.value_or(sum * mesh.unit / static_cast<double>(mesh.vertices.size()));
    if (!options.scale_by.empty()) {
      const Channel channel(store, Domain::vertex, options.scale_by);
      for (const std::uint32_t vertex : mesh.vertices) {
        scales_.push_back(static_cast<float>(channel[vertex]));
        if (!(scales_.back() > 0 && std::isfinite(scales_.back())))
          fail(ErrorCode::invalid_argument, "a scale must be above 0, and '{}' has {}",
               excerpt(options.scale_by), scales_.back());
      }
    }

    double faces = 0;
    for (std::uint32_t triangle = 0; triangle < mesh.triangle_count() && length_ > 0; ++triangle) {
      const double own = at({triangle, Vec3::Constant(1.0F / 3)}) / mesh.unit;
      const double rim = mesh.along(3 * triangle).norm() + mesh.along(3 * triangle + 1).norm();
      faces += 2.4 * mesh.area_vector(triangle).norm() / (own * own) + rim / own / 4;
    }
    check_face_count(faces, length_, "--edge-length", store.limits);
  }

  float length() const { return static_cast<float>(length_); }
  float at(const Foothold& hold) const {
    const float scale =
        scales_.empty() ? 1 : hold.weights.dot(Vec3(&scales_[std::size_t{3} * hold.triangle]));
    return static_cast<float>(length_ * scale);
  }

 private:
  double length_;
  std::vector<float> scales_;  // By side.
};

class Remesher {
 public:
  Remesher(PliableMesh mesh, const OldSurface& old, const Sizing& sizing)
      : mesh_(std::move(mesh)), old_(old), sizing_(sizing) {
    for (PliableMesh::Point& point : mesh_.points)
      point.length = sizing.at({point.home, Vec3::Unit(point.side % 3)});
    mesh_.compact();
  }

  void run_round(const Progress& progress) {
    // Each pass halves the longest edges, so this is enough for any length that the limits allow.
    constexpr int most_passes = 40;
    std::vector<std::uint32_t> suspects(mesh_.sides.size());
    std::iota(suspects.begin(), suspects.end(), 0);
    for (int pass = 0; pass < most_passes && !suspects.empty(); ++pass) {
      report(progress, 0);
      const std::size_t before = mesh_.sides.size();
      suspects = split_long_edges(suspects);
      // Where a coarse mesh is still growing fast, long slivers would breed more.
      if (pass == 0 || mesh_.sides.size() < before + before / 8) continue;
      flip_to_delaunay();
      suspects.resize(mesh_.sides.size());
      std::iota(suspects.begin(), suspects.end(), 0);
    }
    collapse_short_edges();
    report(progress, 0.5F);
    even_valences();
    relax();
  }

  NewSurface finish() const {
    NewSurface surface;
    std::vector<std::uint32_t> numbers(mesh_.points.size(), no_slot);
    for (const PliableMesh::Side& side : mesh_.sides) {
      if (side.from == no_slot) continue;
      if (numbers[side.from] == no_slot) {
        numbers[side.from] = static_cast<std::uint32_t>(surface.positions.size());
        surface.positions.push_back(mesh_.place(side.from));
        surface.kept_points.push_back(mesh_.points[side.from].old_slot);
      }
      if (surface.corner_points.size() % 3 == 0)
        surface.faces.push_back(Corners::make(surface.corner_points.size(), 3));
      surface.corner_points.push_back(numbers[side.from]);
    }
    return surface;
  }

 private:
  using Hold = PliableMesh::Hold;

  /// Each live edge has one such side.
  bool leads(std::uint32_t side) const {
    return mesh_.is_alive(side) && side < mesh_.sides[side].twin;
  }
  Vec3d between(std::uint32_t a, std::uint32_t b) const {
    return (mesh_.place(b) - mesh_.place(a)).cast<double>();
  }
  /// As a share of what it should be.
  double length_of(std::uint32_t side) const {
    const std::uint32_t a = mesh_.sides[side].from;
    const std::uint32_t b = mesh_.to(side);
    return 2 * between(a, b).norm() / (mesh_.points[a].length + mesh_.points[b].length);
  }

  /// The longest go first. Returns the sides that may still be too long.
  std::vector<std::uint32_t> split_long_edges(std::span<const std::uint32_t> suspects) {
    const auto is_long = [&](std::uint32_t side) {
      return mesh_.sides[side].hold != Hold::fixed && length_of(side) > 4.0 / 3;
    };
    std::vector<std::pair<float, std::uint32_t>> edges;
    for (const std::uint32_t side : suspects) {
      if (leads(side) && is_long(side)) edges.emplace_back(-length_of(side), side);
    }
    std::ranges::sort(edges);
    const auto first_new = static_cast<std::uint32_t>(mesh_.sides.size());
    for (const auto& [rank, side] : edges) {
      if (is_long(side) && !is_under_fixed_side(side) &&
          !is_under_fixed_side(mesh_.sides[side].twin))
        mesh_.split(side);
    }

    // Every edge that has changed has a side in a new triangle, or is the first half of a border.
    std::vector<std::uint32_t> changed;
    for (std::uint32_t side = first_new; side < mesh_.sides.size(); ++side)
      changed.push_back(std::min(side, mesh_.sides[side].twin));
    if (changed.empty()) return changed;
    for (const auto& [rank, side] : edges)
      changed.push_back(std::min(side, mesh_.sides[side].twin));
    return changed;
  }

  /// No splitting could shorten the edges of a triangle whose long side must stay.
  bool is_under_fixed_side(std::uint32_t side) const {
    if (side == no_slot) return false;
    const auto outweighs = [&](std::uint32_t other) {
      return mesh_.sides[other].hold == Hold::fixed && length_of(other) > length_of(side);
    };
    return outweighs(next_side(side)) || outweighs(PliableMesh::previous(side));
  }

  /// Whether a point's triangles would still face their way, with no long edge, if it were moved.
  /// Those that have `other` do not count.
  bool may_move(std::uint32_t point, std::uint32_t other, const Vec3& place, double longest) const {
    bool is_sound = true;
    mesh_.for_each_leaving(point, [&](std::uint32_t side) {
      const std::uint32_t b = mesh_.to(side);
      const std::uint32_t c = mesh_.apex(side);
      if (!is_sound || b == other || c == other) return;
      const Vec3d to_b = (mesh_.place(b) - place).cast<double>();
      const Vec3d to_c = (mesh_.place(c) - place).cast<double>();
      const Vec3d before = between(point, b).cross(between(point, c));
      const Vec3d after = to_b.cross(to_c);
      const auto had_no_way = [&] { return before.norm() < 1e-4 * between(b, c).squaredNorm(); };
      const double agreement = before.dot(after);
      const bool faces_its_way =
          agreement > 0 &&
          agreement * agreement > 0.09 * before.squaredNorm() * after.squaredNorm();
      is_sound = std::max(to_b.squaredNorm(), to_c.squaredNorm()) < longest * longest &&
                 (faces_its_way || had_no_way());
    });
    return is_sound;
  }

  bool try_collapse(std::uint32_t side) {
    std::uint32_t gone = mesh_.sides[side].from;
    std::uint32_t kept = mesh_.to(side);
    if (mesh_.points[gone].hold > mesh_.points[kept].hold) std::swap(gone, kept);
    // A point leaves a crease only along it.
    const Hold hold = mesh_.points[gone].hold;
    if (gone == kept || hold == Hold::fixed ||
        (hold == Hold::crease && mesh_.sides[side].hold == Hold::free))
      return false;

    const bool both_move = mesh_.points[kept].hold == Hold::free;
    const Vec3 place =
        mesh_.place(kept) + (mesh_.place(gone) - mesh_.place(kept)) * (both_move ? 0.5F : 0);
    // To be rid of a very short edge is worth a long one, which relaxing then evens out.
    const double longest = (length_of(side) < 0.65 ? 1.6 : 4.0 / 3) * mesh_.points[gone].length;
    if (!may_move(gone, kept, place, longest) ||
        (both_move && !may_move(kept, gone, place, longest)) || !mesh_.can_collapse(side))
      return false;
    mesh_.collapse(side, kept);
    mesh_.points[kept].place = place;
    return true;
  }

  /// The very short ones go first, so that no point swallows a whole row.
  void collapse_short_edges() {
    constexpr double shortest = 0.8;
    for (bool goes_on = true; goes_on;) {
      std::array<std::vector<std::uint32_t>, 4> by_length;
      std::size_t edges = 0;
      for (std::uint32_t side = 0; side < mesh_.sides.size(); ++side) {
        if (!leads(side)) continue;
        ++edges;
        if (const double length = length_of(side); length < shortest)
          by_length[static_cast<std::size_t>(4 * length / shortest)].push_back(side);
      }
      std::size_t collapses = 0;
      for (const std::vector<std::uint32_t>& sides : by_length) {
        for (const std::uint32_t side : sides)
          collapses +=
              mesh_.is_alive(side) && length_of(side) < shortest && try_collapse(side) ? 1 : 0;
      }
      goes_on = collapses > edges / 20;
    }
  }

  /// Flips it if the two triangles would face as they did, to within some cosine.
  bool try_flip(std::uint32_t side, double least_cosine) {
    const std::uint32_t a = mesh_.sides[side].from;
    const std::uint32_t b = mesh_.to(side);
    const std::uint32_t c = mesh_.apex(side);
    const std::uint32_t d = mesh_.apex(mesh_.sides[side].twin);
    const Vec3d first = between(a, d).cross(between(a, c));
    const Vec3d second = between(b, c).cross(between(b, d));
    const double least_area = 1e-3 * (first + second).norm();
    if (!(std::min(first.norm(), second.norm()) > least_area &&
          first.dot(second) > least_cosine * first.norm() * second.norm()))
      return false;
    if (c == d || mesh_.are_neighbours(c, d)) return false;
    mesh_.flip(side);
    return true;
  }
  bool may_flip(std::uint32_t side) const {
    return leads(side) && mesh_.sides[side].hold == Hold::free;
  }

  /// Only where the surface is flat, so that its shape stays.
  void flip_to_delaunay() {
    const auto cosine_facing = [&](std::uint32_t side) {
      const std::uint32_t apex = mesh_.apex(side);
      return between(apex, mesh_.sides[side].from)
          .normalized()
          .dot(between(apex, mesh_.to(side)).normalized());
    };
    for (std::uint32_t side = 0; side < mesh_.sides.size(); ++side) {
      if (may_flip(side) && cosine_facing(side) + cosine_facing(mesh_.sides[side].twin) < -0.01)
        try_flip(side, 0.9999);
    }
  }

  void even_valences() {
    // How many more edges each point has than it should: six inside, and four on a border.
    std::vector<int> excess(mesh_.points.size(), -6);
    for (const PliableMesh::Side& side : mesh_.sides) {
      if (side.from != no_slot) excess[side.from] += side.twin == no_slot ? 4 : 1;
    }
    for (std::uint32_t side = 0; side < mesh_.sides.size(); ++side) {
      if (!may_flip(side)) continue;
      const std::array ends{mesh_.sides[side].from, mesh_.to(side)};
      const std::array tips{mesh_.apex(side), mesh_.apex(mesh_.sides[side].twin)};
      // The sum of the squares falls just if this holds.
      const bool evens = excess[ends[0]] + excess[ends[1]] - excess[tips[0]] - excess[tips[1]] > 2;
      if (!evens || !try_flip(side, 0.7)) continue;
      for (const std::uint32_t point : ends) --excess[point];
      for (const std::uint32_t point : tips) ++excess[point];
    }
  }

  Vec3 relaxed_place(std::uint32_t point) const {
    Vec3d normal = Vec3d::Zero();
    Vec3d pull = Vec3d::Zero();
    double total = 0;
    mesh_.for_each_leaving(point, [&](std::uint32_t side) {
      const Vec3d to_b = between(point, mesh_.to(side));
      const Vec3d to_c = between(point, mesh_.apex(side));
      const double length =
          mesh_.points[mesh_.to(side)].length + mesh_.points[mesh_.apex(side)].length;
      const double weight = to_b.cross(to_c).norm() / (length * length);
      normal += to_b.cross(to_c);
      pull += weight * (to_b + to_c) / 3;
      total += weight;
    });
    if (!(total > 0)) return mesh_.place(point);
    normal.normalize();
    return mesh_.place(point) + (1.3 * (pull - normal * normal.dot(pull)) / total).cast<float>();
  }

  void relax() {
    mesh_.compact();
    std::vector<PliableMesh::Point> moved = mesh_.points;
    parallel_chunks(moved.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
      for (std::uint32_t number = begin; number < end; ++number) {
        PliableMesh::Point& point = moved[number];
        // One on a crease does not slide, but may have been made in the middle of a chord.
        if (point.hold == Hold::fixed) continue;
        const Vec3 wanted = point.hold == Hold::free ? relaxed_place(number) : point.place;
        Foothold hold = old_.walk(point.home, wanted);
        if (hold.is_held_back || hold.distance > point.length / 8) hold = old_.nearest(wanted);
        point.home = hold.triangle;
        point.length = sizing_.at(hold);
        if (may_move(number, no_slot, old_.position_of(hold), unlimited))
          point.place = old_.position_of(hold);
      }
    });
    mesh_.points = std::move(moved);
  }

  PliableMesh mesh_;
  const OldSurface& old_;
  const Sizing& sizing_;
};

/// Whether faces are joined only by position anywhere.
bool has_split_points(const Store& store, const TriangleMesh& mesh) {
  for (std::uint32_t side = 0; side < mesh.twins.size(); ++side) {
    if (mesh.twins[side] != no_slot &&
        store.vertex_points[mesh.vertices[side]] !=
            store.vertex_points[mesh.vertices[next_side(mesh.twins[side])]])
      return true;
  }
  return false;
}

}  // namespace
}  // namespace impl

void RemeshOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list.add(edge_length, "edge-length", "L", "The present mean if not given", above_zero);
  list.add(scale_by, "scale-by", "NAME", "An attribute that multiplies the length");
  list.add(angle_degrees, "angle", "DEGREES", "Edges that turn by more are kept", up_to_180);
  list.add(iterations, "iterations", "N", "More make the triangles more even", {.range = {1, 100}});
  list_new_group(list, new_group);
}

Made remesh(Detail& detail, const RemeshOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  Selected polygons = select_polygons(store, options.group);
  return all_or_nothing(store, [&]() -> Made {
    std::optional<OldSurface> old(std::in_place, store, polygons);
    if (old->mesh.area == 0) return {};
    Sizing sizing(store, old->mesh, options);
    const bool was_split = has_split_points(store, old->mesh);
    if (was_split) prepare_to_stitch(store);
    const std::uint32_t points_before = store.points.live;
    polygons = divide_shared_edges(store, polygons, *old, [&](std::uint32_t side) {
      return sizing.at({side / 3, Vec3::Unit(side % 3)});
    });
    if (was_split || store.points.live > points_before) {
      old.emplace(store, polygons);
      RemeshOptions same = options;
      same.edge_length = sizing.length();
      sizing = Sizing(store, old->mesh, same);
    }
    // Half a degree keeps the sides of an octagon from being decided by rounding.
    const double angle = radians(std::min(options.angle_degrees + 0.5, 180.0));
    Remesher remesher(pliable_copy(store, polygons, *old, angle), *old, sizing);
    for (int round = 0; round < options.iterations; ++round)
      remesher.run_round(nth_part_of(options.progress, round, options.iterations, 0, 0.8F));
    return resurface(store, polygons, *old, remesher.finish(), options.new_group,
                     part_of(options.progress, 0.8F, 1));
  });
}

}  // namespace kiln
