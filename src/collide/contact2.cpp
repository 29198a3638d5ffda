#include "base/fail.hpp"
#include "collide/convex.hpp"
#include "collide/separation.hpp"

namespace kiln {
namespace impl {
namespace {

/// A convex outline turns through one full circle, and any other through more.
void check_convex(const Convex2& polygon) {
  double turning = 0;
  Vec2d in = Vec2d::Zero();
  for (std::size_t i = 0; i <= polygon.size(); ++i) {
    const Vec2d out = polygon.corner(i + 1) - polygon.corner(i);
    if (out.isZero(0)) continue;
    if (!in.isZero(0))
      turning += std::atan2(std::abs(in.x() * out.y() - in.y() * out.x()), in.dot(out));
    in = out;
  }
  if (turning > 2 * pi + 0.05)
    fail(ErrorCode::invalid_argument,
         "a ConvexPolygon's corners must go once round, turning one way");
}

}  // namespace

Convex2::Convex2(const Shape2& shape) {
  if (const auto* box = std::get_if<Box2>(&shape)) {
    require_at_least(box->cast<double>().sizes().minCoeff(), 0, "a rectangle's size");
    corners = {box->min(), Vec2(box->max().x(), box->min().y()), box->max(),
               Vec2(box->min().x(), box->max().y())};
    count = 4;
  } else if (const auto* circle = std::get_if<Circle>(&shape)) {
    require_at_least(radius = circle->radius, 0, "radius");
    corners.fill(circle->centre);
    count = 1;
  } else {
    polygon = &std::get<ConvexPolygon>(shape).corners;
    require_at_least(static_cast<double>(size()), 1, "the count of corners");
    if (size() > 3) check_convex(*this);
  }
  for (std::size_t i = 0; i < size(); ++i) require_finite(corner(i), "a shape's place");
}

}  // namespace impl

std::optional<Contact<Vec2>> contact(const Shape2& first, const Shape2& second) {
  using namespace impl;
  const Convex2 a(first);
  const Convex2 b(second);
  Separation<2> separation;
  const auto try_axis = [&](const Vec2d& axis) {
    separation.try_axis(
        axis, a.size(), [&](std::size_t i) { return a.corner(i); }, b.size(),
        [&](std::size_t i) { return b.corner(i); });
  };
  for (const Convex2* core : {&a, &b}) {
    for (std::size_t i = 0; i < core->size(); ++i) {
      const Vec2d edge = core->corner(i + 1) - core->corner(i);
      try_axis({edge.y(), -edge.x()});
    }
  }
  // These part points, and segments that lie in one line.
  try_axis(Vec2d::UnitY());
  try_axis(Vec2d::UnitX());

  const double radius = a.radius + b.radius;
  for (std::size_t i = 0; i < a.size() && radius > 0 && separation.are_apart(); ++i) {
    for (std::size_t k = 0; k < b.size(); ++k) {
      separation.try_gap(nearest_on_segment(a.corner(i), b.corner(k), b.corner(k + 1)) -
                         a.corner(i));
      separation.try_gap(b.corner(k) -
                         nearest_on_segment(b.corner(k), a.corner(i), a.corner(i + 1)));
    }
  }
  return separation.result(radius, a.corner(0).norm() + (b.corner(1) - a.corner(1)).norm());
}

Box2 bounds(const Shape2& shape) {
  const impl::Convex2 convex(shape);
  Eigen::AlignedBox2d box;
  for (std::size_t i = 0; i < convex.size(); ++i) box.extend(convex.corner(i));
  return impl::rounded_out<2>(
      {box.min().array() - convex.radius, box.max().array() + convex.radius});
}

}  // namespace kiln
