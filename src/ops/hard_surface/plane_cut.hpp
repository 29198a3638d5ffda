#pragma once

#include <array>

#include "ops/topology/edge_cuts.hpp"
#include "ops/topology/outlines.hpp"

namespace kiln::impl {

/// Divides primitives by a plane, when it is made. Side 0 is above the plane, and side 1 below.
class PlaneCut {
 public:
  PlaneCut(Store& store, const Selected& primitives, const Vec3& origin, const Vec3& normal);

  const Vec3d& normal() const { return normal_; }
  const SlotSet& primitives_on_side(int side) const { return sides_[side]; }
  /// 1 above the plane, -1 below it, and 0 on it.
  int sign_at(std::uint32_t point) const {
    if (point >= first_new_point_) return 0;
    return signs_.empty() ? measure_sign(point) : signs_[point];
  }

  /// The edges in the plane at which a side's polygons end, turned round. Their tags are vertices
  /// of those polygons, at their starts. With `flat_faces`, polygons in the plane count too.
  Links border_of(int side, bool flat_faces) const;

 private:
  double height_of(const Vec3& position) const {
    return normal_.dot(position.cast<double>() - origin_);
  }
  int measure_sign(std::uint32_t point) const;
  void cut_edges(Corners run, EdgeCuts& cuts) const;
  void add_polylines(std::uint32_t polyline, const std::vector<EdgeCuts::Stop>& corners,
                     EditBuilder& builder);
  bool add_halves(std::uint32_t polygon, const std::vector<EdgeCuts::Stop>& corners,
                  EditBuilder& builder);
  void add_polygons(std::uint32_t polygon, const std::vector<EdgeCuts::Stop>& corners,
                    EditBuilder& builder);

  const Store& store_;
  Vec3d origin_;
  Vec3d normal_;
  std::uint32_t first_new_point_;
  Array<std::int8_t> signs_;  // By old point, or empty.
  std::array<SlotSet, 2> sides_;
  SlotSet touching_;            // Polygons with a point in the plane.
  std::vector<int> new_sides_;  // Of each primitive that is added.
};

}  // namespace kiln::impl
