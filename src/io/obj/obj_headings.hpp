#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "io/export.hpp"

namespace kiln::impl {

/// All of an OBJ file that has names in it.
struct ObjHeadings {
  /// The `o`, `g`, `usemtl` and `s` lines that go before a primitive, in slot order.
  std::vector<std::pair<std::uint32_t, std::string>> before;
  /// The text of the MTL file; empty if there are no materials.
  std::string library;
};

ObjHeadings make_obj_headings(Export& job, const std::filesystem::path& folder);

}  // namespace kiln::impl
