#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <kiln/bake/bake.hpp>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// What a value means, which decides how it goes into an attribute of another size.
struct Quantity {
  enum class Kind : std::uint8_t {
    colour,  ///< Or a grey.
    mask,    ///< Numbers from 0 to 1 that are not a colour.
    paint,   ///< A colour for a few rows, which does not turn a mask into a colour.
    length,
    curvature,
    direction,
    plain,  ///< The attribute's own components.
  };

  Kind kind;
  int size;  ///< 1 to 4.
};

/// The domain that holds both an attribute's values and new ones for the `wanted` domain.
Domain domain_for_both(const Attribute* existing, Domain wanted);

/// Adds an attribute like `model` to a domain, or moves the one of its name there.
Attribute& place_attribute(Store& store, const Attribute& model, Domain domain);

/// The attribute, or the channel of one, that results are written to.
class Target {
 public:
  /// Throws `type_mismatch` if it cannot hold the quantity.
  Target(const Store& store, std::string_view name, Quantity quantity, Combine combine);

  const std::string& name() const { return model_.info.name; }
  /// Whether values there belong between 0 and 1.
  bool is_colour() const;
  /// Whether a write leaves nothing of the row's old value.
  bool overwrites() const;

  /// Puts the attribute on a domain, and returns its rows with [begin, end) writable.
  std::byte* open(Store& store, Domain domain, std::uint32_t begin, std::uint32_t end);
  /// Threads may write different rows.
  void write(std::byte* rows, std::uint32_t row, const Vec4& value, float opacity = 1) const;

 private:
  Quantity quantity_;
  Combine combine_;
  int first_ = 0;  // The components that are written.
  int count_ = 1;
  Attribute model_;
  const Attribute* opened_ = nullptr;
};

}  // namespace kiln::impl
