#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include <kiln/base/math.hpp>

#include "base/array.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {

/// A key that is equal just for equal positions, and can be sorted.
inline std::array<std::uint32_t, 3> place_bits(const Vec3& position) {
  const auto bits = [&](int axis) { return std::bit_cast<std::uint32_t>(position[axis] + 0.0F); };
  return {bits(0), bits(1), bits(2)};
}

/// For each of some `place_bits`, the number of the first that is the same.
Array<std::uint32_t> first_of_each(std::span<const std::array<std::uint32_t, 3>> places);

/// For each i below `count`, the first number whose `position(number)` is exactly the same.
template <class Position>
Array<std::uint32_t> first_at_each_place(std::size_t count, const Position& position) {
  Array<std::array<std::uint32_t, 3>> places(count);
  parallel_for(count, [&](std::uint32_t i) { places[i] = place_bits(position(i)); });
  return first_of_each(places);
}

}  // namespace kiln::impl
