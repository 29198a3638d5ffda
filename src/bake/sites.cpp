#include "bake/sites.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "bake/surface.hpp"
#include "base/geometry.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

/// Lifts that an origin is drawn in by. This clears a wall that leans over to 14 degrees.
constexpr float inward_lifts = 4;

struct Surroundings {
  Vec3 normal = Vec3::Zero();
  Vec3 inward = Vec3::Zero();
  Vec3 any_normal = Vec3::Zero();
  float angle = 0;
  bool is_two_sided = false;
  float magnitude = 0;
  float height = 1;              // In lifts.
  std::uint32_t side = no_slot;  // Of any triangle there.
};

/// Calls `visit(side, in, out, normal, magnitude)` with unit vectors, for each corner of each
/// triangle that has an area.
template <class Visit>
void for_each_corner(const Scene& scene, const Visit& visit) {
  const auto indices = scene.snapshot().indices();
  for (std::size_t first = 0; first < indices.size(); first += 3) {
    const auto corner = [&](std::size_t i) { return scene.positions()[indices[first + i % 3]]; };
    const Vec3d area = polygon_normal(3, corner);
    if (!area.allFinite() || area.isZero(0)) continue;
    const Vec3 normal = area.normalized().cast<float>();
    std::array<Vec3, 3> edges;
    float magnitude = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      edges[i] = unit_or(corner(i + 1) - corner(i), Vec3::Zero());
      magnitude = std::max(magnitude, corner(i).cwiseAbs().maxCoeff());
    }
    for (std::size_t i = 0; i < 3; ++i) {
      visit(static_cast<std::uint32_t>(first + i), edges[(i + 2) % 3], edges[i], normal, magnitude);
    }
  }
}

}  // namespace

Site face_site(const Surface& surface, std::uint32_t triangle, const Vec3& weights, float spacing,
               std::uint32_t key) {
  const Scene& scene = surface.scene;
  const auto corners = scene.corners(triangle);
  Vec3 face = surface.area_vector(triangle).normalized().cast<float>();
  Vec3 normal = face;
  if (surface.has_normals) {
    const Triangle vertices = surface.vertices_of(triangle);
    Eigen::Matrix3f normals;
    for (int i = 0; i < 3; ++i) normals.col(i) = surface.normals[vertices[i]];
    normal = unit_or(normals * weights, face);
    // Where the winding disagrees with `N` at every corner, `N` says which side is to be baked.
    if ((face.transpose() * normals).maxCoeff() < -0.5F) face = -face;
  }

  // Faces that were drawn in one plane differ by the rounding of the largest of them, so where
  // there is room the site clears that too.
  const Box3& bounds = scene.snapshot().bounds();
  const float rounding =
      lift_fraction * bounds.min().cwiseAbs().cwiseMax(bounds.max().cwiseAbs()).maxCoeff();
  const float room = spacing / 100;
  const float lift = std::max(lift_over(corners), std::min(room, rounding));
  const Vec3 position =
      corners[0] + weights[1] * (corners[1] - corners[0]) + weights[2] * (corners[2] - corners[0]);
  return {position + lift * face, normal, face, key, triangle, weights};
}

std::vector<Site> sites_all_over(const Surface& surface, double wanted) {
  const double count = std::min(wanted, 65'536.0);
  const auto spacing = static_cast<float>(std::sqrt(surface.area / count));
  std::vector<Site> sites;
  double due = 0.5;
  for (const std::uint32_t triangle : surface.triangles) {
    due += count * surface.area_vector(triangle).norm() / surface.area;
    for (auto key = static_cast<std::uint32_t>(sites.size()); key + 1 <= due; ++key) {
      const float out = std::sqrt(random_unit(1, key));
      const float across = random_unit(2, key);
      sites.push_back(
          face_site(surface, triangle, {1 - out, out * (1 - across), out * across}, spacing, key));
    }
  }
  return sites;
}

Array<Site> vertex_sites(const Scene& scene) {
  const auto shading = scene.snapshot().stream<Vec3>(standard::normal);
  const auto indices = scene.snapshot().indices();
  std::vector<Surroundings> around(shading.size());
  // Where the winding disagrees with `N`, `N` says which side is to be baked.
  const auto facing = [&](std::uint32_t vertex, const Vec3& normal) {
    return around[vertex].normal.dot(shading[vertex]) < 0 ? Vec3(-normal) : normal;
  };

  for_each_corner(scene, [&](std::uint32_t side, const Vec3& in, const Vec3& out,
                             const Vec3& normal, float magnitude) {
    Surroundings& own = around[indices[side]];
    own.side = side;
    const float angle = std::acos(std::clamp(-in.dot(out), -1.0F, 1.0F));
    own.normal += angle * normal;
    own.angle += angle;
    own.any_normal = normal;
    // The integral of direction over the corner's angle, which cancels when faces close a ring.
    own.inward += normal.cross(in + out);
    own.magnitude = std::max(own.magnitude, magnitude);
  });
  parallel_for(around.size(), [&](std::uint32_t vertex) {
    Surroundings& own = around[vertex];
    // Faces that lie back to back cancel, as a smooth `N` there does too. Either side will do.
    own.is_two_sided = own.normal.norm() < 0.02F * own.angle;
    if (own.is_two_sided) own.normal = own.any_normal;
    own.normal = unit_or(own.normal, unit_or(shading[vertex], Vec3::UnitY()));
    own.inward -= own.normal * own.normal.dot(own.inward);
    own.inward *= inward_lifts / std::max(own.inward.norm(), 0.1F);
  });
  // In a valley the way in leads uphill, so rise until every face there is cleared.
  for_each_corner(scene, [&](std::uint32_t side, const Vec3& /*in*/, const Vec3& /*out*/,
                             const Vec3& normal, float /*magnitude*/) {
    const std::uint32_t vertex = indices[side];
    Surroundings& own = around[vertex];
    const float rise = own.normal.dot(normal);
    const float needed = 1 - own.inward.dot(facing(vertex, normal));
    if (rise > 0.05F) own.height = std::max(own.height, needed / rise);
  });

  Array<Site> sites(around.size());
  parallel_for(sites.size(), [&](std::uint32_t vertex) {
    const Surroundings& own = around[vertex];
    const Vec3& position = scene.positions()[vertex];
    const float lift = lift_fraction * std::max(own.magnitude, position.cwiseAbs().maxCoeff());
    const Vec3 normal =
        own.is_two_sided ? facing(vertex, own.normal) : unit_or(shading[vertex], own.normal);
    const Vec3 way_off = own.inward + own.height * facing(vertex, own.normal);
    sites[vertex] = {position + lift * way_off,
                     normal,
                     normal,
                     vertex,
                     own.side == no_slot ? no_slot : own.side / 3,
                     Vec3::Unit(own.side % 3),
                     way_off};
  });
  return sites;
}

}  // namespace kiln::impl
