#include <functional>

#include <kiln/shapes/curves.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "geo/store.hpp"

namespace kiln {

using impl::require_finite;
using impl::require_positive;
using impl::Vec3d;

namespace {

Detail one_primitive(const OutlineOptions& options, bool open) {
  for (const Vec3& point : options.points) require_finite(point, "points");
  Detail detail(options.limits);
  const auto added = detail.add_points(options.points);
  const std::vector points(added.begin(), added.end());
  if (open) {
    detail.add_polyline(points);
  } else {
    detail.add_polygon(points);
  }
  return detail;
}

/// Samples `at(t)` evenly for t from 0 to 1.
Detail sampled_curve(int segments, bool open, const Limits& limits,
                     const std::function<Vec3d(double)>& at) {
  impl::require_at_least(segments, open ? 1 : 3, "segments");
  const std::size_t count = static_cast<std::size_t>(segments) + (open ? 1 : 0);
  const Detail empty(limits);
  impl::store_of(empty).check_corner_count(count, open);
  OutlineOptions outline{std::vector<Vec3>(count), limits};
  for (std::size_t i = 0; i < count; ++i)
    outline.points[i] = at(static_cast<double>(i) / segments).cast<float>();
  return one_primitive(outline, open);
}

Vec3d on_circle(double radius, double turns) {
  Vec3d direction(std::cos(2 * impl::pi * turns), 0, -std::sin(2 * impl::pi * turns));
  if (4 * turns == std::round(4 * turns)) direction = direction.array().round();
  return radius * direction + Vec3d::Zero();
}

}  // namespace

Detail polygon(const OutlineOptions& options) {
  return one_primitive(options, false);
}
Detail polyline(const OutlineOptions& options) {
  return one_primitive(options, true);
}

Detail circle(const CircleOptions& options) {
  require_positive(options.radius, "radius");
  Detail detail = sampled_curve(options.segments, false, options.limits,
                                [&](double t) { return on_circle(options.radius, t); });
  detail.add_attribute<Vec3>(Domain::point, "N");
  detail.add_attribute<Vec2>(Domain::vertex, "uv");
  for (const VertexId corner : detail.vertices()) {
    const Vec3 p = detail.get<Vec3>(corner, "P") / (2 * options.radius);
    detail.set(detail.point(corner), "N", Vec3(0, 1, 0));
    detail.set(corner, "uv", Vec2(0.5F + p.x(), 0.5F - p.z()));
  }
  return detail;
}

Detail arc(const ArcOptions& options) {
  require_positive(options.radius, "radius");
  return sampled_curve(options.segments, true, options.limits, [&](double t) {
    return on_circle(options.radius,
                     std::lerp(options.start_degrees, options.end_degrees, t) / 360);
  });
}

Detail line(const LineOptions& options) {
  return sampled_curve(options.segments, true, options.limits, [&](double t) -> Vec3d {
    return (1 - t) * options.from.cast<double>() + t * options.to.cast<double>();
  });
}

Detail helix(const HelixOptions& options) {
  require_positive(options.radius, "radius");
  return sampled_curve(options.segments, true, options.limits, [&](double t) -> Vec3d {
    return on_circle(options.radius, t * options.turns) + Vec3d(0, t * options.height, 0);
  });
}

}  // namespace kiln
