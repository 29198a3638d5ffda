#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <kiln/base/image.hpp>
#include <kiln/base/math.hpp>
#include <kiln/base/options.hpp>
#include <kiln/export.h>

namespace kiln {

/// What a texture shows outside 0 to 1.
enum class Wrap : std::uint8_t { repeat, clamp, mirror };

/// How an engine reads between pixels. The last four also say, second, how it reads between
/// mipmaps, and are only for minifying.
enum class Filtering : std::uint8_t {
  automatic,
  nearest,
  linear,
  nearest_nearest,
  linear_nearest,
  nearest_linear,
  linear_linear
};

/// A picture, and how it lies on a surface. With no path, image or bytes, it stands for no texture.
struct Texture {
  bool is_set() const { return !path.empty() || image || encoded; }
  std::filesystem::path path{};  ///< Readers make it absolute.
  /// The pixels, for what draws or samples them. `load_textures` fills them in.
  std::shared_ptr<const Image> image{};
  /// In place of a path: the bytes of a PNG or JPEG that lay inside a model's file.
  std::shared_ptr<const std::string> encoded{};
  std::string name{};  ///< Of the picture, for engines to show.

  int uv_set = 0;  ///< 0 reads `uv`, 1 reads `uv2`, and so on.
  // Coordinates are scaled, turned and then moved, from the picture's top left corner with v
  // downward, as in glTF's KHR_texture_transform.
  Vec2 scale = Vec2::Ones();
  float rotation_radians = 0;
  Vec2 offset = Vec2::Zero();

  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  Filtering magnify = Filtering::automatic;
  Filtering minify = Filtering::automatic;
  float strength = 1;  ///< Of a normal or occlusion map.

  /// What a bake found, of which `image` is the copy in 8 bits.
  std::shared_ptr<const FloatImage> baked{};
};

template <>
struct impl::FieldType<Texture> : impl::TextField<Texture> {
  static void write(Texture& field, std::span<const double> /*numbers*/, std::string_view text) {
    field = {text.empty() ? std::filesystem::path() : std::filesystem::absolute(text)};
  }
};

/// What alpha does. `automatic` blends in a glTF file if anything has alpha below 1.
enum class AlphaMode : std::uint8_t { automatic, opaque, mask, blend };

/// A metallic-roughness surface. A primitive uses the one that its `material` attribute names.
struct Material {
  Vec3 colour = Vec3::Ones();  ///< Linear; multiplies `Cd`.
  float alpha = 1;
  Vec3 emission = Vec3::Zero();
  float roughness = 1;
  float metallic = 0;
  Vec3 specular = Vec3::Zero();  ///< The highlight's colour, for formats that have one.
  float refractive_index = 1.5F;
  bool double_sided = false;  ///< For engines that would otherwise hide back faces.
  Texture colour_texture{};
  Texture emission_texture{};
  Texture normal_texture{};
  Texture metallic_roughness_texture{};  ///< Green multiplies `roughness`, and blue `metallic`.
  Texture occlusion_texture{};           ///< In red.

  /// A primitive's own `blend` and `alpha_cutoff` count before these two.
  AlphaMode alpha_mode = AlphaMode::automatic;
  float alpha_cutoff = 0.5F;  ///< For `mask`.
  bool unlit = false;

  /// What else a glTF file said of it, such as KHR_materials_transmission, as a JSON object that is
  /// written back. The "index" of a texture in it is a place in `carried_textures`.
  std::string carried{};
  std::vector<Texture> carried_textures{};

  /// Maps that have no slot above, by name, such as "light" and "curvature".
  std::map<std::string, Texture, std::less<>> extra_textures{};
};

/// Pictures are the same if their paths or bytes are, whether or not their pixels are loaded.
KILN_API bool operator==(const Texture& a, const Texture& b);
KILN_API bool operator==(const Material& a, const Material& b);

using MaterialTable = std::map<std::string, Material, std::less<>>;

}  // namespace kiln
