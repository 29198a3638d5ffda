#include "harness/paths.hpp"

namespace kiln::test {

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return KILN_SOURCE_DIR / relative;
}

std::filesystem::path program_path(const std::filesystem::path& name) {
  return KILN_BIN_DIR / name;
}

}  // namespace kiln::test
