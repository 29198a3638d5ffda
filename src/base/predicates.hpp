#pragma once

#include <cmath>

#include <kiln/base/math.hpp>

namespace kiln::impl {

double exact_signed_area(const Vec2& a, const Vec2& b, const Vec2& p);

/// Twice the area of a triangle, positive if p is left of the line from a to b. The sign is exact,
/// behind the floating-point filter of Shewchuk's "Adaptive Precision Floating-Point Arithmetic and
/// Fast Robust Geometric Predicates" (1997).
inline double signed_area(const Vec2& a, const Vec2& b, const Vec2& p) {
  const double left = (double{b.x()} - a.x()) * (double{p.y()} - a.y());
  const double right = (double{b.y()} - a.y()) * (double{p.x()} - a.x());
  const double area = left - right;
  return std::abs(area) >= 4e-16 * (std::abs(left) + std::abs(right)) ? area
                                                                      : exact_signed_area(a, b, p);
}

}  // namespace kiln::impl
