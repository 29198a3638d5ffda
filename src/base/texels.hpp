#pragma once

#include <kiln/base/image.hpp>
#include <kiln/base/math.hpp>

namespace kiln::impl {

/// Whether the image has pixels, as many as its sides say.
template <class Picture>
bool is_whole(const Picture& image) {
  return image.width > 0 && image.height > 0 &&
         image.pixels.size() == static_cast<std::size_t>(image.width) * image.height;
}
/// Throws `invalid_argument` unless it does.
void check_image(const Image& image);

bool has_transparency(const Image& image);

// Texture coordinates start at the bottom left, and repeat outside 0 to 1.

/// The pixel that covers a place.
const Image::Pixel& pixel_at(const Image& image, const Vec2& uv);

/// Linear colour and alpha. The bytes of a mask are only scaled.
Vec4 decode_pixel(const Image::Pixel& pixel, bool is_mask = false);

/// A blend of the four nearest pixels, which never reaches round to the image's other side.
Vec4 blend_pixels(const Image& image, const Vec2& uv, bool is_mask = false);

Vec4 blend_pixels(const FloatImage& image, const Vec2& uv);

/// A pixel as a file of whole numbers has it: from 0 to 1, and in sRGB if it is a colour.
Vec4 encoded_pixel(const Vec4& pixel, FloatImage::Content content);
Image in_eight_bits(const FloatImage& image);
FloatImage in_floats(const Image& image, bool is_mask);

}  // namespace kiln::impl
