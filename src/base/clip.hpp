#pragma once

#include <cmath>
#include <cstddef>
#include <utility>

namespace kiln::impl {

/// Calls `emit` with the corners of the part of a convex polygon where `side` times `height` is at
/// least 0 (Sutherland and Hodgman, 1974). A corner within `tolerance` of 0 counts as on the cut.
///
/// `mix(a, b, t)` gives a place on an edge. It is called the same way whichever side is kept and
/// whichever way the edge runs, so neighbouring pieces meet exactly.
template <class Polygon, class Height, class Mix, class Emit>
void clip_polygon(const Polygon& polygon, double side, double tolerance, const Height& height,
                  const Mix& mix, const Emit& emit) {
  const std::size_t size = polygon.size();
  if (size == 0) return;
  const auto snapped = [&](std::size_t i) {
    const double value = height(polygon[i]);
    return std::abs(value) <= tolerance ? 0 : value;
  };
  double here = snapped(0);
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t next = i + 1 == size ? 0 : i + 1;
    const double there = snapped(next);
    if (side * here >= 0) emit(polygon[i]);
    if (here > 0 && there < 0) emit(mix(polygon[i], polygon[next], here / (here - there)));
    if (here < 0 && there > 0) emit(mix(polygon[next], polygon[i], there / (there - here)));
    here = there;
  }
}

}  // namespace kiln::impl
