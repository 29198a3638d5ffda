#pragma once

#include "bake/sites.hpp"
#include "bake/surface.hpp"
#include "spatial/box_tree.hpp"

namespace kiln::impl {

/// The direction in which each site of a simple model looks for a detailed one. It is the shading
/// normal, so that details come out straight. Only near a hard edge does it lean toward the face
/// beyond, until the two faces look the same way there and leave no gap.
class Lean {
 public:
  /// `width` is how far from an edge the leaning may begin. The Surface outlives it.
  Lean(const Surface& surface, float width);

  /// Not of unit length.
  Vec3 at(const Site& site) const;

 private:
  struct HardEdge {
    std::uint32_t region;  // The smooth one that it bounds.
    std::uint32_t beyond;
    std::array<Vec3, 2> ends;
    std::array<Vec3, 2> normals;  // Of the face beyond.
    float width;
  };

  const Surface& surface_;
  std::vector<std::uint32_t> regions_;  // By triangle.
  std::vector<HardEdge> edges_;
  BoxTree tree_;
};

}  // namespace kiln::impl
