#pragma once

// Exact tests on triangles, which may have no area. Touching counts.

#include <array>

#include "spatial/predicates.hpp"

namespace kiln::impl {

using Corners3 = std::array<Vec3, 3>;

/// 1 in front of the triangle's plane, -1 behind it, and 0 in it.
inline int side_of(const Corners3& plane, const Vec3& place) {
  return sign_of(signed_volume(plane[0], plane[1], plane[2], place));
}

/// The way that three places turn, seen down an axis: 1 for counter-clockwise.
inline int turn_of(int axis, const Vec3& a, const Vec3& b, const Vec3& c) {
  const auto flat = [&](const Vec3& place) {
    return Vec2(place[(axis + 1) % 3], place[(axis + 2) % 3]);
  };
  return sign_of(signed_area(flat(a), flat(b), flat(c)));
}

bool has_area(const Corners3& triangle);
bool segment_meets(const Vec3& from, const Vec3& to, const Corners3& triangle);
bool triangles_meet(const Corners3& a, const Corners3& b);
/// For triangles with area: whether they meet anywhere but at the corners and edges that they
/// share.
bool triangles_intrude(const Corners3& a, const Corners3& b);

}  // namespace kiln::impl
