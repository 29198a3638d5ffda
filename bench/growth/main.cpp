// Finds work that grows faster than its input, by timing it at a size and at ten times that.
//
//     kiln_growth_bench [STEP]
//
// A step's name keeps only the rows that start with it. "jobs" keeps only the special jobs.

#include <iostream>

#include <fmt/core.h>

#include "growth.hpp"

namespace kiln::bench {
namespace {

/// What n log n comes to, at these sizes.
constexpr double most_growth = 13;
/// A larger run that takes less is mostly caches and page faults, and is not judged.
constexpr double least_seconds = 0.05;

std::string spelled(const Timing& timing) {
  switch (timing.end) {
    case Timing::End::done: return fmt::format("{:.3f}", timing.seconds);
    case Timing::End::refused: return "refused";
    case Timing::End::stopped: return fmt::format("over {}", time_limit);
    case Timing::End::crashed: break;
  }
  return "crashed";
}

void print_table(std::string_view title, std::vector<Job> jobs, const std::string& step) {
  std::erase_if(jobs,
                [&](const Job& job) { return !step.empty() && !job.name.starts_with(step + ' '); });
  if (jobs.empty()) return;
  std::cout << "\n## " << title << "\n\n"
            << "| Work | n | Seconds at n | At 10n | Growth |\n|---|--:|--:|--:|--:|\n";
  int marked = 0;
  for (const Job& job : jobs) {
    const Timing small = time_job(job, job.size);
    if (job.size == 0) {
      std::cout << fmt::format("| {} | | {} | | |\n", job.name, spelled(small));
      continue;
    }
    const Timing large = small.end == Timing::End::done ? time_job(job, 10 * job.size) : small;
    std::string growth;
    if (large.end == Timing::End::stopped || large.end == Timing::End::crashed) {
      growth = "**unknown**";
    } else if (large.seconds >= least_seconds) {
      const double ratio = std::round(large.seconds / small.seconds);
      growth = fmt::format("{0}{1}x{0}", ratio > most_growth ? "**" : "", ratio);
    }
    if (growth.starts_with('*')) ++marked;
    std::cout << fmt::format("| {} | {} | {} | {} | {} |\n", job.name, job.size, spelled(small),
                             spelled(large), growth)
              << std::flush;
  }
  std::cout << fmt::format("\nIn bold, as over {}x or unfinished: {} of {}.\n", most_growth, marked,
                           jobs.size());
}

}  // namespace
}  // namespace kiln::bench

int main(int count, char** words) try {
  using namespace kiln::bench;
  const std::string filter = count > 1 ? words[1] : "";
  const std::string step = filter == "jobs" ? "" : filter;
  if (!step.empty()) kiln::Registry().at(step);  // It throws for a name that is no step's.
  print_table("Special jobs", special_jobs(), step);
  if (filter != "jobs") print_table("Steps on awkward shapes", steps_on_shapes(), step);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
