#include "geo/store/slot_set.hpp"

#include <algorithm>

namespace kiln::impl {

void SlotSet::cover(std::size_t begin, std::size_t end) {
  if (begin >= end) return;
  const std::size_t first = begin / 64;
  if (words_.empty()) first_word_ = first;
  if (first < first_word_) {
    // Doubling keeps a run of descending inserts linear.
    const std::size_t extra = std::min(first_word_, std::max(first_word_ - first, words_.size()));
    words_.insert(words_.begin(), extra, 0);
    first_word_ -= extra;
  }
  words_.resize(std::max(words_.size(), (end + 63) / 64 - first_word_));
}

void SlotSet::insert_range(std::uint32_t begin, std::uint32_t end) {
  cover(begin, end);
  for (std::uint32_t slot = begin, bits = 0; slot < end; slot += bits) {
    bits = std::min(end - slot, 64 - slot % 64);
    words_[slot / 64 - first_word_] |= ~std::uint64_t{0} >> (64 - bits) << (slot % 64);
  }
}

void SlotSet::unite(const SlotSet& other) {
  cover(other.window_begin(), other.window_end());
  for (std::size_t i = 0; i < other.words_.size(); ++i) {
    words_[other.first_word_ - first_word_ + i] |= other.words_[i];
  }
}

void SlotSet::subtract(const SlotSet& other) {
  for (std::size_t i = 0; i < other.words_.size(); ++i) {
    const std::size_t word = other.first_word_ + i - first_word_;
    if (word < words_.size()) words_[word] &= ~other.words_[i];
  }
}

void SlotSet::intersect(const std::uint64_t* words, std::size_t word_count) {
  for (std::size_t i = 0; i < words_.size(); ++i) {
    words_[i] &= first_word_ + i < word_count ? words[first_word_ + i] : 0;
  }
}

SlotSet::Flips SlotSet::flips_to(const SlotSet& other) const {
  Flips flips;
  if (&other == this) return flips;
  const std::size_t end = std::max(window_end(), other.window_end()) / 64;
  for (std::size_t number = std::min(first_word_, other.first_word_); number < end; ++number) {
    if (const std::uint64_t bits = word_at(number) ^ other.word_at(number); bits != 0)
      flips.emplace_back(number, bits);
  }
  return flips;
}

void SlotSet::flip(const Flips& flips) {
  if (!flips.empty()) cover(flips.front().first * 64, flips.back().first * 64 + 64);
  for (const auto& [number, bits] : flips) words_[number - first_word_] ^= bits;
}

std::size_t SlotSet::size() const {
  std::size_t total = 0;
  for (const std::uint64_t word : words_) total += std::popcount(word);
  return total;
}

}  // namespace kiln::impl
