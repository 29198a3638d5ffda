#pragma once

// What operators share.

#include <optional>
#include <span>
#include <string_view>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "geo/selected.hpp"

namespace kiln::impl {

/// Runs the several steps of an operator, and puts the Store back if one throws. Columns that the
/// steps write are copied first, so this is for operators whose cost follows the mesh anyway.
template <class Steps>
auto all_or_nothing(Store& store, const Steps& steps) {
  Store before = store;
  try {
    return steps();
  } catch (...) {
    store = std::move(before);
    throw;
  }
}

/// The selected polygons. Throws `invalid_argument` if the selection is nothing but polylines.
Selected select_polygons(const Store& store, const Selection& group);

/// The points of the primitives, and the unused ones too if all primitives are selected. In a
/// cloud, which has no primitives, the points that `group` selects.
Selected points_with(const Store& store, const Selected& primitives, const Selection& group);

template <Domain D>
SlotSet slots_of(IdRange<D> range) {
  SlotSet slots;
  if (!range.empty())
    slots.insert_range(range[0].slot, range[0].slot + static_cast<std::uint32_t>(range.size()));
  return slots;
}

/// Sets a group to just these members. Does nothing for an empty name.
void name_group(Table& table, std::string_view name, SlotSet members, Role role = Role::none);

/// The attribute to write results to, with every row writable. It is added if need be, or moved
/// from another domain. Throws `type_mismatch`, having changed nothing.
Attribute& output_attribute(Store& store, Domain domain, std::string_view name, ValueType type,
                            std::optional<Role> role = {});

/// Throws what `output_attribute` would, for an operator that has other changes to make first.
void check_output(const Store& store, std::string_view name, ValueType type);

template <class T>
T* output_rows(Store& store, Domain domain, std::string_view name) {
  return reinterpret_cast<T*>(
      output_attribute(store, domain, name, type_of<T>).values.change(0, 0));
}

/// The positions, writable at the selected points.
Vec3* edit_positions(Store& store, const Selected& points);

/// Round those of the points that are finite.
Eigen::AlignedBox3d bounds_of(const Store& store, const Selected& points);

/// Throws `invalid_argument` for a vector that has no direction.
Vec3d direction_of(const Vec3& vector, std::string_view option);

/// For each primitive, the number of its first corner among all of theirs; then the total.
Array<std::uint32_t> corner_starts(const Store& store, const Selected& primitives);

}  // namespace kiln::impl
