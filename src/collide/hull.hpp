#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kiln/base/math.hpp>

namespace kiln::impl {

/// The faces of the convex hull of finite points, counter-clockwise from outside, as their numbers:
/// triangles, or one polygon if the points lie in a plane, or nothing if they lie in a line. It is
/// Quickhull (Barber, Dobkin and Huhdanpaa, 1996) with exact predicates.
std::vector<std::vector<std::uint32_t>> convex_hull(std::span<const Vec3> points);

/// The outline of the hull of points in the plane, counter-clockwise (Andrew, 1979).
std::vector<std::uint32_t> convex_outline(std::span<const Vec2> points);

}  // namespace kiln::impl
