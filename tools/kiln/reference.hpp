#pragma once

// The registry, written out for the manual, `man` and the shell.

#include <string>

#include <kiln/graph/registry.hpp>

namespace kiln::tool {

/// As Markdown. Kiln's own steps that make or change a shape have the pictures of tools/pictures.
std::string steps_page(const Registry& registry, const std::string& program);

// `edit` is listed with the steps, and `globals` has the options that come before them.
std::string man_page(const Registry& registry, const Step& edit, const Step& globals,
                     const std::string& program);
std::string bash_completion(const Registry& registry, const Step& edit, const Step& globals,
                            const std::string& program);

}  // namespace kiln::tool
