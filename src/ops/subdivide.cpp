#include <algorithm>

#include <kiln/ops/model.hpp>

#include "geo/edges.hpp"
#include "geo/edit.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln {
namespace impl {
namespace {

/// The corners at a face's centre blend at most this many of its own, evenly spread. All of them
/// would be quadratic in a large polygon.
constexpr std::uint32_t most_centre_sources = 64;

/// One step of Catmull and Clark (1978). The selected faces' corners are numbered in order, and
/// each becomes a quad. The new points are one for each face, then one for each edge.
class SubdivisionStep {
 public:
  SubdivisionStep(Store& store, const Selected& faces)
      : store_(store),
        faces_(faces),
        starts_(corner_starts(store, faces)),
        edges_(starts_.back()),
        creases_(store.vertices.find("crease")) {
    if (creases_) expect_type(creases_->info, type_of<float>);
  }

  /// Returns the new quads.
  Selected run() {
    find_edges();
    plan_points();
    const Selected old_points = points_of(store_, faces_);
    Array<Vec3> moved(old_points.size());
    parallel_for(moved.size(),
                 [&](std::uint32_t i) { moved[i] = moved_position(old_points[i]).cast<float>(); });
    plan_quads();
    plan_neighbours();

    const Added added = apply(store_, std::move(edit_));
    Vec3* positions = edit_positions(store_, old_points);
    parallel_for(moved.size(), [&](std::uint32_t i) { positions[old_points[i]] = moved[i]; });
    if (Attribute* creases = store_.vertices.find("crease")) {
      auto* values =
          store_.vertices.edit<float>(*creases, added.first_vertex, store_.vertices.slots) +
          added.first_vertex;
      parallel_for(4 * edges_.size(),
                   [&](std::uint32_t i) { values[i] = std::max(values[i] - 1, 0.0F); });
    }
    return Selected(slots_of(IdRange(added.primitives[0], edges_.size())));
  }

 private:
  struct EdgeAtCorner {
    std::uint32_t owner;  // The vertex that stands for all those on the edge.
    std::uint32_t point;  // Among the new points; set for owners.
    float sharpness;
  };

  bool is_selected(std::uint32_t vertex) const {
    return faces_.contains(store_.vertex_primitives[vertex]);
  }
  std::uint32_t face_of(std::uint32_t vertex) const {
    return faces_.index_of(store_.vertex_primitives[vertex]);
  }
  const EdgeAtCorner& edge_at(std::uint32_t vertex) const {
    return edges_[starts_[face_of(vertex)] + vertex - store_.corners_around(vertex).first];
  }
  std::uint32_t edge_point(std::uint32_t vertex) const {
    return store_.points.slots + edge_at(edge_at(vertex).owner).point;
  }
  Vec3d position(std::uint32_t vertex) const {
    return store_.vertex_position(vertex).cast<double>();
  }
  Vec3d centre(std::uint32_t vertex) const {
    return edit_.positions[face_of(vertex)].cast<double>();
  }
  float crease(std::uint32_t vertex) const {
    return creases_ ? creases_->data<float>()[vertex] : 0;
  }

  /// Calls `visit(face, run, corner, vertex)`, in parallel over faces.
  template <class Visit>
  void for_each_corner(const Visit& visit) const {
    parallel_for(faces_.size(), [&](std::uint32_t face) {
      const Corners run = store_.corners[faces_[face]];
      for (std::uint32_t i = 0; i < run.count(); ++i)
        visit(face, run, starts_[face] + i, run.first + i);
    });
  }

  void find_edges() {
    store_.adjacency();
    twins_.resize(edges_.size());
    for_each_corner([&](std::uint32_t, Corners, std::uint32_t corner, std::uint32_t vertex) {
      EdgeAtCorner edge{vertex, no_slot, crease(vertex)};
      int twins = 0;
      for_each_twin(store_, vertex, [&](std::uint32_t twin) {
        twins += is_selected(twin) ? 1 : 2;
        if (is_selected(twin)) edge.owner = std::min(edge.owner, twin);
        edge.sharpness = std::max(edge.sharpness, crease(twin));
        twins_[corner] = twin;
      });
      if (twins != 1) edge.sharpness = unlimited;
      if (edge.owner == vertex) edge.point = 0;
      edges_[corner] = edge;
    });
    point_count_ = static_cast<std::uint32_t>(faces_.size());
    for (EdgeAtCorner& edge : edges_) {
      if (edge.point != no_slot) edge.point = point_count_++;
    }
  }

  void plan_points() {
    Origins& origins = edit_.points;
    const auto face_count = static_cast<std::uint32_t>(faces_.size());
    const auto offset_of_edge = [&](std::uint32_t point) {
      return starts_.back() + 2 * (point - face_count);
    };
    origins.offsets.resize(point_count_ + 1);
    origins.offsets.back() = offset_of_edge(point_count_);
    origins.sources.resize(origins.offsets.back());
    edit_.positions.resize(point_count_);
    parallel_for(face_count, [&](std::uint32_t face) {
      const auto points = store_.points_of(faces_[face]);
      origins.offsets[face] = starts_[face];
      std::ranges::copy(points, &origins.sources[starts_[face]]);
      Vec3d sum = Vec3d::Zero();
      for (const std::uint32_t point : points) sum += store_.positions()[point].cast<double>();
      edit_.positions[face] = (sum / static_cast<double>(points.size())).cast<float>();
    });
    for_each_corner([&](std::uint32_t, Corners run, std::uint32_t corner, std::uint32_t vertex) {
      const EdgeAtCorner& edge = edges_[corner];
      if (edge.owner != vertex) return;
      const std::uint32_t offset = origins.offsets[edge.point] = offset_of_edge(edge.point);
      origins.sources[offset] = store_.vertex_points[vertex];
      origins.sources[offset + 1] = store_.vertex_points[run.next(vertex)];
      Vec3d place = (position(vertex) + position(run.next(vertex))) / 2;
      if (edge.sharpness < 1)
        place += (1 - edge.sharpness) * ((centre(vertex) + centre(twins_[corner])) / 2 - place) / 2;
      edit_.positions[edge.point] = place.cast<float>();
    });
  }

  Vec3d moved_position(std::uint32_t point) const {
    Vec3d own = store_.positions()[point].cast<double>();
    Vec3d centres = Vec3d::Zero();
    Vec3d ends = Vec3d::Zero();
    Vec3d sharp_ends = Vec3d::Zero();
    double sharpness = 0;
    int faces = 0;
    int edges = 0;
    int sharp_edges = 0;
    const Adjacency& adjacency = store_.adjacency();
    for (std::uint32_t vertex = adjacency.first(point); vertex != no_slot;
         vertex = adjacency.next(vertex)) {
      if (!is_selected(vertex)) return own;
      centres += centre(vertex) - own;
      ++faces;
      const Corners run = store_.corners_around(vertex);
      for (const auto& [start, end] : {std::pair(vertex, run.next(vertex)),
                                       std::pair(run.previous(vertex), run.previous(vertex))}) {
        const EdgeAtCorner& edge = edge_at(start);
        if (edge.owner != start) continue;
        ends += position(end) - own;
        ++edges;
        if (edge.sharpness <= 0) continue;
        sharp_ends += position(end) - own;
        sharpness += edge.sharpness;
        ++sharp_edges;
      }
    }
    if (faces == 1) return own;
    const Vec3d smooth = (centres / faces + ends / edges) / edges;
    if (sharp_edges < 2) return own + smooth;
    const Vec3d sharp = sharp_edges == 2 ? Vec3d(sharp_ends / 8) : Vec3d::Zero();
    return own + smooth + std::min(sharpness / sharp_edges, 1.0) * (sharp - smooth);
  }

  void plan_quads() {
    const auto centre_sources = [](Corners run) {
      return std::min(run.count(), most_centre_sources);
    };
    Array<std::size_t> source_starts(faces_.size() + 1);
    source_starts[0] = 0;
    for (std::size_t face = 0; face < faces_.size(); ++face) {
      const Corners run = store_.corners[faces_[face]];
      source_starts[face + 1] =
          source_starts[face] + std::size_t{run.count()} * (5 + centre_sources(run));
    }
    if (source_starts.back() >= no_slot)
      fail(ErrorCode::limit_exceeded, "the polygons have too many corners to subdivide");
    edit_.resize_primitives(edges_.size(), 4 * edges_.size());
    edit_.removed_primitives = faces_.slots();
    Origins& origins = edit_.vertices;
    origins.sources.resize(source_starts.back());
    origins.offsets.resize(4 * edges_.size() + 1);
    origins.offsets.back() = static_cast<std::uint32_t>(source_starts.back());

    for_each_corner([&](std::uint32_t face, Corners run, std::uint32_t corner,
                        std::uint32_t vertex) {
      const std::uint32_t spread = centre_sources(run);
      auto offset = static_cast<std::uint32_t>(source_starts[face] +
                                               std::size_t{vertex - run.first} * (5 + spread));
      std::size_t made = 4 * std::size_t{corner};
      edit_.primitives.sources[corner] = faces_[face];
      edit_.corners[corner] = Corners::make(made, 4);
      const auto add = [&](std::uint32_t point, auto... sources) {
        edit_.vertex_points[made] = point;
        origins.offsets[made++] = offset;
        ((origins.sources[offset++] = sources), ...);
      };
      add(store_.vertex_points[vertex], vertex);
      add(edge_point(vertex), vertex, run.next(vertex));
      add(store_.points.slots + face);
      for (std::uint32_t i = 0; i < spread; ++i) {
        origins.sources[offset++] =
            run.first + (spread == run.count()
                             ? i
                             : static_cast<std::uint32_t>(std::size_t{i} * run.count() / spread));
      }
      add(edge_point(run.previous(vertex)), run.previous(vertex), vertex);
    });
  }

  /// Polygons next to the selection take the new points on the edges that they share with it.
  void plan_neighbours() {
    if (faces_.size() == store_.primitives.live) return;
    SlotSet neighbours;
    for (const std::uint32_t face : faces_) {
      for (std::uint32_t vertex = store_.corners[face].first; vertex < store_.corners[face].end();
           ++vertex) {
        for_each_twin(store_, vertex, [&](std::uint32_t twin) {
          neighbours.set(store_.vertex_primitives[twin], !is_selected(twin));
        });
      }
    }
    const auto add = [&](std::uint32_t point, std::initializer_list<std::uint32_t> sources) {
      edit_.vertex_points.push_back(point);
      edit_.vertices.sources.insert(edit_.vertices.sources.end(), sources);
      edit_.vertices.offsets.push_back(static_cast<std::uint32_t>(edit_.vertices.sources.size()));
    };
    neighbours.for_each([&](std::uint32_t neighbour) {
      const Corners run = store_.corners[neighbour];
      const std::size_t first = edit_.vertex_points.size();
      for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
        add(store_.vertex_points[vertex], {vertex});
        std::uint32_t shared = no_slot;
        for_each_twin(store_, vertex,
                      [&](std::uint32_t twin) { shared = is_selected(twin) ? twin : shared; });
        if (shared != no_slot) add(edge_point(shared), {vertex, run.next(vertex)});
      }
      edit_.corners.push_back(Corners::make(first, edit_.vertex_points.size() - first));
      edit_.primitives.sources.push_back(neighbour);
      edit_.removed_primitives.push_back(neighbour);
    });
  }

  Store& store_;
  const Selected& faces_;
  Array<std::uint32_t> starts_;
  Array<EdgeAtCorner> edges_;
  Array<std::uint32_t> twins_;  // By corner; meant only where there is just one.
  const Attribute* creases_;
  std::uint32_t point_count_ = 0;
  Edit edit_;
};

}  // namespace
}  // namespace impl

void subdivide(Detail& detail, const SubdivideOptions& options) {
  using namespace impl;
  require(options.levels >= 0 && options.levels <= 30, "levels", "0 to 30", options.levels);
  Store& store = store_of(detail);
  Selected faces = select_polygons(store, options.group);
  const double corners = std::ldexp(corner_starts(store, faces).back(), 2 * options.levels);
  check_slot_count(store.limits, Domain::vertex, static_cast<std::size_t>(std::min(corners, 1e18)));

  Meter meter(options.progress, static_cast<std::size_t>(corners / 3));
  const auto steps = [&] {
    for (int level = 0; level < options.levels && !faces.empty(); ++level) {
      faces = SubdivisionStep(store, faces).run();
      if (level + 1 < options.levels) meter.advance(faces.size());
    }
    if (options.levels > 0 && store.find("N")) refresh_normals(store, points_of(store, faces));
    name_group(store.primitives, options.new_group, faces.members());
  };
  if (options.levels > 1) return all_or_nothing(store, steps);
  steps();
}

}  // namespace kiln
