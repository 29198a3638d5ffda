#include "base/texels.hpp"

#include <algorithm>
#include <cmath>

#include <kiln/base/colour.hpp>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

/// In pixels from the top left.
template <class Picture>
Vec2 place_in(const Picture& image, const Vec2& uv) {
  const auto wrap = [](float t) {
    if (t >= 0 && t <= 1) return t;
    return std::isfinite(t) ? t - std::floor(t) : 0;
  };
  return {wrap(uv.x()) * static_cast<float>(image.width),
          (1 - wrap(uv.y())) * static_cast<float>(image.height)};
}

template <class Picture>
const auto& nearest_pixel(const Picture& image, int x, int y) {
  return image.at(std::clamp(x, 0, image.width - 1), std::clamp(y, 0, image.height - 1));
}

template <class Picture, class Decode>
Vec4 blend_nearest(const Picture& image, const Vec2& uv, const Decode& decode) {
  const Vec2 place = place_in(image, uv) - Vec2::Constant(0.5F);
  const Vec2 corner = place.array().floor();
  const Vec2 part = place - corner;
  const auto row = [&](int y) -> Vec4 {
    const auto x = static_cast<int>(corner.x());
    const Vec4& left = decode(nearest_pixel(image, x, y));
    return left + part.x() * (decode(nearest_pixel(image, x + 1, y)) - left);
  };
  const Vec4 upper = row(static_cast<int>(corner.y()));
  return upper + part.y() * (row(static_cast<int>(corner.y()) + 1) - upper);
}

}  // namespace

void check_image(const Image& image) {
  if (!is_whole(image)) {
    fail(ErrorCode::invalid_argument, "an image of {} by {} cannot have {} pixels", image.width,
         image.height, image.pixels.size());
  }
}

bool has_transparency(const Image& image) {
  return std::ranges::any_of(image.pixels, [](const Image::Pixel& each) { return each[3] < 255; });
}

const Image::Pixel& pixel_at(const Image& image, const Vec2& uv) {
  const Vec2 place = place_in(image, uv);
  return nearest_pixel(image, static_cast<int>(place.x()), static_cast<int>(place.y()));
}

Vec4 decode_pixel(const Image::Pixel& pixel, bool is_mask) {
  static const std::array<float, 256> linear = [] {
    std::array<float, 256> table{};
    for (std::size_t i = 0; i < table.size(); ++i)
      table[i] = srgb_to_linear(static_cast<float>(i) / 255);
    return table;
  }();
  const auto scaled = [&](int i) { return static_cast<float>(pixel[i]) / 255; };
  if (is_mask) return {scaled(0), scaled(1), scaled(2), scaled(3)};
  return {linear[pixel[0]], linear[pixel[1]], linear[pixel[2]], scaled(3)};
}

Vec4 blend_pixels(const Image& image, const Vec2& uv, bool is_mask) {
  return blend_nearest(image, uv,
                       [&](const Image::Pixel& pixel) { return decode_pixel(pixel, is_mask); });
}

Vec4 blend_pixels(const FloatImage& image, const Vec2& uv) {
  return blend_nearest(image, uv, std::identity());
}

Vec4 encoded_pixel(const Vec4& pixel, FloatImage::Content content) {
  using enum FloatImage::Content;
  Vec4 encoded = pixel.unaryExpr([](float value) { return value > 0 ? std::min(value, 1.0F) : 0; });
  if (content == colour || content == light) {
    for (int i = 0; i < 3; ++i) encoded[i] = linear_to_srgb(encoded[i]);
  }
  return encoded;
}

FloatImage in_floats(const Image& image, bool is_mask) {
  FloatImage result{image.width, image.height, std::vector<Vec4>(image.pixels.size()),
                    is_mask ? FloatImage::Content::data : FloatImage::Content::colour};
  parallel_for(result.pixels.size(),
               [&](std::uint32_t i) { result.pixels[i] = decode_pixel(image.pixels[i], is_mask); });
  return result;
}

Image in_eight_bits(const FloatImage& image) {
  Image result{image.width, image.height, std::vector<Image::Pixel>(image.pixels.size())};
  parallel_for(result.pixels.size(), [&](std::uint32_t i) {
    const Eigen::Array4f scaled =
        255 * encoded_pixel(image.pixels[i], image.content).array() + 0.5F;
    Eigen::Map<Eigen::Array<std::uint8_t, 4, 1>>(result.pixels[i].data()) =
        scaled.cast<std::uint8_t>();
  });
  return result;
}

}  // namespace kiln::impl
