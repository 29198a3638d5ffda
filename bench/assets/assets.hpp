#pragma once

#include <ctime>

#include <kiln/kiln.hpp>

#include "../process.hpp"

namespace kiln::bench {

/// The processor's seconds, over all threads.
template <class Work>
double seconds_of(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// One of the public models, by its file's stem, or else one of the recipes.
Detail model_named(const std::string& name);

/// Where the peers from npm are.
std::string npm_prefix();

/// The numbers on the line of a program's output that starts with "kiln-row".
std::vector<double> numbers_from(const std::vector<std::string>& words);
std::vector<double> numbers_from_blender(const std::string& script,
                                         std::vector<std::string> arguments);

/// ", short" unless the target is met.
inline const char* mark(bool is_met) {
  return is_met ? "" : ", short";
}

void compare_unwrapping();
void compare_texture_bakes();
void measure_texture_quality();
void measure_large_textures();
void compare_solids();

}  // namespace kiln::bench
