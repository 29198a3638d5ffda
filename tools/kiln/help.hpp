#pragma once

#include <string>

#include "graph/registry.hpp"

namespace kiln::tool {

std::string overview();
std::string step_help(const impl::Step& step);
/// The text of docs/steps.md.
std::string reference();

}  // namespace kiln::tool
