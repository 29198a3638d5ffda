#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include <kiln/collide/broad_phase.hpp>

#include "base/array.hpp"

namespace kiln::impl {

/// Collects the pairs of a step from parallel tasks, and tells them from the last step's. It keeps
/// its buffers.
class PairList {
 public:
  static constexpr std::size_t task_count = 16;

  explicit PairList(std::size_t most) : most_(most) {}

  void begin();
  /// Throws `limit_exceeded`.
  void add(std::size_t task, std::uint32_t a, std::uint32_t b) {
    Array<Slots>& own = found_[task].pairs;
    own.push_back({std::min(a, b), std::max(a, b)});
    if (own.size() % batch == 0) check_count(counted_ += batch);
  }
  BodyPairs finish(std::span<const std::uint32_t> generations);

 private:
  static constexpr std::size_t batch = 4096;

  struct Slots {
    std::uint32_t low;
    std::uint32_t high;
  };
  struct alignas(64) Found {
    Array<Slots> pairs;
  };

  void check_count(std::size_t count) const;

  std::size_t most_;
  std::atomic<std::size_t> counted_ = 0;
  std::array<Found, task_count> found_;
  std::vector<std::size_t> starts_;
  Array<BodyPair> all_;
  Array<BodyPair> earlier_;
  Array<BodyPair> began_;
  Array<BodyPair> ended_;
};

}  // namespace kiln::impl
