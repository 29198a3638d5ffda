#include "geo/edit/merge_points.hpp"

#include "geo/edit/removal.hpp"
#include "geo/store/edges.hpp"

namespace kiln::impl {

void merge_points(Store& store, const Selected& doomed, std::span<const std::uint32_t> targets) {
  if (doomed.empty()) return;
  const bool is_local = doomed.size() * 16 < store.points.live;
  const Selected touched =
      is_local ? primitives_on(store, doomed) : Selected(all_of(store.primitives));
  {
    Removal removal(store, is_local ? 4 * doomed.size() : store.vertices.slots, true);
    if (is_local) {
      for (const std::uint32_t primitive : touched) {
        const Corners run = store.corners[primitive];
        for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
          const std::uint32_t point = store.vertex_points[vertex];
          if (doomed.contains(point)) store.rewire(vertex, targets[doomed.index_of(point)]);
        }
      }
    } else {
      Array<std::uint32_t> map(store.points.slots);
      parallel_for(doomed.size(), [&](std::uint32_t i) { map[doomed[i]] = targets[i]; });
      store.edit_adjacency(0).drop();
      std::uint32_t* points = store.vertex_points.edit(0, store.vertices.slots);
      store.vertices.parallel_for_each([&](std::uint32_t vertex) {
        if (doomed.contains(points[vertex])) points[vertex] = map[points[vertex]];
      });
    }
    for (const std::uint32_t point : doomed) removal.erase_point(point);
  }
  drop_repeated_corners(store, touched);
}

void drop_repeated_corners(Store& store, const Selected& primitives) {
  const auto find = [&](std::uint32_t begin, std::uint32_t end, std::vector<std::uint32_t>& found) {
    for (std::uint32_t i = begin; i < end; ++i) {
      const Corners run = store.corners[primitives[i]];
      for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
        const std::uint32_t next = run.next(vertex);
        if (next != no_slot && store.vertex_points[next] == store.vertex_points[vertex])
          found.push_back(vertex);
      }
    }
  };
  const auto repeats = parallel_collect<std::uint32_t>(primitives.size(), default_grain, find);
  if (repeats.empty()) return;
  store.own_vertex_rows(store.vertices.slots);
  Removal removal(store, repeats.size(), false);
  for (const std::uint32_t vertex : repeats) removal.doom(vertex);
  for (const std::uint32_t primitive : primitives) removal.squeeze(primitive);
}

void remove_primitives(Store& store, const Selected& primitives) {
  if (!primitives.empty())
    Removal(store, primitives.size(), false).erase_primitives(primitives, std::identity());
}

void remove_if_unused(Store& store, const Selected& points) {
  const Adjacency& adjacency = store.adjacency();
  const Selected unused = points.where([&](std::uint32_t point) {
    return store.points.is_alive(point) && adjacency.first(point) == no_slot;
  });
  if (unused.empty()) return;
  Removal removal(store, unused.size(), true);
  for (const std::uint32_t point : unused) removal.erase_point(point);
}

}  // namespace kiln::impl
