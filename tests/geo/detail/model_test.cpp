// Long random edit sequences, checked against a model made of plain containers.

#include <algorithm>
#include <map>
#include <set>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

struct ModelCorner {
  PointId point;
  int tag;
  int edge_tag;
  bool is_marked;
};

struct ModelPrimitive {
  std::vector<ModelCorner> corners;
  bool is_closed;
  int tag;
};

class Mirror {
 public:
  explicit Mirror(std::uint32_t seed) : random_(seed) {
    mesh_.add_attribute<int>(Domain::vertex, "tag");
    mesh_.add_attribute<int>(Domain::vertex, "edge_tag", {.role = Role::edge});
    mesh_.add_attribute<std::string>(Domain::primitive, "tag");
    for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive})
      mesh_.add_group(domain, "marked");
  }

  void step() {
    const std::size_t choice = random_.below(100);
    if (points_.size() < 6 || choice < 10) return add_points();
    if (primitives_.empty() || choice < 42) return add_primitive();
    if (choice < 56) return insert_corners();
    if (choice < 62) return rewire();
    if (choice < 70) return reverse();
    if (choice < 79) return remove_corners();
    if (choice < 86) return remove_primitives();
    if (choice < 93) return remove_points();
    if (choice < 95) return remove_unused();
    if (choice < 96) return compact();
    check_adjacency();
  }

  void check() const {
    mesh_.validate();
    bool agrees =
        mesh_.point_count() == points_.size() && mesh_.primitive_count() == primitives_.size();
    for (const auto& [point, position] : points_) {
      agrees = agrees && mesh_.position(point) == position &&
               mesh_.in_group(point, "marked") == (position.x() > 0);
    }
    for (const auto& [primitive, model] : primitives_) agrees = agrees && matches(primitive, model);
    REQUIRE(agrees);
    const auto is_gone = [&](auto id) { return !mesh_.contains(id); };
    REQUIRE(std::ranges::all_of(stale_points_, is_gone));
    REQUIRE(std::ranges::all_of(stale_vertices_, is_gone));
    REQUIRE(std::ranges::all_of(stale_primitives_, is_gone));
  }

 private:
  bool matches(PrimitiveId primitive, const ModelPrimitive& model) const {
    const auto vertices = mesh_.vertices(primitive);
    bool agrees = vertices.size() == model.corners.size() &&
                  mesh_.is_closed(primitive) == model.is_closed &&
                  mesh_.get<std::string>(primitive, "tag") == std::to_string(model.tag) &&
                  mesh_.in_group(primitive, "marked") == (model.tag % 2 == 0);
    for (std::size_t i = 0; agrees && i < vertices.size(); ++i) {
      const ModelCorner& corner = model.corners[i];
      agrees =
          mesh_.point(vertices[i]) == corner.point && mesh_.primitive(vertices[i]) == primitive &&
          mesh_.get<int>(vertices[i], "tag") == corner.tag &&
          mesh_.in_group(vertices[i], "marked") == corner.is_marked &&
          (!mesh_.next(vertices[i]) || mesh_.get<int>(vertices[i], "edge_tag") == corner.edge_tag);
    }
    return agrees;
  }

  template <class Map>
  auto& any_of(Map& map) {
    return *std::next(map.begin(), static_cast<std::ptrdiff_t>(random_.below(map.size())));
  }

  std::vector<PointId> any_points(std::size_t count) {
    std::vector<PointId> chosen(count);
    for (PointId& point : chosen) point = any_of(points_).first;
    return chosen;
  }

  ModelCorner dress(VertexId vertex) {
    const ModelCorner corner{mesh_.point(vertex), ++serial_, ++serial_, random_.below(2) == 0};
    mesh_.set(vertex, "tag", corner.tag);
    mesh_.set(vertex, "edge_tag", corner.edge_tag);
    mesh_.set_in_group(vertex, "marked", corner.is_marked);
    return corner;
  }

  void expect_stale_corners(PrimitiveId primitive) {
    for (const VertexId vertex : mesh_.vertices(primitive)) stale_vertices_.push_back(vertex);
  }

  void drop_degenerate() {
    std::erase_if(primitives_, [&](const auto& entry) {
      const bool is_gone = entry.second.corners.size() < (entry.second.is_closed ? 3U : 2U);
      if (is_gone) stale_primitives_.push_back(entry.first);
      return is_gone;
    });
  }

  void add_points() {
    const std::vector<Vec3> positions{random_.in_cube(), random_.in_cube(), random_.in_cube()};
    const auto bulk = mesh_.add_points(std::span(positions).first(2));
    const std::array added{bulk[0], bulk[1], mesh_.add_point(positions[2])};
    for (std::size_t i = 0; i < 3; ++i) {
      REQUIRE(points_.emplace(added[i], positions[i]).second);
      if (positions[i].x() > 0) mesh_.set_in_group(added[i], "marked");
    }
  }

  void add_primitive() {
    ModelPrimitive model{{}, random_.below(4) != 0, ++serial_};
    const auto points =
        any_points((model.is_closed ? 3 : 2) + random_.below(random_.below(10) == 0 ? 60 : 4));
    PrimitiveId primitive;
    if (random_.below(4) == 0) {
      std::vector<std::uint32_t> slots(points.size());
      std::ranges::transform(points, slots.begin(), &PointId::slot);
      const std::array sizes{static_cast<std::uint32_t>(slots.size())};
      primitive = (model.is_closed ? mesh_.add_polygons(sizes, slots)
                                   : mesh_.add_polylines(sizes, slots))[0];
    } else {
      primitive = model.is_closed ? mesh_.add_polygon(points) : mesh_.add_polyline(points);
    }
    REQUIRE(mesh_.get<std::string>(primitive, "tag").empty());
    mesh_.set(primitive, "tag", std::to_string(model.tag));
    if (model.tag % 2 == 0) mesh_.set_in_group(primitive, "marked");
    for (const PointId point : points) {
      const VertexId vertex = mesh_.vertices(primitive)[model.corners.size()];
      REQUIRE((mesh_.get<int>(vertex, "tag") == 0 && !mesh_.in_group(vertex, "marked")));
      model.corners.push_back(dress(vertex));
      model.corners.back().point = point;
    }
    REQUIRE(primitives_.emplace(primitive, model).second);
  }

  void insert_corners() {
    auto& [primitive, model] = any_of(primitives_);
    std::size_t at = random_.below(model.corners.size() + 1);
    const auto points = any_points(1 + random_.below(3));
    expect_stale_corners(primitive);
    const bool extends_line = !model.is_closed && at == model.corners.size();
    const auto added = mesh_.insert_vertices(primitive, at, points);
    if (extends_line)
      model.corners.back().edge_tag = mesh_.get<int>(mesh_.previous(added[0]), "edge_tag");
    for (std::size_t i = 0; i < points.size(); ++i) {
      model.corners
          .insert(model.corners.begin() + static_cast<std::ptrdiff_t>(at++), dress(added[i]))
          ->point = points[i];
    }
  }

  void rewire() {
    auto& [primitive, model] = any_of(primitives_);
    const std::size_t corner = random_.below(model.corners.size());
    model.corners[corner].point = any_of(points_).first;
    mesh_.rewire(mesh_.vertices(primitive)[corner], model.corners[corner].point);
  }

  void reverse() {
    auto& [primitive, model] = any_of(primitives_);
    expect_stale_corners(primitive);
    mesh_.reverse(primitive);
    // Each edge is now started by the corner that ended it.
    const std::vector<ModelCorner> old = model.corners;
    for (std::size_t i = 0; i < old.size(); ++i)
      model.corners[(i + 1) % old.size()].edge_tag = old[i].edge_tag;
    std::reverse(model.corners.begin() + (model.is_closed ? 1 : 0), model.corners.end());
  }

  void remove_corners() {
    std::vector<VertexId> doomed(1 + random_.below(4));
    std::set<int> tags;
    for (VertexId& vertex : doomed) {
      const auto& [primitive, model] = any_of(primitives_);
      vertex = mesh_.vertices(primitive)[random_.below(model.corners.size())];
      tags.insert(mesh_.get<int>(vertex, "tag"));
      expect_stale_corners(primitive);
    }
    mesh_.remove(doomed);
    for (auto& [primitive, model] : primitives_) {
      std::erase_if(model.corners,
                    [&](const ModelCorner& corner) { return tags.contains(corner.tag); });
    }
    drop_degenerate();
  }

  void remove_primitives() {
    std::vector<PrimitiveId> doomed(1 + random_.below(3));
    for (PrimitiveId& primitive : doomed)
      expect_stale_corners(primitive = any_of(primitives_).first);
    mesh_.remove(doomed);
    for (const PrimitiveId primitive : doomed) primitives_.at(primitive).corners.clear();
    drop_degenerate();
  }

  void remove_points() {
    const auto doomed = any_points(1 + random_.below(3));
    mesh_.remove(doomed);
    for (const PointId point : doomed) {
      points_.erase(point);
      stale_points_.push_back(point);
      for (auto& [primitive, model] : primitives_) {
        std::erase_if(model.corners,
                      [&](const ModelCorner& corner) { return corner.point == point; });
      }
    }
    drop_degenerate();
  }

  void remove_unused() {
    std::set<PointId> used;
    for (const auto& [primitive, model] : primitives_) {
      for (const ModelCorner& corner : model.corners) used.insert(corner.point);
    }
    const std::size_t unused =
        std::erase_if(points_, [&](const auto& entry) { return !used.contains(entry.first); });
    REQUIRE(mesh_.remove_unused_points() == unused);
  }

  void compact() {
    const SlotMap map = mesh_.compact();
    REQUIRE(mesh_.is_compact());
    const auto moved = [&](PointId point) { return mesh_.point_at(map.points[point.slot]); };
    for (const auto& [point, position] : std::exchange(points_, {})) {
      points_[moved(point)] = position;
      stale_points_.push_back(point);
    }
    for (auto& [primitive, model] : std::exchange(primitives_, {})) {
      for (ModelCorner& corner : model.corners) corner.point = moved(corner.point);
      primitives_[mesh_.primitive_at(map.primitives[primitive.slot])] = model;
      stale_primitives_.push_back(primitive);
    }
  }

  void check_adjacency() {
    std::map<PointId, std::set<VertexId>> on_point;
    std::map<std::pair<PointId, PointId>, std::vector<VertexId>> on_edge;
    for (const VertexId vertex : mesh_.vertices()) {
      on_point[mesh_.point(vertex)].insert(vertex);
      if (!mesh_.next(vertex)) continue;
      on_edge[std::minmax(mesh_.point(vertex), mesh_.point(mesh_.next(vertex)))].push_back(vertex);
    }
    bool agrees = true;
    for (const PointId point : mesh_.points()) {
      const auto walk = mesh_.vertices(point);
      agrees = agrees && std::set(walk.begin(), walk.end()) == on_point[point];
    }
    for (auto& [ends, edges] : on_edge) {
      agrees = agrees && mesh_.edges_between(ends.first, ends.second) == edges;
      std::erase_if(edges, [&](VertexId edge) { return !mesh_.is_closed(mesh_.primitive(edge)); });
      const bool is_pair = edges.size() == 2 && mesh_.point(edges[0]) != mesh_.point(edges[1]);
      for (std::size_t i = 0; i < edges.size(); ++i) {
        agrees = agrees && mesh_.opposite(edges[i]) == (is_pair ? edges[1 - i] : VertexId());
      }
    }
    REQUIRE(agrees);
  }

  Random random_;
  Detail mesh_;
  int serial_ = 0;
  std::map<PointId, Vec3> points_;
  std::map<PrimitiveId, ModelPrimitive> primitives_;
  std::vector<PointId> stale_points_;
  std::vector<VertexId> stale_vertices_;
  std::vector<PrimitiveId> stale_primitives_;
};

}  // namespace

TEST_CASE("random edits agree with a naive model, and never reach a copy") {
  const std::uint32_t seed = GENERATE(range(0U, 6U));
  Mirror mirror(seed);
  Mirror copy = mirror;
  for (int step = 0; step < 900; ++step) {
    CAPTURE(seed, step);
    mirror.step();
    mirror.check();
    if (step % 25 != 0) continue;
    copy.check();
    copy = mirror;
  }
}

}  // namespace kiln::test
