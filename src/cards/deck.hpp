#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "snapshot/packed.hpp"

namespace kiln::impl {

/// A polygon of a Snapshot, with what steers its order.
struct Card {
  std::uint32_t corner_count() const { return triangle_count + 2; }

  std::uint32_t slot;
  std::uint32_t first_triangle;
  std::uint32_t triangle_count;
  std::uint32_t range;   ///< Its material's, in the Snapshot.
  std::uint32_t leader;  ///< The first card of its group, by `precedes`; or itself.
  bool is_grouped;
  int queue;
  double layer;
  double sort_order;
};

/// A Snapshot's polygons as cards. It keeps its buffers.
class Deck {
 public:
  /// Without `by_queue`, every card is one to sort.
  void read(const Snapshot& snapshot, bool by_queue);

  const Packed& packed() const { return *packed_; }
  /// Those that keep primitive order, in the order in which they are drawn.
  std::span<const Card> opaque() const { return std::span(cards_).first(opaque_count_); }
  /// Those to sort, which is what card numbers count. They come band by band.
  std::span<const Card> cards() const { return std::span(cards_).subspan(opaque_count_); }
  const Card& operator[](std::size_t card) const { return cards_[opaque_count_ + card]; }
  /// Cards of one band are sorted among themselves.
  static auto band(const Card& card) { return std::pair(card.queue, card.layer); }
  bool has_groups() const { return !grouped_.empty(); }

  /// The order of two cards where geometry has no say. Groups go by their leaders.
  bool precedes(std::uint32_t a, std::uint32_t b) const {
    if ((*this)[a].leader != (*this)[b].leader)
      std::tie(a, b) = std::pair((*this)[a].leader, (*this)[b].leader);
    return std::pair((*this)[a].sort_order, (*this)[a].slot) <
           std::pair((*this)[b].sort_order, (*this)[b].slot);
  }

  /// Writes the render vertex of each of a card's corners, in order.
  void corners_of(const Card& card, std::uint32_t* vertices) const;
  std::span<const Vec3> positions() const { return positions_; }

 private:
  void find_leaders();

  const Packed* packed_ = nullptr;
  std::span<const Vec3> positions_;
  Array<Card> cards_;
  std::size_t opaque_count_ = 0;
  std::vector<std::pair<double, std::uint32_t>> grouped_;
};

}  // namespace kiln::impl
