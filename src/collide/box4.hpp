#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <kiln/base/math.hpp>

namespace kiln::impl {

using Float4 = float __attribute__((vector_size(16)));

/// A box of up to four dimensions in two vector registers. Whether two touch is a toss-up, so it is
/// worked out without a branch. Axes that are not used are 0.
struct Box4 {
  template <int N>
  static Box4 of(const Eigen::AlignedBox<float, N>& box) {
    const auto wide = [](const auto& corner) {
      return Float4{corner[0], corner[1], N > 2 ? corner[N - 1] : 0, 0};
    };
    return {wide(box.min()), wide(box.max())};
  }
  static Box4 nothing() { return {Float4{} + unlimited, Float4{} - unlimited}; }

  bool touches(const Box4& other) const {
#ifdef __SSE__
    return __builtin_ia32_movmskps(
               std::bit_cast<Float4>((low <= other.high) & (other.low <= high))) == 15;
#else
    const auto halves =
        std::bit_cast<std::array<std::uint64_t, 2> >((low <= other.high) & (other.low <= high));
    return (halves[0] & halves[1]) == ~std::uint64_t{0};
#endif
  }
  Box4 merged(const Box4& other) const {
    return {low < other.low ? low : other.low, high > other.high ? high : other.high};
  }

  Float4 low;
  Float4 high;
};

}  // namespace kiln::impl
