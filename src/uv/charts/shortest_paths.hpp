#pragma once

#include <cstdint>
#include <limits>
#include <queue>
#include <span>
#include <vector>

#include <kiln/base/slot.hpp>

namespace kiln::impl {

/// Dijkstra's search, from several starts at once.
struct ShortestPaths {
  /// `for_each_step(node, step)` calls `step(next, length, label)` for each way on from a node. The
  /// search ends at the first node for which `is_goal`.
  template <class Steps, class IsGoal>
  ShortestPaths(std::size_t nodes, std::span<const std::uint32_t> starts,
                const Steps& for_each_step, const IsGoal& is_goal)
      : distances(nodes, std::numeric_limits<double>::infinity()), labels(nodes, no_slot) {
    using Entry = std::pair<double, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    for (const std::uint32_t start : starts) queue.emplace(distances[start] = 0, start);
    while (!queue.empty()) {
      const double distance = queue.top().first;
      const std::uint32_t node = queue.top().second;
      queue.pop();
      if (distance > distances[node]) continue;
      order.push_back(node);
      if (is_goal(node)) return;
      for_each_step(node, [&](std::uint32_t next, double length, std::uint32_t label) {
        if (!(distance + length < distances[next])) return;
        labels[next] = label;
        queue.emplace(distances[next] = distance + length, next);
      });
    }
  }

  std::vector<double> distances;
  std::vector<std::uint32_t> labels;  ///< Of the last step to each node. A start has `no_slot`.
  std::vector<std::uint32_t> order;   ///< The nodes that were reached, the nearest first.
};

}  // namespace kiln::impl
