#pragma once

// How time and memory grow with size. Each is measured in a process of its own, so that no other
// row's scenes count toward its peak.

#include <string>

#include "rows.hpp"

namespace kiln::bench {

inline constexpr const char* alone_flag = "--alone";

/// What this program does when it is given that flag, a row's key and a scale: prints a time.
int run_alone(const std::string& key, int factor);

/// Kiln's side of a row, with its peak memory, set-up included.
Trial measure_alone(const Row& row, int factor);

}  // namespace kiln::bench
