#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace kiln::impl {

/// A set of slots, as bits over just the window of slots that it has touched. Files with thousands
/// of small groups therefore cost memory in proportion to their members.
class SlotSet {
 public:
  SlotSet() = default;
  /// From bits that start at slot 0.
  SlotSet(const std::uint64_t* words, std::size_t word_count) : words_(words, words + word_count) {}

  /// Every member lies in [window_begin, window_end).
  std::size_t window_begin() const { return first_word_ * 64; }
  std::size_t window_end() const { return (first_word_ + words_.size()) * 64; }

  bool contains(std::uint32_t slot) const {
    const std::size_t word = slot / 64 - first_word_;
    return word < words_.size() && (words_[word] >> (slot % 64) & 1) != 0;
  }

  /// Allocates only to insert outside the window.
  void set(std::uint32_t slot, bool member) {
    if (contains(slot) == member) return;
    if (slot < window_begin() || slot >= window_end()) cover(slot, std::size_t{slot} + 1);
    words_[slot / 64 - first_word_] ^= std::uint64_t{1} << (slot % 64);
  }

  /// Widens the window to take in [begin, end).
  void cover(std::size_t begin, std::size_t end);
  void insert_range(std::uint32_t begin, std::uint32_t end);
  void unite(const SlotSet& other);
  void subtract(const SlotSet& other);
  /// Keeps the members whose bit is set in `words`, which start at slot 0.
  void intersect(const std::uint64_t* words, std::size_t word_count);

  /// Numbers of words, each with the bits to turn over in it.
  using Flips = std::vector<std::pair<std::size_t, std::uint64_t>>;
  Flips flips_to(const SlotSet& other) const;
  void flip(const Flips& flips);

  std::size_t size() const;

  /// Visits the members in ascending order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t bits = words_[i]; bits != 0; bits &= bits - 1) {
        visit(static_cast<std::uint32_t>((first_word_ + i) * 64 + std::countr_zero(bits)));
      }
    }
  }

 private:
  std::uint64_t word_at(std::size_t number) const {
    return number - first_word_ < words_.size() ? words_[number - first_word_] : 0;
  }

  std::size_t first_word_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace kiln::impl
