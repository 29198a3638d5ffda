#pragma once

// Running one side of a row in a process of its own: so that no other row's scenes count toward its
// peak memory, or so that it finds no memory that was used before.

#include <span>
#include <string>

#include "rows.hpp"

namespace kiln::bench {

struct AloneOptions {
  int scale = 1;
  bool is_peer = false;
  bool is_once = false;  ///< Only its first run counts, and not the fastest of several.
};

/// On as many threads as the caller has. The peak memory is of the whole process, set-up included.
Trial measure_alone(const std::string& key, const AloneOptions& options);

inline constexpr const char* alone_flag = "--alone";
/// What that process does with the words after that flag.
int run_alone(std::span<char* const> words);

}  // namespace kiln::bench
