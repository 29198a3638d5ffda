#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <kiln/base/image.hpp>
#include <kiln/base/math.hpp>
#include <kiln/base/options.hpp>

namespace kiln {

/// With none of these, it stands for no texture.
struct Texture {
  std::filesystem::path path{};  ///< Readers make it absolute.
  /// The pixels, for what draws or samples them. `load_textures` fills them in.
  std::shared_ptr<const Image> image{};
  /// In place of a path: the bytes of a PNG or JPEG that lay inside a model's file.
  std::shared_ptr<const std::string> encoded{};
};

template <>
struct impl::FieldType<Texture> : impl::TextField<Texture> {
  static void write(Texture& field, std::span<const double> /*numbers*/, std::string_view text) {
    field = {text.empty() ? std::filesystem::path() : std::filesystem::absolute(text)};
  }
};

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
};

using MaterialTable = std::map<std::string, Material, std::less<>>;

}  // namespace kiln
