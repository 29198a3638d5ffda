#include "editor/page.hpp"

std::span<const kiln::editor::PageFile> kiln::editor::page_files() {
  return {};
}
