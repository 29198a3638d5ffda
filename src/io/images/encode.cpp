// A baked picture's file has only the channels that it needs: grey or colour, with or without
// alpha.

#include <algorithm>
#include <cstdlib>

#include <spng.h>
#include <tinyexr.h>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/texels.hpp"
#include "io/formats.hpp"

namespace kiln::impl {
namespace {

/// Takes over what a C library has allocated.
Array<char> adopt_bytes(void* bytes, std::size_t size) {
  const std::unique_ptr<char, void (*)(void*)> owned(static_cast<char*>(bytes), std::free);
  if (!owned || size == 0) fail(ErrorCode::limit_exceeded, "the image is too large to encode");
  return {owned.get(), owned.get() + size};
}

template <class Sample>
Array<char> png_of(int width, int height, std::span<const std::array<Sample, 4>> pixels,
                   Channels wanted) {
  const bool has_hue = wanted == Channels::all || std::ranges::any_of(pixels, [](const auto& each) {
                         return each[0] != each[1] || each[0] != each[2];
                       });
  const bool has_alpha =
      wanted == Channels::all || std::ranges::any_of(pixels, [](const auto& each) {
        return each[3] < std::numeric_limits<Sample>::max();
      });
  const std::size_t channels = (has_hue ? 3 : 1) + (has_alpha ? 1 : 0);
  Array<Sample> samples(channels * pixels.size());
  parallel_for(pixels.size(), [&](std::size_t i) {
    std::copy_n(pixels[i].begin(), channels, &samples[channels * i]);
    if (has_alpha) samples[channels * i + channels - 1] = pixels[i][3];
  });

  constexpr std::array<std::uint8_t, 4> types{
      SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, SPNG_COLOR_TYPE_TRUECOLOR,
      SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  spng_ihdr header{.width = static_cast<std::uint32_t>(width),
                   .height = static_cast<std::uint32_t>(height),
                   .bit_depth = 8 * sizeof(Sample),
                   .color_type = types[channels - 1]};
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                               spng_ctx_free);
  spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1);
  spng_set_option(encoder.get(), SPNG_IMG_COMPRESSION_LEVEL,
                  4);  // Beyond it, time grows for little.
  spng_set_ihdr(encoder.get(), &header);
  int error = spng_encode_image(encoder.get(), samples.data(), samples.size() * sizeof(Sample),
                                SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
  std::size_t size = 0;
  void* bytes = error == 0 ? spng_get_png_buffer(encoder.get(), &size, &error) : nullptr;
  return adopt_bytes(bytes, size);
}

/// A pixel as its own file has it, before any encoding.
Vec4 filed_pixel(const FloatImage& image, std::size_t i) {
  Vec4 pixel = image.pixels[i];
  if (image.content == FloatImage::Content::directx_normals) pixel.y() = 1 - pixel.y();
  return pixel;
}

template <class Sample>
Array<char> png_of(const FloatImage& image) {
  constexpr float top = std::numeric_limits<Sample>::max();
  Array<std::array<Sample, 4>> pixels(image.pixels.size());
  parallel_for(pixels.size(), [&](std::size_t i) {
    const Eigen::Array4f scaled =
        top * encoded_pixel(filed_pixel(image, i), image.content).array() + 0.5F;
    Eigen::Map<Eigen::Array<Sample, 4, 1>>(pixels[i].data()) = scaled.cast<Sample>();
  });
  return png_of<Sample>(image.width, image.height, pixels, Channels::needed);
}

Array<char> exr_of(const FloatImage& image) {
  const bool has_alpha =
      std::ranges::any_of(image.pixels, [](const Vec4& each) { return each.w() != 1; });
  const int count = has_alpha ? 4 : 3;
  // The format wants its channels in the order of their names: A, B, G, R.
  std::array<Array<float>, 4> planes;
  std::array<unsigned char*, 4> starts{};
  std::array<EXRChannelInfo, 4> channels{};
  for (int i = 0; i < count; ++i) {
    const int component = count - 1 - i;
    planes[i].resize(image.pixels.size());
    parallel_for(image.pixels.size(),
                 [&](std::size_t k) { planes[i][k] = filed_pixel(image, k)[component]; });
    starts[i] = reinterpret_cast<unsigned char*>(planes[i].data());
    channels[i].name[0] = "RGBA"[component];
  }
  std::array<int, 4> types{};
  types.fill(TINYEXR_PIXELTYPE_FLOAT);

  EXRHeader header;
  InitEXRHeader(&header);
  header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
  header.num_channels = count;
  header.channels = channels.data();
  header.pixel_types = header.requested_pixel_types = types.data();
  EXRImage picture;
  InitEXRImage(&picture);
  picture.width = image.width;
  picture.height = image.height;
  picture.num_channels = count;
  picture.images = starts.data();
  unsigned char* bytes = nullptr;
  const std::size_t size = SaveEXRImageToMemory(&picture, &header, &bytes, nullptr);
  return adopt_bytes(bytes, size);
}

}  // namespace

Array<char> encode_png(const Image& image, Channels channels) {
  check_image(image);
  return png_of<std::uint8_t>(image.width, image.height, image.pixels, channels);
}

Array<char> encode_image(const FloatImage& image, int bits) {
  require(is_whole(image), "an image's pixels", "its width times its height", image.pixels.size());
  if (bits == 32) return exr_of(image);
  return bits == 16 ? png_of<std::uint16_t>(image) : png_of<std::uint8_t>(image);
}

}  // namespace kiln::impl
