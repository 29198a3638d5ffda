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
  Vec3 shade(const Vec3& weights, const Vec3& gradients) const;

 private:
  friend class Shader;

  Eigen::Matrix3f colours_;  // A column for each vertex.
  Eigen::Matrix3f normals_;  // In view space, on the side that is seen.
  bool is_lit_ = false;
  std::array<bool, 3> has_wire_{};  // On the edge opposite each vertex.
};

class Shader {
 public:
  Shader(const Snapshot& snapshot, const Screen& screen, const View& view,
         const RenderOptions& options);

  ShapeShader prepare(std::size_t shape) const;

 private:
  Vec3 material_colour(std::size_t shape) const;
  void find_wires(const Snapshot& snapshot);

  const Screen& screen_;
  const View& view_;
  bool is_lit_;
  Array<Vec3> colours_;                                      // Empty without `Cd`.
  Array<Vec3> normals_;                                      // Empty without `N`.
  std::vector<std::pair<std::size_t, Vec3>> material_runs_;  // Each run's end among the shapes.
  std::vector<std::array<bool, 3>> wires_;
};

}  // namespace kiln::impl
