#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <kiln/render/render.hpp>

#include "base/array.hpp"
#include "render/screen.hpp"

namespace kiln::impl {

/// The colours and lighting of one shape.
class ShapeShader {
 public:
  /// `weights` are of the shape's vertices. `gradients` are how much each changes from one sample
  /// to the next, which only wires need.
  /// Returns linear colour and alpha.
  Vec4 shade(const Vec3& weights, const Vec3& gradients) const;

  RenderState state;

 private:
  friend class Shader;

  Eigen::Matrix<float, 4, 3> colours_;  // A column for each vertex.
  Eigen::Matrix<float, 2, 3> uvs_;
  const Image* texture_ = nullptr;
  Eigen::Matrix3f normals_;  // In view space, on the side that is seen.
  bool is_lit_ = false;
  std::array<bool, 3> has_wire_{};  // On the edge opposite each vertex.
};

class Shader {
 public:
  Shader(const Shapes& shapes, const Screen& screen, const View& view,
         const RenderOptions& options);

  ShapeShader prepare(std::size_t shape) const;

 private:
  const Shapes& shapes_;
  const Screen& screen_;
  const View& view_;
  bool is_lit_;
  // Each is empty if the Snapshot lacks it.
  Array<Vec3> colours_;
  Array<Vec4> four_channels_;
  Array<Eigen::Matrix<float, 1, 1>> alphas_;
  Array<Vec2> uvs_;
  Array<Vec3> normals_;
};

}  // namespace kiln::impl
