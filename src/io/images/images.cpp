#include <climits>
#include <cstring>
#include <utility>

#include <stb_image.h>

#include "base/fail.hpp"
#include "base/texels.hpp"
#include "base/text.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"

namespace kiln {
namespace impl {
namespace {

void check_image_size(int width, int height, const std::filesystem::path& path,
                      const Limits& limits) {
  if (const int side = std::max(width, height); std::cmp_greater(side, limits.image_side)) {
    fail(ErrorCode::limit_exceeded, "{}: a side of {} pixels is past the limit of {}",
         path.string(), side, limits.image_side);
  }
}

}  // namespace

void write_png(const Image& image, const std::filesystem::path& path) {
  const Array<char> bytes = encode_png(image);
  OutputFile file(path);
  file.write(std::as_bytes(std::span(bytes)));
  file.commit();
}

Image decode_image(std::span<const char> bytes, const std::filesystem::path& path,
                   const Limits& limits) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
  const auto refuse = [&] {
    fail(ErrorCode::bad_file, "{}: it is not a whole PNG, JPEG, TGA or BMP image", path.string());
  };
  Image image;
  if (!stbi_info_from_memory(data, size, &image.width, &image.height, nullptr)) refuse();
  check_image_size(image.width, image.height, path, limits);
  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &image.width, &image.height, &channels, 4),
      stbi_image_free);
  if (!pixels || image.width < 1 || image.height < 1) refuse();
  image.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
  std::memcpy(image.pixels.data(), pixels.get(), image.pixels.size() * sizeof(Image::Pixel));
  return image;
}

}  // namespace impl

Image load_image(const std::filesystem::path& path, const Limits& limits) {
  return impl::decode_image(impl::read_file(path), path, limits);
}

Environment load_environment(const std::filesystem::path& path, const Limits& limits) {
  using namespace impl;
  const Array<char> bytes = read_file(path);
  // stb takes a file that ends early to go on with zeros, and can then loop for ever. So it reads
  // through these, which tell when it is past the end, and feed it what it will refuse.
  struct Source {
    std::span<const char> rest;
    bool is_overrun = false;
  } source{bytes};
  const auto read = [](void* context, char* data, int size) {
    Source& from = *static_cast<Source*>(context);
    if (from.rest.empty()) {
      from.is_overrun = true;
      std::memset(data, 0xFF, size);
      return size;
    }
    const std::size_t count = std::min<std::size_t>(size, from.rest.size());
    std::memcpy(data, from.rest.data(), count);
    from.rest = from.rest.subspan(count);
    return static_cast<int>(count);
  };
  const auto is_at_end = [](void* context) {
    return static_cast<Source*>(context)->is_overrun ? 1 : 0;
  };
  const stbi_io_callbacks callbacks{read, [](void* /*context*/, int /*count*/) {}, is_at_end};

  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
  Environment image;
  if (!stbi_is_hdr_from_memory(data, size) ||
      !stbi_info_from_memory(data, size, &image.width, &image.height, nullptr))
    fail(ErrorCode::bad_file,
         "{}: it is not a Radiance HDR image with the line FORMAT=32-bit_rle_rgbe and rows from "
         "the top down",
         path.string());
  check_image_size(image.width, image.height, path, limits);
  int channels = 0;
  const std::unique_ptr<float, void (*)(void*)> pixels(
      stbi_loadf_from_callbacks(&callbacks, &source, &image.width, &image.height, &channels, 3),
      stbi_image_free);
  if (!pixels || source.is_overrun || image.width < 1 || image.height < 1)
    fail(ErrorCode::bad_file, "{}: the image is damaged, or ends early", path.string());
  image.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
  for (std::size_t i = 0; i < image.pixels.size(); ++i)
    image.pixels[i] = Vec3(pixels.get() + 3 * i);
  return image;
}

}  // namespace kiln
