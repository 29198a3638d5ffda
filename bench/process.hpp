#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <kiln/geo/detail.hpp>

#include "rows.hpp"

namespace kiln::bench {

/// A path in a folder that is removed when the program ends.
std::filesystem::path scratch_file(const std::string& name);

/// Runs a program, without a shell, for its time and peak memory. Returns what it printed.
std::string run_process(const std::vector<std::string>& words, Trial& trial);

bool can_run(const std::vector<std::string>& words);

/// A scratch file with two 32-bit counts, then that many floats of positions, and that many
/// indices.
std::string write_triangles(const Detail& mesh, const char* name);

/// A script in bench/peers.
std::string peer_script(const std::string& name);

/// torus1M in a file with this ending, written on first use.
std::filesystem::path torus_file(const std::string& ending);

}  // namespace kiln::bench
