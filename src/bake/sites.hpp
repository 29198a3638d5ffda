#pragma once

#include <kiln/base/math.hpp>

#include "base/array.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "ray/scene.hpp"

namespace kiln::impl {

struct Surface;

/// A place to cast rays from, in the Scene's local coordinates.
struct Site {
  /// Turning the pattern of rays from site to site trades banding for fine noise.
  float turn() const { return random_unit(0, key); }

  Vec3 origin;
  Vec3 normal;  ///< For shading; of unit length, as is the next.
  Vec3 face;    ///< What the rays are spread about.
  std::uint32_t key = 0;
  std::uint32_t triangle = no_slot;  ///< `no_slot` on a polyline.
  Vec3 weights = Vec3::Zero();
  Vec3 way_off = Vec3::Zero();  ///< From a vertex to the origin, in lifts. It is zero on a face.
};

/// How far a ray starts off a face, as a fraction of the largest coordinate nearby: 8 to 16 units
/// in the last place.
inline constexpr float lift_fraction = 0x1p-20F;

inline float lift_over(const std::array<Vec3, 3>& corners) {
  return lift_fraction * corners[0]
                             .cwiseAbs()
                             .cwiseMax(corners[1].cwiseAbs())
                             .cwiseMax(corners[2].cwiseAbs())
                             .maxCoeff();
}

/// Sites in one parallel task, which is also how often a bake can be cancelled.
constexpr std::size_t sites_a_task(std::size_t rays) {
  return std::min<std::size_t>(chunk_count(16'384, rays), 256);
}

/// A site on a triangle, where sites are `spacing` apart.
Site face_site(const Surface& surface, std::uint32_t triangle, const Vec3& weights, float spacing,
               std::uint32_t key);

/// Spread evenly over the triangles that are baked, for a Tracer that looks round first. There are
/// about as many as are wanted, or as many as that needs.
std::vector<Site> sites_all_over(const Surface& surface, double wanted = unlimited);

/// A site for each render vertex of a Scene that has an `N` stream.
///
/// A ray from the vertex itself would start in the plane of every face there. So each origin is
/// lifted off its own faces and drawn a little way in over them, clear of a wall that shares the
/// point. Both steps are a few units in the last place of the coordinates around it, which makes
/// them right at any scale.
Array<Site> vertex_sites(const Scene& scene);

}  // namespace kiln::impl
