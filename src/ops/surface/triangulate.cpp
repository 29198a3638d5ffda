#include <kiln/ops/triangulate.hpp>

#include "base/options.hpp"
#include "base/parallel.hpp"
#include "geo/edit/edit.hpp"
#include "geo/select/selected.hpp"
#include "snapshot/triangulator.hpp"

namespace kiln {

void TriangulateOptions::describe(OptionList& list) {
  list.group(group, "Primitives");
}

TriangulateResult triangulate(Detail& detail, const TriangulateOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  Edit edit;
  Array<std::uint32_t>& polygons = edit.removed_primitives;
  Array<std::uint32_t> starts;
  std::size_t total = 0;
  for (const std::uint32_t primitive : Selected(store, options.group, Domain::primitive)) {
    const Corners run = store.corners[primitive];
    if (run.open || run.count() == 3) continue;
    polygons.push_back(primitive);
    starts.push_back(static_cast<std::uint32_t>(total));
    total += run.count() - 2;
  }
  check_slot_count(store.limits, Domain::vertex, 3 * total);

  edit.resize_primitives(total, 3 * total);
  parallel_chunks(polygons.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    Triangulator triangulator;
    for (std::uint32_t i = begin; i < end; ++i) {
      std::size_t vertex = 3 * std::size_t{starts[i]};
      triangulator.run(store, store.corners[polygons[i]], [&](const Triangle& triangle) {
        edit.primitives.sources[vertex / 3] = polygons[i];
        edit.corners[vertex / 3] = Corners::make(vertex, 3);
        for (const std::uint32_t source : triangle) {
          edit.vertices.sources[vertex] = source;
          edit.vertex_points[vertex++] = store.vertex_points[source];
        }
      });
    }
  });
  return {apply(store, std::move(edit)).primitives};
}

}  // namespace kiln
