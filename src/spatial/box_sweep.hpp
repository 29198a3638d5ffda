#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <kiln/base/math.hpp>

#include "base/array.hpp"

namespace kiln::impl {

/// Finds the overlapping pairs of rectangles that are all new each frame: they are dealt into
/// horizontal strips, and each strip is swept from left to right. It keeps its buffers.
class BoxSweep {
 public:
  struct Item {
    Box2 box;
    std::uint32_t id;
  };

  /// The boxes must not be empty.
  void deal(std::span<const Item> items);

  std::size_t strip_count() const { return starts_.size() - 1; }

  /// Calls `visit(a, b)` for the pairs that belong to a strip. Threads may sweep different strips.
  template <class Visit>
  void sweep(std::size_t strip, const Visit& visit) {
    const auto own = std::span(dealt_).subspan(starts_[strip], starts_[strip + 1] - starts_[strip]);
    std::ranges::sort(own, {}, &Dealt::left);
    for (auto a = own.begin(); a != own.end(); ++a) {
      for (auto b = a + 1; b != own.end() && b->left <= a->right; ++b) {
        // A pair belongs to the strip in which the later of the two starts.
        if (std::max(a->bottom, b->bottom) <= std::min(a->top, b->top) &&
            (a->starts_here || b->starts_here))
          visit(a->id, b->id);
      }
    }
  }

 private:
  struct Dealt {
    float left;
    float right;
    float bottom;
    float top;
    std::uint32_t id;
    bool starts_here;
  };

  Array<Dealt> dealt_;
  std::vector<std::size_t> starts_;
};

}  // namespace kiln::impl
