#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <kiln/base/math.hpp>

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

/// A picture at full precision, as a bake makes it. It is stored as an Image is.
struct FloatImage {
  enum class Content : std::uint8_t {
    data,             ///< From 0 to 1, and written as it is.
    colour,           ///< Linear, and written in sRGB.
    light,            ///< Colour that may pass 1.
    directx_normals,  ///< Green is up here, and down once the picture is a file of its own.
  };

  int width = 0;
  int height = 0;
  std::vector<Vec4> pixels;
  Content content = Content::data;

  /// Unchecked.
  Vec4& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  const Vec4& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }
};

}  // namespace kiln
