#pragma once

#include <kiln/ops/arrange.hpp>

#include "geo/edit/edit.hpp"
#include "ops/topology/triangle_mesh.hpp"
#include "spatial/box_tree.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl {

/// A place on an OldSurface.
struct Foothold {
  std::uint32_t triangle = no_slot;
  Vec3 weights = Vec3::Zero();
  double distance = unlimited;
  bool is_held_back = false;  ///< A seam or a border kept it from coming nearer.
};

/// Polygons that are to be replaced, and that the new ones take their values from.
class OldSurface {
 public:
  /// Polygons with a point that is not finite are left out.
  OldSurface(const Store& store, const Selected& polygons);

  Corners3 corners(std::uint32_t triangle) const;
  Vec3 position_of(const Foothold& hold) const;
  /// Whether the surface ends at a side, or a vertex attribute changes there.
  bool is_seam(std::uint32_t side) const { return is_seam_[side] != 0; }

  Foothold nearest(const Vec3& place) const;
  /// Goes from triangle to triangle for as long as that comes nearer, and crosses no seam.
  Foothold walk(std::uint32_t triangle, const Vec3& place) const;

  const TriangleMesh mesh;

 private:
  Foothold nearest_on(std::uint32_t triangle, const Vec3& place) const;

  const Store& store_;
  Array<std::uint8_t> is_seam_;
  BoxTree tree_;
};

/// Polygons that lie near an OldSurface.
struct NewSurface {
  Array<Vec3> positions;
  Array<std::uint32_t> corner_points;
  Array<Corners> faces;
  /// Empty, or for each position an old point that it is, or `no_slot`.
  Array<std::uint32_t> kept_points{};
};

/// Replaces the polygons. Each new face takes its values from one side of any seam.
Made resurface(Store& store, const Selected& polygons, const OldSurface& old,
               const NewSurface& fresh, std::string_view new_group, const Progress& progress);

/// Throws `limit_exceeded` if faces of some size would be too many. It names the option, and a size
/// that would do.
void check_face_count(double faces, double size, const char* option, const Limits& limits);

}  // namespace kiln::impl
