#include "ray/closest_point.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace kiln::impl {

Vec3d nearest_weights(const std::array<Vec3d, 3>& corners) {
  const auto& [a, b, c] = corners;
  const Vec3d normal = (b - a).cross(c - a);
  const Vec3d areas(normal.dot(b.cross(c - b)), normal.dot(c.cross(a - c)),
                    normal.dot(a.cross(b - a)));
  if (areas.minCoeff() >= 0 && areas.sum() > 0) return areas / areas.sum();

  Vec3d best = Vec3d::UnitX();
  double least = std::numeric_limits<double>::infinity();
  for (int from = 0; from < 3; ++from) {
    const int to = (from + 1) % 3;
    const Vec3d edge = corners[to] - corners[from];
    const double length = edge.squaredNorm();
    const double t = length > 0 ? std::clamp(-corners[from].dot(edge) / length, 0.0, 1.0) : 0;
    const double distance = (corners[from] + t * edge).squaredNorm();
    if (distance >= least) continue;
    least = distance;
    best = (1 - t) * Vec3d::Unit(from) + t * Vec3d::Unit(to);
  }
  return best;
}

namespace {

struct Search {
  std::span<const Vec3> positions;
  std::span<const std::uint32_t> indices;
  Vec3d position;
  Closest best;
};

/// Embree prunes in float, so the radius is rounded well up.
float search_radius(double distance) {
  return static_cast<float>(
      std::min(distance * (1 + 1e-5), double{std::numeric_limits<float>::max()}));
}

bool visit_triangle(RTCPointQueryFunctionArguments* arguments) {
  Search& search = *static_cast<Search*>(arguments->userPtr);
  const std::uint32_t triangle = arguments->primID;
  std::array<Vec3d, 3> corners;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::uint32_t vertex = search.indices[3 * std::size_t{triangle} + i];
    corners[i] = search.positions[vertex].cast<double>() - search.position;
  }
  const Vec3d weights = nearest_weights(corners);
  const double distance =
      (weights[0] * corners[0] + weights[1] * corners[1] + weights[2] * corners[2]).norm();
  if (std::pair(distance, triangle) >= std::pair(search.best.distance, search.best.triangle)) {
    return false;
  }
  search.best = {triangle, weights, distance};
  arguments->query->radius = search_radius(distance);
  return true;
}

}  // namespace

std::optional<Closest> find_closest(const Scene& scene, const Vec3& position, float max_distance) {
  Search search{scene.positions(),
                scene.snapshot().indices(),
                position.cast<double>(),
                {no_slot, Vec3d::Zero(), max_distance}};
  RTCPointQuery query{position.x(), position.y(), position.z(), 0, search_radius(max_distance)};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(scene.handle(), &query, &context, visit_triangle, &search);
  if (search.best.triangle == no_slot) return std::nullopt;
  return search.best;
}

void find_near(const Scene& scene, const Vec3& position, float radius,
               std::vector<std::uint32_t>& triangles) {
  Collector<std::uint32_t> collector{triangles};
  const auto visit = [](RTCPointQueryFunctionArguments* arguments) {
    static_cast<Collector<std::uint32_t>*>(arguments->userPtr)->add(arguments->primID);
    return false;
  };
  triangles.clear();
  RTCPointQuery query{position.x(), position.y(), position.z(), 0, search_radius(radius)};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(scene.handle(), &query, &context, visit, &collector);
  collector.finish();
  std::ranges::sort(triangles);
}

}  // namespace kiln::impl
