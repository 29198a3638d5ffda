#pragma once

#include "bake/surface.hpp"
#include "base/texels.hpp"

namespace kiln::impl {

/// The colour and alpha that a Store's triangles show: those of its vertices, times those of its
/// materials and their loaded textures. Both arguments outlive it.
class SurfaceColour {
 public:
  SurfaceColour(const Store& store, const Packed& compiled)
      : store_(store),
        packed_(compiled),
        colours_(reals(standard::colour, 3)),
        alphas_(reals(standard::alpha, 1)),
        sets_(uv_sets_in(store)) {}

  Vec4 at(std::uint32_t triangle, const Vec3& weights) const {
    const auto blended = [&](const Attribute& attribute) {
      return blend_corners(store_, attribute, packed_.triangle_vertices[triangle], weights);
    };
    Vec4 colour = colours_ ? blended(*colours_) : Vec4::Ones();
    if (colours_ && colours_->info.type.size == 3) colour.w() = 1;
    if (alphas_) colour.w() *= blended(*alphas_).x();

    const Material* material = packed_.material_of(triangle);
    if (!material) return colour;
    colour.head<3>().array() *= material->colour.array();
    colour.w() *= material->alpha;
    const Texture& texture = material->colour_texture;
    const Attribute* uvs =
        texture.image && is_whole(*texture.image) ? sets_.at(texture.uv_set) : nullptr;
    if (uvs) colour.array() *= blended_texel_at(texture, blended(*uvs).head<2>()).array();
    if (material->alpha_mode == AlphaMode::opaque) colour.w() = 1;
    return colour;
  }

 private:
  const Attribute* reals(const char* name, int least) const {
    const Attribute* found = store_.find(name);
    return found && holds_reals(found->info, least) ? found : nullptr;
  }

  const Store& store_;
  const Packed& packed_;
  const Attribute* colours_;
  const Attribute* alphas_;
  UvSets sets_;
};

}  // namespace kiln::impl
