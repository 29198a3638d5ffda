#pragma once

#include <vector>

#include "base/clip.hpp"
#include "base/geometry.hpp"

namespace kiln::impl {

/// A convex solid that starts as a box, and is cut down by planes.
class Polytope {
 public:
  using Plane = Eigen::Hyperplane<double, 3>;  ///< Its normal is of unit length, and points out.
  struct Face {
    Plane plane;
    std::vector<Vec3d> corners;
    bool is_of_box;
  };

  explicit Polytope(const Box3d& box) : box_(box), tolerance_(1e-10 * box.diagonal().norm()) {
    for (int axis = 0; axis < 3; ++axis) {
      add_face(Plane(Vec3d::Unit(axis), box.max()), true);
      add_face(Plane(-Vec3d::Unit(axis), box.min()), true);
    }
  }

  std::span<const Face> faces() const { return faces_; }
  template <class Visit>
  void for_each_corner(const Visit& visit) const {
    for (const Face& face : faces_) {
      for (const Vec3d& corner : face.corners) visit(corner);
    }
  }

  /// Removes what is in front of a plane.
  void cut(const Plane& plane) {
    bool reaches = false;
    for_each_corner([&](const Vec3d& corner) {
      reaches = reaches || plane.signedDistance(corner) > tolerance_;
    });
    if (reaches) add_face(plane, false);
  }

 private:
  void trim(std::vector<Vec3d>& corners, const Plane& plane) const {
    std::vector<Vec3d> kept;
    clip_polygon(
        corners, -1, tolerance_, [&](const Vec3d& corner) { return plane.signedDistance(corner); },
        [](const Vec3d& a, const Vec3d& b, double t) -> Vec3d { return a + t * (b - a); },
        [&](const Vec3d& corner) { kept.push_back(corner); });
    corners = std::move(kept);
  }

  /// The new face starts as a square that is larger than the box.
  void add_face(const Plane& plane, bool is_of_box) {
    const Vec3d middle = plane.projection(box_.center());
    const Vec3d u = plane.normal().unitOrthogonal() * box_.diagonal().norm();
    const Vec3d v = plane.normal().cross(u);
    Face fresh{plane, {middle - u - v, middle + u - v, middle + u + v, middle - u + v}, is_of_box};
    for (Face& face : faces_) {
      trim(fresh.corners, face.plane);
      trim(face.corners, plane);
    }
    faces_.push_back(std::move(fresh));
    std::erase_if(faces_, [](const Face& face) { return face.corners.size() < 3; });
  }

  Box3d box_;
  double tolerance_;
  std::vector<Face> faces_;
};

}  // namespace kiln::impl
