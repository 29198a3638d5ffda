// Runs every benchmark through Google Benchmark, and prints one table of ratios.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include "fixtures.hpp"
#include "growth.hpp"

namespace kiln::bench {
namespace {

// The fastest run counts, as the one least disturbed by other work. Short runs are repeated within
// each round, because the system takes a while to give a new worker thread a core of its own.
constexpr int rounds = 6;
constexpr double least_seconds = 0.3;
constexpr std::chrono::milliseconds most_time{600};  // Setting up can take far longer than the run.

using Best = std::map<std::string, Trial>;

void enter(const std::string& name, const Run& run, int threads, Best& best) {
  const auto measure = [name, run, threads, &best](benchmark::State& state) {
    tbb::task_arena arena(threads);
    for ([[maybe_unused]] const auto iteration : state) {
      const auto start = std::chrono::steady_clock::now();
      for (double spent = 0;
           spent < least_seconds && std::chrono::steady_clock::now() - start < most_time;) {
        Trial trial;
        arena.execute([&] { run(trial); });
        spent += trial.cost();
        Trial& fastest = best.try_emplace(name, trial).first->second;
        if (trial.cost() < fastest.cost()) fastest = trial;
      }
      state.SetIterationTime(best[name].cost());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), measure)
      ->Iterations(rounds)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

/// The cells for peak memory, and for how it and the time grow at ten times the size.
std::string growth_cells(const Row& row) {
  const Trial small = measure_alone(row, 1);
  const std::string peak = fmt::format("{:.0f} MB", small.peak_bytes / 1e6);
  if (12 * small.peak_bytes > static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)))
    return peak + " | too large | ";
  const Trial large = measure_alone(row, 10);
  const auto growth = [](double factor, double most) {
    return fmt::format("{:.1f}×{}", factor, factor > most ? " (over)" : "");
  };
  return fmt::format("{} | {} | {}", peak, growth(large.cost() / small.cost(), 13),
                     growth(large.peak_bytes / small.peak_bytes, 11));
}

/// Returns whether both sides gave the same result.
bool print_row(const Row& row, const Best& best, bool is_quick) {
  const auto find = [&](const char* side) {
    const auto found = best.find(row.key + side);
    return found == best.end() ? std::nullopt : std::optional(found->second);
  };
  const auto milliseconds = [](const std::optional<Trial>& trial) {
    return trial ? fmt::format("{:.{}f} ms", 1000 * trial->cost(), trial->cost() < 1e-3 ? 2 : 1)
                 : "";
  };
  const auto with_peak = [&](const std::optional<Trial>& trial) {
    const bool is_known = trial && trial->peak_bytes > 0;
    return milliseconds(trial) +
           (is_known ? fmt::format(", {:.0f} MB", trial->peak_bytes / 1e6) : "");
  };
  const std::optional<Trial> kiln = find("/kiln");
  const std::optional<Trial> peer = find("/peer");
  if (!kiln) return true;
  const bool agrees = !peer || std::abs(kiln->result() - peer->result()) <=
                                   row.tolerance * std::abs(peer->result());
  const bool has_peer = std::ranges::any_of(
      entries(), [&](const Entry& each) { return each.key == row.key && each.is_peer; });
  std::string ratio = has_peer ? "peer not run" : "peer not installed";
  if (!agrees) {
    ratio = fmt::format("results differ: {} and {}", kiln->result(), peer->result());
  } else if (peer) {
    const double times = peer->cost() / kiln->cost();
    ratio =
        fmt::format("{:.{}f}×{}", times, times < 1 ? 2 : 1, times < row.target ? " (short)" : "");
  }
  fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} |\n", row.work, milliseconds(kiln),
             milliseconds(find("/kiln_one_thread")), row.peer, with_peak(peer), ratio,
             row.target > 0 ? fmt::format("{}×", row.target) : "",
             is_quick ? "| |" : growth_cells(row));
  return agrees;
}

int run_all(bool is_quick) {
  const double memory = bytes_per_quad(false);
  const double memory_with_adjacency = bytes_per_quad(true);
  const int threads = tbb::this_task_arena::max_concurrency();
  Best best;
  for (const Row& row : rows()) {
    for (const Entry& entry : entries()) {
      if (entry.key != row.key) continue;
      enter(entry.key + (entry.is_peer ? "/peer" : "/kiln"), entry.run, threads, best);
      if (!entry.is_peer) enter(entry.key + "/kiln_one_thread", entry.run, 1, best);
    }
  }
  benchmark::RunSpecifiedBenchmarks();

  fmt::print(
      "\n| Work | Kiln, {} threads | Kiln, 1 thread | Peer | Peer's time | Ratio | Target "
      "| Peak memory | Time at 10× | Memory at 10× |\n",
      threads);
  fmt::print("|---|--:|--:|---|--:|--:|--:|--:|--:|--:|\n");
  bool all_agree = true;
  for (const Row& row : rows()) all_agree &= print_row(row, best, is_quick);
  fmt::print(
      "\nMemory of the Detail: {:.0f} bytes a quad (target: at most 120), {:.0f} with adjacency.\n",
      memory, memory_with_adjacency);
  return all_agree ? 0 : 1;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) try {
  if (argc == 4 && std::string_view(argv[1]) == kiln::bench::alone_flag)
    return kiln::bench::run_alone(argv[2], std::stoi(argv[3]));
  benchmark::Initialize(&argc, argv);
  const bool is_quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (!is_quick && benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  return kiln::bench::run_all(is_quick);
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
