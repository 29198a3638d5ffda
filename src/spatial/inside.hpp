#pragma once

// The inside test. A place is inside where an outline or a closed surface winds round it, and the
// winding number is the signed count of the crossings of a ray that leaves the place toward +X.
//
// The hard case is a ray through a corner or an edge, which must count once, not twice or never.
// Both forms settle it by moving the ray an infinitesimal step, the same for every edge or triangle
// (Edelsbrunner and Mücke, "Simulation of Simplicity", 1990). All signs are exact.

#include <cstddef>

#include "spatial/predicates.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl {

// ---- In the plane ----

/// What an edge adds to the winding number round a place: 1 if it crosses the ray going up, -1
/// going down, and else 0. `side()` is positive if the place is left of the edge. A corner that is
/// level with the ray counts as below it.
template <class Side>
int edge_crossing(double from_y, double to_y, double place_y, const Side& side) {
  const bool starts_above = from_y > place_y;
  const bool ends_above = to_y > place_y;
  if (starts_above == ends_above) return 0;
  const bool is_left = side() > 0;
  if (ends_above) return is_left ? 1 : 0;
  return is_left ? 0 : -1;
}

/// How many times the outline whose corner i is `corner(i)` runs counter-clockwise round a place.
template <class CornerAt>
int winding_number(std::size_t corners, const CornerAt& corner, const Vec2& place) {
  int winding = 0;
  for (std::size_t i = 0; i < corners; ++i) {
    const Vec2& from = corner(i);
    const Vec2& to = corner((i + 1) % corners);
    winding +=
        edge_crossing(from.y(), to.y(), place.y(), [&] { return signed_area(from, to, place); });
  }
  return winding;
}

// ---- In space ----

/// The way that a triangle runs round a line: 1 or -1 if all three edges pass it on one side, and 0
/// if the line misses. `turn(i)` is the side on which the edge from corner i passes.
template <class Turn>
int way_round(const Turn& turn) {
  const int way = turn(0);
  return turn(1) == way && turn(2) == way ? way : 0;
}

/// What a triangle adds to the winding number round a place: 1 if the ray leaves through it, -1 if
/// it enters, and 0 if it misses. `side` is 1 if the place is in front of the triangle and -1 if it
/// is behind, and `turn` is as for `way_round`, seen down X.
template <class Turn>
int triangle_crossing(int side, const Turn& turn) {
  // From behind, the ray can only leave, through a triangle that faces +X. From in front it can
  // only enter. Any other triangle that its line pierces lies toward -X.
  return side != 0 && way_round(turn) == -side ? -side : 0;
}

/// The same for a place given in floats, which steps toward +Y, and far less toward +Z.
inline int triangle_crossing(const Vec3& place, const Corners3& triangle) {
  return triangle_crossing(side_of(triangle, place), [&](std::size_t i) {
    const Vec3& from = triangle[i];
    const Vec3& to = triangle[(i + 1) % 3];
    if (const int turn = turn_of(0, from, to, place); turn != 0) return turn;
    // The ray meets the edge's line. The step toward +Y decides, unless the edge runs that way.
    if (from.z() != to.z()) return sign_of(double{from.z()} - to.z());
    return sign_of(double{to.y()} - from.y());
  });
}

}  // namespace kiln::impl
