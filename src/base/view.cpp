#include "base/view.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/options.hpp"

namespace kiln::impl {
namespace {

Eigen::Matrix3d axes_for(const Vec3d& forward, const Vec3d& up) {
  Vec3d right = forward.cross(up);
  // Looking straight along `up`, the top of the picture is -Z, as on a map.
  if (right.norm() < 1e-9) right = forward.cross(-Vec3d::UnitZ());
  if (right.norm() < 1e-9) right = forward.cross(Vec3d::UnitY());
  right.normalize();
  Eigen::Matrix3d axes;
  axes << right.transpose(), right.cross(forward).transpose(), forward.transpose();
  return axes;
}

/// The move, in view space, that brings the eye as close as leaves a margin round every position.
Vec3d framing_offset(const View& view, std::span<const Vec3> positions, double radius,
                     bool may_pan) {
  // Where the four sides of the frame, each pushed in until it touches, cross the eye's own plane.
  const Vec2d slope = view.is_orthographic ? Vec2d::Zero() : Vec2d(view.half_frame / 1.1);
  Vec2d low = Vec2d::Constant(unlimited);
  Vec2d high = -low;
  double nearest = unlimited;
  for (const Vec3& position : positions) {
    if (!position.allFinite()) continue;
    const Vec3d p = view.to_view(position);
    low = low.cwiseMin(p.head<2>() + slope * p.z());
    high = high.cwiseMax(p.head<2>() - slope * p.z());
    nearest = std::min(nearest, p.z());
  }
  if (std::isinf(nearest)) return {0, 0, -radius};
  const Vec2d pan = may_pan && !view.is_orthographic ? Vec2d((low + high) / 2) : Vec2d::Zero();
  double distance = radius / 10 - nearest;
  if (!view.is_orthographic) {
    distance = std::max(distance, (high - pan).cwiseMax(pan - low).cwiseQuotient(slope).maxCoeff());
  }
  return {pan.x(), pan.y(), -distance};
}

}  // namespace

View::View(const Camera& camera, double aspect, std::span<const Vec3> positions)
    : is_orthographic(camera.ortho_height.has_value()) {
  check_options(camera);
  Eigen::AlignedBox3d bounds;
  for (const Vec3& position : positions) {
    if (position.allFinite()) bounds.extend(position.cast<double>());
  }
  if (bounds.isEmpty()) bounds.extend(Vec3d::Zero());
  const double radius = bounds.diagonal().isZero(0) ? 1 : bounds.diagonal().norm() / 2;
  const Vec3d target =
      camera.target ? Vec3d(camera.target->cast<double>()) : Vec3d(bounds.center());
  const Vec3d up = camera.up.cast<double>().normalized();
  const double half_height =
      is_orthographic ? *camera.ortho_height / 2 : std::tan(radians(camera.fov_degrees) / 2);
  half_frame = {half_height * aspect, half_height};

  if (camera.eye) {
    eye = camera.eye->cast<double>();
    // An eye at the very centre of the model has nothing to aim at, and looks down -Z.
    axes = axes_for(eye == target ? Vec3d(0, 0, -1) : Vec3d((target - eye).normalized()), up);
  } else {
    // From the front right and above.
    const auto turn = Eigen::Quaterniond::FromTwoVectors(Vec3d::UnitY(), up);
    axes = axes_for(turn * -Vec3d(0.55, 0.42, 1).normalized(), up);
    eye = target;
    eye += axes.transpose() * framing_offset(*this, positions, radius, !camera.target);
  }
  const double focus = eye == target ? radius : (target - eye).norm();
  near = is_orthographic ? 0 : std::min(1e-6 * radius, 1e-4 * focus);
}

}  // namespace kiln::impl

namespace kiln {

void Camera::describe(OptionList& list) {
  using namespace impl;
  list.add(eye, "eye", "X,Y,Z", "Where the camera is");
  list.add(target, "target", "X,Y,Z", "What it looks at");
  list.add(up, "up", "X,Y,Z", "The direction that points up in the picture", a_direction);
  list.add(fov_degrees, "fov", "DEGREES", "Vertical field of view",
           {.range = Range::strictly_between(0, 180)});
  list.add(ortho_height, "ortho", "HEIGHT", "An orthographic view this many units high",
           above_zero);
  list.require(!eye || eye != target, "the eye must not be at the target");
}

}  // namespace kiln
