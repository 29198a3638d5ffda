#pragma once

#include <limits>

#include <Eigen/Core>
#include <Eigen/Geometry>

namespace kiln {

// Space is right-handed with Y up. Front faces run counter-clockwise.
using Vec2 = Eigen::Vector2f;
using Vec3 = Eigen::Vector3f;
using Vec4 = Eigen::Vector4f;
using Quat = Eigen::Quaternionf;
using Box2 = Eigen::AlignedBox2f;
using Box3 = Eigen::AlignedBox3f;
using Affine3 = Eigen::Affine3f;

/// A distance with no bound.
inline constexpr float unlimited = std::numeric_limits<float>::infinity();

}  // namespace kiln
