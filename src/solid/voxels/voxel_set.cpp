#include "solid/voxels/voxels.hpp"

namespace kiln::impl {
namespace {

/// Calls `visit(x, y, is_in_first)` for each node that is in just one of two layers. The second is
/// moved down by `shift` rows.
template <class Visit>
void for_each_difference(std::span<const VoxelSet::Run> first,
                         std::span<const VoxelSet::Run> second, int shift, const Visit& visit) {
  // The ends of the runs are met in order. An odd number of a layer's have passed when within one.
  using Stop = std::pair<int, int>;
  const auto stop_of = [](std::span<const VoxelSet::Run> runs, std::size_t i, int down) -> Stop {
    if (i == 2 * runs.size()) return {std::numeric_limits<int>::max(), 0};
    return {runs[i / 2].y - down, i % 2 == 0 ? runs[i / 2].begin : runs[i / 2].end};
  };
  int last = 0;
  for (std::size_t i = 0, k = 0; i + k < 2 * (first.size() + second.size());) {
    const Stop own = stop_of(first, i, 0);
    const Stop next = std::min(own, stop_of(second, k, shift));
    for (int x = last; i % 2 != k % 2 && x < next.second; ++x) visit(x, next.first, i % 2 == 1);
    last = next.second;
    ++(next == own ? i : k);
  }
}

}  // namespace

std::vector<Piercing> edges_out_of(const VoxelSet& inside) {
  return parallel_collect<Piercing>(
      inside.layers.size() - 1, 1,
      [&](std::uint32_t number, std::uint32_t /*end*/, std::vector<Piercing>& list) {
        const auto z = static_cast<int>(number);
        const auto& layer = inside.layers[z];
        for (const VoxelSet::Run& run : layer) {
          list.push_back({{run.begin - 1, run.y, z}, 0, false});
          list.push_back({{run.end - 1, run.y, z}, 0, true});
        }
        for_each_difference(layer, layer, 1, [&](int x, int y, bool is_low) {
          list.push_back({{x, y, z}, 1, is_low});
        });
        for_each_difference(layer, inside.layers[z + 1], 0, [&](int x, int y, bool is_low) {
          list.push_back({{x, y, z}, 2, is_low});
        });
      });
}

}  // namespace kiln::impl
