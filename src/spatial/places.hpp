#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include <kiln/base/math.hpp>

#include "base/array.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {

/// A key that is equal just for equal positions, and can be sorted.
inline std::array<std::uint32_t, 3> place_bits(const Vec3& position) {
  const auto bits = [&](int axis) { return std::bit_cast<std::uint32_t>(position[axis] + 0.0F); };
  return {bits(0), bits(1), bits(2)};
}

/// For each i below `count`, the first number whose `position(number)` is exactly the same.
template <class Position>
Array<std::uint32_t> first_at_each_place(std::size_t count, const Position& position) {
  Array<std::pair<std::uint64_t, std::uint64_t>> keys(
      count);  // The position's bits, then the number.
  parallel_for(count, [&](std::uint32_t i) {
    const auto [x, y, z] = place_bits(position(i));
    keys[i] = {std::uint64_t{x} << 32 | y, std::uint64_t{z} << 32 | i};
  });
  std::ranges::sort(keys);
  Array<std::uint32_t> firsts(count);
  for (std::size_t i = 0, first = 0; i < count; ++i) {
    if (keys[i].first != keys[first].first || keys[i].second >> 32 != keys[first].second >> 32)
      first = i;
    firsts[static_cast<std::uint32_t>(keys[i].second)] =
        static_cast<std::uint32_t>(keys[first].second);
  }
  return firsts;
}

}  // namespace kiln::impl
