#pragma once

#include <kiln/graph/graph.hpp>

namespace kiln::impl {

/// Cooks a recipe once for a step, with some parameters changed. Throws `bad_file` if it is among
/// the recipes that are cooking that step.
CookResult cook_file(const StepCall& call, const std::filesystem::path& file,
                     const std::vector<std::pair<std::string, std::string>>& settings,
                     const std::string& node);

}  // namespace kiln::impl
