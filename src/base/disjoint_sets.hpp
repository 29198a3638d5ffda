#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace kiln::impl {

/// Union-find. A set is named by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size = 0) { reset(size); }

  void reset(std::size_t size) {
    parents_.resize(size);
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t find(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  /// Returns whether they were apart.
  bool join(std::uint32_t a, std::uint32_t b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

  void join_all(std::span<const std::uint32_t> members) {
    std::uint32_t lowest = find(members[0]);
    for (const std::uint32_t member : members.subspan(1)) {
      const std::uint32_t other = find(member);
      if (other == lowest) continue;
      parents_[std::max(lowest, other)] = std::min(lowest, other);
      lowest = std::min(lowest, other);
    }
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace kiln::impl
