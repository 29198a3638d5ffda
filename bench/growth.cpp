#include "growth.hpp"

#include <sstream>

#include <fmt/core.h>

#include "fixtures.hpp"
#include "process.hpp"

namespace kiln::bench {

int run_alone(const std::string& key, int factor) {
  scale() = factor;
  const auto entry = std::ranges::find_if(
      entries(), [&](const Entry& each) { return each.key == key && !each.is_peer; });
  if (entry == entries().end()) return 2;
  Trial best(unlimited, 0);
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < 2 || std::chrono::steady_clock::now() - start < std::chrono::seconds(2);
       ++run) {
    Trial trial;
    entry->run(trial);
    if (trial.cost() < best.cost()) best = trial;
  }
  fmt::print("{} {}\n", best.cost(), best.peak_bytes);
  return 0;
}

Trial measure_alone(const Row& row, int factor) {
  Trial whole;
  std::istringstream words(run_process({std::filesystem::read_symlink("/proc/self/exe"), alone_flag,
                                        row.key, std::to_string(factor)},
                                       whole));
  double seconds = 0;
  double child_bytes = 0;
  words >> seconds >> child_bytes;
  Trial trial(seconds, 0);
  trial.peak_bytes = child_bytes > 0 ? child_bytes : whole.peak_bytes;
  return trial;
}

}  // namespace kiln::bench
