#include <kiln/ops/edges.hpp>

#include "geo/attributes/rows.hpp"
#include "geo/edit/edit_builder.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/model/edge_fraction.hpp"
#include "ops/topology/edge_paths.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl {
namespace {

/// The edges that join two points, last first, so that a new corner moves none of those to come.
std::vector<std::uint32_t> edges_from_last(const Store& store, std::uint32_t a, std::uint32_t b) {
  std::vector<std::uint32_t> edges;
  for_each_edge_between(store, a, b, [&](std::uint32_t edge) { edges.push_back(edge); });
  std::ranges::sort(edges, std::greater());
  return edges;
}

/// Adds copies of a polygon's corners from one round to another, both included.
void add_corners_between(const Store& store, std::uint32_t first, std::uint32_t last,
                         EditBuilder& builder) {
  const Corners run = store.corners_around(first);
  for (; first != last; first = run.next(first)) builder.add_corner(first);
  builder.add_corner(last);
}

/// Returns the last corner of the first new polygon.
VertexId replace_with_pair(Store& store, const Edit& edit) {
  const Added added = apply(store, edit);
  return store.vertex_id(store.corners[added.primitives[0].slot].end() - 1);
}

}  // namespace
}  // namespace impl

PointId split_edge(Detail& detail, VertexId edge, float t) {
  using namespace impl;
  check_options(EdgeFraction{t});
  Store& store = store_of(detail);
  const std::uint32_t start = store.vertex_points[check_edge(store, edge)];
  const std::uint32_t end = edge_end(store, edge.slot);
  std::vector<std::pair<PrimitiveId, std::size_t>> places;
  for (const std::uint32_t each : edges_from_last(store, start, end)) {
    const Corners run = store.corners_around(each);
    store.check_corner_count(run.count() + 1, run.open);
    places.emplace_back(store.primitive_id(store.vertex_primitives[each]), each - run.first + 1);
  }
  Edit edit;
  add_origin(edit.points, std::array{Weighted{start, 1 - t}, Weighted{end, t}});
  const PointId point = apply(store, edit).points[0];
  for (const auto& [primitive, corner] : places) detail.insert_vertex(primitive, corner, point);
  // Blending from the same end in every primitive gives the same bits, and so makes no seam.
  store.adjacency().for_each(point.slot, [&](std::uint32_t vertex) {
    std::array ends{store.corners_around(vertex).previous(vertex),
                    store.corners_around(vertex).next(vertex)};
    if (store.vertex_points[ends[0]] != start) std::swap(ends[0], ends[1]);
    blend_row(store.vertices, vertex, ends, t);
  });
  return point;
}

PointId collapse_edge(Detail& detail, VertexId edge, float t) {
  using namespace impl;
  check_options(EdgeFraction{t});
  Store& store = store_of(detail);
  const std::array ends{store.vertex_points[check_edge(store, edge)], edge_end(store, edge.slot)};
  const std::vector<std::uint32_t> edges = edges_from_last(store, ends[0], ends[1]);
  store.make_room(store.points, store.points.slots);
  store.own_vertex_rows(store.vertices.slots);
  store.own_topology(store.points);
  store.own_topology(store.primitives);

  for (const std::uint32_t each : edges)
    slide_corner_values(store, each, store.vertex_points[each] == ends[0] ? t : 1 - t);
  blend_row(store.points, ends[0], ends, t);
  blend_membership(store.points, ends[0], ends, t);
  if (ends[0] == ends[1]) {
    drop_repeated_corners(store, primitives_on(store, just(ends[0])));
  } else {
    merge_points(store, just(ends[1]), std::span(ends).first(1));
  }
  surface_changed(store, Change::moved, just(ends[0]));
  return store.point_id(ends[0]);
}

VertexId flip_edge(Detail& detail, VertexId edge) {
  using namespace impl;
  Store& store = store_of(detail);
  const std::array sides{check_edge(store, edge), opposite_edge(store, edge.slot)};
  if (sides[1] == no_slot || store.vertex_primitives[sides[0]] == store.vertex_primitives[sides[1]])
    fail(ErrorCode::invalid_argument, "the edge of vertex {} does not lie between two polygons",
         edge.slot);
  const auto next = [&](std::uint32_t vertex) { return store.corners_around(vertex).next(vertex); };
  const std::array tips{next(next(sides[0])), next(next(sides[1]))};
  const std::array ends{store.vertex_points[tips[0]], store.vertex_points[tips[1]]};
  if (ends[0] == ends[1] || !edges_from_last(store, ends[0], ends[1]).empty())
    fail(ErrorCode::invalid_argument, "points {} and {} are joined already", ends[0], ends[1]);

  EditBuilder builder(store);
  for (const std::size_t i : {0, 1}) {
    add_corners_between(store, tips[i], store.corners_around(sides[i]).previous(sides[i]), builder);
    add_corners_between(store, next(sides[1 - i]), tips[1 - i], builder);
    builder.end_primitive(store.vertex_primitives[sides[i]]);
    builder.edit.removed_primitives.push_back(store.vertex_primitives[sides[i]]);
  }
  SlotSet points;
  for (const std::uint32_t point : builder.edit.vertex_points) points.set(point, true);
  const VertexId flipped = replace_with_pair(store, builder.edit);
  surface_changed(store, Change::reshaped, Selected(std::move(points)));
  return flipped;
}

VertexId split_face(Detail& detail, VertexId from, VertexId to) {
  using namespace impl;
  Store& store = store_of(detail);
  const std::uint32_t face = store.vertex_primitives[store.check(from)];
  const Corners run = store.corners[face];
  if (store.vertex_primitives[store.check(to)] != face || run.open || from == to ||
      run.next(from.slot) == to.slot || run.next(to.slot) == from.slot)
    fail(ErrorCode::invalid_argument,
         "vertices {} and {} must be corners of one polygon, and not neighbours", from.slot,
         to.slot);
  EditBuilder builder(store);
  for (const auto& [first, last] : {std::pair(to, from), std::pair(from, to)}) {
    add_corners_between(store, first.slot, last.slot, builder);
    builder.end_primitive(face);
  }
  builder.edit.removed_primitives.push_back(face);
  return replace_with_pair(store, builder.edit);
}

}  // namespace kiln
