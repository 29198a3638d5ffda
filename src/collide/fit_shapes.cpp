#include <algorithm>

#include <Eigen/Cholesky>

#include <kiln/collide/contact.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "base/random.hpp"
#include "collide/hull.hpp"

namespace kiln {
namespace impl {
namespace {

/// From the first, which keeps their precision.
std::vector<Vec3d> relative_places(std::span<const Vec3> points) {
  require_at_least(static_cast<double>(points.size()), 1, "the count of points");
  std::vector<Vec3d> places;
  for (const Vec3& point : points) {
    require_finite(point, "a point");
    places.emplace_back(point.cast<double>() - points[0].cast<double>());
  }
  return places;
}

/// Enough to make up for rounding a shape's own numbers to float.
double rounding_of(std::span<const Vec3> points, double size) {
  return 0x1p-22 * (points[0].cwiseAbs().maxCoeff() + 2 * size);
}

struct Ball {
  Vec3d centre = Vec3d::Zero();
  double squared_radius = -1;
};

/// The smallest with up to four places on its surface.
Ball ball_through(std::span<const Vec3d> rim) {
  if (rim.empty()) return {};
  Eigen::Matrix3d spokes = Eigen::Matrix3d::Zero();
  for (std::size_t i = 1; i < rim.size(); ++i)
    spokes.col(static_cast<Eigen::Index>(i - 1)) = rim[i] - rim[0];
  const Eigen::Matrix3d products = spokes.transpose() * spokes;
  const Vec3d offset = spokes * products.ldlt().solve(products.diagonal() / 2);
  return {rim[0] + offset, offset.squaredNorm()};
}

/// Welzl, "Smallest Enclosing Disks (Balls and Ellipsoids)", 1991.
Ball smallest_ball(std::span<const Vec3d> places, std::vector<Vec3d>& rim,
                   std::size_t most_on_rim) {
  Ball ball = ball_through(rim);
  for (std::size_t i = 0; i < places.size() && rim.size() < most_on_rim; ++i) {
    // Without the margin, points that lie on one sphere but for rounding would each set off a
    // search.
    if ((places[i] - ball.centre).squaredNorm() <= ball.squared_radius * (1 + 1e-5)) continue;
    rim.push_back(places[i]);
    ball = smallest_ball(places.first(i), rim, most_on_rim);
    rim.pop_back();
  }
  return ball;
}

Ball enclosing_ball(std::vector<Vec3d> places, std::size_t dimensions) {
  for (std::uint32_t i = 1; i < places.size(); ++i)
    std::swap(places[i], places[static_cast<std::size_t>(random_unit(0, i) * (i + 1.0))]);
  std::vector<Vec3d> rim;
  Ball ball{smallest_ball(places, rim, dimensions + 1).centre, 0};
  for (const Vec3d& place : places)
    ball.squared_radius = std::max(ball.squared_radius, (place - ball.centre).squaredNorm());
  return ball;
}

/// Keeps the smallest box that it is offered axes for.
class BoxFitter {
 public:
  explicit BoxFitter(std::vector<Vec3d> places) : places_(std::move(places)) {
    offer(Eigen::Matrix3d::Identity());
  }

  /// Tries the longest edges of the outline that is seen along the normal.
  void offer_normal(const Vec3d& normal) {
    const Vec3d u = normal.unitOrthogonal();
    const Vec3d v = normal.cross(u);
    std::vector<Vec2> flat(places_.size());
    for (std::size_t i = 0; i < flat.size(); ++i)
      flat[i] = Vec2d(places_[i].dot(u), places_[i].dot(v)).cast<float>();
    const std::vector<std::uint32_t> outline = convex_outline(flat);
    std::vector<Vec3d> edges;
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const Vec3d edge = places_[outline[(i + 1) % outline.size()]] - places_[outline[i]];
      edges.emplace_back(edge.dot(u) * u + edge.dot(v) * v);
    }
    std::ranges::stable_sort(edges, std::greater(),
                             [](const Vec3d& edge) { return edge.squaredNorm(); });
    edges.resize(std::min<std::size_t>(edges.size(), 12));
    for (const Vec3d& edge : edges) {
      if (!edge.isZero(0))
        offer((Eigen::Matrix3d() << edge.normalized(), normal.cross(edge).normalized(), normal)
                  .finished());
    }
  }

  Eigen::Matrix3d axes;  ///< As columns.
  Eigen::AlignedBox3d box;

 private:
  void offer(const Eigen::Matrix3d& candidate) {
    Eigen::AlignedBox3d found;
    for (const Vec3d& place : places_) found.extend(candidate.transpose() * place);
    // A little thickness lets flat boxes be compared, and a margin favours the world's own axes.
    const auto bulk = [&](const Eigen::AlignedBox3d& each) {
      return (each.sizes().array() + 1e-3 * found.sizes().maxCoeff()).prod();
    };
    if (!box.isEmpty() && bulk(found) >= 0.999 * bulk(box)) return;
    box = found;
    axes = candidate;
  }

  std::vector<Vec3d> places_;
};

}  // namespace
}  // namespace impl

Sphere fit_sphere(std::span<const Vec3> points) {
  using namespace impl;
  const Ball ball = enclosing_ball(relative_places(points), 3);
  const double radius = std::sqrt(ball.squared_radius);
  return {(ball.centre + points[0].cast<double>()).cast<float>(),
          static_cast<float>(radius + rounding_of(points, radius))};
}

OrientedBox fit_box(std::span<const Vec3> points) {
  using namespace impl;
  const std::vector<Vec3d> all = relative_places(points);
  std::vector<Vec3d> normals;
  std::vector<bool> is_on_hull(points.size());
  for (const std::vector<std::uint32_t>& face : convex_hull(points)) {
    normals.push_back(polygon_normal(face.size(), [&](std::size_t i) { return all[face[i]]; }));
    for (const std::uint32_t corner : face) is_on_hull[corner] = true;
  }
  std::vector<Vec3d> corners;
  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!is_on_hull[i] && !normals.empty()) continue;
    const Eigen::Vector4d row = corners.emplace_back(all[i]).homogeneous();
    moments += row * row.transpose();
  }
  std::ranges::stable_sort(normals, std::greater(),
                           [](const Vec3d& normal) { return normal.squaredNorm(); });
  normals.resize(std::min<std::size_t>(normals.size(), 12));
  const Eigen::Matrix3d own_axes = principal_axes(moments);
  for (int i = 0; i < 3; ++i) normals.emplace_back(own_axes.col(i));

  BoxFitter fitter(std::move(corners));
  for (const Vec3d& normal : normals) {
    if (!normal.isZero(0)) fitter.offer_normal(normal.normalized());
  }
  const Vec3d sizes = fitter.box.sizes();
  return {(fitter.axes * fitter.box.center() + points[0].cast<double>()).cast<float>(),
          (sizes.array() + 2 * rounding_of(points, sizes.maxCoeff())).cast<float>(),
          Eigen::Quaterniond(fitter.axes).cast<float>()};
}

Capsule fit_capsule(std::span<const Vec3> points) {
  using namespace impl;
  const OrientedBox box = fit_box(points);
  Eigen::Index longest = 0;
  box.size.maxCoeff(&longest);
  const Vec3d axis = box.rotation.cast<double>().normalized() * Vec3d::Unit(longest);
  const std::vector<Vec3d> places = relative_places(points);
  std::vector<Vec3d> across(places.size());
  for (std::size_t i = 0; i < places.size(); ++i)
    across[i] = places[i] - places[i].dot(axis) * axis;
  const Ball disc = enclosing_ball(across, 2);

  // Each end comes in as far as its cap still covers every point.
  double low = unlimited;
  double high = -low;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double cap =
        std::sqrt(std::max(0.0, disc.squared_radius - (across[i] - disc.centre).squaredNorm()));
    low = std::min(low, places[i].dot(axis) + cap);
    high = std::max(high, places[i].dot(axis) - cap);
  }
  if (low > high) low = high = (low + high) / 2;
  const Vec3d centre = disc.centre + points[0].cast<double>();
  return {
      (centre + low * axis).cast<float>(), (centre + high * axis).cast<float>(),
      static_cast<float>(std::sqrt(disc.squared_radius) + rounding_of(points, box.size.norm()))};
}

}  // namespace kiln
