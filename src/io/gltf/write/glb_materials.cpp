#include "io/gltf/write/glb_materials.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "io/gltf/carried.hpp"
#include "io/gltf/semantics.hpp"
#include "io/images/texture_files.hpp"

namespace kiln::impl {
namespace {

/// glTF's factors are 0 to 1. NaN becomes 0.
float factor(float value) {
  return value > 0 ? std::min(value, 1.0F) : 0;
}

struct PictureFormat {
  std::size_t offset;  // Of its signature.
  std::string_view signature;
  std::string_view ending;  // Something that a whole file has.
  const char* mime_type;
  const char* extension;
};

constexpr std::array<PictureFormat, 5> picture_formats{{
    {0, "\x89PNG\r\n\x1A\n", "IEND", "image/png", nullptr},
    {0, "\xFF\xD8\xFF", "\xFF\xD9", "image/jpeg", nullptr},
    {8, "WEBP", "", "image/webp", "EXT_texture_webp"},
    {0, "\xABKTX 20", "", "image/ktx2", "KHR_texture_basisu"},
    {4, "ftypavif", "", "image/avif", "EXT_texture_avif"},
}};

void describe_alpha(const Material& material, const MaterialUsage& usage, GlbDocument::Json& json) {
  AlphaMode mode = material.alpha_mode;
  if (mode == AlphaMode::automatic)
    mode = material.alpha < 1 || usage.has_vertex_alpha ? AlphaMode::blend : AlphaMode::opaque;
  if (usage.blends) mode = *usage.blends ? AlphaMode::blend : AlphaMode::opaque;
  if (usage.cutoff > 0) mode = AlphaMode::mask;
  if (mode == AlphaMode::blend) json["alphaMode"] = "BLEND";
  if (mode != AlphaMode::mask) return;
  json["alphaMode"] = "MASK";
  json["alphaCutoff"] = usage.cutoff > 0 ? usage.cutoff : factor(material.alpha_cutoff);
}

GlbDocument::Json sampler_of(const Texture& texture) {
  GlbDocument::Json sampler;
  if (texture.wrap_u != Wrap::repeat)
    sampler["wrapS"] = gltf_wraps.at(static_cast<std::size_t>(texture.wrap_u));
  if (texture.wrap_v != Wrap::repeat)
    sampler["wrapT"] = gltf_wraps.at(static_cast<std::size_t>(texture.wrap_v));
  if (texture.magnify == Filtering::nearest || texture.magnify == Filtering::linear)
    sampler["magFilter"] = gltf_filters.at(static_cast<std::size_t>(texture.magnify));
  if (texture.minify != Filtering::automatic)
    sampler["minFilter"] = gltf_filters.at(static_cast<std::size_t>(texture.minify));
  return sampler;
}

}  // namespace

std::size_t GlbMaterials::index_of(const MaterialTable& table, std::string_view name,
                                   const MaterialUsage& usage) {
  const auto found = table.find(name);
  const Material* material = found == table.end() ? nullptr : &found->second;
  const auto [known, is_new] = by_usage_.try_emplace({material, std::string(name), usage});
  if (!is_new) return known->second;

  // Prototypes have tables of their own, with equal materials in them.
  Json json = describe(material ? *material : Material(), name, usage);
  const auto [equal, is_first] =
      by_text_.try_emplace(std::string(name) + json_text(json), materials_.size());
  if (is_first) materials_.push_back(std::move(json));
  by_name_.try_emplace(std::string(name), equal->second);
  return known->second = equal->second;
}

GlbMaterials::Json GlbMaterials::describe(const Material& material, std::string_view name,
                                          const MaterialUsage& usage) {
  Json json = material.carried.empty() ? Json::object() : parse_gltf_json(material.carried);
  if (json.contains("extensions")) attach_carried(material, usage, json["extensions"]);
  if (GltfFile::extension(json, "KHR_materials_ior"))
    json["extensions"]["KHR_materials_ior"]["ior"] = material.refractive_index;
  if (!json.contains("name")) json["name"] = name;
  if (json.value("name", "").empty()) json.erase("name");

  const Vec3 colour = material.colour.unaryExpr(&factor);
  Json& surface = json["pbrMetallicRoughness"];
  surface["baseColorFactor"] = {colour.x(), colour.y(), colour.z(), factor(material.alpha)};
  surface["metallicFactor"] = factor(material.metallic);
  surface["roughnessFactor"] = factor(material.roughness);
  attach(material.colour_texture, usage, surface, "baseColorTexture");
  attach(material.emission_texture, usage, json, "emissiveTexture");
  attach(material.normal_texture, usage, json, "normalTexture");
  attach(material.metallic_roughness_texture, usage, surface, "metallicRoughnessTexture");
  attach(material.occlusion_texture, usage, json, "occlusionTexture");
  for (const auto& [slot, texture] : material.extra_textures) {
    Json owner;
    attach(texture, usage, owner, "use");
    if (owner.is_null()) continue;
    if (json.value("extras", Json::object()).is_object()) {
      json["extras"][gltf_extra_textures][slot] = owner["use"];
    } else {
      job_.warn(fmt::format("'{}' is left out of '{}', whose extras are not an object",
                            excerpt(slot), excerpt(name)));
    }
  }

  if (const float strength = material.emission.maxCoeff(); strength > 0) {
    const Vec3 emission = (material.emission / std::max(strength, 1.0F)).unaryExpr(&factor);
    json["emissiveFactor"] = {emission.x(), emission.y(), emission.z()};
    if (strength > 1 && std::isfinite(strength))
      json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = strength;
  }
  if (material.unlit) json["extensions"]["KHR_materials_unlit"] = Json::object();
  if (material.double_sided) json["doubleSided"] = true;
  describe_alpha(material, usage, json);
  return json;
}

void GlbMaterials::attach_carried(const Material& material, const MaterialUsage& usage,
                                  Json& value) {
  if (!value.is_object()) return;
  std::vector<std::pair<std::string, std::size_t>> textures;
  for (const auto& item : value.items()) {
    if (item.key().ends_with("Texture") && item.value().contains("index")) {
      textures.emplace_back(item.key(), GltfFile::whole(item.value(), "index"));
    } else if (item.key() != "extras") {
      attach_carried(material, usage, item.value());
    }
  }
  for (const auto& [key, index] : textures) {
    value.erase(key);
    if (index < material.carried_textures.size())
      attach(material.carried_textures[index], usage, value, key);
  }
}

void GlbMaterials::attach(const Texture& texture, const MaterialUsage& usage, Json& owner,
                          const std::string& key) {
  if (!texture.is_set()) return;
  if (texture.uv_set < 0 || texture.uv_set >= usage.uv_sets)
    return job_.warn(
        fmt::format("textures are left out where there is no '{}'", uv_set_name(texture.uv_set)));
  const void* source = texture.encoded.get();
  if (!source && texture.path.empty()) source = texture.image.get();
  const auto [known, is_new] = pictures_.try_emplace({texture.path, source});
  if (is_new) known->second = embed(texture);
  const std::optional<Picture> picture = known->second;
  if (!picture) return;

  Json entry;
  (picture->extension ? entry["extensions"][picture->extension] : entry)["source"] = picture->index;
  if (Json sampler = sampler_of(texture); !sampler.is_null())
    entry["sampler"] = document_.add_once("samplers", std::move(sampler));
  Json& use = owner[key] = {{"index", document_.add_once("textures", std::move(entry))}};
  if (texture.uv_set > 0) use["texCoord"] = texture.uv_set;
  if (texture.strength != 1 && std::isfinite(texture.strength)) {
    if (key == "occlusionTexture") use["strength"] = factor(texture.strength);
    if (key.ends_with("ormalTexture")) use["scale"] = texture.strength;
  }
  if (!has_transform(texture)) return;
  Json& transform = use["extensions"]["KHR_texture_transform"];
  if (texture.scale != Vec2::Ones()) transform["scale"] = {texture.scale.x(), texture.scale.y()};
  if (texture.rotation_radians != 0) transform["rotation"] = texture.rotation_radians;
  if (!texture.offset.isZero(0)) transform["offset"] = {texture.offset.x(), texture.offset.y()};
}

std::optional<GlbMaterials::Picture> GlbMaterials::embed(const Texture& texture) {
  const std::string name = texture.encoded ? "an embedded image" : texture.path.string();
  const auto leave_out = [&](std::string_view reason) {
    job_.warn(fmt::format("a texture is left out: {}", reason));
    return std::nullopt;
  };
  std::span<const std::byte> bytes;
  try {
    if (texture.encoded) {
      bytes = std::as_bytes(std::span(*texture.encoded));
    } else if (texture.path.empty()) {
      bytes = document_.keep(encode_png(*texture.image, Channels::needed));
      if (is_too_bright(texture)) job_.warn(clipped_texture_warning);
    } else if (has_ending(texture.path, ".tga") || has_ending(texture.path, ".bmp")) {
      bytes = document_.keep(encode_png(load_image(texture.path, job_.store().limits)));
    } else {
      bytes = document_.keep(read_file(texture.path));
    }
  } catch (const Error& error) {
    return leave_out(error.what());
  }

  const std::string_view data(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const auto* format = std::ranges::find_if(picture_formats, [&](const PictureFormat& each) {
    return data.size() > each.offset && data.substr(each.offset).starts_with(each.signature);
  });
  if (format == picture_formats.end())
    return leave_out(fmt::format("{} is neither PNG nor JPEG", name));
  if (data.rfind(format->ending) == std::string_view::npos)
    return leave_out(fmt::format("{} is cut short", name));
  if (format->extension) document_.require_extension(format->extension);
  Json image{{"bufferView", document_.add_view(bytes, GlbDocument::Content::picture)},
             {"mimeType", format->mime_type}};
  if (!texture.name.empty()) image["name"] = texture.name;
  return Picture{document_.add("images", std::move(image)), format->extension};
}

std::vector<std::size_t> GlbMaterials::finish(const std::vector<std::string>& order) {
  constexpr std::size_t unplaced = no_slot;
  std::vector<std::size_t> places(materials_.size(), unplaced);
  const auto place = [&](std::size_t index) {
    if (places[index] == unplaced)
      places[index] = document_.add("materials", std::move(materials_[index]));
  };
  for (const std::string& name : order) {
    if (const std::optional<std::size_t> index = find(name)) place(*index);
  }
  for (std::size_t index = 0; index < places.size(); ++index) place(index);
  for (auto& [name, index] : by_name_) index = places[index];
  return places;
}

std::optional<std::size_t> GlbMaterials::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace kiln::impl
