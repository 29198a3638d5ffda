// Material libraries go through the same Scanner as geometry, because tinyobjloader's reader loses
// the first material after a byte-order mark, reads "0,8" as 0 and makes a material with no `Kd`
// black. It still parses the options of texture statements.

#include "io/obj/mtl.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <tiny_obj_loader.h>

#include "base/fail.hpp"
#include "io/file.hpp"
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
constexpr std::array<MtlField<Texture>, 3> texture_fields{{{"map_Kd", &Material::colour_texture},
                                                           {"map_Ke", &Material::emission_texture},
                                                           {"norm", &Material::normal_texture}}};

/// `Ns` is this times the square of one less the roughness, as in Blender.
constexpr float sharpest_highlight = 1000;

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

  void read_texture(std::string_view keyword, Texture& texture) {
    std::string name;
    tinyobj::texture_option_t options{};
    std::fill_n(options.scale, 3, 1);
    if (!tinyobj::ParseTextureNameAndOption(&name, &options, std::string(in_.name()).c_str()))
      return;
    texture.path = path_beside(path_, name).lexically_normal();
    if (options.scale[0] != 1 || options.scale[1] != 1 || options.origin_offset[0] != 0 ||
        options.origin_offset[1] != 0) {
      in_.refuse_word(keyword.data(), "is kept without its scale and offset");
    }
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
      if (keyword == name) return read_texture(keyword, material_->*field);
    }
    read_older_statement(keyword);
  }

  /// `Tr` and `Ns` yield to `d` and `Pr`. Ambient light and the lighting model belong to a
  /// renderer, and `Tf` only repeats the transparency.
  void read_older_statement(std::string_view keyword) {
    if (keyword == "map_Bump") {  // Blender's spelling of a normal map.
      read_texture(keyword, material_->normal_texture);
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
  for (const auto& [keyword, field] : texture_fields) {
    const std::filesystem::path& path = (material.*field).path;
    if (path.empty()) continue;
    const std::string relative =
        absolute(path).lexically_normal().lexically_proximate(folder).generic_string();
    // A name that starts with a dash would be read as an option.
    text += fmt::format("{} {}{}\n", keyword, relative.starts_with('-') ? "./" : "",
                        writable_name(relative, true));
  }
  return text + "\n";
}

}  // namespace kiln::impl
