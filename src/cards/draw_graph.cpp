#include "cards/draw_graph.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::impl {

void DrawGraph::link(std::size_t node_count, std::uint32_t Edge::*own, std::uint32_t Edge::*other) {
  starts_.assign(node_count + 2, 0);
  for (const Edge& edge : edges) ++starts_[edge.*own + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  resize_for_overwrite(links_, edges.size());
  for (std::uint32_t i = 0; i < edges.size(); ++i)
    links_[starts_[edges[i].*own + 1]++] = {edges[i].*other, i};
}

// Tarjan's strongly connected components (1972), along the edges backward, so that each knot is
// finished just after all that must be drawn before it.
bool DrawGraph::sort(std::size_t node_count) {
  link(node_count, &Edge::after, &Edge::before);
  order_.clear();
  waiting_.clear();
  knots_.resize(node_count);
  lowest_.assign(node_count, 0);  // 0 until a node is met, and `no_slot` once it is placed.
  std::uint32_t met = 0;
  bool is_acyclic = true;
  const auto enter = [&](std::uint32_t node) {
    frames_.push_back({node, starts_[node], lowest_[node] = ++met});
    waiting_.push_back(node);
  };
  for (std::uint32_t root = 0; root < node_count; ++root) {
    if (lowest_[root] == 0) enter(root);
    while (!frames_.empty()) {
      auto& [node, next_link, number] = frames_.back();
      for (; next_link < starts_[node + 1] && lowest_[links_[next_link].node] != 0; ++next_link)
        lowest_[node] = std::min(lowest_[node], lowest_[links_[next_link].node]);
      if (next_link < starts_[node + 1]) {
        enter(links_[next_link].node);
        continue;
      }
      if (lowest_[node] == number) {
        is_acyclic = is_acyclic && waiting_.back() == node;
        for (const auto knot = static_cast<std::uint32_t>(order_.size()); lowest_[node] != no_slot;
             waiting_.pop_back()) {
          order_.push_back(waiting_.back());
          knots_[waiting_.back()] = knot;
          lowest_[waiting_.back()] = no_slot;
        }
      }
      frames_.pop_back();
    }
  }
  return is_acyclic;
}

void DrawGraph::start_search() {
  reached_.assign(order_.size(), {no_slot, no_slot});
  is_taken_.assign(order_.size(), false);
  work_left_ = 8 * edges.size() + 1;
}

bool DrawGraph::find_cycle(std::uint32_t start) {
  if (is_taken_[start] || work_left_ == 0) return false;
  waiting_.assign(1, start);
  for (std::size_t next = 0; next < waiting_.size() && reached_[start].node != start; ++next) {
    for (const auto [node, edge] : links_of(waiting_[next])) {
      if (knots_[node] != knots_[start]) continue;
      work_left_ -= work_left_ > 0 ? 1 : 0;
      if (is_taken_[node] || reached_[node].node == start) continue;
      reached_[node] = {start, edge};
      waiting_.push_back(node);
    }
  }
  if (reached_[start].node != start) return false;
  cycle_.clear();
  for (std::uint32_t node = start; !is_taken_[node]; node = cycle_.back().after) {
    is_taken_[node] = true;
    cycle_.push_back(edges[reached_[node].edge]);
  }
  return true;
}

void DrawGraph::untie(std::span<const float> weights) {
  link(order_.size(), &Edge::before, &Edge::after);
  loads_.assign(order_.size(), 0);
  is_taken_.assign(order_.size(), false);
  for (std::size_t i = 0; i < edges.size(); ++i)
    loads_[edges[i].after] += is_in_knot(edges[i]) ? weights[i] : 0;
  const auto offer = [&](std::uint32_t node) {
    heap_.emplace_back(loads_[node], node);
    std::ranges::push_heap(heap_, std::greater());
  };
  for (std::size_t place = 0; place < order_.size();) {
    heap_.clear();
    std::size_t end = place;
    for (const std::uint32_t knot = knots_[order_[place]];
         end < order_.size() && knots_[order_[end]] == knot; ++end)
      offer(order_[end]);
    while (place < end) {
      std::ranges::pop_heap(heap_, std::greater());
      const std::uint32_t node = heap_.back().second;
      heap_.pop_back();
      if (is_taken_[node]) continue;
      is_taken_[node] = true;
      order_[place++] = node;
      for (const auto [after, edge] : links_of(node)) {
        if (is_taken_[after] || !is_in_knot(edges[edge])) continue;
        loads_[after] -= weights[edge];
        offer(after);
      }
    }
  }
}

}  // namespace kiln::impl
