#pragma once

#include <algorithm>
#include <cstring>

#include "geo/store/column.hpp"

namespace kiln::impl {

/// Visits the rows in [begin, end) at which two columns of one stride differ.
template <class Visit>
void for_each_difference(const Column& a, const Column& b, std::size_t begin, std::size_t end,
                         const Visit& visit) {
  constexpr std::size_t piece = 32;
  const auto differ = [&](std::size_t first, std::size_t count) {
    return std::memcmp(a.row(first), b.row(first), count * a.stride()) != 0;
  };
  for (std::size_t first = begin; first < end; first += piece) {
    const std::size_t count = std::min(piece, end - first);
    if (!differ(first, count)) continue;
    for (auto row = static_cast<std::uint32_t>(first); row < first + count; ++row) {
      if (differ(row, 1)) visit(row);
    }
  }
}

}  // namespace kiln::impl
