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
  if (colour_map_) colour = colour.cwiseProduct(colour_map_.at(weights));
  if (light_map_) colour.head<3>().array() *= light_map_.at(weights).head<3>().array();
  if (is_lit_) {
    colour.head<3>() *= light(normal_at(weights));
    if (occlusion_map_)
      colour.head<3>() *=
          std::lerp(1.0F, occlusion_map_.at(weights, true).x(), occlusion_map_.texture->strength);
  }
  colour.head<3>() +=
      emission_map_ ? emission_.cwiseProduct(emission_map_.at(weights).head<3>()) : emission_;
  for (int i = 0; i < 3; ++i) {
    if (has_wire_[i] && weights[i] < half_wire_samples * gradients[i]) {
      const Vec3 wire = colour.head<3>().maxCoeff() > 0.05F ? Vec3(colour.head<3>() * 0.06F)
                                                            : Vec3::Constant(0.3F);
      return wire.homogeneous();
    }
  }
  return colour;
}

Vec3 ShapeShader::normal_at(const Vec3& weights) const {
  Vec3 normal = (normals_ * weights).normalized();
  if (!normal_map_) return normal;
  const Vec3 tilt = 2 * normal_map_.at(weights, true).head<3>() - Vec3::Ones();
  const Vec3 aside = tilt.x() * along_u_ * weights + tilt.y() * along_v_ * weights;
  return unit_or(normal_map_.texture->strength * aside + tilt.z() * normal, normal);
}

ShapeShader::Map Shader::map_of(const Texture& texture, const Triangle& vertices) const {
  ShapeShader::Map map;
  const int set = texture.uv_set;
  if (!texture.image || set < 0 || set >= most_uv_sets || shapes_.uvs[set].empty()) return map;
  map.texture = &texture;
  for (int i = 0; i < 3; ++i) map.uvs.col(i) = shapes_.uvs[set][vertices[i]];
  return map;
}

ShapeShader Shader::prepare(std::size_t shape) const {
  const auto vertices = shapes_.vertices(shape);
  const auto& [end, material, state] = shapes_.look(shape);
  ShapeShader result;
  result.state = state;
  for (int i = 0; i < 3; ++i) {
    Vec4 colour = Vec4::Ones();
    if (material) colour << material->colour, material->alpha;
    if (!shapes_.colours.empty()) colour.head<3>().array() *= shapes_.colours[vertices[i]].array();
    colour.head<3>().array() *= tint_.array();
    if (!shapes_.four_channels.empty()) colour.w() *= shapes_.four_channels[vertices[i]].w();
    if (!shapes_.alphas.empty()) colour.w() *= shapes_.alphas[vertices[i]].x();
    result.colours_.col(i) = colour;
  }
  if (material) {
    result.colour_map_ = map_of(material->colour_texture, vertices);
    result.emission_map_ = map_of(material->emission_texture, vertices);
    result.normal_map_ = map_of(material->normal_texture, vertices);
    result.occlusion_map_ = map_of(material->occlusion_texture, vertices);
    if (const auto baked = material->extra_textures.find(light_slot);
        baked != material->extra_textures.end())
      result.light_map_ = map_of(baked->second, vertices);
    const bool lacks_its_map = material->emission_texture.is_set() && !result.emission_map_;
    if (!lacks_its_map && !material->unlit) result.emission_ = material->emission;
  }
  if (!shapes_.is_triangle(shape)) return result;

  result.has_wire_ = shapes_.outline(shape);
  result.is_lit_ = is_lit_ && !(material && material->unlit);
  if (result.is_lit_) prepare_light(vertices, result);
  return result;
}

void Shader::prepare_light(const Triangle& vertices, ShapeShader& result) const {
  const auto corner = [&](std::size_t i) { return screen_.view_position(vertices[i]); };
  const Vec3d sight = view_.is_orthographic ? Vec3d::UnitZ() : corner(0);
  // View space is left-handed, so the winding gives the normal of the back.
  const Vec3d front = (screen_.is_mirrored() ? 1 : -1) * polygon_normal(3, corner).normalized();
  const double side = front.dot(sight) > 0 ? -1 : 1;
  for (int i = 0; i < 3; ++i) {
    Vec3d normal = front;
    if (!shapes_.normals.empty())
      normal = screen_.for_normals() * shapes_.normals[vertices[i]].cast<double>();
    normal = !normal.allFinite() || normal.isZero(0) ? front : normal.normalized();
    result.normals_.col(i) = (side * normal).cast<float>();
    if (!result.normal_map_) continue;
    const auto [along_u, along_v] = texture_axes(vertices, i, normal, result.normal_map_);
    result.along_u_.col(i) = (side * along_u).cast<float>();
    result.along_v_.col(i) = (side * along_v).cast<float>();
  }
}

std::pair<Vec3d, Vec3d> Shader::texture_axes(const Triangle& vertices, int corner,
                                             const Vec3d& normal,
                                             const ShapeShader::Map& map) const {
  const auto flattened = [&](const Vec3d& vector) -> Vec3d {
    return (vector - normal * normal.dot(vector)).normalized();
  };
  if (!shapes_.tangents.empty()) {
    const Vec4& tangent = shapes_.tangents[vertices[corner]];
    const Vec3d along_u = flattened(screen_.for_vectors() * tangent.head<3>().cast<double>());
    const double sign = (screen_.is_mirrored() ? 1 : -1) * (tangent.w() < 0 ? -1 : 1);
    if (!along_u.isZero(0)) return {along_u, sign * normal.cross(along_u)};
  }
  // Without tangents, the triangle's own coordinates say how the picture lies.
  const Vec3d first = screen_.view_position(vertices[1]) - screen_.view_position(vertices[0]);
  const Vec3d second = screen_.view_position(vertices[2]) - screen_.view_position(vertices[0]);
  const Vec2d first_uv = (map.uvs.col(1) - map.uvs.col(0)).cast<double>();
  const Vec2d second_uv = (map.uvs.col(2) - map.uvs.col(0)).cast<double>();
  const double sign = first_uv.x() * second_uv.y() < first_uv.y() * second_uv.x() ? -1 : 1;
  return {flattened(sign * (first * second_uv.y() - second * first_uv.y())),
          flattened(sign * (second * first_uv.x() - first * second_uv.x()))};
}

}  // namespace kiln::impl
