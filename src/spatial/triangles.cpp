#include "spatial/triangles.hpp"

#include <algorithm>

#include "spatial/predicates.hpp"

namespace kiln::impl {
namespace {

bool never_differ(int a, int b, int c) {
  return std::min({a, b, c}) >= 0 || std::max({a, b, c}) <= 0;
}

/// Segments in one plane meet if they do as seen along every axis.
bool segments_meet(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
  if (!Box3(a).extend(b).intersects(Box3(c).extend(d)) || signed_volume(a, b, c, d) != 0)
    return false;
  for (int axis = 0; axis < 3; ++axis) {
    if (turn_of(axis, a, b, c) * turn_of(axis, a, b, d) > 0 ||
        turn_of(axis, c, d, a) * turn_of(axis, c, d, b) > 0)
      return false;
  }
  return true;
}

/// The sides are those of the triangle's plane that the segment's ends are on.
bool segment_meets(const Vec3& from, const Vec3& to, int from_side, int to_side,
                   const Corners3& triangle) {
  const auto& [a, b, c] = triangle;
  if (from_side * to_side > 0) return false;
  if (from_side != 0 || to_side != 0)
    return never_differ(side_of({from, to, a}, b), side_of({from, to, b}, c),
                        side_of({from, to, c}, a));
  for (int axis = 0; axis < 3; ++axis) {
    if (turn_of(axis, a, b, c) == 0) continue;
    if (never_differ(turn_of(axis, a, b, from), turn_of(axis, b, c, from),
                     turn_of(axis, c, a, from)))
      return true;
    break;
  }
  return segments_meet(from, to, a, b) || segments_meet(from, to, b, c) ||
         segments_meet(from, to, c, a);
}

}  // namespace

bool has_area(const Corners3& triangle) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    return turn_of(axis, triangle[0], triangle[1], triangle[2]) != 0;
  });
}

bool segment_meets(const Vec3& from, const Vec3& to, const Corners3& triangle) {
  return segment_meets(from, to, side_of(triangle, from), side_of(triangle, to), triangle);
}

bool triangles_meet(const Corners3& a, const Corners3& b) {
  const std::array of_a{side_of(b, a[0]), side_of(b, a[1]), side_of(b, a[2])};
  if (std::abs(of_a[0] + of_a[1] + of_a[2]) == 3) return false;
  const std::array of_b{side_of(a, b[0]), side_of(a, b[1]), side_of(a, b[2])};
  if (std::abs(of_b[0] + of_b[1] + of_b[2]) == 3) return false;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t k = (i + 1) % 3;
    if (segment_meets(a[i], a[k], of_a[i], of_a[k], b) ||
        segment_meets(b[i], b[k], of_b[i], of_b[k], a))
      return true;
  }
  return false;
}

bool triangles_intrude(const Corners3& a, const Corners3& b) {
  // Shared corners go to the front of both.
  Corners3 first = a;
  Corners3 second = b;
  std::size_t shared = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    auto* const twin = std::find(second.begin() + shared, second.end(), first[i]);
    if (twin == second.end()) continue;
    std::swap(first[i], first[shared]);
    std::swap(*twin, second[shared++]);
  }
  if (shared == 0) return triangles_meet(a, b);
  if (shared == 1)
    return segment_meets(first[1], first[2], second) || segment_meets(second[1], second[2], first);
  return shared == 3 ||
         (side_of(first, second[2]) == 0 && std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
            return turn_of(axis, first[0], first[1], first[2]) *
                       turn_of(axis, first[0], first[1], second[2]) >
                   0;
          }));
}

}  // namespace kiln::impl
