#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

namespace kiln::bench {

/// Some work whose input can be made at any size.
struct Job {
  std::string name;
  int size;  ///< The smaller of the two that are timed; 0 for work of one size.
  /// Makes the input, and returns the work that is timed.
  std::function<std::function<void()>(int size)> prepare;
};

/// Every step that takes a model, and `load`, on every awkward shape. The name starts with the
/// step's.
std::vector<Job> steps_on_shapes();

/// Work that no step does on those shapes with its usual options.
std::vector<Job> special_jobs();

/// Boxes on a square lattice, which do not touch.
Detail many_pieces(int count);
/// The same, each with a name, a group and a material of its own.
Detail many_names(int count);
/// A small solid with that many point attributes.
Detail many_attributes(int count);

struct Timing {
  enum class End : std::uint8_t { done, refused, stopped, crashed };

  End end = End::crashed;
  double seconds = 0;
};

/// Processor seconds, for making the input and then again for the work.
inline constexpr int time_limit = 10;

/// Runs a job on one thread, in a process and a working folder of its own.
Timing time_job(const Job& job, int size);

}  // namespace kiln::bench
