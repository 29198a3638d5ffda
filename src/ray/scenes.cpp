#include "ray/scenes.hpp"

#include "base/fail.hpp"
#include "ray/hit_test.hpp"

namespace kiln::impl {

Vec3 Scenes::to_local(const Vec3d& position, const Vec3& shift) {
  Vec3 local = (position - shift.cast<double>()).cast<float>();
  if (!is_traceable(local)) {
    const Vec3 given = position.cast<float>();
    fail(ErrorCode::invalid_argument, "cannot query from {},{},{}", given.x(), given.y(),
         given.z());
  }
  return local;
}

// Chunks are numbered as they were divided, so neighbours mostly have near numbers.
std::uint32_t Scenes::region_of(const Ray& ray) const {
  std::uint32_t first = 0;
  const BoxEntry entry({ray.origin - chunks_->shift(), ray.direction});
  chunks_->tree().find_in_order(entry, std::numeric_limits<float>::max(), [&](std::uint32_t chunk) {
    first = chunk;
    return -1.0F;
  });
  return first;
}

std::uint32_t Scenes::region_of(const Vec3& position) const {
  std::uint32_t first = 0;
  chunks_->tree().find_nearest(position - chunks_->shift(), unlimited, [&](std::uint32_t chunk) {
    first = chunk;
    return -1.0;
  });
  return first;
}

std::optional<Hit> Scenes::first_hit(const PreciseRay& ray) const {
  std::optional<SceneAt> nearest;
  Crossing crossing;
  along(ray, [&](const SceneAt& at, const LocalRay& local) {
    const HitTest test(at.scene, ray.filter, ray.min_alpha);
    const Crossing found = at.scene.first_crossing(local, test.accepts_all() ? nullptr : &test);
    if (!found) return local.far;
    nearest.emplace(at);
    crossing = found;
    return found.distance;
  });
  if (!nearest) return std::nullopt;
  return make_hit(*nearest, crossing);
}

Hit make_hit(const SceneAt& at, std::size_t part, std::size_t triangle, const Vec3d& weights,
             float distance) {
  const Scene& scene = at.scene;
  const Snapshot& snapshot = scene.snapshot(part);
  const std::array<Vec3d, 3> corners = scene.precise_corners(triangle, part);
  const Vec3d local = weights[0] * corners[0] + weights[1] * corners[1] + weights[2] * corners[2];
  Hit hit;
  hit.primitive = snapshot.primitive_of_triangle(triangle);
  hit.vertices = snapshot.vertices_of_triangle(triangle);
  hit.weights = weights.cast<float>();
  hit.distance = distance;
  hit.position = (local + scene.shift().cast<double>()).cast<float>();
  hit.normal = scene.normal(triangle, part).cast<float>();
  hit.triangle = triangle;
  if (part > 0) hit.placement = part - 1;
  hit.chunk = at.chunk;
  return hit;
}

Hit make_hit(const SceneAt& at, const Crossing& crossing) {
  return make_hit(at, crossing.part, crossing.triangle,
                  {1.0 - crossing.u - crossing.v, crossing.u, crossing.v}, crossing.distance);
}

}  // namespace kiln::impl
