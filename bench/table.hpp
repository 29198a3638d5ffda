#pragma once

#include <map>
#include <string>

#include "rows.hpp"

namespace kiln::bench {

/// The fastest trial of each benchmark, by names such as "fuse/kiln" and "fuse/peer_one_thread".
using Best = std::map<std::string, Trial>;

/// Prints the ratios to the peers. Returns whether both sides of every row gave the same result.
bool print_ratios(const Best& best, int threads);

/// Measures and prints peak memory, and how it and the time grow at ten times the size.
void print_growth(const Best& best);

}  // namespace kiln::bench
