#pragma once

// A solid on a grid of unit spacing, whose nodes are at whole coordinates from 0 up. Nothing here
// is stored by volume.

#include <vector>

#include "solid/old_surface.hpp"

namespace kiln::impl {

using GridNode = Eigen::Array3i;

/// Coordinates fit this many bits, so that a node and an axis make one number.
inline constexpr int grid_bits = 20;

/// It sorts by z, then y, then x.
inline std::uint64_t key_of_node(const GridNode& node) {
  return (std::uint64_t{static_cast<std::uint32_t>(node.z())} << grid_bits |
          static_cast<std::uint32_t>(node.y()))
             << grid_bits |
         static_cast<std::uint32_t>(node.x());
}

/// The nodes that are inside.
struct VoxelSet {
  /// The nodes of one row, from `begin` up to `end` in x.
  struct Run {
    int y;
    int begin;
    int end;
  };

  bool contains(const GridNode& node) const {
    const std::vector<Run>& layer = layers[node.z()];
    const auto run =
        std::ranges::upper_bound(layer, std::pair(node.y(), node.x()), {},
                                 [](const Run& each) { return std::pair(each.y, each.end); });
    return run != layer.end() && run->y == node.y() && run->begin <= node.x();
  }

  /// By z: runs in order, of which no two touch. The first and last layers are empty.
  std::vector<std::vector<Run>> layers;
};

/// An edge of the grid that has one end inside, and where the surface crosses it.
struct Piercing {
  GridNode node;  ///< Its lower end.
  int axis;
  bool starts_inside;
  float along = 0.5F;
  Vec3 normal = Vec3::Zero();  ///< Of unit length, or zero if it is not known.
};

/// Their places and normals are left to be found.
std::vector<Piercing> edges_out_of(const VoxelSet& inside);

struct VoxelSolid {
  VoxelSet inside;
  std::vector<Piercing> piercings;
};

/// What some triangles enclose. `lids` close their holes, and are no part of the surface.
VoxelSolid voxelise(std::span<const Corners3> triangles, std::vector<Corners3> lids,
                    const GridNode& size, const Progress& progress);

/// Adds all within a distance of some triangles, or takes it away if that is negative.
VoxelSolid offset_voxels(const VoxelSet& inside, std::span<const Corners3> triangles,
                         float distance, const GridNode& size, const Progress& progress);

/// A closed, manifold surface, mostly of quads.
NewSurface contour(std::span<const Piercing> piercings, bool is_sharp);

}  // namespace kiln::impl
