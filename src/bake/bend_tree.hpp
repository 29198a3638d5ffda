#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/geometry.hpp"

namespace kiln::impl {

struct BentEdge {
  Vec3 from;
  Vec3 to;
  double bend;
};

/// Sums the bending of edges over a ball, without visiting all that are in it.
class BendTree {
 public:
  BendTree(std::vector<BentEdge> edges, double radius);

  /// The integral of bend times 1 - d^2 along the edges within the radius of a place, with lengths
  /// and the distance d measured in radii.
  double sum_round(const Vec3d& place) const;

 private:
  struct Node {
    std::uint32_t first;  // Of its edges.
    std::uint32_t count;
    std::uint32_t end = 0;  // The nodes below it come next, up to this one.
    Vec3d centre = Vec3d::Zero();
    double reach = 0;  // From there to its farthest end.
    // The integrals of bend times 1, x and x^2, where x is measured from the centre.
    double mass = 0;
    Vec3d moment = Vec3d::Zero();
    double second_moment = 0;
  };

  void build(std::uint32_t first, std::uint32_t count);

  std::vector<BentEdge> edges_;
  double radius_;
  std::vector<Node> nodes_;
};

}  // namespace kiln::impl
