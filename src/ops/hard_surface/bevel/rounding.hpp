#pragma once

// The shapes of profiles, and of the patches between them.

#include <vector>

#include "base/geometry.hpp"

namespace kiln::impl::bevelling {

/// The places strictly between the ends of a profile. It is an arc that turns through an angle and
/// is tangent to the lines from its ends to `tip`, sheared if they are not equally long.
std::vector<Vec3d> profile_between(const Vec3d& from, const Vec3d& tip, const Vec3d& to,
                                   double turn, int segments, double roundness);

/// Faces on numbered places, of which the first are the border.
struct Patch {
  std::vector<Vec3d> places;
  std::vector<std::vector<std::size_t>> faces;
};

/// Fills a border of three or more profiles of equal `segments` with rings of quads. `normals` are
/// the surface's where each profile starts. If those meet on one side, as they do at a convex or a
/// concave corner, the patch bulges like a sphere round that place.
Patch patch_within(std::vector<Vec3d> border, const std::vector<Vec3d>& normals, double roundness);

}  // namespace kiln::impl::bevelling
