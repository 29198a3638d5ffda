#pragma once

#include "bake/run_bake.hpp"
#include "bake/texels/texel_grid.hpp"

namespace kiln::impl {

/// The texture of a material, or the channel of one, that results are written to.
class TextureSlot {
 public:
  /// Throws `invalid_argument` for a name that is no slot, or a channel that cannot hold the
  /// result.
  TextureSlot(const Bake& bake, const BakeOptions& options);

  /// Whether directions go there in the surface's own frame.
  bool is_normal_map() const;
  /// Whether anything is kept of the texture that is there.
  bool keeps_old() const { return channel_ >= 0 || combine_ == Combine::multiply; }

  /// The image that has the new values, with whatever is kept of the old textures. Throws
  /// `not_found` if those are not loaded.
  FloatImage paint(const Atlas& atlas, const Canvas& canvas, std::vector<Vec4> values) const;
  /// Gives each Canvas's image to its materials in `detail`, which is a copy of the Atlas's own. A
  /// material that is also used elsewhere is copied.
  void attach(const Atlas& atlas, std::vector<FloatImage> images, Detail& detail) const;

 private:
  const Texture* old_texture(const Atlas& atlas, std::uint32_t face) const;
  Vec4 blank() const;
  std::vector<Vec4> old_values(const Atlas& atlas, const Canvas& canvas) const;
  Vec4 painted(Vec4 old, const Vec4& value) const;
  void put(const Texture& texture, Material& material) const;

  std::string name_;
  int channel_ = -1;
  Texture Material::*core_ = nullptr;  // Null for an extra one.
  int uv_set_;
  Quantity quantity_;
  Combine combine_;
  FloatImage::Content content_;
};

}  // namespace kiln::impl
