#include "render/shader.hpp"

#include <algorithm>

#include "base/texels.hpp"

namespace kiln::impl {
namespace {

constexpr float half_wire_samples = 0.55F * samples_a_side;

/// A key light over the camera's left shoulder, and soft light that is stronger from above.
float light(const Vec3& normal) {
  static const Vec3 key = Vec3(-0.45F, 0.65F, -0.62F).normalized();
  return 0.24F + 0.08F * normal.y() + 0.66F * std::max(0.0F, normal.dot(key));
}

}  // namespace

Vec4 ShapeShader::shade(const Vec3& weights, const Vec3& gradients) const {
  // From the first corner's, so that an even alpha is exact at a cutoff.
  Vec4 colour =
      colours_.col(0) + (colours_.rightCols<2>().colwise() - colours_.col(0)) * weights.tail<2>();
  if (texture_) colour = colour.cwiseProduct(decode_pixel(pixel_at(*texture_, uvs_ * weights)));
  if (is_lit_) colour.head<3>() *= light((normals_ * weights).normalized());
  for (int i = 0; i < 3; ++i) {
    if (has_wire_[i] && weights[i] < half_wire_samples * gradients[i]) {
      const Vec3 wire = colour.head<3>().maxCoeff() > 0.05F ? Vec3(colour.head<3>() * 0.06F)
                                                            : Vec3::Constant(0.3F);
      return wire.homogeneous();
    }
  }
  return colour;
}

Shader::Shader(const Shapes& shapes, const Screen& screen, const View& view,
               const RenderOptions& options)
    : shapes_(shapes),
      screen_(screen),
      view_(view),
      is_lit_(!options.unlit),
      colours_(shapes.values<3>(standard::colour)),
      four_channels_(shapes.values<4>(standard::colour)),
      alphas_(shapes.values<1>(standard::alpha)),
      uvs_(shapes.values<2>(standard::uv)),
      normals_(shapes.values<3>(standard::normal)) {}

ShapeShader Shader::prepare(std::size_t shape) const {
  const auto vertices = shapes_.vertices(shape);
  const auto& [end, material, state] = shapes_.look(shape);
  ShapeShader result;
  result.state = state;
  if (material && !uvs_.empty()) result.texture_ = material->colour_texture.image.get();
  for (int i = 0; i < 3; ++i) {
    Vec4 colour = Vec4::Ones();
    if (material) colour << material->colour, material->alpha;
    if (!colours_.empty()) colour.head<3>().array() *= colours_[vertices[i]].array();
    if (!four_channels_.empty()) colour.w() *= four_channels_[vertices[i]].w();
    if (!alphas_.empty()) colour.w() *= alphas_[vertices[i]].x();
    result.colours_.col(i) = colour;
    result.uvs_.col(i) = uvs_.empty() ? Vec2::Zero() : uvs_[vertices[i]];
  }
  if (!shapes_.is_triangle(shape)) return result;
  result.has_wire_ = shapes_.outline(shape);
  result.is_lit_ = is_lit_;
  if (!is_lit_) return result;

  const auto corner = [&](std::size_t i) { return screen_.view_position(vertices[i]); };
  const Vec3d sight = view_.is_orthographic ? Vec3d::UnitZ() : corner(0);
  // View space is left-handed, so the winding gives the normal of the back.
  const Vec3d front = -polygon_normal(3, corner).normalized();
  const double side = front.dot(sight) > 0 ? -1 : 1;
  for (int i = 0; i < 3; ++i) {
    Vec3d normal = front;
    if (!normals_.empty()) normal = view_.axes * normals_[vertices[i]].cast<double>();
    if (!normal.allFinite() || normal.isZero(0)) normal = front;
    result.normals_.col(i) = (side * normal).cast<float>();
  }
  return result;
}

}  // namespace kiln::impl
