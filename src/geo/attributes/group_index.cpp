#include "geo/attributes/group_index.hpp"

#include <numeric>

namespace kiln::impl {

GroupIndex::GroupIndex(const Table& table) {
  if (table.groups.empty()) return;
  starts_.resize(std::size_t{table.slots} + 1);
  for (const auto& [name, group] : table.groups)
    group.members->for_each([&](std::uint32_t slot) { ++starts_[slot + 1]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  groups_.resize(starts_.back());
  std::vector<std::size_t> cursors = starts_;
  std::uint32_t number = 0;
  for (const auto& [name, group] : table.groups) {
    group.members->for_each([&](std::uint32_t slot) { groups_[cursors[slot]++] = number; });
    ++number;
  }
}

}  // namespace kiln::impl
