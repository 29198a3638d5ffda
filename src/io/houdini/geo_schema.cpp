#include "io/houdini/geo_schema.hpp"

#include <charconv>

#include "geo/store/edges.hpp"
#include "io/import.hpp"

namespace kiln::impl {
namespace {

constexpr std::array material_textures{&Material::colour_texture, &Material::emission_texture,
                                       &Material::normal_texture};
constexpr std::string_view double_sided_word = "double_sided";
constexpr std::size_t strings_a_material = 2 + material_textures.size();

std::vector<float*> numbers_of(Material& material) {
  std::vector<float*> numbers{&material.alpha, &material.roughness, &material.metallic,
                              &material.refractive_index};
  for (Vec3* colour : {&material.colour, &material.emission, &material.specular}) {
    for (float& channel : *colour) numbers.push_back(&channel);
  }
  return numbers;
}

}  // namespace

std::vector<std::string> materials_as_strings(const MaterialTable& table,
                                              const std::filesystem::path& folder) {
  std::vector<std::string> strings;
  for (auto [name, material] : table) {
    strings.push_back(name);
    std::string& numbers = strings.emplace_back();
    for (const float* number : numbers_of(material)) numbers += fmt::format("{} ", *number);
    if (material.double_sided) numbers += double_sided_word;
    for (const auto texture : material_textures) {
      const std::filesystem::path& path = (material.*texture).path;
      strings.push_back(
          path.empty()
              ? ""
              : absolute(path).lexically_normal().lexically_proximate(folder).generic_string());
    }
  }
  return strings;
}

MaterialTable materials_from_strings(std::span<const std::string_view> strings,
                                     const std::filesystem::path& folder) {
  if (strings.size() % strings_a_material != 0) damaged("the material table is damaged");
  MaterialTable table;
  for (; !strings.empty(); strings = strings.subspan(strings_a_material)) {
    Material& material = table[std::string(strings[0])];
    const char* place = strings[1].data();
    const char* end = place + strings[1].size();
    for (float* number : numbers_of(material)) {
      const auto [stop, error] = std::from_chars(place, end, *number);
      if (error != std::errc() || stop == end) damaged("the material table is damaged");
      place = stop + 1;
    }
    material.double_sided = std::string_view(place, end) == double_sided_word;
    for (std::size_t i = 0; i < material_textures.size(); ++i) {
      if (!strings[2 + i].empty())
        (material.*material_textures[i]).path = (folder / strings[2 + i]).lexically_normal();
    }
  }
  return table;
}

SlotSet edges_joining(const Store& store, std::span<const std::uint32_t> ends) {
  SlotSet edges;
  for (std::size_t i = 0; i + 1 < ends.size(); i += 2)
    for_each_edge_between(store, ends[i], ends[i + 1],
                          [&](std::uint32_t edge) { edges.set(edge, true); });
  return edges;
}

}  // namespace kiln::impl
