#include "snapshot/triangulator.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "base/geometry.hpp"

namespace kiln {
namespace impl {
namespace {

struct CornerPlaces {
  Vec3d operator()(std::size_t corner) const { return positions[points[corner]].cast<double>(); }

  const Vec3* positions;
  const std::uint32_t* points;
  std::uint32_t size;
};

void fan(std::uint32_t size, std::uint32_t hub, Triangle* out) {
  for (std::uint32_t i = 1; i + 1 < size; ++i) *out++ = {hub, hub + i, (hub + i + 1) % size};
}

/// How well the diagonal from a to c splits a quad: 2 if soundly, 1 with a sliver but no fold, 0
/// with a flat triangle, and down to -1 the more it folds.
double diagonal_merit(const Vec3d& a, const Vec3d& b, const Vec3d& c, const Vec3d& d) {
  const Vec3d diagonal = c - a;
  const Vec3d first = (b - a).cross(diagonal);
  const Vec3d second = diagonal.cross(d - a);
  // Rounding along the normal bends a quad, but cannot pass for height within its plane.
  const Vec3d normal = (first + second).normalized();
  const Vec3d across = normal.cross(diagonal).cwiseAbs();
  const double noise = rounding_noise * across.dot(a.cwiseAbs().cwiseMax(c.cwiseAbs()));
  const double agreement = first.normalized().dot(second.normalized());
  if (std::min(first.norm(), second.norm()) > noise) return agreement > 0 ? 2 : agreement;
  return agreement > 0 ? 1 : 0;
}

/// Lays the outline flat, counter-clockwise. Returns the height that rounding alone could give a
/// triangle, or nothing if the outline has no area to face by.
std::optional<double> flatten(const CornerPlaces& outline, std::vector<Vec2>& flat) {
  Vec3d normal = polygon_normal(outline.size, outline);
  if (!normal.allFinite() || normal.isZero(0)) return std::nullopt;
  normal.normalize();
  const Vec3d origin = outline(0);
  Vec3d largest = Vec3d::Zero();
  double bulge = 0;
  for (std::uint32_t i = 0; i < outline.size; ++i) {
    largest = largest.cwiseMax(outline(i).cwiseAbs());
    bulge = std::max(bulge, std::abs(normal.dot(outline(i) - origin)));
  }

  // Dropping an axis keeps collinear and touching corners exactly so. Only an outline that is not
  // planar is first pressed onto its plane, since it could overlap itself seen along an axis.
  const auto [u, v] = plane_axes(normal);
  const bool is_planar = bulge <= 2 * rounding_noise * normal.cwiseAbs().dot(largest);
  flat.resize(outline.size);
  for (std::uint32_t i = 0; i < outline.size; ++i) {
    Vec3d p = outline(i);
    if (!is_planar) p -= origin + normal * normal.dot(p - origin);
    flat[i] = Vec2d(p[u], p[v]).cast<float>();
    if (!flat[i].allFinite()) return std::nullopt;
  }
  return rounding_noise * std::max(largest[u], largest[v]);
}

/// Whether every corner clearly turns left, and the outline goes round only once.
bool is_convex(std::span<const Vec2> flat, double tolerance) {
  const auto edge = [&](std::size_t i) -> Vec2d {
    return flat[i + 1 < flat.size() ? i + 1 : 0].cast<double>() - flat[i].cast<double>();
  };
  int laps = 0;
  Vec2d in = edge(flat.size() - 1);
  for (std::size_t i = 0; i < flat.size(); ++i) {
    const Vec2d out = edge(i);
    if (in.x() * out.y() - in.y() * out.x() <= tolerance * (in + out).norm()) return false;
    if (in.y() < 0 && out.y() >= 0) ++laps;
    in = out;
  }
  return laps == 1;
}

}  // namespace

std::span<const Triangle> Triangulator::run_carefully(const Vec3* positions,
                                                      const std::uint32_t* points,
                                                      std::uint32_t size) {
  triangles_.resize(size - 2);
  Triangle* out = triangles_.data();
  const CornerPlaces at{positions, points, size};
  if (size == 4) {
    const bool second_is_better =
        diagonal_merit(at(1), at(2), at(3), at(0)) > diagonal_merit(at(0), at(1), at(2), at(3));
    fan(size, second_is_better ? 1 : 0, out);
  } else if (const auto tolerance = flatten(at, flat_);
             tolerance && !is_convex(flat_, *tolerance)) {
    clipper_.run(flat_, *tolerance, out);
  } else {
    fan(size, 0, out);
  }
  return triangles_;
}

}  // namespace impl

std::vector<Triangle> triangulate_polygon(std::span<const Vec3> corners) {
  if (corners.size() < 3) return {};
  std::vector<std::uint32_t> points(corners.size());
  std::iota(points.begin(), points.end(), 0);
  std::vector<Triangle> triangles;
  triangles.reserve(corners.size() - 2);
  impl::Triangulator().run(corners.data(), points.data(), static_cast<std::uint32_t>(points.size()),
                           [&](auto... numbers) { triangles.push_back({numbers...}); });
  return triangles;
}

}  // namespace kiln
