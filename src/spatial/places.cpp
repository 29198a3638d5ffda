// An open hash table that all threads fill at once. A bucket belongs to one place for good, and
// ends up with the lowest number that has it, in whatever order the threads come.

#include "spatial/places.hpp"

#include <atomic>

#include <kiln/base/slot.hpp>

#include "base/platform.hpp"
#include "base/random.hpp"

namespace kiln::impl {

namespace {

/// `==` would call memcmp.
bool are_same(const std::array<std::uint32_t, 3>& a, const std::array<std::uint32_t, 3>& b) {
  return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == 0;
}

}  // namespace

Array<std::uint32_t> first_of_each(std::span<const std::array<std::uint32_t, 3>> places) {
  Array<std::uint32_t> buckets(std::bit_ceil(places.size() + places.size() / 2 + 1), no_slot);
  const std::size_t mask = buckets.size() - 1;
  const auto enter = [&](std::uint32_t number, std::size_t bucket) {
    for (;; bucket = (bucket + 1) & mask) {
      const std::atomic_ref entry(buckets[bucket]);
      std::uint32_t held = entry.load(std::memory_order_relaxed);
      while (held == no_slot || are_same(places[held], places[number])) {
        if (held < number || entry.compare_exchange_weak(held, number, std::memory_order_relaxed))
          return static_cast<std::uint32_t>(bucket);
      }
    }
  };

  Array<std::uint32_t> firsts(places.size());  // Until the end, these are buckets.
  parallel_chunks(places.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t i = begin; i < end; ++i) {
      const auto [x, y, z] = places[i];
      firsts[i] =
          static_cast<std::uint32_t>(mix_bits(mix_bits(std::uint64_t{x} << 32 | y) + z) & mask);
    }
    for (std::uint32_t i = begin; i < end; ++i) {
      prefetch(&buckets[firsts[std::min(i + 16, end - 1)]]);
      firsts[i] = enter(i, firsts[i]);
    }
  });
  parallel_for(places.size(), [&](std::uint32_t i) { firsts[i] = buckets[firsts[i]]; });
  return firsts;
}

}  // namespace kiln::impl
