#include <kiln/ops/arrange.hpp>

#include "geo/combine.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln {

Made merge(Detail& detail, const Detail& other, const MergeOptions& options) {
  using namespace impl;
  Store& store = store_of(detail);
  Store source = store_of(other);
  const Selected primitives(source, options.group, Domain::primitive);
  const Selected points = points_with(source, primitives, options.group);
  check_slot_count(store.limits, Domain::point, store.points.slots + points.size());
  check_slot_count(store.limits, Domain::vertex,
                   std::size_t{store.vertices.slots} + corner_starts(source, primitives).back());
  check_conformable(store, source);

  // A default normal of zero would shade black.
  for (const auto& [lacking, having] : {std::pair(&store, &source), std::pair(&source, &store)}) {
    const Attribute* normals = having->find("N");
    if (!normals || normals->info.type != type_of<Vec3> || lacking->find("N") ||
        lacking->primitives.live == 0)
      continue;
    lacking->replace_everywhere(split_normals(*lacking, refresh_cusp_degrees));
  }
  conform(store, source);
  const Added added = append_copies(store, source, points, primitives);
  name_group(store.primitives, options.new_group, slots_of(added.primitives));
  return {added.points, added.primitives};
}

}  // namespace kiln
