#pragma once

// Reading a material's textures as they lie on a surface.

#include <array>
#include <string>

#include <kiln/geo/material.hpp>

namespace kiln::impl {

inline constexpr std::array core_textures{
    &Material::colour_texture, &Material::emission_texture, &Material::normal_texture,
    &Material::metallic_roughness_texture, &Material::occlusion_texture};

/// Their names as slots, in the same order.
inline constexpr std::array<std::string_view, core_textures.size()> core_slots{
    "colour", "emission", "normal", "metallic-roughness", "occlusion"};
/// The extra texture that a bake of light goes to, and that previews show.
inline constexpr std::string_view light_slot = "light";

/// Whether a slot's bytes are sRGB.
constexpr bool is_colour_slot(std::string_view slot) {
  return slot == core_slots[0] || slot == core_slots[1] || slot.starts_with(light_slot);
}

/// Visits the core textures, the carried ones and the extra ones, whether they are set or not.
template <class MaterialType, class Visit>
void for_each_texture(MaterialType& material, const Visit& visit) {
  for (const auto slot : core_textures) visit(material.*slot);
  for (auto& texture : material.carried_textures) visit(texture);
  for (auto& entry : material.extra_textures) visit(entry.second);
}

/// As many sets of texture coordinates as a glTF file is given.
inline constexpr int most_uv_sets = 8;

/// "uv", "uv2", "uv3" and so on.
std::string uv_set_name(int set);

/// The set of such a name, or -1.
int uv_set_of(std::string_view name);

inline bool has_transform(const Texture& texture) {
  return texture.scale != Vec2::Ones() || texture.rotation_radians != 0 ||
         !texture.offset.isZero(0);
}

/// Where a surface's coordinates fall on the picture. Both start at the bottom left.
Vec2 transformed_uv(const Texture& texture, const Vec2& uv);
/// The same, clamped or mirrored into 0 to 1 if the texture says so.
Vec2 wrapped_uv(const Texture& texture, const Vec2& uv);

/// The pixel at a surface's coordinates, as linear colour and alpha; a mask's bytes are only
/// scaled. The image must be loaded and whole.
Vec4 texel_at(const Texture& texture, const Vec2& uv, bool is_mask = false);

/// The same, blended from the four nearest pixels, and at full precision if it was baked.
Vec4 blended_texel_at(const Texture& texture, const Vec2& uv, bool is_mask = false);

}  // namespace kiln::impl
