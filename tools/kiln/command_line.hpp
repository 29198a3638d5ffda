#pragma once

#include <any>
#include <optional>
#include <string>
#include <vector>

#include "graph/registry.hpp"

namespace kiln::tool {

struct PlannedStep {
  const impl::Step* step;
  std::any options;
};

struct Plan {
  std::optional<int> threads;
  bool quiet = false;
  std::vector<PlannedStep> steps;
  bool leaves_a_model = false;  ///< One stays under the top of the stack, and nothing uses it.
  /// Help or the version. If it is set, it is all there is to do.
  std::optional<std::string> reply;
};

/// Reads and checks the whole line. Throws `kiln::Error` for a wrong call.
Plan parse_command_line(std::vector<std::string> arguments);

}  // namespace kiln::tool
