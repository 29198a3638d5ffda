#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "geo/attributes/standard.hpp"

namespace kiln::impl {

/// The member of a material's extras that has its extra textures, by name.
inline constexpr const char* gltf_extra_textures = "extraTextures";

/// Empty for what is not read. Kiln numbers its sets from 1, and leaves the first bare.
inline std::string name_for_semantic(const std::string& semantic) {
  if (semantic == "NORMAL") return standard::normal;
  if (semantic == "TANGENT") return standard::tangent;
  for (const auto& [prefix, name] : {std::pair<std::string, std::string>("TEXCOORD_", standard::uv),
                                     {"COLOR_", standard::colour}}) {
    const char set = semantic.empty() ? ' ' : semantic.back();
    if (set >= '0' && set <= '8' && semantic == prefix + set)
      return set == '0' ? name : name + static_cast<char>(set + 1);
  }
  if (!semantic.starts_with('_') || semantic == "_P") return "";
  std::string name = semantic.substr(1);
  if (std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; }))
    std::ranges::transform(name, name.begin(), to_lower);
  return name == standard::name || name == standard::material || name == standard::blend
             ? '_' + name
             : name;
}

/// What is left of some text once it is in a glTF file, which holds only UTF-8.
inline std::string as_json_text(const std::string& text) {
  return nlohmann::json::parse(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

/// glTF's numbers for the values of Wrap and of Filtering, in their orders.
inline constexpr std::array gltf_wraps{10497, 33071, 33648};
inline constexpr std::array gltf_filters{0, 9728, 9729, 9984, 9985, 9986, 9987};

/// The semantics that a morph target may have, and the attributes that they change.
inline constexpr std::array<std::pair<const char*, const char*>, 3> morph_semantics{
    {{"POSITION", standard::position},
     {"NORMAL", standard::normal},
     {"TANGENT", standard::tangent}}};

/// The attribute with what a target adds to another, such as "morph0_P".
inline std::string morph_name(std::size_t target, std::string_view changed) {
  return "morph" + std::to_string(target) + '_' + std::string(changed);
}

/// The target that such a name is of.
inline std::optional<std::size_t> morph_target_of(std::string_view name) {
  std::size_t target = 0;
  if (!name.starts_with("morph")) return std::nullopt;
  std::from_chars(name.data() + 5, name.data() + name.size(), target);
  const auto is_it = [&](const auto& semantic) {
    return name == morph_name(target, semantic.second);
  };
  return std::ranges::any_of(morph_semantics, is_it) ? std::optional(target) : std::nullopt;
}

/// For an attribute that glTF has no name for. Capitals are the custom, and readers undo them; a
/// name that has some of its own keeps its case. Bytes that are not UTF-8 are spelt out.
inline std::string semantic_for_name(const std::string& name) {
  std::string semantic = '_' + (as_json_text(name) == name ? name : printable(name));
  if (std::ranges::all_of(semantic, [](char c) { return to_lower(c) == c; })) {
    for (char& c : semantic) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return semantic;
}

}  // namespace kiln::impl
