#pragma once

// The table of ratios: each row has a Kiln benchmark, a peer's, and a target.

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace kiln::bench {

/// What a run gave. Kiln and its peer must agree on it before their times are compared.
struct Outcome {
  double count = 0;    ///< Of elements. It must be equal.
  double measure = 0;  ///< A sum of values, a volume or the like. It must be within a tolerance.
};

/// Times the parts of a run that count.
struct Trial {
  template <class Work>
  void time(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  void gave(std::size_t count, double measure = 0) {
    outcome = {static_cast<double>(count), measure};
  }

  double seconds = 0;
  Outcome outcome;
  double peak_bytes = 0;  ///< Of a whole process; 0 if it is not known.
};

using Run = std::function<void(Trial&)>;

enum class Peer : std::uint8_t {
  none,
  serial,    ///< It has one thread, whatever it is offered.
  parallel,  ///< It is run on one thread and on all, as Kiln is.
};

/// In place of a tolerance, for a peer that does another job and only gives a sense of scale.
inline constexpr double yardstick = -1;

struct Row {
  std::string key;
  std::string work;
  std::string peer_name{};
  Peer peer = Peer::none;
  double target = 0;        ///< How many times the peer's speed Kiln must have on all threads.
  double tolerance = 1e-9;  ///< On the relative difference of the two measures.
};

const std::vector<Row>& rows();

/// Define one of these at namespace scope to enter a benchmark.
struct KilnSide {
  KilnSide(const char* key, void (*run)(Trial&)) noexcept;
};
struct PeerSide {
  /// Without `is_installed`, it always is.
  PeerSide(const char* key, void (*run)(Trial&), bool (*is_installed)() = nullptr) noexcept;
};

struct Entry {
  std::string key;
  bool is_peer;
  Run run;
  bool (*is_installed)() = nullptr;
};
std::vector<Entry>& entries();

}  // namespace kiln::bench
