#include "io/gltf/glb_materials.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "io/formats.hpp"

namespace kiln::impl {
namespace {

/// glTF's factors are 0 to 1. NaN becomes 0.
float factor(float value) {
  return value > 0 ? std::min(value, 1.0F) : 0;
}

}  // namespace

std::size_t GlbMaterials::index_of(std::string_view name, const MaterialUsage& usage) {
  if (const auto known = materials_.find({name, usage}); known != materials_.end())
    return known->second;
  const MaterialTable& table = *job_.store().materials;
  const auto found = table.find(name);
  const Material material = found == table.end() ? Material() : found->second;
  const Vec3 colour = material.colour.unaryExpr(&factor);

  GlbDocument::Json json;
  if (!name.empty()) json["name"] = name;
  GlbDocument::Json& surface = json["pbrMetallicRoughness"];
  surface["baseColorFactor"] = {colour.x(), colour.y(), colour.z(), factor(material.alpha)};
  surface["metallicFactor"] = factor(material.metallic);
  surface["roughnessFactor"] = factor(material.roughness);
  attach(material.colour_texture, usage.has_uvs, surface, "baseColorTexture");
  attach(material.emission_texture, usage.has_uvs, json, "emissiveTexture");
  attach(material.normal_texture, usage.has_uvs, json, "normalTexture");
  if (const float strength = material.emission.maxCoeff(); strength > 0) {
    const Vec3 emission = (material.emission / std::max(strength, 1.0F)).unaryExpr(&factor);
    json["emissiveFactor"] = {emission.x(), emission.y(), emission.z()};
    if (strength > 1 && std::isfinite(strength)) {
      constexpr const char* extension = "KHR_materials_emissive_strength";
      json["extensions"][extension]["emissiveStrength"] = strength;
      document_.root()["extensionsUsed"] = {extension};
    }
  }
  if (material.double_sided) json["doubleSided"] = true;
  if (usage.blends.value_or(usage.cutoff == 0 && (material.alpha < 1 || usage.has_vertex_alpha))) {
    json["alphaMode"] = "BLEND";
  } else if (usage.cutoff > 0) {
    json["alphaMode"] = "MASK";
    json["alphaCutoff"] = usage.cutoff;
  }
  return materials_[{name, usage}] = document_.add("materials", std::move(json));
}

void GlbMaterials::attach(const Texture& texture, bool has_uvs, GlbDocument::Json& owner,
                          const char* key) {
  const void* source = texture.encoded.get();
  if (!source && texture.path.empty()) source = texture.image.get();
  if (!source && texture.path.empty()) return;
  if (!has_uvs) return job_.warn("textures are left out where there is no 'uv'");
  const auto [entry, is_new] = textures_.try_emplace({texture.path, source});
  if (is_new) entry->second = embed(texture);
  if (const std::optional<std::size_t> index = entry->second) owner[key]["index"] = *index;
}

std::optional<std::size_t> GlbMaterials::embed(const Texture& texture) {
  const std::string name = texture.encoded ? "an embedded image" : texture.path.string();
  const auto leave_out = [&](std::string_view reason) {
    job_.warn(fmt::format("a texture is left out: {}", reason));
    return std::nullopt;
  };
  Array<char> bytes;
  try {
    if (texture.encoded) {
      bytes.assign(texture.encoded->begin(), texture.encoded->end());
    } else if (texture.path.empty()) {
      bytes = encode_png(*texture.image);
    } else if (has_ending(texture.path, ".tga") || has_ending(texture.path, ".bmp")) {
      bytes = encode_png(load_image(texture.path, job_.store().limits));
    } else {
      bytes = read_file(texture.path);
    }
  } catch (const Error& error) {
    return leave_out(error.what());
  }
  const std::string_view start(bytes.data(), bytes.size());
  const bool is_png = start.starts_with("\x89PNG\r\n\x1A\n");
  if (!is_png && !start.starts_with("\xFF\xD8\xFF")) {
    return leave_out(fmt::format("{} is neither PNG nor JPEG", name));
  }
  if (start.rfind(is_png ? "IEND" : "\xFF\xD9") == std::string_view::npos)
    return leave_out(fmt::format("{} is cut short", name));
  const std::size_t view = document_.add_view(std::move(bytes), GlbDocument::Target::none);
  const std::size_t image = document_.add(
      "images", {{"bufferView", view}, {"mimeType", is_png ? "image/png" : "image/jpeg"}});
  return document_.add("textures", {{"source", image}});
}

}  // namespace kiln::impl
