#include <climits>
#include <exception>
#include <new>

#include <stb_image_write.h>

#include "base/fail.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"

namespace kiln::impl {

void write_png(const Image& image, const std::filesystem::path& path) {
  if (image.width < 1 || image.height < 1 ||
      image.pixels.size() != static_cast<std::size_t>(image.width) * image.height) {
    fail(ErrorCode::invalid_argument, "an image of {} by {} cannot have {} pixels", image.width,
         image.height, image.pixels.size());
  }
  // stb counts bytes in an int, and needs some headroom for data that does not compress.
  if (image.pixels.size() > INT_MAX / 6) {
    fail(ErrorCode::limit_exceeded, "{} pixels are too many for one PNG", image.pixels.size());
  }

  struct Sink {
    OutputFile file;
    std::exception_ptr failure;
  } sink{OutputFile(path), nullptr};
  const auto write = [](void* context, void* bytes, int size) {
    Sink& to = *static_cast<Sink*>(context);
    try {
      to.file.write({static_cast<const std::byte*>(bytes), static_cast<std::size_t>(size)});
    } catch (...) {
      to.failure = std::current_exception();  // It must not pass through C.
    }
  };
  if (!stbi_write_png_to_func(write, &sink, image.width, image.height, 4, image.pixels.data(), 0)) {
    throw std::bad_alloc();
  }
  if (sink.failure) std::rethrow_exception(sink.failure);
  sink.file.commit();
}

}  // namespace kiln::impl
