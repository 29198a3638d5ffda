// A libFuzzer target. KILN_FUZZ_FORMAT is a file's ending, ".json" for recipes or ".pattern".

#include <cstdint>
#include <fstream>
#include <string>

#include <unistd.h>

#include <kiln/kiln.hpp>

namespace {

void match(const std::string& pattern) {
  static const kiln::Detail mesh = [] {
    kiln::Detail cube = kiln::box();
    kiln::make_group(cube, {.name = "arm"});
    kiln::assign_material(cube, {.name = "oak"});
    return cube;
  }();
  kiln::select_points(mesh, pattern);
  kiln::select_vertices(mesh, pattern);
  kiln::select_primitives(mesh, pattern);
}

/// It is not cooked, since a sound recipe may take any time and read any file.
void read_recipe(const std::string& text) {
  static const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("kiln-fuzz-" + std::to_string(getpid()) + ".json");
  struct Remover {
    ~Remover() { unlink(path.c_str()); }
  } const remover;
  std::ofstream(path, std::ios::binary) << text;
  const kiln::Graph graph(path);
}

void read_model(const std::string& bytes, const std::string& format) {
  const kiln::LoadOptions options{.limits = {.elements = 200'000}};
  const kiln::Detail mesh =
      kiln::load(std::as_bytes(std::span(bytes)), "fuzz" + format, options).detail;
  mesh.validate();
  kiln::compile(mesh);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string format = KILN_FUZZ_FORMAT;
  const std::string bytes(data, data + size);
  try {
    if (format == ".pattern") {
      match(bytes);
    } else if (format == ".json") {
      read_recipe(bytes);
    } else {
      read_model(bytes, format);
    }
  } catch (const kiln::Error& error) {
    if (error.code() == kiln::ErrorCode::internal) throw;
  }
  return 0;
}
