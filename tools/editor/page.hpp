#pragma once

#include <span>
#include <string_view>

namespace kiln::editor {

struct PageFile {
  std::string_view name;
  std::string_view type;
  std::string_view bytes;
};

/// page/build.js writes them into the program. A build without Node has none.
std::span<const PageFile> page_files();

}  // namespace kiln::editor
