#include "ops/replace_faces.hpp"

#include "geo/merge_points.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln::impl {

Made replace_faces(Store& store, Edit edit, const Selected& old, std::string_view new_group) {
  edit.removed_primitives = old.slots();
  const Selected points = points_of(store, old);
  const Added added = apply(store, edit);
  refresh_normals(store, points);
  remove_if_unused(store, points);
  name_group(store.primitives, new_group, slots_of(added.primitives));
  return {added.points, added.primitives};
}

}  // namespace kiln::impl
