#pragma once

#include <span>
#include <vector>

#include <kiln/uv/uv.hpp>

#include "uv/uv_values.hpp"

namespace kiln::impl {

/// Faces that are joined to each other, and to no others.
using FaceList = std::vector<std::uint32_t>;

/// The surface that is being cut into charts. Threads may work on different FaceLists.
struct Cloth {
  /// Makes the cuts that must be: at given seams, at hard edges, and where the density jumps.
  Cloth(const Store& store, TriangleMesh& uncut, const UnwrapOptions& options);

  /// What some faces have fallen into, now that cuts have been made among them.
  std::vector<FaceList> pieces_of(std::span<const std::uint32_t> faces);

  TriangleMesh& mesh;
  std::vector<FaceList> first_pieces;
  Array<float> costs;  ///< By side: of cutting there. It is the length, or less where a seam hides.

  // By face:
  Array<Vec3d> centres;
  Array<Vec3d> normals;
  Array<Vec3d> fronts;  ///< The sum of its triangles' area vectors.
  Array<double> areas;
  Array<double> densities;  ///< Scaled so that the surface, at its densities, has an area of 1.
  /// A panel is a flat region that is far larger than those round it, as a wall is beside its
  /// bevels. Each has a number; other faces have `no_slot`.
  Array<std::uint32_t> panels;

  // Room to work in, of which each FaceList uses its own part.
  Array<std::uint32_t> face_numbers;
  Array<std::uint32_t> triangle_numbers;
  Array<std::uint32_t> vertex_numbers;
  Array<double> side_room;
};

}  // namespace kiln::impl
