#include "io/gltf/read/gltf_materials.hpp"

#include <bitset>
#include <set>

#include "base/text.hpp"
#include "geo/edit/namesakes.hpp"
#include "geo/materials/textures.hpp"
#include "io/gltf/carried.hpp"
#include "io/gltf/semantics.hpp"
#include "io/import.hpp"

namespace kiln::impl {
namespace {

class GltfMaterialReader {
 public:
  using Json = nlohmann::json;

  GltfMaterialReader(const GltfFile& file, const LoadOptions& options, Warnings& warnings)
      : file_(file), options_(options), warnings_(warnings) {}

  GltfLook read(const Json& entry) {
    const Json& surface = GltfFile::object(entry, "pbrMetallicRoughness");
    const auto colour = surface.value("baseColorFactor", std::array<float, 4>{1, 1, 1, 1});
    const auto extension = [&](const char* name, const char* key, float fallback) {
      const Json* own = GltfFile::extension(entry, name);
      return own ? own->value(key, fallback) : fallback;
    };
    const std::string mode = entry.value("alphaMode", "OPAQUE");
    Material material{
        .colour = Vec3(colour.data()),
        .alpha = colour[3],
        .emission = Vec3(entry.value("emissiveFactor", std::array<float, 3>{}).data()) *
                    extension("KHR_materials_emissive_strength", "emissiveStrength", 1),
        .roughness = surface.value("roughnessFactor", 1.0F),
        .metallic = surface.value("metallicFactor", 1.0F),
        .refractive_index = extension("KHR_materials_ior", "ior", 1.5F),
        .double_sided = entry.value("doubleSided", false),
        .colour_texture = texture(surface, "baseColorTexture"),
        .emission_texture = texture(entry, "emissiveTexture"),
        .normal_texture = texture(entry, "normalTexture"),
        .metallic_roughness_texture = texture(surface, "metallicRoughnessTexture"),
        .occlusion_texture = texture(entry, "occlusionTexture"),
        .alpha_mode = mode == "BLEND"  ? AlphaMode::blend
                      : mode == "MASK" ? AlphaMode::mask
                                       : AlphaMode::opaque,
        .alpha_cutoff = entry.value("alphaCutoff", 0.5F),
        .unlit = GltfFile::extension(entry, "KHR_materials_unlit") != nullptr};

    const std::string given = entry.value("name", "");
    const std::string name =
        free_name(given.empty() ? "material" : given, names_.size(),
                  [&](const std::string& each) { return !names_.contains(each); });
    // An author's own metallic-roughness textures are better than a conversion.
    const Json* glossy = GltfFile::extension(entry, "KHR_materials_pbrSpecularGlossiness");
    if (glossy && !material.metallic_roughness_texture.is_set())
      read_glossiness(*glossy, name, material);
    carry_rest(entry, options_.scene && name != given, material);

    // Kiln writes this one for primitives that have none.
    if (!options_.scene && given.empty() && stands_for_none(material)) return {"", material};
    names_.insert(name);
    return {name, std::move(material)};
  }

 private:
  bool stands_for_none(Material material) const {
    const bool is_ours = file_.root()["asset"].value("generator", "") == "Kiln";
    if (!is_ours && material.alpha_mode == AlphaMode::opaque) return false;
    material.alpha_mode = Material().alpha_mode;
    material.alpha_cutoff = Material().alpha_cutoff;
    return material == Material();
  }

  void read_glossiness(const Json& glossy, const std::string& name, Material& material) {
    const auto diffuse = glossy.value("diffuseFactor", std::array<float, 4>{1, 1, 1, 1});
    material.colour = Vec3(diffuse.data());
    material.alpha = diffuse[3];
    material.colour_texture = texture(glossy, "diffuseTexture");
    const SpecularGlossiness source{
        Vec3(glossy.value("specularFactor", std::array<float, 3>{1, 1, 1}).data()),
        glossy.value("glossinessFactor", 1.0F), texture(glossy, "specularGlossinessTexture")};
    const auto [known, is_new] = converted_.try_emplace(json_text(glossy), material);
    if (is_new) convert_glossiness(source, name, options_.limits, known->second, warnings_);
    const Material& result = known->second;
    material.colour = result.colour;
    material.metallic = result.metallic;
    material.roughness = result.roughness;
    material.colour_texture = result.colour_texture;
    material.metallic_roughness_texture = result.metallic_roughness_texture;
  }

  void carry_rest(const Json& entry, bool keeps_name, Material& material) {
    Json rest = Json::object();
    if (entry.contains("extras")) rest["extras"] = entry["extras"];
    if (entry.contains("extras") && entry["extras"].contains(gltf_extra_textures)) {
      const Json& slots = GltfFile::object(entry["extras"], gltf_extra_textures);
      for (const auto& slot : slots.items())
        material.extra_textures[slot.key()] = texture(slots, slot.key().c_str());
      rest["extras"].erase(gltf_extra_textures);
      if (rest["extras"].empty()) rest.erase("extras");
    }
    if (keeps_name) rest["name"] = entry.value("name", "");
    for (const auto& item : GltfFile::object(entry, "extensions").items()) {
      const bool is_read = item.key() == "KHR_materials_emissive_strength" ||
                           item.key() == "KHR_materials_unlit" ||
                           item.key() == "KHR_materials_pbrSpecularGlossiness";
      if (!is_read) carry_textures(rest["extensions"][item.key()] = item.value(), material);
    }
    if (!rest.empty()) material.carried = json_text(rest);
  }

  /// Replaces each reference to a texture by its place among the material's carried ones.
  void carry_textures(Json& value, Material& material) {
    if (!value.is_object()) return;
    for (auto item = value.begin(); item != value.end();) {
      if (!item.key().ends_with("Texture") || !item->contains("index")) {
        if (item.key() != "extras") carry_textures(*item, material);
        ++item;
      } else if (const Texture own = texture(value, item.key().c_str()); own.is_set()) {
        *item++ = {{"index", material.carried_textures.size()}};
        material.carried_textures.push_back(own);
      } else {
        item = value.erase(item);
      }
    }
  }

  Texture texture(const Json& owner, const char* key) {
    if (!owner.contains(key)) return {};
    const Json& use = owner[key];
    const Json& entry = file_.item("textures", use.at("index"));
    Texture result = picture(entry, key);
    if (!result.is_set()) return {};

    std::size_t set = GltfFile::whole(use, "texCoord");
    if (const Json* transform = GltfFile::extension(use, "KHR_texture_transform")) {
      set = GltfFile::whole(*transform, "texCoord", set);
      result.scale = Vec2(transform->value("scale", std::array<float, 2>{1, 1}).data());
      result.offset = Vec2(transform->value("offset", std::array<float, 2>{}).data());
      result.rotation_radians = transform->value("rotation", 0.0F);
    }
    if (set >= most_uv_sets) return leave_out(key, fmt::format("it reads TEXCOORD_{}", set));
    result.uv_set = static_cast<int>(set);
    result.strength = use.value("scale", use.value("strength", 1.0F));

    if (!entry.contains("sampler")) return result;
    const Json& sampler = file_.item("samplers", entry["sampler"]);
    const auto place_in = [&](const auto& codes, const char* name) {
      return (std::ranges::find(codes, sampler.value(name, 0)) - codes.begin()) %
             codes.size();  // 0 if it is not there.
    };
    result.wrap_u = static_cast<Wrap>(place_in(gltf_wraps, "wrapS"));
    result.wrap_v = static_cast<Wrap>(place_in(gltf_wraps, "wrapT"));
    result.magnify = static_cast<Filtering>(place_in(gltf_filters, "magFilter"));
    result.minify = static_cast<Filtering>(place_in(gltf_filters, "minFilter"));
    return result;
  }

  Texture leave_out(const char* key, std::string_view reason) {
    warnings_.push_back(fmt::format("a {} was left out: {}", excerpt(key), reason));
    return {};
  }

  /// A texture with only its picture.
  Texture picture(const Json& entry, const char* key) {
    const Json* source = entry.contains("source") ? &entry["source"] : nullptr;
    for (const auto& item : GltfFile::object(entry, "extensions").items()) {
      if (!item.value().contains("source")) continue;
      if (source) {
        warnings_.push_back(fmt::format(
            "pictures of {} were left out where there is another to use", excerpt(item.key())));
      } else {
        source = &item.value()["source"];
      }
    }
    if (!source) return leave_out(key, "it has no picture");
    const Json& image = file_.item("images", *source);
    if (const auto known = pictures_.find(&image); known != pictures_.end()) return known->second;
    Texture& result = pictures_[&image];
    try {
      const std::string_view uri =
          image.contains("uri") ? std::string_view(image["uri"].get_ref<const std::string&>()) : "";
      if (uri.empty()) {
        const std::string_view bytes = file_.view_bytes(image.at("bufferView"));
        std::shared_ptr<const std::string>& shared = views_[{bytes.data(), bytes.size()}];
        if (!shared) shared = std::make_shared<std::string>(bytes);
        result.encoded = shared;
      } else if (std::optional<std::string> bytes = GltfFile::embedded_bytes(uri)) {
        result.encoded = std::make_shared<std::string>(std::move(*bytes));
      } else {
        result.path = file_.path_of(uri);
      }
      result.name = image.value("name", "");
    } catch (const Error& error) {
      leave_out(key, error.what());
    }
    return result;
  }

  const GltfFile& file_;
  const LoadOptions& options_;
  Warnings& warnings_;
  std::set<std::string> names_;
  std::map<const Json*, Texture> pictures_;
  std::map<std::pair<const char*, std::size_t>, std::shared_ptr<const std::string>> views_;
  std::map<std::string, Material> converted_;
};

/// For each material, the sets of coordinates that are whole numbers in all of its primitives.
std::vector<std::bitset<most_uv_sets>> find_quantised_sets(const GltfFile& file,
                                                           std::size_t materials) {
  std::vector<std::bitset<most_uv_sets>> sets(materials, ~std::bitset<most_uv_sets>());
  for (const nlohmann::json& mesh : GltfFile::list(file.root(), "meshes")) {
    for (const nlohmann::json& primitive : GltfFile::list(mesh, "primitives")) {
      if (!primitive.contains("material")) continue;
      const nlohmann::json& attributes = primitive.at("attributes");
      for (std::size_t set = 0; set < most_uv_sets; ++set) {
        const std::string semantic = fmt::format("TEXCOORD_{}", set);
        if (attributes.contains(semantic) &&
            GltfAccessor(file.item("accessors", attributes[semantic])).type == RawType::f32)
          sets[file.index_in("materials", primitive["material"])][set] = false;
      }
    }
  }
  return sets;
}

/// gltfpack stores coordinates as small whole numbers, and has each texture's transform restore
/// them. Where all the textures on a set agree, the transform belongs to the coordinates.
void lift_uv_map(GltfLook& look, int set) {
  std::vector<Texture*> textures;
  for_each_texture(look.material, [&](Texture& each) {
    if (each.is_set() && each.uv_set == set) textures.push_back(&each);
  });
  if (textures.empty() || !has_transform(*textures[0])) return;
  const Texture map{.scale = textures[0]->scale, .offset = textures[0]->offset};
  const auto agrees = [&](const Texture* each) {
    return each->scale == map.scale && each->offset == map.offset && each->rotation_radians == 0;
  };
  if (!std::ranges::all_of(textures, agrees)) return;
  look.uv_maps[set] = map;
  for (Texture* each : textures) {
    each->scale.setOnes();
    each->offset.setZero();
  }
}

}  // namespace

std::vector<GltfLook> read_gltf_materials(const GltfFile& file, const LoadOptions& options,
                                          Warnings& warnings) {
  GltfMaterialReader reader(file, options, warnings);
  std::vector<GltfLook> looks;
  for (const nlohmann::json& entry : GltfFile::list(file.root(), "materials"))
    looks.push_back(reader.read(entry));

  const bool may_change =
      options.scene && (file.uses(variants_extension) || file.uses(pointer_extension));
  if (!file.uses("KHR_mesh_quantization") || may_change) return looks;
  const auto quantised = find_quantised_sets(file, looks.size());
  for (std::size_t i = 0; i < looks.size(); ++i) {
    for (int set = 0; set < most_uv_sets; ++set) {
      if (quantised[i][set]) lift_uv_map(looks[i], set);
    }
  }
  return looks;
}

}  // namespace kiln::impl
