#pragma once

#include <optional>

#include "geo/edit/edit_builder.hpp"
#include "ops/topology/straight_skeleton.hpp"
#include "snapshot/triangulator.hpp"
#include "spatial/box_tree.hpp"
#include "spatial/sliver_tree.hpp"

namespace kiln::impl {

/// Some polygons as they are seen along their mean normal.
class FlatRegion {
 public:
  /// Nothing if they have no border, or if any leans too far for that view to be true to it.
  static std::optional<FlatRegion> of(const Store& store, std::span<const std::uint32_t> faces);

  const Vec3d& normal() const { return normal_; }
  Vec2d place_of(std::uint32_t point) const;
  /// At a height over the plane.
  Vec3d position_at(const Vec2d& place, double height) const {
    return origin_ + place.x() * across_ + place.y() * normal_.cross(across_) + height * normal_;
  }

  /// Each edge is tagged with its vertex.
  PlaneRegion outline;
  std::vector<std::uint32_t> outline_points;  ///< By place in the outline.

 private:
  FlatRegion(const Store& store, const Vec3d& normal, Vec3d origin)
      : store_(&store),
        normal_(normal),
        across_(normal.unitOrthogonal()),
        origin_(std::move(origin)) {}

  const Store* store_;
  Vec3d normal_;
  Vec3d across_;
  Vec3d origin_;
};

/// Finds what is on a FlatRegion at any place of its view.
class RegionSampler {
 public:
  struct Sample {
    Vec3d position;
    Blended vertices;
    std::uint32_t face;
  };

  RegionSampler(const Store& store, const FlatRegion& region, std::span<const std::uint32_t> faces);

  /// Beyond the region, the nearest triangle is extended. One thread at a time may call it.
  Sample at(const Vec2d& place) const;

 private:
  Corners3 flat_corners(std::size_t triangle) const;
  const SliverTree& slivers() const;
  Vec3d weights_in(std::size_t triangle, const Vec2d& place) const;

  const Store& store_;
  const FlatRegion& region_;
  std::vector<Triangle> triangles_;
  BoxTree tree_;
  mutable std::optional<SliverTree> slivers_;  // Made once too many boxes overlap.
};

}  // namespace kiln::impl
