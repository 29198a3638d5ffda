#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geo/store/table.hpp"

namespace kiln::impl {

/// The groups that each slot of a table is in, for work that would else ask thousands of groups
/// about each.
class GroupIndex {
 public:
  explicit GroupIndex(const Table& table);

  /// Their numbers in the table's order, rising.
  std::span<const std::uint32_t> groups_of(std::uint32_t slot) const {
    if (starts_.empty()) return {};
    return std::span(groups_).subspan(starts_[slot], starts_[slot + 1] - starts_[slot]);
  }

 private:
  std::vector<std::size_t> starts_;  // Empty if there are no groups.
  std::vector<std::uint32_t> groups_;
};

}  // namespace kiln::impl
