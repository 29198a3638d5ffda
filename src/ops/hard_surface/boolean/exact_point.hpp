#pragma once

// Places where edges and planes cross, and exact questions about them. Each question is first put
// to doubles, whose error is bounded, and only a close call is worked out in full.

#include <array>
#include <bitset>
#include <memory>

#include "base/geometry.hpp"
#include "spatial/exact.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl::csg {

/// x, y and z times a positive fourth number.
using Homogeneous = std::array<Exact, 4>;

struct ExactPoint {
  ExactPoint() : ExactPoint(Vec3::Zero()) {}
  explicit ExactPoint(const Vec3& place) : rounded(place), near(place.cast<double>()) {}
  explicit ExactPoint(Homogeneous coordinates);

  /// The nearest floats. They do not depend on how the point was found, and keep points in order.
  Vec3 rounded;
  Vec3d near;
  std::bitset<3> is_rounded;                 ///< The axes on which no float is exact.
  std::shared_ptr<const Homogeneous> exact;  ///< Null if there are none.
};

/// -1, 0 or 1, by x, then y, then z. Points on one line are therefore in order along it.
int compare(const ExactPoint& a, const ExactPoint& b);
int side_of(const Corners3& plane, const ExactPoint& place);

/// Where a segment crosses a plane that its ends are on opposite sides of.
ExactPoint crossing(const ExactPoint& from, const ExactPoint& to, const Corners3& plane);

/// A view down an axis, from one end of it or the other.
struct FlatView {
  /// The view in which a triangle is counter-clockwise. Its `way` is 0 if it has no area.
  static FlatView facing(const Corners3& triangle);

  /// 1 if c is left of the line from a to b, -1 if it is right, and 0 if it is on it.
  int turn(const ExactPoint& a, const ExactPoint& b, const ExactPoint& c) const;
  /// Where a segment crosses the line from a to b, which its ends are on opposite sides of.
  ExactPoint crossing(const ExactPoint& from, const ExactPoint& to, const ExactPoint& a,
                      const ExactPoint& b) const;

  int axis = 0;
  int way = 1;
};

}  // namespace kiln::impl::csg
