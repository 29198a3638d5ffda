#include "io/houdini/geo_materials.hpp"

#include <nlohmann/json.hpp>

#include "base/texels.hpp"
#include "geo/materials/textures.hpp"
#include "io/base64.hpp"
#include "io/formats.hpp"
#include "io/houdini/geo_compression.hpp"
#include "io/import.hpp"

namespace kiln::impl {
namespace {

/// Calls `visit(key, field)` for each field that is kept as JSON.
template <class MaterialType, class Visit>
void for_each_material_field(MaterialType& material, const Visit& visit) {
  visit("alpha_mode", material.alpha_mode);
  visit("cutoff", material.alpha_cutoff);
  visit("unlit", material.unlit);
  visit("carried", material.carried);
}

template <class TextureType, class Visit>
void for_each_texture_field(TextureType& texture, const Visit& visit) {
  visit("name", texture.name);
  visit("uv_set", texture.uv_set);
  visit("scale_u", texture.scale.x());
  visit("scale_v", texture.scale.y());
  visit("rotation", texture.rotation_radians);
  visit("offset_u", texture.offset.x());
  visit("offset_v", texture.offset.y());
  visit("wrap_u", texture.wrap_u);
  visit("wrap_v", texture.wrap_v);
  visit("magnify", texture.magnify);
  visit("minify", texture.minify);
  visit("strength", texture.strength);
}

/// Whether a material is the same with only what the first tuple holds.
bool needs_details(const Material& material) {
  const Material plain{material.colour,
                       material.alpha,
                       material.emission,
                       material.roughness,
                       material.metallic,
                       material.specular,
                       material.refractive_index,
                       material.double_sided,
                       {material.colour_texture.path},
                       {material.emission_texture.path},
                       {material.normal_texture.path}};
  return plain != material;
}

bool has_floats(const Texture& texture) {
  return !texture.encoded && texture.baked && is_whole(*texture.baked);
}

std::string bytes_of_picture(const Texture& texture) {
  if (texture.encoded) return *texture.encoded;
  if (has_floats(texture)) {
    const std::span bytes = std::as_bytes(std::span(texture.baked->pixels));
    return compress_floats({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  const Array<char> png = encode_png(*texture.image);
  return {png.begin(), png.end()};
}

/// `form` has the width, height and content.
Texture baked_picture(const nlohmann::json& form, std::string_view bytes) {
  FloatImage image{.width = form.at(0), .height = form.at(1), .content = form.at(2)};
  const Array<char> floats = expand_chunks(bytes);
  image.pixels.resize(floats.size() / sizeof(Vec4));
  if (!is_whole(image) || image.content > FloatImage::Content::directx_normals)
    damaged("a picture is damaged");
  std::copy_n(floats.begin(), image.pixels.size() * sizeof(Vec4),
              reinterpret_cast<char*>(image.pixels.data()));
  return {.image = std::make_shared<const Image>(in_eight_bits(image)),
          .baked = std::make_shared<const FloatImage>(std::move(image))};
}

void check_texture(const Texture& texture) {
  const bool is_sound = texture.uv_set >= 0 && texture.uv_set < most_uv_sets &&
                        std::max(texture.wrap_u, texture.wrap_v) <= Wrap::mirror &&
                        std::max(texture.magnify, texture.minify) <= Filtering::linear_linear;
  if (!is_sound) damaged("the material table is damaged");
}

}  // namespace

std::vector<std::string> GeoMaterialWriter::details_of(const MaterialTable& table) {
  if (std::ranges::none_of(table, [](const auto& entry) { return needs_details(entry.second); }))
    return {};
  std::vector<std::string> strings(1);
  const auto describe = [&](const Texture& texture) {
    nlohmann::json json;
    if (!texture.is_set()) return json;
    for_each_texture_field(texture, [&](const char* key, const auto& field) { json[key] = field; });
    if (!texture.encoded && !texture.path.empty()) {
      json["path"] =
          absolute(texture.path).lexically_normal().lexically_proximate(folder_).generic_string();
      return json;
    }
    const void* source =
        texture.encoded ? static_cast<const void*>(texture.encoded.get()) : texture.image.get();
    const auto [entry, is_new] = pictures_.try_emplace(source, pictures_.size());
    if (is_new) strings.push_back(to_base64(bytes_of_picture(texture)));
    if (has_floats(texture))
      json["floats"] = {texture.baked->width, texture.baked->height, texture.baked->content};
    json["picture"] = entry->second;
    return json;
  };

  nlohmann::json all;
  for (const auto& [name, material] : table) {
    nlohmann::json& json = all.emplace_back();
    for_each_material_field(material,
                            [&](const char* key, const auto& field) { json[key] = field; });
    for_each_texture(
        material, [&](const Texture& texture) { json["textures"].push_back(describe(texture)); });
    for (const auto& entry : material.extra_textures) json["extra_slots"].push_back(entry.first);
  }
  strings[0] = all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return strings;
}

void GeoMaterialReader::add_details(std::span<const std::string_view> strings,
                                    MaterialTable& table) try {
  if (strings.empty()) return;
  for (const std::string_view text : strings.subspan(1)) {
    std::optional<std::string> bytes = from_base64(text);
    if (!bytes) damaged("a picture is damaged");
    pictures_.push_back({.encoded = std::make_shared<const std::string>(std::move(*bytes))});
  }
  const auto read = [&](const nlohmann::json& json, Texture& texture) {
    if (json.is_null()) return;
    for_each_texture_field(texture,
                           [&](const char* key, auto& field) { json.at(key).get_to(field); });
    check_texture(texture);
    if (json.contains("path") && texture.path.empty())
      texture.path = (folder_ / json["path"].get<std::string>()).lexically_normal();
    if (!json.contains("picture")) return;
    if (json["picture"].get<std::size_t>() >= pictures_.size()) damaged("a picture is missing");
    Texture& picture = pictures_[json["picture"].get<std::size_t>()];
    if (json.contains("floats") && picture.encoded)
      picture = baked_picture(json["floats"], *picture.encoded);
    texture.encoded = picture.encoded;
    texture.image = picture.image;
    texture.baked = picture.baked;
  };

  const nlohmann::json all = nlohmann::json::parse(strings[0]);
  std::size_t number = 0;
  for (auto& [name, material] : table) {
    const nlohmann::json& json = all.at(number++);
    for_each_material_field(material,
                            [&](const char* key, auto& field) { json.at(key).get_to(field); });
    if (material.alpha_mode > AlphaMode::blend) damaged("the material table is damaged");
    const nlohmann::json& textures = json.at("textures");
    for (const std::string& slot : json.value("extra_slots", std::vector<std::string>()))
      material.extra_textures[slot];
    const std::size_t named = core_textures.size() + material.extra_textures.size();
    material.carried_textures.resize(std::max(textures.size(), named) - named);
    std::size_t slot = 0;
    for_each_texture(material, [&](Texture& texture) { read(textures.at(slot++), texture); });
  }
} catch (const nlohmann::json::exception& error) {
  damaged("the material table is damaged: {}", json_complaint(error));
}

}  // namespace kiln::impl
