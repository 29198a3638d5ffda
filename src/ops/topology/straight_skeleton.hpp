#pragma once

#include <vector>

#include <kiln/base/progress.hpp>

#include "base/geometry.hpp"
#include "ops/topology/outlines.hpp"

namespace kiln::impl {

/// A region of the plane. It lies to the left of each edge, so holes run clockwise.
struct PlaneRegion {
  std::vector<Vec2d> places;
  Links edges;           ///< Between places. They form closed loops.
  double tolerance = 0;  ///< Places that are this near count as one.
  /// Empty, or by edge how fast it moves: 1, or 0 for one that stays where it is.
  std::vector<double> speeds{};
};

/// What is swept when all edges of a region move inward at one speed, each parallel to itself.
struct Skeleton {
  struct Node {
    Vec2d place;
    double time;  ///< How far the edges had moved.
  };

  std::vector<Node> nodes;                  ///< The region's own places come first.
  std::vector<std::vector<Outline>> swept;  ///< By edge: counter-clockwise loops of nodes.
  std::vector<Outline> front;               ///< Round what is left of the region, if anything is.
};

/// Whether, within a distance, any edge shrinks to nothing or any corner runs into an edge.
bool changes_within(const PlaneRegion& region, double distance);

/// The straight skeleton, up to a distance. Each time at which the outline changes costs a pass
/// over what is left of it.
Skeleton straight_skeleton(const PlaneRegion& region, double distance,
                           const Progress& progress = {});

}  // namespace kiln::impl
