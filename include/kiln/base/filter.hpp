#pragma once

#include <cstdint>

namespace kiln {

/// Says which things may meet. A primitive's filter is its attributes `category`, `mask` and
/// `collision_group`, or the detail's.
struct Filter {
  std::uint32_t category = 1;       ///< The bits that say what this is.
  std::uint32_t mask = 0xFFFFFFFF;  ///< The categories that it meets.
  std::int32_t group = 0;

  /// Two of the same group other than 0 always meet if it is positive, and never if it is negative.
  /// Otherwise each one's category must share a bit with the other's mask.
  constexpr bool meets(const Filter& other) const {
    if (group != 0 && group == other.group) return group > 0;
    return (category & other.mask) != 0 && (other.category & mask) != 0;
  }

  bool operator==(const Filter&) const = default;
};

}  // namespace kiln
