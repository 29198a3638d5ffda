#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace kiln::impl {

/// A set of slots, as bits in just the pages that it has touched. So thousands of small groups cost
/// memory in proportion to their members, and a few faces from both ends of a huge mesh cost little
/// time.
class SlotSet {
 public:
  SlotSet() = default;
  /// From bits that start at slot 0.
  SlotSet(const std::uint64_t* words, std::size_t word_count);

  /// Every member lies in [window_begin, window_end).
  std::size_t window_begin() const { return first_word_ * 64; }
  std::size_t window_end() const { return end_word_ * 64; }
  std::size_t bytes() const { return pages_.size() * sizeof(Page) + places_.size() * 4; }

  bool contains(std::uint32_t slot) const { return (word_at(slot / 64) >> (slot % 64) & 1) != 0; }

  /// Allocates only to insert a slot that is not covered.
  void set(std::uint32_t slot, bool member) {
    if (contains(slot) != member) own_word(slot / 64) ^= std::uint64_t{1} << (slot % 64);
  }

  /// Makes room for members in [begin, end).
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
    for_each_word([&](std::size_t number, std::uint64_t bits) {
      for (; bits != 0; bits &= bits - 1)
        visit(static_cast<std::uint32_t>(number * 64 + std::countr_zero(bits)));
    });
  }

 private:
  static constexpr std::size_t page_words = 32;
  static constexpr std::uint32_t absent = 0xFFFFFFFF;
  using Page = std::array<std::uint64_t, page_words>;

  /// Where the page of a word is in `pages_`.
  std::uint32_t place_of(std::size_t number) const {
    const std::size_t page = number / page_words - first_page_;
    return page < places_.size() ? places_[page] : absent;
  }
  std::uint64_t word_at(std::size_t number) const {
    const std::uint32_t place = place_of(number);
    return place == absent ? 0 : pages_[place][number % page_words];
  }
  std::uint64_t& own_word(std::size_t number) {
    if (number < first_word_ || number >= end_word_ || place_of(number) == absent)
      cover(number * 64, number * 64 + 1);
    return pages_[place_of(number)][number % page_words];
  }

  /// Calls `visit(number, bits)` for each word that has a member, in ascending order.
  template <class Visit>
  void for_each_word(const Visit& visit) const {
    for (std::size_t page = 0; page < places_.size(); ++page) {
      if (places_[page] == absent) continue;
      for (std::size_t i = 0; i < page_words; ++i) {
        if (const std::uint64_t bits = pages_[places_[page]][i]; bits != 0)
          visit((first_page_ + page) * page_words + i, bits);
      }
    }
  }

  std::size_t first_word_ = 0;
  std::size_t end_word_ = 0;
  std::size_t first_page_ = 0;
  std::vector<std::uint32_t> places_;  // By page, from `first_page_` on.
  std::vector<Page> pages_;
};

}  // namespace kiln::impl
