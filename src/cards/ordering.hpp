#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cards/plane_order.hpp"

namespace kiln::impl {

/// A Snapshot's cards in drawing order, by any method. It keeps its buffers.
class Ordering {
 public:
  struct Entry {
    std::uint32_t card;
    std::uint32_t facet;  ///< `no_slot` for the whole card.
    bool has_conflict = false;
  };

  void run(const Snapshot& snapshot, const SortCardsOptions& options, bool by_queue);

  const Deck& deck() const { return deck_; }
  const Facets& facets() const { return planes_.facets(); }
  /// They come after the Deck's opaque cards.
  std::span<const Entry> entries() const { return entries_; }
  std::span<const PrimitiveId> split() const { return split_; }
  std::span<const PrimitiveId> conflicts() const { return conflicts_; }

  PrimitiveId primitive_of(const Card& card) const {
    return deck_.packed().primitive_id(card.slot);
  }

 private:
  void order_by_planes(const View& view, const SortCardsOptions& options);
  void order_by_keys(const View& view, const SortCardsOptions& options);

  Deck deck_;
  PlaneOrder planes_;
  std::vector<std::array<double, 3>> keys_;
  Array<Entry> entries_;
  std::vector<PrimitiveId> split_;
  std::vector<PrimitiveId> conflicts_;
};

}  // namespace kiln::impl
