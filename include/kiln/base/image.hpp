#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln {

/// An 8-bit sRGB picture with linear alpha, stored row by row from the top.
struct Image {
  using Pixel = std::array<std::uint8_t, 4>;  ///< Red, green, blue, alpha.

  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;

  /// Unchecked.
  Pixel& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  const Pixel& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }
};

}  // namespace kiln
