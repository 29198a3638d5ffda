#pragma once

// The table of ratios: each row has a Kiln benchmark, a peer's, and a target.

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace kiln::bench {

/// Times the parts of a run that count, and takes a number that stands for its result.
class Trial {
 public:
  Trial() = default;
  Trial(double seconds, double result) : cost_(seconds), result_(result) {}

  template <class Work>
  void time(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    cost_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  /// Kiln and its peer must agree on this before their times are compared.
  void result(double value) { result_ = value; }

  double cost() const { return cost_; }
  double result() const { return result_; }

  double peak_bytes = 0;  ///< Of a whole process; 0 if it is not known.

 private:
  double cost_ = 0;
  double result_ = 0;
};

using Run = std::function<void(Trial&)>;

struct Row {
  std::string key;
  std::string work;
  std::string peer;
  double target;            ///< How many times faster than the peer Kiln must be; 0 for none.
  double tolerance = 1e-9;  ///< On the relative difference of the two results.
};

const std::vector<Row>& rows();

/// Define one of these at namespace scope to enter a benchmark.
struct KilnSide {
  KilnSide(const char* key, void (*run)(Trial&)) noexcept;
};
struct PeerSide {
  PeerSide(const char* key, void (*run)(Trial&)) noexcept;
};

struct Entry {
  std::string key;
  bool is_peer;
  Run run;
};
std::vector<Entry>& entries();

}  // namespace kiln::bench
