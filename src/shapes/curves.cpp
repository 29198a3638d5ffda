#include <functional>

#include <kiln/shapes/curves.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "base/options.hpp"
#include "geo/attributes/standard.hpp"
#include "geo/store/store.hpp"

namespace kiln {

using impl::Vec3d;

namespace {

Detail one_primitive(const OutlineOptions& options, bool open) {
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

void OutlineOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(points, "points", "X,Y,Z...", "In order; counter-clockwise for a polygon", required);
}

Detail polygon(const OutlineOptions& options) {
  check_options(options);
  return one_primitive(options, false);
}
Detail polyline(const OutlineOptions& options) {
  check_options(options);
  return one_primitive(options, true);
}

void CircleOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(radius, "radius", "R", "Radius", above_zero);
  list.add(segments, "segments", "N", "Edges", from_three);
}

Detail circle(const CircleOptions& options) {
  check_options(options);
  Detail detail = sampled_curve(options.segments, false, options.limits,
                                [&](double t) { return on_circle(options.radius, t); });
  detail.add_attribute<Vec3>(Domain::point, impl::standard::normal);
  detail.add_attribute<Vec2>(Domain::vertex, impl::standard::uv);
  for (const VertexId corner : detail.vertices()) {
    const Vec3 p = detail.get<Vec3>(corner, impl::standard::position) / (2 * options.radius);
    detail.set(detail.point(corner), impl::standard::normal, Vec3(0, 1, 0));
    detail.set(corner, impl::standard::uv, Vec2(0.5F + p.x(), 0.5F - p.z()));
  }
  return detail;
}

void ArcOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(radius, "radius", "R", "Radius", above_zero);
  list.add(start_degrees, "start", "DEGREES", "From +X, counter-clockwise as seen from above");
  list.add(end_degrees, "end", "DEGREES", "Where it ends");
  list.add(segments, "segments", "N", "Edges", from_one);
}

Detail arc(const ArcOptions& options) {
  check_options(options);
  return sampled_curve(options.segments, true, options.limits, [&](double t) {
    return on_circle(options.radius,
                     std::lerp(options.start_degrees, options.end_degrees, t) / 360);
  });
}

void LineOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(from, "from", "X,Y,Z", "Start");
  list.add(to, "to", "X,Y,Z", "End");
  list.add(segments, "segments", "N", "Edges", from_one);
}

Detail line(const LineOptions& options) {
  check_options(options);
  return sampled_curve(options.segments, true, options.limits, [&](double t) -> Vec3d {
    return (1 - t) * options.from.cast<double>() + t * options.to.cast<double>();
  });
}

void HelixOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(radius, "radius", "R", "Radius", above_zero);
  list.add(height, "height", "H", "Whole rise");
  list.add(turns, "turns", "T", "Counter-clockwise as seen from above");
  list.add(segments, "segments", "N", "Edges in all", from_one);
}

Detail helix(const HelixOptions& options) {
  check_options(options);
  return sampled_curve(options.segments, true, options.limits, [&](double t) -> Vec3d {
    return on_circle(options.radius, t * options.turns) + Vec3d(0, t * options.height, 0);
  });
}

}  // namespace kiln
