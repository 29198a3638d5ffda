#pragma once

#include <optional>
#include <string>
#include <vector>

#include <kiln/graph/registry.hpp>

#include "editor/edit.hpp"

namespace kiln::tool {

struct Plan {
  std::optional<int> threads;
  bool quiet = false;
  bool prints_results = false;
  std::vector<Arguments> steps;
  bool leaves_a_model = false;  ///< One stays under the top of the stack, and nothing uses it.
  /// Help or the version. If it is set, it is all there is to do.
  std::optional<std::string> reply;
  std::optional<editor::EditOptions> edit{};  ///< In place of any steps.
};

/// Reads and checks the whole line. Throws `kiln::Error` for a wrong call.
Plan plan_command_line(std::vector<std::string> words, const Registry& registry,
                       const std::string& program);

/// How many models a step takes off a stack that has `depth`.
std::size_t models_taken(const Arguments& arguments, std::size_t depth);

}  // namespace kiln::tool
