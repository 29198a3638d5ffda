#include <unordered_map>

#include <kiln/ops/model.hpp>

#include "geo/edges.hpp"
#include "geo/edit_builder.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln {

Made cap_holes(Detail& detail, const CapHolesOptions& options) {
  using namespace impl;
  require_at_least(options.max_edges.value_or(3), 3, "max edges");
  Store& store = store_of(detail);
  std::vector<std::uint32_t> open_edges;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>>
      arriving;  // By point: those not yet walked.
  for (const std::uint32_t face : select_polygons(store, options.group)) {
    for (std::uint32_t edge = store.corners[face].first; edge < store.corners[face].end(); ++edge) {
      if (twins_of(store, edge).count > 0 || edge_end(store, edge) == store.vertex_points[edge])
        continue;
      open_edges.push_back(edge);
      arriving[edge_end(store, edge)].push_back(edge);
    }
  }

  // A cap runs against its open edges. A walk that meets itself closes a loop there, which also
  // parts holes that touch at a point.
  EditBuilder builder(store);
  const auto add_cap = [&](std::span<const std::uint32_t> loop) {
    if (loop.size() < 3 || (options.max_edges && std::ssize(loop) > *options.max_edges)) return;
    for (const std::uint32_t edge : loop) builder.add_corner(edge);
    builder.end_primitive(store.vertex_primitives[loop[0]]);
  };
  for (const std::uint32_t start : open_edges) {
    std::vector<std::uint32_t> path;
    std::unordered_map<std::uint32_t, std::size_t> steps_at;
    for (std::uint32_t point = edge_end(store, start); !arriving[point].empty();) {
      steps_at[point] = path.size();
      path.push_back(arriving[point].back());
      arriving[point].pop_back();
      point = store.vertex_points[path.back()];
      if (!steps_at.contains(point)) continue;
      const std::size_t loop_start = steps_at[point];
      add_cap(std::span(path).subspan(loop_start));
      for (; path.size() > loop_start; path.pop_back())
        steps_at.erase(edge_end(store, path.back()));
    }
  }
  const Added added = apply(store, builder.edit);
  const Selected caps(slots_of(added.primitives));
  refresh_normals(store, points_of(store, caps));
  name_group(store.primitives, options.new_group, caps.members());
  return {added.points, added.primitives};
}

}  // namespace kiln
