#include "ops/topology/replace_faces.hpp"

#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln::impl {

Made replace_faces(Store& store, Edit edit, const Selected& old, std::string_view new_group) {
  edit.removed_primitives = old.slots();
  const Selected points = points_of(store, old);
  const Added added = apply(store, edit);
  surface_changed(store, Change::reshaped, points);
  remove_if_unused(store, points);
  name_group(store.primitives, new_group, slots_of(added.primitives));
  return {added.points, added.primitives};
}

}  // namespace kiln::impl
