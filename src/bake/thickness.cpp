#include <algorithm>

#include "bake/pipeline.hpp"

namespace kiln {
namespace impl {
namespace {

/// The mean depth at which a narrow cone of rays leaves the solid, after Shapira, Shamir and
/// Cohen-Or's shape diameter (2008). A ray counts by how squarely its exit faces away, so a slab's
/// side walls do not thin its edges.
float depth_behind(const Scene& scene, const Site& site, const Directions& cone, float limit,
                   std::vector<Crossing>& crossings) {
  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < cone.size(); ++i) {
    scene.all_crossings({site.origin, cone[i]}, crossings);
    std::erase_if(crossings, [](const Crossing& each) { return !each.is_exit; });
    if (crossings.empty()) continue;
    const Crossing exit = std::ranges::min(crossings, {}, [](const Crossing& each) {
      return std::pair(each.distance, each.triangle);
    });
    const auto corners = scene.corners(exit.triangle);
    const Vec3d normal = polygon_normal(3, [&](std::size_t k) { return corners[k]; }).normalized();
    const double weight = std::max(-normal.dot(site.face.cast<double>()), 1e-4);
    sum += weight * std::min(-exit.distance * cone[i].dot(site.face), limit);
    total += weight;
  }
  return total > 0 ? static_cast<float>(sum / total) : 0;
}

}  // namespace
}  // namespace impl

BakeResult bake_thickness(Detail& detail, const BakeOptions& options) {
  using namespace impl;
  const auto prepare = [&](const Surface& surface, std::size_t rays) -> Tracer {
    // Depth varies little across the cone, so it needs few rays.
    return [&, cone = Hemisphere(chunk_count(rays, 4), radians(10))](const Site& site,
                                                                     TraceScratch& scratch) {
      const Directions directions = cone.orient(-site.face, site.turn(), scratch.directions);
      return Vec4(
          depth_behind(surface.scene, site, directions, options.distance, scratch.crossings), 0, 0,
          0);
    };
  };
  return run_bake(detail, {"thickness", {Quantity::Kind::length, 1}, prepare}, options);
}

}  // namespace kiln
