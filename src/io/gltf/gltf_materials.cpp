#include "io/gltf/gltf_materials.hpp"

#include "base/text.hpp"
#include "io/import.hpp"

namespace kiln::impl {
namespace {

using TextureCache = std::map<const nlohmann::json*, Texture>;

Texture read_gltf_texture(GltfFile& file, const nlohmann::json& owner, const char* key,
                          TextureCache& cache, Warnings& warnings) {
  if (!owner.contains(key)) return {};
  if (GltfFile::whole(owner[key], "texCoord") != 0 || owner[key].contains("extensions"))
    warnings.push_back(fmt::format("the transform or uv set of a {} was left out", key));
  const nlohmann::json& texture = file.item("textures", owner[key].at("index"));
  if (!texture.contains("source"))
    return warnings.push_back(fmt::format("a {} with no PNG or JPEG image was left out", key)),
           Texture();
  const nlohmann::json& image = file.item("images", texture["source"]);
  if (const auto known = cache.find(&image); known != cache.end()) return known->second;
  Texture& result = cache[&image];
  try {
    const std::string uri = image.value("uri", "");
    const std::optional<std::string> bytes =
        uri.empty() ? std::string(file.view_bytes(image.at("bufferView")))
                    : GltfFile::embedded_bytes(uri);
    if (bytes) result.encoded = std::make_shared<std::string>(*bytes);
    if (!bytes) result.path = file.path_of(uri);
  } catch (const Error& error) {
    warnings.push_back(fmt::format("a {} was left out: {}", key, error.what()));
  }
  return result;
}

}  // namespace

std::vector<GltfLook> read_gltf_materials(GltfFile& file, LoadResult& result) {
  std::vector<GltfLook> looks;
  TextureCache cache;
  for (const nlohmann::json& entry : GltfFile::list(file.root(), "materials")) {
    const nlohmann::json surface = entry.value("pbrMetallicRoughness", nlohmann::json::object());
    const auto colour = surface.value("baseColorFactor", std::array<float, 4>{1, 1, 1, 1});
    const auto texture = [&](const nlohmann::json& owner, const char* key) {
      return read_gltf_texture(file, owner, key, cache, result.warnings);
    };
    const auto extension = [&](const char* path, float fallback) {
      return entry.value(nlohmann::json::json_pointer(path), fallback);
    };
    const Material material{
        .colour = Vec3(colour.data()),
        .alpha = colour[3],
        .emission = Vec3(entry.value("emissiveFactor", std::array<float, 3>{}).data()) *
                    extension("/extensions/KHR_materials_emissive_strength/emissiveStrength", 1),
        .roughness = surface.value("roughnessFactor", 1.0F),
        .metallic = surface.value("metallicFactor", 1.0F),
        .refractive_index = extension("/extensions/KHR_materials_ior/ior", 1.5F),
        .double_sided = entry.value("doubleSided", false),
        .colour_texture = texture(surface, "baseColorTexture"),
        .emission_texture = texture(entry, "emissiveTexture"),
        .normal_texture = texture(entry, "normalTexture")};
    if (surface.contains("metallicRoughnessTexture") || entry.contains("occlusionTexture"))
      result.warnings.emplace_back("metallic-roughness and occlusion textures were left out");

    const std::string mode = entry.value("alphaMode", "OPAQUE");
    GltfLook& look = looks.emplace_back(
        GltfLook{entry.value("name", ""), mode == "BLEND",
                 mode == "MASK" ? entry.value("alphaCutoff", 0.5F) : 0, material.alpha < 1});
    const bool has_textures =
        surface.contains("baseColorTexture") || entry.contains("normalTexture");
    const bool is_plain = colour == std::array<float, 4>{1, 1, 1, 1} &&
                          material.emission.isZero(0) && material.roughness == 1 &&
                          material.metallic == 0 && !material.double_sided;
    if (look.name.empty() && is_plain && !has_textures) continue;
    if (look.name.empty()) look.name = "material";
    while (result.detail.materials().contains(look.name))
      look.name += fmt::format("_{}", looks.size() - 1);
    result.detail.set_material(look.name, material);
  }
  return looks;
}

}  // namespace kiln::impl
