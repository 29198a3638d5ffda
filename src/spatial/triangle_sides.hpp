#pragma once

// Side `3 * t + i` of triangle t runs from its corner i to the next.

#include <concepts>

namespace kiln::impl {

template <std::unsigned_integral Number>
constexpr Number next_side(Number side) {
  return side % 3 == 2 ? side - 2 : side + 1;
}

}  // namespace kiln::impl
