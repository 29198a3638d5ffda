#include "geo/materials/textures.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/texels.hpp"
#include "geo/attributes/standard.hpp"

namespace kiln {
namespace impl {
namespace {

float wrapped(float t, Wrap wrap) {
  if (wrap == Wrap::clamp) return std::clamp(t, 0.0F, 1.0F);
  if (wrap == Wrap::mirror) return std::abs(t - 2 * std::round(t / 2));
  return t;  // Reading a pixel repeats.
}

bool show_one_picture(const Texture& a, const Texture& b) {
  if (a.baked && b.baked)
    return a.baked == b.baked ||
           (a.baked->content == b.baked->content && a.baked->width == b.baked->width &&
            a.baked->pixels == b.baked->pixels);
  if (a.encoded && b.encoded) return a.encoded == b.encoded || *a.encoded == *b.encoded;
  if (a.encoded || b.encoded || a.path != b.path) return false;
  if (!a.path.empty() || a.image == b.image) return true;
  return a.image && b.image && a.image->width == b.image->width &&
         a.image->pixels == b.image->pixels;
}

}  // namespace

std::string uv_set_name(int set) {
  return set == 0 ? standard::uv : standard::uv + std::to_string(set + 1);
}

int uv_set_of(std::string_view name) {
  for (int set = 0; set < most_uv_sets; ++set) {
    if (uv_set_name(set) == name) return set;
  }
  return -1;
}

Vec2 transformed_uv(const Texture& texture, const Vec2& uv) {
  if (!has_transform(texture)) return uv;
  const Vec2 scaled = Vec2(uv.x(), 1 - uv.y()).cwiseProduct(texture.scale);
  const Vec2 placed = Eigen::Rotation2Df(-texture.rotation_radians) * scaled + texture.offset;
  return {placed.x(), 1 - placed.y()};
}

Vec2 wrapped_uv(const Texture& texture, const Vec2& uv) {
  const Vec2 placed = transformed_uv(texture, uv);
  return {wrapped(placed.x(), texture.wrap_u), wrapped(placed.y(), texture.wrap_v)};
}

Vec4 texel_at(const Texture& texture, const Vec2& uv, bool is_mask) {
  return decode_pixel(pixel_at(*texture.image, wrapped_uv(texture, uv)), is_mask);
}

Vec4 blended_texel_at(const Texture& texture, const Vec2& uv, bool is_mask) {
  const Vec2 place = wrapped_uv(texture, uv);
  return texture.baked && is_whole(*texture.baked) ? blend_pixels(*texture.baked, place)
                                                   : blend_pixels(*texture.image, place, is_mask);
}

}  // namespace impl

bool operator==(const Texture& a, const Texture& b) {
  const auto settings = [](const Texture& own) {
    return std::tie(own.uv_set, own.scale, own.rotation_radians, own.offset, own.wrap_u, own.wrap_v,
                    own.magnify, own.minify, own.strength);
  };
  return settings(a) == settings(b) && impl::show_one_picture(a, b);
}

bool operator==(const Material& a, const Material& b) {
  const auto fields = [](const Material& own) {
    return std::tie(own.colour, own.alpha, own.emission, own.roughness, own.metallic, own.specular,
                    own.refractive_index, own.double_sided, own.alpha_mode, own.alpha_cutoff,
                    own.unlit, own.carried, own.carried_textures, own.extra_textures);
  };
  return fields(a) == fields(b) &&
         std::ranges::all_of(impl::core_textures, [&](auto slot) { return a.*slot == b.*slot; });
}

}  // namespace kiln
