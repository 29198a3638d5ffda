#pragma once

#include <cmath>

#include <kiln/base/math.hpp>

namespace kiln::impl {

inline int sign_of(double value) {
  return static_cast<int>(value > 0) - static_cast<int>(value < 0);
}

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

double exact_signed_volume(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& p);

/// Six times the volume of a tetrahedron, positive if p is in front of the triangle. The sign is
/// exact.
inline double signed_volume(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& p) {
  double volume = 0;
  double magnitude = 0;
  for (int x = 0; x < 3; ++x) {
    const int y = (x + 1) % 3;
    const int z = (x + 2) % 3;
    const double left = (double{b[y]} - a[y]) * (double{c[z]} - a[z]);
    const double right = (double{b[z]} - a[z]) * (double{c[y]} - a[y]);
    const double height = double{p[x]} - a[x];
    volume += (left - right) * height;
    magnitude += (std::abs(left) + std::abs(right)) * std::abs(height);
  }
  return std::abs(volume) >= 8e-16 * magnitude ? volume : exact_signed_volume(a, b, c, p);
}

}  // namespace kiln::impl
