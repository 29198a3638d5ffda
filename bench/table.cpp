#include "table.hpp"

#include <cmath>
#include <optional>

#include <fmt/core.h>
#include <unistd.h>

#include "alone.hpp"

namespace kiln::bench {
namespace {

std::optional<Trial> trial_of(const Best& best, const Row& row, const char* side) {
  const auto found = best.find(row.key + side);
  return found == best.end() ? std::nullopt : std::optional(found->second);
}

std::string time_cell(const std::optional<Trial>& trial) {
  if (!trial) return "";
  const double milliseconds = 1000 * trial->seconds;
  return fmt::format("{:.{}f}", milliseconds, milliseconds < 1 ? 2 : milliseconds < 100 ? 1 : 0);
}

/// A side that reports nothing agrees with nothing.
bool agree(const Outcome& kiln, const Outcome& peer, double tolerance) {
  return (peer.count != 0 || peer.measure != 0) && kiln.count == peer.count &&
         std::abs(kiln.measure - peer.measure) <= tolerance * std::abs(peer.measure);
}

/// Clears `all_agree` if the results differ.
std::string ratio_cell(const Row& row, const std::optional<Trial>& kiln,
                       const std::optional<Trial>& peer, double target, bool& all_agree) {
  if (row.peer == Peer::none) return "";
  if (!kiln || !peer) return "not run";
  if (row.tolerance != yardstick && !agree(kiln->outcome, peer->outcome, row.tolerance)) {
    all_agree = false;
    return fmt::format("results differ: {}, {} and {}, {}", kiln->outcome.count,
                       kiln->outcome.measure, peer->outcome.count, peer->outcome.measure);
  }
  const double times = peer->seconds / kiln->seconds;
  return fmt::format("{:.{}f}×{}", times, times < 1 ? 2 : 1, times < target ? " (short)" : "");
}

}  // namespace

bool print_ratios(const Best& best, int threads) {
  fmt::print(
      "\n| Work | Peer | Kiln, 1 thread, ms | Peer, 1 | Ratio | Kiln, {0} threads, ms | Peer, {0} "
      "| Ratio | Target |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|\n",
      threads);
  bool all_agree = true;
  for (const Row& row : rows()) {
    const std::optional<Trial> kiln = trial_of(best, row, "/kiln");
    if (!kiln) continue;
    const std::optional<Trial> kiln_alone = trial_of(best, row, "/kiln_one_thread");
    const std::optional<Trial> peer_alone = trial_of(best, row, "/peer_one_thread");
    const bool is_serial = row.peer == Peer::serial;
    const std::optional<Trial> peer = is_serial ? peer_alone : trial_of(best, row, "/peer");
    fmt::print("| {} | {}{} | {} | {} | {} | {} | {} | {} | {} |\n", row.work,
               row.tolerance == yardstick ? "Yardstick: " : "", row.peer_name,
               time_cell(kiln_alone), time_cell(peer_alone),
               ratio_cell(row, kiln_alone, peer_alone, 0, all_agree), time_cell(kiln),
               is_serial ? "serial" : time_cell(peer),
               ratio_cell(row, kiln, peer, row.target, all_agree),
               row.target > 0 ? fmt::format("{}×", row.target) : "");
  }
  return all_agree;
}

void print_growth(const Best& best) {
  fmt::print("\n| Work | Peak memory | Time at 10× | Memory at 10× |\n|---|--:|--:|--:|\n");
  const auto growth = [](double factor, double most) {
    return fmt::format("{:.1f}×{}", factor, factor > most ? " (over)" : "");
  };
  for (const Row& row : rows()) {
    // A row that only has another peer would measure the same again.
    if (!best.contains(row.key + "/kiln") || row.work == "The same") continue;
    const Trial small = measure_alone(row.key, {});
    std::string peak = fmt::format("{:.0f} MB", small.peak_bytes / 1e6);
    if (const auto peer = trial_of(best, row, "/peer_one_thread"); peer && peer->peak_bytes > 0)
      peak += fmt::format(" ({}: {:.0f} MB)", row.peer_name, peer->peak_bytes / 1e6);
    if (12 * small.peak_bytes >
        static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))) {
      fmt::print("| {} | {} | too large | |\n", row.work, peak);
      continue;
    }
    const Trial large = measure_alone(row.key, {.scale = 10});
    fmt::print("| {} | {} | {} | {} |\n", row.work, peak, growth(large.seconds / small.seconds, 13),
               growth(large.peak_bytes / small.peak_bytes, 11));
  }
}

}  // namespace kiln::bench
