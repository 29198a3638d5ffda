#pragma once

#include <vector>

#include "base/geometry.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl {

/// The generalised winding number of any triangles: the solid angle that they fill round a place,
/// as a share of the sphere. It is 1 inside a closed surface and 0 outside, and passes smoothly
/// from one to the other across a hole. Far triangles are summed in clusters (Barill and others,
/// "Fast Winding Numbers for Soups and Clouds", 2018), so it is right to a few hundredths.
class WindingTree {
 public:
  explicit WindingTree(std::vector<Corners3> triangles);

  bool is_empty() const { return triangles_.empty(); }
  double at(const Vec3d& place) const;
  /// A surface that is inside out encloses the same.
  bool encloses(const Vec3d& place) const { return std::abs(at(place)) > 0.5; }

 private:
  struct Cluster {
    Vec3d centre;
    Vec3d area;  // The sum of the area vectors.
    double squared_reach;
    std::uint32_t first;  // Of its triangles, as is the next.
    std::uint32_t end;
    std::uint32_t after;  // The next cluster that is not inside it.
  };

  void build(std::uint32_t first, std::uint32_t end);

  std::vector<Corners3> triangles_;
  std::vector<Cluster> clusters_;  // Depth first.
};

}  // namespace kiln::impl
