// Material libraries go through the same Scanner as geometry, because tinyobjloader's reader loses
// the first material after a byte-order mark, reads "0,8" as 0 and makes a material with no `Kd`
// black. It still parses the options of texture statements.

#include "io/obj/mtl.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/ranges.h>
#include <tiny_obj_loader.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/materials/textures.hpp"
#include "io/file.hpp"
#include "io/images/texture_files.hpp"
#include "io/obj/obj_text.hpp"

namespace kiln::impl {
namespace {

template <class T>
using MtlField = std::pair<std::string_view, T Material::*>;

constexpr std::array<MtlField<Vec3>, 3> colour_fields{
    {{"Kd", &Material::colour}, {"Ks", &Material::specular}, {"Ke", &Material::emission}}};
constexpr std::array<MtlField<float>, 4> number_fields{{{"d", &Material::alpha},
                                                        {"Ni", &Material::refractive_index},
                                                        {"Pr", &Material::roughness},
                                                        {"Pm", &Material::metallic}}};
constexpr std::array<MtlField<Texture>, 3> texture_fields{
    {{"map_Kd", &Material::colour_texture},
     {"map_Ke", &Material::emission_texture},
     {"map_Bump", &Material::normal_texture}}};

/// `Ns` is this times the square of one less the roughness, as in Blender.
constexpr float sharpest_highlight = 1000;

/// A library measures a texture's offset from the bottom, and a Texture from the top. This turns
/// either into the other.
Vec2 other_offset(const Vec2& offset, const Vec2& scale) {
  return {offset.x(), 1 - scale.y() - offset.y()};
}

/// A statement that names a texture, or nothing if it has no file.
std::string format_texture(std::string_view keyword, const Texture& texture,
                           const std::filesystem::path& folder) {
  if (texture.path.empty()) return "";
  std::string text(keyword);
  if (texture.strength != 1) text += fmt::format(" -bm {}", texture.strength);
  if (texture.wrap_u == Wrap::clamp && texture.wrap_v == Wrap::clamp) text += " -clamp on";
  if (const Vec2 offset = other_offset(texture.offset, texture.scale); !offset.isZero(1e-7F))
    text += fmt::format(" -o {} {} 0", offset.x(), offset.y());
  if (texture.scale != Vec2::Ones())
    text += fmt::format(" -s {} {} 1", texture.scale.x(), texture.scale.y());
  const std::string relative =
      absolute(texture.path).lexically_normal().lexically_proximate(folder).generic_string();
  // A name that starts with a dash would be read as an option.
  return fmt::format("{} {}{}\n", text, relative.starts_with('-') ? "./" : "",
                     writable_name(relative, true));
}

class MtlReader {
 public:
  MtlReader(const std::filesystem::path& path, MaterialTable& materials, Warnings& warnings)
      : path_(absolute(path)),
        file_(path),
        in_(file_.chars()),
        materials_(materials),
        warnings_(warnings) {}

  void run() {
    join_statements(file_.chars());
    for (; !in_.is_done(); in_.next_line()) {
      if (!in_.has_more()) continue;
      try {
        read_statement(in_.word());
      } catch (const BadStatement& bad) {
        // A file of something else must not turn into a warning for every line.
        const auto [fault, is_new] =
            faults_.try_emplace(faults_.size() < 16 ? bad.reason : "more faults", bad.place, 0);
        ++fault->second.second;
      }
    }
    for (const auto& [reason, where] : faults_) {
      warnings_.push_back(fmt::format("{}: {}; lines concerned: {}", file_.locate(where.first),
                                      reason, where.second));
    }
  }

 private:
  float read_number(std::string_view keyword) { return read_colour(keyword).x(); }

  /// One number stands for all three.
  Vec3 read_colour(std::string_view keyword) {
    std::array<float, 3> v{};
    const std::size_t count = in_.numbers(v);
    if (count == 0 || count == 2) in_.refuse_word(keyword.data(), "has the wrong count of numbers");
    return count == 1 ? Vec3::Constant(v[0]) : Vec3(v[0], v[1], v[2]);
  }

  void read_texture(Texture& texture) {
    std::string name;
    tinyobj::texture_option_t options{};
    std::fill_n(options.scale, 3, 1);
    options.bump_multiplier = 1;
    if (!tinyobj::ParseTextureNameAndOption(&name, &options, std::string(in_.name()).c_str()))
      return;
    texture = {.path = path_beside(path_, name).lexically_normal(), .scale = Vec2(options.scale)};
    texture.offset = other_offset(Vec2(options.origin_offset), texture.scale);
    if (options.clamp) texture.wrap_u = texture.wrap_v = Wrap::clamp;
    if (&texture == &material_->normal_texture) texture.strength = options.bump_multiplier;
  }

  void read_statement(std::string_view keyword) {
    if (keyword == "newmtl") {
      material_ = &(materials_[std::string(in_.name())] = {});
      has_alpha_ = has_roughness_ = false;
      return;
    }
    if (!material_) in_.refuse_word(keyword.data(), "comes before any 'newmtl'");
    if (keyword == "map_Ke" && material_->emission.isZero(0)) material_->emission.setOnes();
    has_alpha_ |= keyword == "d";
    has_roughness_ |= keyword == "Pr";
    for (const auto& [name, field] : colour_fields) {
      if (keyword == name) return void(material_->*field = read_colour(keyword));
    }
    for (const auto& [name, field] : number_fields) {
      if (keyword == name) return void(material_->*field = read_number(keyword));
    }
    for (const auto& [name, field] : texture_fields) {
      if (keyword == name) return read_texture(material_->*field);
    }
    read_older_statement(keyword);
  }

  /// `Tr` and `Ns` yield to `d` and `Pr`. Ambient light and the lighting model belong to a
  /// renderer, and `Tf` only repeats the transparency.
  void read_older_statement(std::string_view keyword) {
    if (keyword == "norm" || keyword == "map_bump") {
      read_texture(material_->normal_texture);
    } else if (keyword == "map_d") {
      Texture alpha;
      read_texture(alpha);
      if (alpha.path != material_->colour_texture.path)
        in_.refuse_word(keyword.data(), "was left out, since it is not the 'map_Kd' before it");
      material_->alpha_mode = AlphaMode::blend;
    } else if (keyword == "Tr") {
      if (!has_alpha_) material_->alpha = 1 - read_number(keyword);
    } else if (keyword == "Ns") {
      const float sharpness = std::clamp(read_number(keyword) / sharpest_highlight, 0.0F, 1.0F);
      if (!has_roughness_) material_->roughness = 1 - std::sqrt(sharpness);
    } else if (keyword != "Ka" && keyword != "illum" && keyword != "Tf") {
      in_.refuse_word(keyword.data(), "is not supported and was left out");
    }
  }

  std::filesystem::path path_;
  ObjText file_;
  Scanner in_;
  MaterialTable& materials_;
  Warnings& warnings_;
  Material* material_ = nullptr;
  bool has_alpha_ = false;
  bool has_roughness_ = false;
  std::map<std::string, std::pair<const char*, std::size_t>> faults_;  // First place, and count.
};

}  // namespace

bool read_mtl(const std::filesystem::path& path, MaterialTable& materials, Warnings& warnings) {
  try {
    MtlReader(path, materials, warnings).run();
    return true;
  } catch (const Error& error) {
    warnings.push_back(fmt::format("{}; its materials keep only their names", error.what()));
    return false;
  }
}

std::string format_mtl(std::string_view name, const Material& material,
                       const std::filesystem::path& folder) {
  const float smoothness = 1 - material.roughness;
  std::string text =
      fmt::format("newmtl {}\nNs {}\n", name, sharpest_highlight * smoothness * smoothness);
  for (const auto& [keyword, field] : colour_fields) {
    const Vec3& colour = material.*field;
    text += fmt::format("{} {} {} {}\n", keyword, colour.x(), colour.y(), colour.z());
  }
  for (const auto& [keyword, field] : number_fields)
    text += fmt::format("{} {}\n", keyword, material.*field);
  for (const auto& [keyword, field] : texture_fields)
    text += format_texture(keyword, material.*field, folder);
  if (material.alpha_mode >= AlphaMode::mask)
    text += format_texture("map_d", material.colour_texture, folder);
  return text + "\n";
}

void warn_of_mtl_losses(Export& job) {
  for (const auto& [name, material] : *job.store().materials) {
    std::set<std::string_view> lost;
    for (const auto& [keyword, field] : texture_fields) {
      const Texture& texture = material.*field;
      if (texture.is_set() && texture.path.empty())
        job.warn(fmt::format("a texture of '{}' is left out: it has no file", excerpt(name)));
      if (texture.path.empty()) continue;
      if (texture.uv_set != 0) lost.insert("a texture's UV set");
      if (texture.rotation_radians != 0) lost.insert("a texture's rotation");
      if (texture.wrap_u != texture.wrap_v || texture.wrap_u == Wrap::mirror)
        lost.insert("a texture's wrapping");
    }
    if (material.metallic_roughness_texture.is_set()) lost.insert("the metallic-roughness texture");
    if (material.occlusion_texture.is_set()) lost.insert("the occlusion texture");
    for_each_texture(material, [&](const Texture& texture) {
      if (is_too_bright(texture)) job.warn(clipped_texture_warning);
    });
    if (!material.extra_textures.empty()) lost.insert("the names of its extra textures");
    if (material.alpha_mode == AlphaMode::mask) lost.insert("the alpha cutoff");
    if (material.unlit) lost.insert("that it is unlit");
    if (material.carried.find("\"extensions\"") != std::string::npos)
      lost.insert("its glTF extensions");
    if (!lost.empty())
      job.warn(
          fmt::format("left out of the material '{}': {}", excerpt(name), fmt::join(lost, ", ")));
  }
}

}  // namespace kiln::impl
