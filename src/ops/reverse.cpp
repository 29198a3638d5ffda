#include <kiln/ops/tidy.hpp>

#include "geo/numbers.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln {

void reverse(Detail& detail, const ReverseOptions& options) {
  using namespace impl;
  Store& store = store_of(detail);
  const Selected primitives(store, options.group, Domain::primitive);
  for (const std::uint32_t primitive : primitives) detail.reverse(store.primitive_id(primitive));

  const Selected faces =
      primitives.where([&](std::uint32_t slot) { return !store.corners[slot].open; });
  const auto negate_normals = [](Table& table, const Selected& rows) {
    for (Attribute& attribute : table.attributes) {
      // A tangent's sign turns over with the normal, so that +v stays where it was.
      const bool is_tangent = attribute.info.name == "tangent" && attribute.info.type.size == 4 &&
                              is_real(attribute.info.type.storage);
      if ((attribute.info.role != Role::normal && !is_tangent) || rows.empty()) continue;
      std::byte* values = edit_rows(table, attribute, rows);
      rows.parallel_for_each([&](std::uint32_t row) {
        for (int axis = is_tangent ? 3 : 0; axis < (is_tangent ? 4 : 3); ++axis)
          write_number(attribute.info.type, values, row, axis,
                       0 - read_number(attribute, row, axis));
      });
    }
  };
  negate_normals(store.primitives, faces);
  negate_normals(store.vertices, Selected(convert(store, faces.members(), ElementKind::primitive,
                                                  ElementKind::vertex)));
  const Selected points = points_of(store, faces);
  negate_normals(store.points, points);
  if (!store.points.find("N")) return;
  // A point between faces that turned and faces that did not has no normal to keep.
  const Selected others = primitives_on(store, points).where([&](std::uint32_t slot) {
    return !primitives.contains(slot);
  });
  refresh_normals(store, points_of(store, others).where([&](std::uint32_t point) {
    return points.contains(point);
  }));
}

}  // namespace kiln
