#pragma once

// The parts of the binder that a recipe needs before it knows any values.

#include <functional>
#include <string>

#include <kiln/graph/step.hpp>

namespace kiln::impl {

/// "--cusp", or "FILE" for an option that is given by position.
std::string command_line_label(const Option& option);

/// Throws `invalid_argument` for the first required option that is not given.
void check_required(const Step& step, Arguments::Spelling spelling,
                    const std::function<bool(const Option&)>& is_given);

/// Throws `invalid_argument` unless the step takes this many inputs.
void check_input_count(const Step& step, std::size_t count);

}  // namespace kiln::impl
