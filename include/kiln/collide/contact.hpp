#pragma once

// Simple shapes, and how they meet. Touching counts. A shape that is not finite, or that has a
// negative size, throws `invalid_argument`.

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include <kiln/base/math.hpp>
#include <kiln/export.h>

namespace kiln {

struct Circle {
  Vec2 centre = Vec2::Zero();
  float radius = 0;
};

struct ConvexPolygon {
  std::vector<Vec2> corners;  ///< In order, either way round. One is a point, and two a segment.
};

struct Sphere {
  Vec3 centre = Vec3::Zero();
  float radius = 0;
};

/// All that is within `radius` of a segment.
struct Capsule {
  Vec3 from = Vec3::Zero();
  Vec3 to = Vec3::Zero();
  float radius = 0;
};

struct OrientedBox {
  Vec3 centre = Vec3::Zero();
  Vec3 size = Vec3::Ones();  ///< From side to side.
  Quat rotation = Quat::Identity();
};

using Shape2 = std::variant<Box2, Circle, ConvexPolygon>;
using Shape3 = std::variant<Box3, OrientedBox, Sphere, Capsule>;

/// The shortest move that leaves two shapes just touching: the second goes `depth` along `normal`.
template <class Vector>
struct Contact {
  Vector normal;  ///< Unit length.
  float depth = 0;
};

KILN_API std::optional<Contact<Vec2>> contact(const Shape2& first, const Shape2& second);
KILN_API std::optional<Contact<Vec3>> contact(const Shape3& first, const Shape3& second);

/// Rounded outward, for a BroadPhase.
KILN_API Box2 bounds(const Shape2& shape);
KILN_API Box3 bounds(const Shape3& shape);

// Shapes that hold all of some points, of which there must be at least one.

/// The smallest.
KILN_API Sphere fit_sphere(std::span<const Vec3> points);
/// The smallest of those that lie on the world's axes, on the points' own, or on a large face of
/// their hull.
KILN_API OrientedBox fit_box(std::span<const Vec3> points);
/// Along the longest side of that box.
KILN_API Capsule fit_capsule(std::span<const Vec3> points);

}  // namespace kiln
