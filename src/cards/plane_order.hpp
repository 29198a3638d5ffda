#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <kiln/cards/sorter.hpp>

#include "cards/draw_graph.hpp"
#include "cards/facets.hpp"
#include "spatial/box_sweep.hpp"

namespace kiln::impl {

/// The exact order of a Deck's cards; plane_order.cpp has the method. It keeps its buffers.
class PlaneOrder {
 public:
  void run(const Deck& deck, const View& view, const SortCardsOptions& options);

  const Facets& facets() const { return facets_; }
  /// The facets that were not cut, back to front. Those of a whole card lie together.
  std::span<const std::uint32_t> order() const { return order_; }
  bool is_split(std::uint32_t card) const { return is_split_[card]; }
  /// Of a whole card's first facet, or of a piece.
  bool has_conflict(std::uint32_t facet) const { return has_conflict_[facet]; }

 private:
  /// Two facets that overlap on screen.
  struct Pair {
    std::uint32_t behind;
    std::uint32_t in_front;
    bool is_crossing;  // Each is behind in part, so the order of the two means nothing yet.
  };
  /// What one parallel task finds.
  struct alignas(64) Batch {
    Array<Pair> pairs;
    Facets::Scratch scratch;
  };
  /// How a round of cutting ended.
  enum class Outcome : std::uint8_t {
    sorted,        // There is one level, and the graph holds its order.
    nothing_left,  // No cut would help. Levels may still have cycles.
    over_budget,
  };
  /// At the outer level a sort group is one node. At the inner, its cards are ordered.
  static constexpr int outer_level = 0;
  static constexpr int inner_level = 1;
  static constexpr int level_count = 2;

  const Card& card_of(std::uint32_t facet) const { return (*deck_)[facets_[facet].card]; }
  int levels_in_use() const { return is_nested_ ? level_count : 1; }
  std::uint32_t node_of(std::uint32_t facet, int level) const;
  int level_of(const Pair& pair) const;
  bool hides_itself(const Pair& pair) const;
  void mark_split(std::uint32_t facet) { is_split_[facets_[facet].card] = true; }
  void mark_conflict(const Pair& pair);

  // Pairs: plane_order_pairs.cpp.
  void find_pairs(const SortCardsOptions& options);
  void list_rectangles();
  template <class Count>
  void pair_band(std::span<const BoxSweep::Item> band, const Count& count_tests);
  std::optional<Pair> decide(std::uint32_t a, std::uint32_t b, Facets::Scratch& scratch) const;
  void pair_pieces();

  // Cuts: plane_order_cuts.cpp. Those that return a bool say whether they cut anything.
  bool cut_where_needed(const SortCardsOptions& options);
  Outcome cut_until_sorted(const SortCardsOptions& options);
  void freeze_tangles();
  bool is_frozen(std::uint32_t facet) const {
    return !is_frozen_.empty() && is_frozen_[facets_[facet].card];
  }
  bool cut_crossings();
  void cut_crossing(const Pair& pair);
  bool cut_cycles();
  bool cut_cycle(std::span<const DrawGraph::Edge> cycle, int level);
  bool is_broken_by_cut(std::uint32_t facet, const Pair& in, const Pair& out);

  // The order: plane_order.cpp.
  bool sort_level(int level);
  void settle_crossings();
  void untie_level();
  void rank_level(int level, bool is_sorted);
  void list_in_order();

  const Deck* deck_ = nullptr;
  Facets facets_;
  BoxSweep sweep_;
  DrawGraph graph_;
  bool is_nested_ = false;  // Some node has several facets.
  Array<BoxSweep::Item> items_;
  std::array<Batch, 16> batches_;
  Facets::Scratch scratch_;
  Array<Pair> pairs_;
  std::vector<std::uint32_t> crossing_counts_;  // By facet, or while freezing, by card.
  std::vector<float> weights_;                  // By edge of the graph.
  std::array<std::vector<std::uint32_t>, level_count> ranks_;  // By node: its place in the order.
  std::vector<std::uint32_t> order_;
  std::vector<bool> is_split_;      // By card.
  std::vector<bool> is_frozen_;     // By card; empty if none is.
  std::vector<bool> has_conflict_;  // By node of the inner level.
};

}  // namespace kiln::impl
