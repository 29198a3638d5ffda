#pragma once

// Triangles in the plane. A point there is a complex number, so that turning and scaling are one
// product.

#include <array>
#include <complex>

#include "base/geometry.hpp"
#include "base/random.hpp"
namespace kiln::impl {

using Complex = std::complex<double>;

inline double cross(Complex a, Complex b) {
  return a.real() * b.imag() - a.imag() * b.real();
}
inline double dot(Complex a, Complex b) {
  return a.real() * b.real() + a.imag() * b.imag();
}
/// Faster than `std::abs`, which guards against overflow.
inline double length_of(Complex z) {
  return std::sqrt(dot(z, z));
}
inline Complex complex_of(const Vec2& uv) {
  return {uv.x(), uv.y()};
}
inline Vec2 rounded_uv(Complex z) {
  return Vec2d(z.real(), z.imag()).cast<float>();
}

/// A linear map of the plane, which takes z to `similar * z + skew * conj(z)`.
struct PlaneMap {
  /// What areas are multiplied by. It is negative for a mirror image.
  double area_scale() const { return dot(similar, similar) - dot(skew, skew); }
  /// The ratio of its singular values.
  double angle_stretch() const {
    const double a = length_of(similar);
    const double b = length_of(skew);
    return (a + b) / std::abs(a - b);
  }

  Complex similar;
  Complex skew;
};

/// A triangle of the surface, laid in the plane as it is. One with no area is given a little.
struct FlatTriangle {
  FlatTriangle() = default;
  explicit FlatTriangle(const std::array<Vec3d, 3>& corners) {
    constexpr double shortest = 1e-9;
    constexpr double thinnest = 1e-5;
    const auto side = [&](std::size_t i) -> Vec3d { return corners[(i + 1) % 3] - corners[i % 3]; };
    std::size_t base = 0;
    for (std::size_t i = 1; i < 3; ++i) {
      if (side(i).squaredNorm() > side(base).squaredNorm()) base = i;
    }
    const double length = std::max(side(base).norm(), shortest);
    const double height = side(base).cross(side(base + 1)).norm() / length;
    sides[base] = length;
    sides[(base + 1) % 3] = {side(base).dot(side(base + 1)) / length,
                             std::max(height, thinnest * length)};
    sides[(base + 2) % 3] = -sides[base] - sides[(base + 1) % 3];
    area = cross(sides[0], sides[1]) / 2;
    for (std::size_t i = 0; i < 3; ++i)
      weights[i] = -dot(sides[(i + 1) % 3], sides[(i + 2) % 3]) / (4 * area);
  }

  double angle_at(std::size_t corner) const {
    return std::atan2(2 * area, -dot(sides[(corner + 2) % 3], sides[corner]));
  }

  /// The map that takes it to other corners.
  PlaneMap map_to(const std::array<Complex, 3>& corners) const {
    PlaneMap map;
    for (std::size_t i = 0; i < 3; ++i) {
      const Complex side = (corners[(i + 1) % 3] - corners[i]) * (weights[i] / (2 * area));
      map.similar += side * std::conj(sides[i]);
      map.skew += side * sides[i];
    }
    return map;
  }

  std::array<Complex, 3> sides;
  std::array<double, 3> weights{};  ///< Half the cotangent of the angle that faces each side.
  double area = 0;
};

/// How far a ratio is from 1, either way.
inline double stretch_of(double ratio) {
  return std::max(ratio, 1 / ratio);
}

/// A factor near 1 that breaks ties. Without it, rounding would choose between the equal halves of
/// a symmetric model, and choose otherwise once the model is moved or scaled.
inline double tie_breaker(std::size_t number) {
  return 1 + 0.002 * random_unit(0, static_cast<std::uint32_t>(number));
}

}  // namespace kiln::impl
