#pragma once

// What Houdini and Blender call the things that Kiln's steps do.

#include <string>
#include <string_view>
#include <vector>

namespace kiln::tool {

struct Counterpart {
  std::string_view step;
  std::string_view program;
  std::string_view name;
};

/// The steps that do what has this name elsewhere. Letter case, spaces and dashes do not count.
std::vector<Counterpart> counterparts_of(std::string_view name);

/// The whole table, as a Markdown page.
std::string other_names_page(const std::string& program);

}  // namespace kiln::tool
