// Catmull-Clark subdivision (Catmull and Clark, 1978), with the creases of DeRose, Kass and Truong,
// "Subdivision Surfaces in Character Animation" (1998).
//
// One level turns each corner of each face into a quad, on four points:
//
//     the corner's old point, which moves
//     an edge point, on the edge that leaves the corner
//     the face point, at the face's centre
//     an edge point, on the edge that arrives at it
//
// Each edge has a sharpness: 0 is smooth, 1 or more is sharp, and between them the two rules are
// mixed. A level takes 1 off it. Other attributes blend linearly from the origins that are given
// here, so a seam stays a seam. Then upkeep/smooth_uvs.cpp makes texture coordinates follow.
//
// The stages of a level: `find_edges`, `plan_points`, `moved_position` for each old point,
// `plan_quads` and `plan_neighbours`. They only read the Store, and then one edit is applied.

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include <kiln/ops/model.hpp>
#include <kiln/ops/triangulate.hpp>

#include "base/assert.hpp"
#include "base/options.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/edit.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/upkeep/smooth_uvs.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl {
namespace {

/// The selected faces, numbered from 0, and their corners, numbered face after face.
class NumberedFaces {
 public:
  struct FaceCorner {
    std::uint32_t face;
    std::uint32_t number;
    std::uint32_t vertex;
    Corners run;  // All the face's vertices.
  };

  NumberedFaces(const Store& store, const Selected& faces)
      : store_(store), faces_(faces), starts_(corner_starts(store, faces)) {}

  const Selected& slots() const { return faces_; }
  std::uint32_t count() const { return static_cast<std::uint32_t>(faces_.size()); }
  std::uint32_t corner_count() const { return starts_.back(); }
  std::uint32_t first_corner(std::uint32_t face) const { return starts_[face]; }

  bool has(std::uint32_t vertex) const { return faces_.contains(store_.vertex_primitives[vertex]); }
  std::uint32_t face_of(std::uint32_t vertex) const {
    KILN_ASSERT(has(vertex));
    return faces_.index_of(store_.vertex_primitives[vertex]);
  }
  std::uint32_t number_of(std::uint32_t vertex) const {
    return starts_[face_of(vertex)] + vertex - store_.corners_around(vertex).first;
  }

  /// In parallel over faces.
  template <class Visit>
  void for_each_corner(const Visit& visit) const {
    parallel_for(count(), [&](std::uint32_t face) {
      const Corners run = store_.corners[faces_[face]];
      for (std::uint32_t i = 0; i < run.count(); ++i)
        visit(FaceCorner{face, starts_[face] + i, run.first + i, run});
    });
  }

 private:
  const Store& store_;
  const Selected& faces_;
  Array<std::uint32_t> starts_;
};

/// The edge that leaves a corner. An edge has one of these in each of its faces, and the one at the
/// lowest selected vertex, the owner, speaks for all.
struct LeavingEdge {
  std::uint32_t owner;
  std::uint32_t new_point;  // For an owner, its edge point's number among the new points.
  float sharpness;
};

/// The new points are numbered: one for each face, and then one for each edge.
struct EdgeTable {
  Array<LeavingEdge> edges;    // By corner.
  Array<std::uint32_t> twins;  // By corner: the vertex across the edge, if there is one.
  std::uint32_t new_point_count = 0;
};

EdgeTable find_edges(const Store& store, const NumberedFaces& faces, bool is_linear) {
  const Attribute* creases = store.vertices.find(standard::crease);
  if (creases && !holds_reals(creases->info, 1)) expect_type(creases->info, type_of<float>);
  const auto crease_at = [&](std::uint32_t vertex) {
    return creases ? static_cast<float>(read_number(*creases, vertex)) : 0;
  };

  store.adjacency();  // Built here, not inside the parallel loop.
  EdgeTable table;
  table.edges.resize(faces.corner_count());
  table.twins.resize(faces.corner_count());
  constexpr std::uint32_t to_be_numbered = 0;  // That is a face point, so no edge point has it.
  std::atomic<bool> is_non_manifold = false;
  faces.for_each_corner([&](const NumberedFaces::FaceCorner& corner) {
    LeavingEdge edge{corner.vertex, no_slot, crease_at(corner.vertex)};
    // Ordinary meshes are spared this test. With it or without, a corner ends with one owner.
    if (is_non_manifold && is_crowded_edge(store, store.vertex_points[corner.vertex],
                                           edge_end(store, corner.vertex))) {
      table.edges[corner.number] = {no_slot, no_slot, unlimited};  // It gets its owner below.
      table.twins[corner.number] = no_slot;
      return;
    }
    int selected_twins = 0;
    int unselected_twins = 0;
    for_each_twin(store, corner.vertex, [&](std::uint32_t twin) {
      if (faces.has(twin)) {
        ++selected_twins;
        edge.owner = std::min(edge.owner, twin);
      } else {
        ++unselected_twins;
      }
      edge.sharpness = std::max(edge.sharpness, crease_at(twin));
      table.twins[corner.number] = twin;
    });
    if (selected_twins + unselected_twins > 1 && !is_non_manifold) is_non_manifold = true;
    // Borders, non-manifold edges and the rim of the selection are sharp for ever.
    const bool is_interior = selected_twins == 1 && unselected_twins == 0;
    if (!is_interior || is_linear) edge.sharpness = unlimited;
    if (edge.owner == corner.vertex) edge.new_point = to_be_numbered;
    table.edges[corner.number] = edge;
  });

  // The first corner on a crowded edge finds the owner for all.
  for (std::uint32_t face = 0; is_non_manifold && face < faces.count(); ++face) {
    const Corners run = store.corners[faces.slots()[face]];
    for (std::uint32_t i = 0; i < run.count(); ++i) {
      if (table.edges[faces.first_corner(face) + i].owner != no_slot) continue;
      std::vector<std::uint32_t> sharers{run.first + i};
      for_each_twin(store, run.first + i, [&](std::uint32_t twin) {
        if (faces.has(twin)) sharers.push_back(twin);
      });
      const std::uint32_t owner = std::ranges::min(sharers);
      for (const std::uint32_t vertex : sharers) table.edges[faces.number_of(vertex)].owner = owner;
      table.edges[faces.number_of(owner)].new_point = to_be_numbered;
    }
  }

  table.new_point_count = faces.count();
  for (LeavingEdge& edge : table.edges) {
    if (edge.new_point == to_be_numbered) edge.new_point = table.new_point_count++;
  }
  return table;
}

/// What the later stages of a level read.
struct Level {
  const LeavingEdge& edge_from(std::uint32_t vertex) const {
    return table.edges[faces.number_of(vertex)];
  }
  /// The slots that the new points will have.
  std::uint32_t face_point(std::uint32_t face) const { return store.points.slots + face; }
  std::uint32_t edge_point(std::uint32_t vertex) const {
    const LeavingEdge& owned = edge_from(edge_from(vertex).owner);
    KILN_ASSERT(owned.new_point != no_slot);
    return store.points.slots + owned.new_point;
  }
  Vec3d position(std::uint32_t vertex) const {
    return store.vertex_position(vertex).cast<double>();
  }
  /// Of the face that has a vertex, once `plan_points` has found it.
  Vec3d centre(const Edit& edit, std::uint32_t vertex) const {
    return edit.positions[faces.face_of(vertex)].cast<double>();
  }

  const Store& store;
  const NumberedFaces& faces;
  EdgeTable table;
};

/// Fills in the new points' positions, and their origins: all its corners for a face point, and its
/// two ends for an edge point.
void plan_points(const Level& level, Edit& edit) {
  const Store& store = level.store;
  const NumberedFaces& faces = level.faces;
  const std::uint32_t count = level.table.new_point_count;
  const auto first_source_of = [&](std::uint32_t edge_point) {
    return faces.corner_count() + 2 * (edge_point - faces.count());
  };
  Origins& origins = edit.points;
  origins.offsets.resize(count + 1);
  origins.offsets.back() = first_source_of(count);
  origins.sources.resize(origins.offsets.back());
  edit.positions.resize(count);

  // A face point is the mean of the face's corners.
  parallel_for(faces.count(), [&](std::uint32_t face) {
    const auto points = store.points_of(faces.slots()[face]);
    origins.offsets[face] = faces.first_corner(face);
    std::ranges::copy(points, &origins.sources[faces.first_corner(face)]);
    Vec3d sum = Vec3d::Zero();
    for (const std::uint32_t point : points) sum += store.positions()[point].cast<double>();
    edit.positions[face] = (sum / static_cast<double>(points.size())).cast<float>();
  });

  faces.for_each_corner([&](const NumberedFaces::FaceCorner& corner) {
    const LeavingEdge& edge = level.table.edges[corner.number];
    if (edge.owner != corner.vertex) return;
    const std::uint32_t end = corner.run.next(corner.vertex);
    const std::uint32_t offset = first_source_of(edge.new_point);
    origins.offsets[edge.new_point] = offset;
    origins.sources[offset] = store.vertex_points[corner.vertex];
    origins.sources[offset + 1] = store.vertex_points[end];

    // The sharp rule: an edge point is at the edge's middle.
    Vec3d place = (level.position(corner.vertex) + level.position(end)) / 2;
    if (edge.sharpness < 1) {
      // The smooth rule: it is halfway from there to the mean of the two face points.
      const std::uint32_t twin = level.table.twins[corner.number];
      const Vec3d between_faces =
          (level.centre(edit, corner.vertex) + level.centre(edit, twin)) / 2;
      place += (1 - edge.sharpness) * (between_faces - place) / 2;
    }
    edit.positions[edge.new_point] = place.cast<float>();
  });
}

/// Sums over the faces and edges round an old point. Places are measured from the point, so that
/// distance from the origin costs no precision.
struct Neighbourhood {
  void add_edge(const Vec3d& far_end, float edge_sharpness) {
    ends += far_end;
    ++edges;
    if (edge_sharpness <= 0) return;
    sharp_ends += far_end;
    sharpness += edge_sharpness;
    ++sharp_edges;
  }

  int faces = 0;
  Vec3d centres = Vec3d::Zero();
  int edges = 0;
  Vec3d ends = Vec3d::Zero();
  int sharp_edges = 0;
  Vec3d sharp_ends = Vec3d::Zero();
  double sharpness = 0;
};

/// Where an old point goes. Needs the face points.
Vec3d moved_position(const Level& level, const Edit& edit, std::uint32_t point) {
  const Store& store = level.store;
  Vec3d own = store.positions()[point].cast<double>();
  Neighbourhood round;
  const Adjacency& adjacency = store.adjacency();
  for (std::uint32_t vertex = adjacency.first(point); vertex != no_slot;
       vertex = adjacency.next(vertex)) {
    // A point that an unselected primitive has stays, so that the primitive keeps its shape.
    if (!level.faces.has(vertex)) return own;
    round.centres += level.centre(edit, vertex) - own;
    ++round.faces;
    // Each edge counts once: in the face of its owner.
    const Corners run = store.corners_around(vertex);
    const std::uint32_t before = run.previous(vertex);
    if (const LeavingEdge& leaving = level.edge_from(vertex); leaving.owner == vertex)
      round.add_edge(level.position(run.next(vertex)) - own, leaving.sharpness);
    if (const LeavingEdge& arriving = level.edge_from(before); arriving.owner == before)
      round.add_edge(level.position(before) - own, arriving.sharpness);
  }

  // The corner of a lone face stays, so that a sheet keeps its corners.
  if (round.faces == 1) return own;
  // The smooth rule, for n edges: (the mean face point + the mean neighbour + (n - 2) own) / n. It
  // also serves where a single crease ends.
  const Vec3d smooth_move = (round.centres / round.faces + round.ends / round.edges) / round.edges;
  if (round.sharp_edges < 2) return own + smooth_move;
  // The crease rule, for two sharp edges: (one far end + 6 own + the other) / 8. With more, the
  // point is a corner and stays.
  const Vec3d sharp_move = round.sharp_edges == 2 ? Vec3d(round.sharp_ends / 8) : Vec3d::Zero();
  // Creases with a mean sharpness below 1 mix the two.
  const double share = std::min(round.sharpness / round.sharp_edges, 1.0);
  return own + smooth_move + share * (sharp_move - smooth_move);
}

/// How many of a face's vertices are blended at its centre, evenly spread. Every quad of the face
/// lists them, so taking all would be quadratic in a large polygon.
std::uint32_t centre_sources(Corners run) {
  return std::min(run.count(), 64U);
}

/// Those of one quad's four vertices: one at the old corner, two on each edge, and the centre's.
std::uint32_t quad_sources(Corners run) {
  return 1 + 2 + 2 + centre_sources(run);
}

/// Fills in a quad for each corner, with the corner's number.
void plan_quads(const Level& level, Edit& edit) {
  const Store& store = level.store;
  const NumberedFaces& faces = level.faces;
  Array<std::size_t> first_sources(faces.count() + 1);
  first_sources[0] = 0;
  for (std::size_t face = 0; face < faces.count(); ++face) {
    const Corners run = store.corners[faces.slots()[face]];
    first_sources[face + 1] = first_sources[face] + std::size_t{run.count()} * quad_sources(run);
  }
  if (first_sources.back() >= no_slot)
    fail(ErrorCode::limit_exceeded, "the polygons have too many corners to subdivide");

  const std::size_t quads = faces.corner_count();
  edit.resize_primitives(quads, 4 * quads);
  edit.removed_primitives = faces.slots().slots();
  Origins& origins = edit.vertices;
  origins.sources.resize(first_sources.back());
  origins.offsets.resize(4 * quads + 1);
  origins.offsets.back() = static_cast<std::uint32_t>(first_sources.back());

  faces.for_each_corner([&](const NumberedFaces::FaceCorner& corner) {
    const Corners run = corner.run;
    const std::uint32_t own = corner.vertex;
    std::size_t next_vertex = 4 * std::size_t{corner.number};
    auto next_source = static_cast<std::uint32_t>(first_sources[corner.face] +
                                                  std::size_t{own - run.first} * quad_sources(run));
    edit.primitives.sources[corner.number] = faces.slots()[corner.face];
    edit.corners[corner.number] = Corners::make(next_vertex, 4);
    const auto start_vertex = [&](std::uint32_t point) {
      edit.vertex_points[next_vertex] = point;
      origins.offsets[next_vertex++] = next_source;
    };
    const auto blend_from = [&](std::uint32_t vertex) { origins.sources[next_source++] = vertex; };

    start_vertex(store.vertex_points[own]);
    blend_from(own);

    start_vertex(level.edge_point(own));
    blend_from(own);
    blend_from(run.next(own));

    start_vertex(level.face_point(corner.face));
    const std::uint32_t spread = centre_sources(run);
    for (std::uint32_t i = 0; i < spread; ++i) {
      const std::size_t place = spread == run.count() ? i : std::size_t{i} * run.count() / spread;
      blend_from(run.first + static_cast<std::uint32_t>(place));
    }

    start_vertex(level.edge_point(run.previous(own)));
    blend_from(run.previous(own));
    blend_from(own);
  });
}

/// Replaces each polygon next to the selection by one that also has the new points on the edges
/// that it shares with it, so that no crack opens.
void plan_neighbours(const Level& level, Edit& edit) {
  const Store& store = level.store;
  const NumberedFaces& faces = level.faces;
  if (faces.count() == store.primitives.live) return;
  SlotSet neighbours;
  std::unordered_map<std::uint32_t, std::uint32_t> edge_points;  // By the neighbours' edges.
  for (const std::uint32_t face : faces.slots()) {
    for (std::uint32_t vertex = store.corners[face].first; vertex < store.corners[face].end();
         ++vertex) {
      if (level.edge_from(vertex).owner != vertex) continue;
      for_each_twin(store, vertex, [&](std::uint32_t twin) {
        if (faces.has(twin)) return;
        neighbours.set(store.vertex_primitives[twin], true);
        edge_points[twin] = level.edge_point(vertex);
      });
    }
  }

  const auto add_vertex = [&](std::uint32_t point, std::initializer_list<std::uint32_t> sources) {
    edit.vertex_points.push_back(point);
    edit.vertices.sources.insert(edit.vertices.sources.end(), sources);
    edit.vertices.offsets.push_back(static_cast<std::uint32_t>(edit.vertices.sources.size()));
  };
  neighbours.for_each([&](std::uint32_t neighbour) {
    const Corners run = store.corners[neighbour];
    const std::size_t first = edit.vertex_points.size();
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      add_vertex(store.vertex_points[vertex], {vertex});
      if (const auto found = edge_points.find(vertex); found != edge_points.end())
        add_vertex(found->second, {vertex, run.next(vertex)});
    }
    edit.corners.push_back(Corners::make(first, edit.vertex_points.size() - first));
    edit.primitives.sources.push_back(neighbour);
    edit.removed_primitives.push_back(neighbour);
  });
}

/// Takes a level off the sharpness of some new vertices' edges. Those inside an old face lie on no
/// old edge, so they have the default, 0, already.
void soften_creases(Store& store, std::uint32_t first_vertex, std::size_t count) {
  Attribute* creases = store.vertices.find(standard::crease);
  if (!creases) return;
  std::byte* rows = store.vertices.edit(*creases, first_vertex, store.vertices.slots);
  parallel_for(count, [&](std::uint32_t i) {
    const double sharpness = read_number(*creases, first_vertex + i);
    write_number(creases->info.type, rows, first_vertex + i, 0, std::max(sharpness - 1, 0.0));
  });
}

Array<QuadOrigin> trace_quads(const Level& level, const Selected& old_points,
                              const Array<Vec3>& moved) {
  const Store& store = level.store;
  Array<QuadOrigin> quads(level.faces.corner_count());
  level.faces.for_each_corner([&](const NumberedFaces::FaceCorner& corner) {
    const float sharpness = level.table.edges[corner.number].sharpness;
    const std::uint32_t twin = level.table.twins[corner.number];
    const std::uint32_t point = store.vertex_points[corner.vertex];
    const bool has_opposite = sharpness != unlimited && store.vertex_points[twin] != point;
    quads[corner.number] = {corner.number + corner.run.next(corner.vertex) - corner.vertex,
                            has_opposite ? level.faces.number_of(twin) : no_slot, sharpness,
                            moved[old_points.index_of(point)] != store.positions()[point]};
  });
  return quads;
}

/// Quads round a face's middle fold unless that sees all its edges. So that the shape is kept, such
/// a face is first split into triangles.
Selected with_hollow_faces_split(Detail& detail, const Selected& faces) {
  const Store& store = store_of(detail);
  const Selected hollow = faces.where([&](std::uint32_t face) {
    const auto points = store.points_of(face);
    const auto place = [&](std::size_t i) -> Vec3d {
      return store.positions()[points[i % points.size()]].cast<double>();
    };
    Vec3d middle = Vec3d::Zero();
    for (std::size_t i = 0; i < points.size(); ++i)
      middle += place(i) / static_cast<double>(points.size());
    const Vec3d area = store.area_vector(face);
    for (std::size_t i = 0; i < points.size(); ++i) {
      if ((place(i) - middle).cross(place(i + 1) - middle).dot(area) < 1e-6 * area.squaredNorm())
        return points.size() > 3;
    }
    return false;
  });
  if (hollow.empty()) return faces;
  SlotSet members =
      faces.where([&](std::uint32_t face) { return !hollow.contains(face); }).members();
  members.unite(slots_of(triangulate(detail, {.group = handles_of(store, hollow)}).triangles));
  return Selected(std::move(members));
}

/// Returns the new quads.
Selected subdivide_once(Store& store, const Selected& selected, const SubdivideOptions& options) {
  const NumberedFaces faces(store, selected);
  const Level level{store, faces, find_edges(store, faces, options.linear)};
  Edit edit;
  plan_points(level, edit);
  const Selected old_points = points_of(store, selected);
  Array<Vec3> moved(old_points.size());
  parallel_for(moved.size(), [&](std::uint32_t i) {
    moved[i] = options.linear ? store.positions()[old_points[i]]
                              : Vec3(moved_position(level, edit, old_points[i]).cast<float>());
  });
  plan_quads(level, edit);
  plan_neighbours(level, edit);
  const bool moves_uvs = !options.linear && !options.linear_uvs && has_texture_coordinates(store);
  const Array<QuadOrigin> origins =
      moves_uvs ? trace_quads(level, old_points, moved) : Array<QuadOrigin>();

  const Added added = apply(store, std::move(edit));
  Vec3* positions = edit_positions(store, old_points);
  parallel_for(moved.size(), [&](std::uint32_t i) { positions[old_points[i]] = moved[i]; });
  const std::size_t quads = faces.corner_count();
  soften_creases(store, added.first_vertex, 4 * quads);
  if (moves_uvs) smooth_uvs(store, added.first_vertex, origins);
  return Selected(slots_of(IdRange(added.primitives[0], quads)));
}

}  // namespace
}  // namespace impl

void SubdivideOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list.add(levels, "levels", "N", "Each makes four faces of a quad", {.range = {0, 30}});
  list_new_group(list, new_group);
  list.flag(linear, "linear", "Only divide the faces, and keep the shape");
  list.flag(linear_uvs, "linear-uvs",
            "Blend UVs within each face, and let the texture slide with the points");
}

void subdivide(Detail& detail, const SubdivideOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  Selected faces = select_polygons(store, options.group);
  const double corners = std::ldexp(corner_starts(store, faces).back(), 2 * options.levels);
  check_slot_count(store.limits, Domain::vertex, static_cast<std::size_t>(std::min(corners, 1e18)));

  // The quads of all levels: a quarter of the corners, a sixteenth, and so on.
  Meter meter(options.progress, static_cast<std::size_t>(corners / 3));
  const auto steps = [&] {
    for (int level = 0; level < options.levels && !faces.empty(); ++level) {
      if (options.linear) faces = with_hollow_faces_split(detail, faces);
      faces = subdivide_once(store, faces, options);
      if (level + 1 < options.levels) meter.advance(faces.size());
    }
    if (options.levels > 0 && needs_upkeep(store))
      surface_changed(store, Change::reshaped, points_of(store, faces));
    name_group(store.primitives, options.new_group, faces.members());
  };
  // A single level is one edit, which is all or nothing by itself.
  if (options.levels > 1 || options.linear) return all_or_nothing(store, steps);
  steps();
}

}  // namespace kiln
