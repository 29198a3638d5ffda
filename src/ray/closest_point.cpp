#include "ray/closest_point.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace kiln::impl {

namespace {

struct Search {
  const Scene& scene;
  Vec3 position;
  Closest best;
  const HitTest* test;
};

/// Embree prunes in float, so the radius is rounded well up.
float search_radius(double distance) {
  return static_cast<float>(
      std::min(distance * (1 + 1e-5), double{std::numeric_limits<float>::max()}));
}

bool visit_triangle(RTCPointQueryFunctionArguments* arguments) {
  Search& search = *static_cast<Search*>(arguments->userPtr);
  const std::uint32_t triangle = triangle_number(arguments->geomID, arguments->primID);
  const std::uint32_t part =
      arguments->context->instStackSize == 0 ? 0 : arguments->context->instID[0];
  if (search.test && !search.test->accepts(triangle, part)) return false;
  const Closest found = nearest_on(search.scene, triangle, search.position, part);
  const auto rank = [](const Closest& each) {
    return std::tuple(each.distance, each.part, each.triangle);
  };
  if (rank(found) >= rank(search.best)) return false;
  search.best = found;
  arguments->query->radius = search_radius(found.distance);
  return true;
}

}  // namespace

Closest nearest_on(const Scene& scene, std::uint32_t triangle, const Vec3& position,
                   std::uint32_t part) {
  std::array<Vec3d, 3> offsets = scene.precise_corners(triangle, part);
  for (Vec3d& offset : offsets) offset -= position.cast<double>();
  const Vec3d weights = nearest_weights(offsets);
  return {triangle, weights,
          (weights[0] * offsets[0] + weights[1] * offsets[1] + weights[2] * offsets[2]).norm(),
          part};
}

std::optional<Closest> find_closest(const Scene& scene, const Vec3& position, double max_distance,
                                    const HitTest* test) {
  Search search{scene, position, {no_slot, Vec3d::Zero(), max_distance, no_slot}, test};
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
    if (arguments->context->instStackSize == 0)
      static_cast<Collector<std::uint32_t>*>(arguments->userPtr)
          ->add(triangle_number(arguments->geomID, arguments->primID));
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
