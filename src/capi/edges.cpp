// Queries and edits round one edge.

#include <kiln/ops/edges.hpp>

#include "capi/boundary.hpp"
#include "geo/store/store.hpp"

namespace kiln::impl {
namespace {

VertexId vertex_numbered(const Detail& detail, std::uint32_t number) {
  const Store& store = store_of(detail);
  if (!store.vertices.is_alive(number))
    fail(ErrorCode::stale_handle, "there is no vertex {}", number);
  return store.vertex_id(number);
}

kiln_status list_edges(std::vector<VertexId> (*find)(const Detail&, VertexId), kiln_handle detail,
                       std::uint32_t edge, std::uint32_t* edges, std::size_t capacity,
                       std::size_t* count) {
  return guarded([&] {
    const Locked<DetailObject> object(detail);
    return_list(find(object->detail, vertex_numbered(object->detail, edge)), edges, capacity, count,
                [](VertexId each) { return each.slot; });
  });
}

/// `change(detail, edge)` returns a handle.
template <class Change>
kiln_status edit_edge(kiln_handle detail, std::uint32_t edge, std::uint32_t* made,
                      const Change& change) {
  return guarded([&] {
    const Locked<DetailObject> object(detail);
    const std::uint32_t slot = change(object->detail, vertex_numbered(object->detail, edge)).slot;
    if (made) *made = slot;
  });
}

}  // namespace

extern "C" {

KILN_C_API kiln_status kiln_edge_loop(kiln_handle detail, uint32_t edge, uint32_t* edges,
                                      size_t capacity, size_t* count) {
  return list_edges(edge_loop, detail, edge, edges, capacity, count);
}

KILN_C_API kiln_status kiln_edge_ring(kiln_handle detail, uint32_t edge, uint32_t* edges,
                                      size_t capacity, size_t* count) {
  return list_edges(edge_ring, detail, edge, edges, capacity, count);
}

KILN_C_API kiln_status kiln_split_edge(kiln_handle detail, uint32_t edge, float t,
                                       uint32_t* point) {
  return edit_edge(detail, edge, point,
                   [&](Detail& mesh, VertexId id) { return split_edge(mesh, id, t); });
}

KILN_C_API kiln_status kiln_collapse_edge(kiln_handle detail, uint32_t edge, float t,
                                          uint32_t* point) {
  return edit_edge(detail, edge, point,
                   [&](Detail& mesh, VertexId id) { return collapse_edge(mesh, id, t); });
}

KILN_C_API kiln_status kiln_flip_edge(kiln_handle detail, uint32_t edge, uint32_t* new_edge) {
  return edit_edge(detail, edge, new_edge, flip_edge);
}

KILN_C_API kiln_status kiln_split_face(kiln_handle detail, uint32_t from_vertex, uint32_t to_vertex,
                                       uint32_t* new_edge) {
  return edit_edge(detail, from_vertex, new_edge, [&](Detail& mesh, VertexId from) {
    return split_face(mesh, from, vertex_numbered(mesh, to_vertex));
  });
}

KILN_C_API kiln_status kiln_soft_select(kiln_handle detail, const char* pattern, float radius,
                                        int32_t connected, kiln_weighted_point* points,
                                        size_t capacity, size_t* count) {
  return guarded([&] {
    const SoftSelectOptions options{not_null(pattern, "pattern"), radius, connected != 0};
    return_list(soft_select(Locked<DetailObject>(detail)->detail, options), points, capacity, count,
                [](const WeightedPoint& each) {
                  return kiln_weighted_point{each.point.slot, each.weight};
                });
  });
}

}  // extern "C"
}  // namespace kiln::impl
