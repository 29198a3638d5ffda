#pragma once

// The `kiln` program as a function, in the library `kiln::tool`, for a program that has steps of
// its own.

#include <kiln/graph/registry.hpp>

namespace kiln {

/// Does all that `main` would, and returns the exit status. Unlike the rest of Kiln it prints, and
/// it takes over the signals that stop a program.
int run_command_line(int argc, const char* const* argv, const Registry& steps = {});

}  // namespace kiln
