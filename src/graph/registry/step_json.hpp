#pragma once

#include <string_view>

#include <kiln/graph/step.hpp>

namespace kiln::impl {

/// Reads one step's description, in the form that `Registry::json` writes. It has nothing to run
/// yet. Throws `invalid_argument`.
Step step_from_json(std::string_view text);

}  // namespace kiln::impl
