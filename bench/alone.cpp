#include "alone.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include <kiln/base/threads.hpp>

#include "base/parallel.hpp"
#include "fixtures.hpp"
#include "process.hpp"

namespace kiln::bench {

Trial measure_alone(const std::string& key, const AloneOptions& options) {
  Trial whole;
  std::istringstream words(
      run_process({std::filesystem::read_symlink("/proc/self/exe"), alone_flag, key,
                   std::to_string(options.scale), options.is_peer ? "peer" : "kiln",
                   options.is_once ? "once" : "often", std::to_string(impl::thread_count())},
                  whole));
  Trial trial;
  words >> trial.seconds >> trial.outcome.count >> trial.outcome.measure >> trial.peak_bytes;
  // If the row runs a further process, that is the one whose memory counts.
  if (trial.peak_bytes == 0) trial.peak_bytes = whole.peak_bytes;
  return trial;
}

int run_alone(std::span<char* const> words) {
  if (words.size() != 5) return 2;
  scale() = std::stoi(words[1]);
  const bool is_peer = std::string_view(words[2]) == "peer";
  const bool is_once = std::string_view(words[3]) == "once";
  const auto entry = std::ranges::find_if(entries(), [&](const Entry& each) {
    return each.key == words[0] && each.is_peer == is_peer;
  });
  if (entry == entries().end()) return 2;

  Trial best{.seconds = unlimited};
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  run_on_threads(std::stoi(words[4]), [&] {
    for (int run = 0; is_once ? run < 1 : run < 2 || std::chrono::steady_clock::now() < end;
         ++run) {
      Trial trial;
      entry->run(trial);
      if (trial.seconds < best.seconds) best = trial;
    }
  });
  fmt::print("{} {} {} {}\n", best.seconds, best.outcome.count, best.outcome.measure,
             best.peak_bytes);
  return 0;
}

}  // namespace kiln::bench
