#include "bake/burial.hpp"

#include <algorithm>
#include <numbers>

#include "base/geometry.hpp"

namespace kiln::impl {
namespace {

bool starts_inside(const Scene& scene, const LocalRay& ray, std::vector<Crossing>& crossings) {
  scene.all_crossings(ray, crossings);
  // Where two solids touch, the ray leaves the one before it enters the other.
  const float slack = 0x1p-18F * ray.origin.cwiseAbs().maxCoeff();
  std::ranges::sort(crossings, {}, [&](const Crossing& each) {
    return each.is_exit ? each.distance * 0.9999F - slack : each.distance;
  });
  int depth = 0;
  return std::ranges::any_of(
      crossings, [&](const Crossing& each) { return (depth += each.is_exit ? 1 : -1) > 0; });
}

bool is_in_solid(const Scene& scene, const Site& site, std::vector<Crossing>& crossings) {
  constexpr std::array rises{0.97F,  0.002F, 0.5F,   0.002F, 0.8F,   0.002F, 0.25F,
                             0.002F, 0.65F,  0.002F, 0.12F,  0.002F, 0.4F,   0.002F};
  const Vec3 side = site.face.unitOrthogonal();
  for (std::size_t i = 0; i < rises.size(); ++i) {
    const auto angle = static_cast<float>(2 * pi * std::numbers::phi * static_cast<double>(i + 1));
    const Vec3 level = std::cos(angle) * side + std::sin(angle) * site.face.cross(side);
    const Vec3 direction = rises[i] * site.face + std::sqrt(1 - rises[i] * rises[i]) * level;
    if (!starts_inside(scene, {site.origin, direction}, crossings)) return false;
  }
  return true;
}

bool is_under_ground(const Scene& scene, const Site& site, std::vector<Crossing>& crossings) {
  const auto corners = scene.corners(site.triangle);
  const auto [low, high] = std::minmax({corners[0].y(), corners[1].y(), corners[2].y()});
  const float reach = std::max(2 * (high - low), scene.snapshot().bounds().sizes().y() / 8);
  if (!scene.is_blocked({site.origin, Vec3::UnitY(), 0, reach})) return false;

  // A closed solid on the way is entered and left, so only open sheets count.
  const auto sheets_left = [&](const Vec3& direction) {
    scene.all_crossings({site.origin, direction}, crossings);
    return 2 * std::ranges::count_if(crossings, &Crossing::is_exit) - std::ssize(crossings);
  };
  constexpr int ring = 7;
  for (int i = 0; i < ring; ++i) {
    const double angle = 2 * pi * (i + 0.3) / ring;
    if (sheets_left(Vec3d(std::cos(angle), 0.4, std::sin(angle)).normalized().cast<float>()) <= 0)
      return false;
  }
  return sheets_left(-Vec3::UnitY()) == 0;
}

}  // namespace

bool is_buried(const Scene& scene, const Site& site, TraceScratch& scratch) {
  return is_in_solid(scene, site, scratch.crossings) ||
         is_under_ground(scene, site, scratch.crossings);
}

}  // namespace kiln::impl
