#include <array>

#include <kiln/io/files.hpp>

#include "base/fail.hpp"
#include "io/formats.hpp"

namespace kiln {
namespace impl {
namespace {

struct Format {
  std::string_view extension;
  Reader read;
  Saver write;
};

constexpr std::array formats{
    Format{".obj", read_obj, write_obj},
    Format{".glb", nullptr, write_glb},
};

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return extension;
}

template <class Function>
Function find_format(const std::filesystem::path& path, Function Format::*function,
                     std::string_view verb) {
  std::string known;
  for (const Format& format : formats) {
    if (!(format.*function)) continue;
    if (format.extension == extension_of(path)) return format.*function;
    known += fmt::format("{}{}", known.empty() ? "" : " or ", format.extension);
  }
  fail(ErrorCode::invalid_argument, "cannot {} {}: the name must end in {}", verb, path.string(),
       known);
}

}  // namespace

Reader reader_for(const std::filesystem::path& path) {
  return find_format(path, &Format::read, "load");
}
Saver saver_for(const std::filesystem::path& path) {
  return find_format(path, &Format::write, "save");
}

void check_image_path(const std::filesystem::path& path) {
  if (extension_of(path) == ".png") return;
  fail(ErrorCode::invalid_argument, "cannot save {}: a picture's name must end in .png",
       path.string());
}

}  // namespace impl

LoadResult load(const std::filesystem::path& path, const LoadOptions& options) {
  return impl::reader_for(path)(path, options);
}

SaveResult save(const Detail& detail, const std::filesystem::path& path,
                const SaveOptions& options) {
  return impl::saver_for(path)(detail, path, options);
}

void save(const Image& image, const std::filesystem::path& path) {
  impl::check_image_path(path);
  impl::write_png(image, path);
}

}  // namespace kiln
