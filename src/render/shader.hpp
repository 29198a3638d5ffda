#pragma once

#include <array>

#include <kiln/render/render.hpp>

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

  /// A loaded texture, with its coordinates at each vertex.
  struct Map {
    explicit operator bool() const { return texture != nullptr; }
    Vec4 at(const Vec3& weights, bool is_mask = false) const {
      return texture->magnify == Filtering::linear
                 ? blended_texel_at(*texture, uvs * weights, is_mask)
                 : texel_at(*texture, uvs * weights, is_mask);
    }

    const Texture* texture = nullptr;
    Eigen::Matrix<float, 2, 3> uvs;
  };

  Vec3 normal_at(const Vec3& weights) const;

  Eigen::Matrix<float, 4, 3> colours_;  // A column for each vertex.
  Vec3 emission_ = Vec3::Zero();
  Map colour_map_;
  Map emission_map_;
  Map normal_map_;
  Map occlusion_map_;
  Map light_map_;
  // In view space, on the side that is seen. The last two are only for a normal map.
  Eigen::Matrix3f normals_;
  Eigen::Matrix3f along_u_;
  Eigen::Matrix3f along_v_;
  bool is_lit_ = false;
  std::array<bool, 3> has_wire_{};  // On the edge opposite each vertex.
};

/// Makes the ShapeShaders of some Shapes in one place.
class Shader {
 public:
  Shader(const Shapes& shapes, const Screen& screen, const View& view, const Vec3& tint,
         bool is_lit)
      : shapes_(shapes), screen_(screen), view_(view), tint_(tint), is_lit_(is_lit) {}

  ShapeShader prepare(std::size_t shape) const;

 private:
  ShapeShader::Map map_of(const Texture& texture, const Triangle& vertices) const;
  void prepare_light(const Triangle& vertices, ShapeShader& result) const;
  /// The directions in which u and v grow at one corner, at right angles to its unit normal.
  std::pair<Vec3d, Vec3d> texture_axes(const Triangle& vertices, int corner, const Vec3d& normal,
                                       const ShapeShader::Map& map) const;

  const Shapes& shapes_;
  const Screen& screen_;
  const View& view_;
  const Vec3& tint_;
  bool is_lit_;
};

}  // namespace kiln::impl
