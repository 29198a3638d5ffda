#pragma once

// Numeric attributes as doubles, whatever they are stored as.

#include <cstdint>
#include <string_view>

#include "geo/store/store.hpp"

namespace kiln::impl {

inline double read_number(ValueType type, const std::byte* rows, std::uint32_t row, int component) {
  const std::size_t index = std::size_t{row} * type.size + component;
  switch (type.storage) {
    case Storage::float32: return reinterpret_cast<const float*>(rows)[index];
    case Storage::float64: return reinterpret_cast<const double*>(rows)[index];
    case Storage::int64:
      return static_cast<double>(reinterpret_cast<const std::int64_t*>(rows)[index]);
    default: return reinterpret_cast<const std::int32_t*>(rows)[index];
  }
}
inline double read_number(const Attribute& attribute, std::uint32_t row, int component = 0) {
  return read_number(attribute.info.type, attribute.values.row(0), row, component);
}
/// Integers are rounded toward zero, and everything is clamped to what the storage can hold.
void write_number(ValueType type, std::byte* rows, std::uint32_t row, int component, double value);

/// "P.y" is the attribute P and component 1. Components are x y z w, r g b a, u v, or a number.
struct ComponentName {
  std::string_view attribute;
  int component;  ///< -1 if none is named.
};
ComponentName split_component(std::string_view name);

/// The attribute as the elements of `domain` see it: their own, or else the mean over those that
/// they touch. Without an `N` of their own, primitives see their true normals. Throws `not_found`.
Attribute seen_from(const Store& store, Domain domain, std::string_view name);

/// The text that each primitive has under a name, of its own or from the detail. It is empty if
/// there is none.
class PrimitiveText {
 public:
  PrimitiveText(const Store& store, std::string_view name)
      : attribute_(store.find_per_primitive(name, type_of<std::string>)) {}

  explicit operator bool() const { return attribute_ != nullptr; }
  std::string_view operator[](std::uint32_t primitive) const {
    if (!attribute_) return {};
    const std::uint32_t row = attribute_->info.domain == Domain::primitive ? primitive : 0;
    return attribute_->strings->texts()[attribute_->data<std::int32_t>()[row]];
  }

 private:
  const Attribute* attribute_;
};

/// One number for each element, named as "mask" or "P.y".
class Channel {
 public:
  /// Throws `not_found` or `type_mismatch`.
  Channel(const Store& store, Domain domain, std::string_view name);

  double operator[](std::uint32_t slot) const { return read_number(attribute_, slot, component_); }

 private:
  Channel(const Store& store, Domain domain, ComponentName name);

  Attribute attribute_;
  int component_;
};

}  // namespace kiln::impl
