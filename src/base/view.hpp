#pragma once

#include <span>

#include <kiln/base/camera.hpp>

#include "base/geometry.hpp"

namespace kiln::impl {

/// The shape of frame that is assumed where there is no picture: that of a default render.
inline constexpr double usual_aspect = 4.0 / 3;

/// A Camera with everything decided. In view space x is right, y is up and z is depth.
struct View {
  /// Fills in what the camera leaves unset, so that `positions` fill a frame of this aspect (width
  /// over height). Throws `invalid_argument`.
  View(const Camera& camera, double aspect, std::span<const Vec3> positions);

  Vec3d to_view(const Vec3& position) const { return axes * (position.cast<double>() - eye); }

  Vec3d eye;
  Eigen::Matrix3d axes;  ///< Right, up and forward, as rows.
  bool is_orthographic;
  /// Half the frame's width and height: in model units, or at unit depth in perspective.
  Vec2d half_frame;
  double near;  ///< The least depth that is seen.
};

}  // namespace kiln::impl
