#include "geo/select/selected.hpp"

#include "geo/store/edges.hpp"

namespace kiln {
namespace impl {
namespace {

SlotSet vertices_of(const Store& store, const SlotSet& members, ElementKind kind) {
  if (kind == ElementKind::vertex || kind == ElementKind::edge) return members;
  SlotSet vertices;
  members.for_each([&](std::uint32_t slot) {
    if (kind == ElementKind::primitive)
      return vertices.insert_range(store.corners[slot].first, store.corners[slot].end());
    store.adjacency().for_each(slot, [&](std::uint32_t vertex) { vertices.set(vertex, true); });
  });
  return vertices;
}

SlotSet edges_among(const Store& store, const SlotSet& vertices, const SlotSet* ends) {
  SlotSet edges;
  vertices.for_each([&](std::uint32_t vertex) {
    const std::uint32_t end = edge_end(store, vertex);
    if (end == no_slot || edges.contains(vertex) || (ends && !ends->contains(end))) return;
    for_each_edge_between(store, store.vertex_points[vertex], end,
                          [&](std::uint32_t edge) { edges.set(edge, true); });
  });
  return edges;
}

template <Domain D>
std::vector<Id<D>> select_ids(const Detail& detail, const Selection& selection,
                              Id<D> (Store::*id_of)(std::uint32_t) const) {
  const Store& store = store_of(detail);
  std::vector<Id<D>> ids;
  for (const std::uint32_t slot : Selected(store, selection, D))
    ids.push_back((store.*id_of)(slot));
  return ids;
}

}  // namespace

SlotSet all_of(const Table& table) {
  return {table.alive.data(), chunk_count(table.slots, 64)};
}

SlotSet convert(const Store& store, const SlotSet& members, ElementKind from, ElementKind to) {
  if (from == to && to != ElementKind::edge) return members;
  SlotSet vertices = vertices_of(store, members, from);
  if (to == ElementKind::vertex) return vertices;
  if (to == ElementKind::edge)
    return edges_among(store, vertices, from == ElementKind::point ? &members : nullptr);

  SlotSet result;
  vertices.for_each([&](std::uint32_t vertex) {
    if (to == ElementKind::point) {
      result.set(store.vertex_points[vertex], true);
      const std::uint32_t end = from == ElementKind::edge ? edge_end(store, vertex) : no_slot;
      if (end != no_slot) result.set(end, true);
      return;
    }
    const Corners run = store.corners_around(vertex);
    if (from == ElementKind::point) {
      if (vertex != run.first) return;
      for (std::uint32_t other = run.first; other < run.end(); ++other) {
        if (!vertices.contains(other)) return;
      }
    }
    result.set(store.vertex_primitives[vertex], true);
  });
  return result;
}

std::vector<Selected> split_by(const Attribute& keys, const Selected& rows) {
  std::map<std::string_view, std::size_t> numbers;
  std::vector<SlotSet> parts;
  for (const std::uint32_t row : rows) {
    const std::string_view key(reinterpret_cast<const char*>(keys.values.row(row)),
                               keys.values.stride());
    const std::size_t number = numbers.try_emplace(key, parts.size()).first->second;
    if (number == parts.size()) parts.emplace_back();
    parts[number].set(row, true);
  }
  std::vector<Selected> result;
  result.reserve(parts.size());
  for (SlotSet& part : parts) result.emplace_back(std::move(part));
  return result;
}

Selected::Selected(SlotSet members) : members_(std::move(members)), slots_(members_.size()) {
  std::uint32_t* out = slots_.data();
  members_.for_each([&](std::uint32_t slot) { *out++ = slot; });
}

Selected::Selected(const Store& store, const Selection& selection, ElementKind kind) {
  if (!selection.domain_) {
    *this = Selected(match_pattern(store, selection.pattern_, kind));
    return;
  }
  SlotSet listed;
  for (const auto& [slot, generation] : selection.handles_) {
    if (selection.domain_ == Domain::point) store.check(PointId{slot, generation});
    if (selection.domain_ == Domain::vertex) store.check(VertexId{slot, generation});
    if (selection.domain_ == Domain::primitive) store.check(PrimitiveId{slot, generation});
    listed.set(slot, true);
  }
  *this = Selected(convert(store, listed, kind_of(*selection.domain_), kind));
}

Selected::Selected(const Store& store, const Selection& selection, Domain domain)
    : Selected(domain == Domain::detail ? Selected(all_of(store.detail))
                                        : Selected(store, selection, kind_of(domain))) {}

Selected points_of(const Store& store, const Selected& primitives) {
  SlotSet points;
  for (const std::uint32_t primitive : primitives) {
    for (const std::uint32_t point : store.points_of(primitive)) points.set(point, true);
  }
  return Selected(std::move(points));
}

Selected primitives_on(const Store& store, const Selected& points) {
  if (points.size() == store.points.live) return Selected(all_of(store.primitives));
  const SlotSet vertices = vertices_of(store, points.members(), ElementKind::point);
  return Selected(convert(store, vertices, ElementKind::vertex, ElementKind::primitive));
}

}  // namespace impl

std::vector<PointId> select_points(const Detail& detail, const Selection& selection) {
  return impl::select_ids(detail, selection, &impl::Store::point_id);
}
std::vector<VertexId> select_vertices(const Detail& detail, const Selection& selection) {
  return impl::select_ids(detail, selection, &impl::Store::vertex_id);
}
std::vector<PrimitiveId> select_primitives(const Detail& detail, const Selection& selection) {
  return impl::select_ids(detail, selection, &impl::Store::primitive_id);
}

}  // namespace kiln
