#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <kiln/cards/sorter.hpp>

#include "cards/box_sweep.hpp"
#include "cards/draw_graph.hpp"
#include "cards/facets.hpp"

namespace kiln::impl {

/// The exact order of a Deck's cards. It keeps its buffers.
///
/// What must stay together is one node of a graph: first each sort group, and then, within a group,
/// each card that is whole. A pair counts at the first of these levels at which its facets part.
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
  struct Pair {
    std::uint32_t behind;
    std::uint32_t in_front;
    bool is_crossing;  // Then neither is really behind.
  };
  /// What one parallel task finds.
  struct alignas(64) Batch {
    Array<Pair> pairs;
    Facets::Scratch scratch;
  };
  static constexpr int level_count = 2;

  const Card& card_of(std::uint32_t facet) const { return (*deck_)[facets_[facet].card]; }
  std::uint32_t node_of(std::uint32_t facet, int level) const;
  /// `level_count` for facets of one whole card.
  int level_of(const Pair& pair) const;

  void find_pairs(const SortCardsOptions& options);
  std::optional<Pair> decide(std::uint32_t a, std::uint32_t b, Facets::Scratch& scratch) const;
  /// Returns whether the level has no cycles.
  bool sort_level(int level);

  /// A bent polygon can hide part of itself, and a whole one draws its triangles in their own
  /// order.
  bool hides_itself(const Pair& pair) const;
  void mark_conflict(const Pair& pair);

  /// Returns false if it ran out of budget. `is_sorted` says whether the graph holds the only
  /// level's order.
  bool cut_until_sorted(const SortCardsOptions& options, bool& is_sorted);
  void freeze_tangles();
  bool is_frozen(std::uint32_t facet) const {
    return !is_frozen_.empty() && is_frozen_[facets_[facet].card];
  }

  // These return whether they cut anything.
  bool cut_crossings();
  bool cut_cycles();
  bool cut_cycle(std::span<const DrawGraph::Edge> cycle, int level);
  bool is_broken_by_cut(std::uint32_t facet, const Pair& in, const Pair& out);
  void pair_pieces();

  void settle_crossings();
  void untie_level();
  void rank(bool is_sorted);

  const Deck* deck_ = nullptr;
  Facets facets_;
  BoxSweep sweep_;
  DrawGraph graph_;
  bool is_nested_ = false;  // Some node has several facets.
  Array<BoxSweep::Item> items_;
  std::array<Batch, 16> batches_;
  Facets::Scratch scratch_;
  Array<Pair> pairs_;
  std::vector<std::uint32_t> crossing_counts_;
  std::vector<float> weights_;
  std::array<std::vector<std::uint32_t>, level_count> ranks_;
  std::vector<std::uint32_t> order_;
  std::vector<bool> is_split_;
  std::vector<bool> is_frozen_;  // Empty if none is.
  std::vector<bool> has_conflict_;
};

}  // namespace kiln::impl
