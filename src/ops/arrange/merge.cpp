#include <kiln/ops/arrange.hpp>

#include "base/options.hpp"
#include "geo/edit/combine.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {

void MergeOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Primitives of the top model");
  list_new_group(list, new_group);
}

Made merge(Detail& detail, const Detail& other, const MergeOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  Store source = store_of(other);
  const Selected primitives(source, options.group, Domain::primitive);
  const Selected points = points_with(source, primitives, options.group);
  check_slot_count(store.limits, Domain::point, store.points.slots + points.size());
  check_slot_count(store.limits, Domain::vertex,
                   std::size_t{store.vertices.slots} + corner_starts(source, primitives).back());
  check_conformable(store, source);

  prepare_to_join(store, source);
  conform(store, source);
  const Added added = append_copies(store, source, points, primitives);
  name_group(store.primitives, options.new_group, slots_of(added.primitives));
  return {added.points, added.primitives};
}

}  // namespace kiln
