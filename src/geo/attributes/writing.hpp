#pragma once

// Writing whole attributes, or some rows of them.

#include <optional>
#include <string_view>

#include "base/fail.hpp"
#include "geo/select/selected.hpp"

namespace kiln::impl {

/// Makes an attribute writable at the selected rows, and returns row 0. Only their own blocks count
/// as changed, which keeps undo and live updates local.
template <class T = std::byte>
T* edit_rows(Table& table, Attribute& attribute, const Selected& rows) {
  if (rows.empty()) return nullptr;
  if (rows.size() > table.slots / 16)
    return table.edit<T>(attribute, rows.slots().front(), rows.slots().back() + 1);
  T* values = table.edit<T>(attribute, rows[0], rows[0] + 1);
  for (const std::uint32_t row : rows) attribute.values.change(row, 1);
  return values;
}

/// The positions, writable at the selected points.
inline Vec3* edit_positions(Store& store, const Selected& points) {
  return edit_rows<Vec3>(store.points, store.points.at(standard::position), points);
}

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

/// Writes one text to the elements, through `output_attribute`.
void set_text(Store& store, Domain domain, const Selected& elements, std::string_view name,
              std::string_view text);

}  // namespace kiln::impl
