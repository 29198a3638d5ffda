#pragma once

#include <cstddef>

namespace kiln {

/// Sizes past which Kiln throws `limit_exceeded` before it allocates.
struct Limits {
  std::size_t elements = 200'000'000;  ///< Slots in one domain; 2^31 - 1 is the most that counts.
  std::size_t corners = 1'000'000;     ///< Vertices of one primitive.
  std::size_t image_side = 16'384;     ///< Pixels.

  bool operator==(const Limits&) const = default;
};

}  // namespace kiln
