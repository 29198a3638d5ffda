#pragma once

#include <kiln/snapshot/triangulate_polygon.hpp>

#include "uv/charts/cloth.hpp"
#include "uv/plane_map.hpp"

namespace kiln::impl {

/// One piece of the Cloth as a mesh of its own, opened along its cuts. Its points are wedges: the
/// corners round a place that no cut divides. Its sides are numbered by its own triangles.
struct Swatch {
  Swatch(Cloth& whole, const FaceList& own_faces);

  std::size_t wedge_count() const { return places.size(); }
  std::uint32_t start_of(std::uint32_t side) const { return triangles[side / 3][side % 3]; }
  std::uint32_t end_of(std::uint32_t side) const { return start_of(next_side(side)); }
  std::uint32_t mesh_side(std::uint32_t side) const { return 3 * sources[side / 3] + side % 3; }
  std::uint32_t face_of(std::size_t triangle) const { return cloth.mesh.faces[sources[triangle]]; }
  std::uint32_t twin_of(std::uint32_t side) const {
    const std::uint32_t twin = cloth.mesh.twins[mesh_side(side)];
    return twin == no_slot ? no_slot : 3 * cloth.triangle_numbers[twin / 3] + twin % 3;
  }
  bool is_inner(std::size_t wedge) const { return wedge_loops[wedge] == no_slot; }

  /// Whether it is a disc, with or without holes. Nothing else can lie in the plane.
  bool is_planar_in_kind() const;

  Cloth& cloth;
  const FaceList& faces;
  std::vector<Triangle> triangles;                ///< Of wedges.
  std::vector<std::uint32_t> sources;             ///< By triangle: its number in the TriangleMesh.
  std::vector<Vec3d> places;                      ///< By wedge, as is the next.
  std::vector<std::uint32_t> wedge_loops;         ///< `no_slot` inside.
  std::vector<std::vector<std::uint32_t>> loops;  ///< The sides round its rim and each hole.
  double area = 0;                                ///< At its faces' densities.
  Vec3d facing = Vec3d::Zero();  ///< The mean normal, which is shorter the more that they differ.
  bool has_one_density = true;
};

/// A place in the plane for each wedge.
using Layout = std::vector<Complex>;

inline std::array<Complex, 3> corners_in(const Layout& layout, const Triangle& triangle) {
  return {layout[triangle[0]], layout[triangle[1]], layout[triangle[2]]};
}

}  // namespace kiln::impl
