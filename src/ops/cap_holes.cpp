#include <kiln/ops/model.hpp>

#include "geo/edit_builder.hpp"
#include "ops/edge_paths.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln {

Made cap_holes(Detail& detail, const CapHolesOptions& options) {
  using namespace impl;
  require_at_least(options.max_edges.value_or(3), 3, "max edges");
  Store& store = store_of(detail);
  const Selected edges(convert(store, select_polygons(store, options.group).members(),
                               ElementKind::primitive, ElementKind::vertex));
  EditBuilder builder(store);
  for (const std::vector<std::uint32_t>& loop : open_loops(store, edges)) {
    if (options.max_edges && std::ssize(loop) > *options.max_edges) continue;
    for (const std::uint32_t edge : loop) builder.add_corner(edge);
    builder.end_primitive(store.vertex_primitives[loop[0]]);
  }
  const Added added = apply(store, builder.edit);
  const Selected caps(slots_of(added.primitives));
  refresh_normals(store, points_of(store, caps));
  name_group(store.primitives, options.new_group, caps.members());
  return {added.points, added.primitives};
}

}  // namespace kiln
