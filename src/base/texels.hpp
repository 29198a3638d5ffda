#pragma once

#include <kiln/base/image.hpp>
#include <kiln/base/math.hpp>

namespace kiln::impl {

/// Whether the image has pixels, as many as its sides say.
bool is_whole(const Image& image);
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

}  // namespace kiln::impl
