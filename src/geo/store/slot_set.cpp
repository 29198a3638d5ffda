#include "geo/store/slot_set.hpp"

#include <algorithm>

namespace kiln::impl {

SlotSet::SlotSet(const std::uint64_t* words, std::size_t word_count) {
  pages_.reserve(word_count / page_words + 1);
  cover(0, word_count * 64);
  for (std::size_t first = 0; first < word_count; first += page_words) {
    std::copy_n(words + first, std::min(page_words, word_count - first),
                pages_[place_of(first)].begin());
  }
}

void SlotSet::cover(std::size_t begin, std::size_t end) {
  if (begin >= end) return;
  const std::size_t first_word = begin / 64;
  const std::size_t end_word = (end + 63) / 64;
  const std::size_t first_page = first_word / page_words;
  const std::size_t end_page = (end_word + page_words - 1) / page_words;
  if (places_.empty()) first_page_ = first_page;
  if (first_page < first_page_) {
    // Doubling keeps a run of descending inserts linear.
    const std::size_t extra =
        std::min(first_page_, std::max(first_page_ - first_page, places_.size()));
    places_.insert(places_.begin(), extra, absent);
    first_page_ -= extra;
  }
  places_.resize(std::max(places_.size(), end_page - first_page_), absent);
  for (std::size_t page = first_page - first_page_; page < end_page - first_page_; ++page) {
    if (places_[page] != absent) continue;
    pages_.emplace_back();
    places_[page] = static_cast<std::uint32_t>(pages_.size() - 1);
  }
  first_word_ = end_word_ == 0 ? first_word : std::min(first_word_, first_word);
  end_word_ = std::max(end_word_, end_word);
}

void SlotSet::insert_range(std::uint32_t begin, std::uint32_t end) {
  for (std::uint32_t slot = begin, bits = 0; slot < end; slot += bits) {
    bits = std::min(end - slot, 64 - slot % 64);
    own_word(slot / 64) |= ~std::uint64_t{0} >> (64 - bits) << (slot % 64);
  }
}

void SlotSet::unite(const SlotSet& other) {
  other.for_each_word([&](std::size_t number, std::uint64_t bits) { own_word(number) |= bits; });
}

void SlotSet::subtract(const SlotSet& other) {
  other.for_each_word([&](std::size_t number, std::uint64_t bits) {
    if ((word_at(number) & bits) != 0) own_word(number) &= ~bits;
  });
}

void SlotSet::intersect(const std::uint64_t* words, std::size_t word_count) {
  for_each_word([&](std::size_t number, std::uint64_t /*bits*/) {
    own_word(number) &= number < word_count ? words[number] : 0;
  });
}

SlotSet::Flips SlotSet::flips_to(const SlotSet& other) const {
  Flips flips;
  if (&other == this) return flips;
  for_each_word([&](std::size_t number, std::uint64_t bits) {
    if (bits != other.word_at(number)) flips.emplace_back(number, bits ^ other.word_at(number));
  });
  other.for_each_word([&](std::size_t number, std::uint64_t bits) {
    if (word_at(number) == 0) flips.emplace_back(number, bits);
  });
  return flips;
}

void SlotSet::flip(const Flips& flips) {
  for (const auto& [number, bits] : flips) own_word(number) ^= bits;
}

std::size_t SlotSet::size() const {
  std::size_t total = 0;
  for_each_word([&](std::size_t /*number*/, std::uint64_t bits) { total += std::popcount(bits); });
  return total;
}

}  // namespace kiln::impl
