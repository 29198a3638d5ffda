#include <kiln/ops/attributes.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/materials/textures.hpp"

namespace kiln {

namespace impl {
namespace {

/// In the order of `core_textures`.
constexpr std::array given_textures{
    &AssignMaterialOptions::colour_texture, &AssignMaterialOptions::emission_texture,
    &AssignMaterialOptions::normal_texture, &AssignMaterialOptions::metallic_roughness_texture,
    &AssignMaterialOptions::occlusion_texture};

template <class T>
void take_if_given(T& field, const std::optional<T>& given) {
  if (given) field = *given;
}

void lay_texture(Texture& texture, const AssignMaterialOptions& options) {
  take_if_given(texture.uv_set, options.uv_set);
  take_if_given(texture.scale, options.uv_scale);
  take_if_given(texture.offset, options.uv_offset);
  take_if_given(texture.wrap_u, options.wrap);
  take_if_given(texture.wrap_v, options.wrap);
  if (options.uv_rotation_degrees)
    texture.rotation_radians = static_cast<float>(radians(*options.uv_rotation_degrees));
  if (!options.filter) return;
  texture.magnify = *options.filter;
  texture.minify =
      *options.filter == Filtering::linear ? Filtering::linear_linear : *options.filter;
}

void set_textures(Material& material, const AssignMaterialOptions& options) {
  const bool gives_any =
      std::ranges::any_of(given_textures, [&](auto slot) { return (options.*slot).has_value(); });
  for (std::size_t i = 0; i < core_textures.size(); ++i) {
    Texture& texture = material.*core_textures[i];
    const std::optional<Texture>& given = options.*given_textures[i];
    take_if_given(texture, given);
    if (texture.is_set() && (given || !gives_any)) lay_texture(texture, options);
  }
  take_if_given(material.normal_texture.strength, options.normal_scale);
  take_if_given(material.occlusion_texture.strength, options.occlusion_strength);
}

void set_factors(Material& material, const AssignMaterialOptions& options) {
  // A factor of zero, which is the default, would hide a new map.
  if (options.metallic_roughness_texture && options.metallic_roughness_texture->is_set() &&
      material.metallic == 0)
    material.metallic = 1;
  const bool wants_glow =
      options.emission_strength || (options.emission_texture && options.emission_texture->is_set());
  if (wants_glow && material.emission.isZero(0)) material.emission.setOnes();

  take_if_given(material.colour, options.colour);
  take_if_given(material.emission, options.emission);
  take_if_given(material.roughness, options.roughness);
  take_if_given(material.metallic, options.metallic);
  take_if_given(material.alpha, options.alpha);
  take_if_given(material.double_sided, options.double_sided);
  take_if_given(material.unlit, options.unlit);
  if (options.emission_strength && material.emission.maxCoeff() > 0)
    material.emission *= *options.emission_strength / material.emission.maxCoeff();

  if (options.alpha && *options.alpha < 1 && material.alpha_mode == AlphaMode::opaque)
    material.alpha_mode = AlphaMode::automatic;
  if (options.alpha_cutoff) material.alpha_mode = AlphaMode::mask;
  take_if_given(material.alpha_cutoff, options.alpha_cutoff);
  take_if_given(material.alpha_mode, options.alpha_mode);
}

/// What the primitives say of their alpha would count before the material's new mode.
void clear_own_alpha_state(Store& store, const Selected& primitives) {
  if (store.has(standard::blend, type_of<std::string>))
    set_text(store, Domain::primitive, primitives, standard::blend, "");
  if (!store.has(standard::alpha_cutoff, type_of<float>)) return;
  auto* cutoffs = output_rows<float>(store, Domain::primitive, standard::alpha_cutoff);
  for (const std::uint32_t primitive : primitives) cutoffs[primitive] = 0;
}

}  // namespace
}  // namespace impl

void AssignMaterialOptions::describe(OptionList& list) {
  using namespace impl;
  constexpr OptionTerms a_file{.is_path = true};
  list.group(group, "Primitives");
  list.add(name, "name", "NAME", "The material", required);
  list.add(colour, "colour", "R,G,B", "Linear", a_share);
  list.add(emission, "emission", "R,G,B", "Linear", a_colour);
  list.add(emission_strength, "emission-strength", "S",
           "What the emission's brightest channel becomes", from_zero);
  list.add(roughness, "roughness", "R", "0 is a mirror", a_share);
  list.add(metallic, "metallic", "M", "1 is a metal", a_share);
  list.add(alpha, "alpha", "A", "1 is opaque", a_share);
  list.choice(alpha_mode, "alpha-mode", {"automatic", "opaque", "mask", "blend"},
              "What alpha does");
  list.add(alpha_cutoff, "alpha-cutoff", "A",
           "Less alpha than this is a hole; it makes the mode mask", zero_to_one);
  list.add(colour_texture, "colour-texture", "FILE", "The colour texture", a_file);
  list.add(emission_texture, "emission-texture", "FILE", "The emission map", a_file);
  list.add(normal_texture, "normal-texture", "FILE", "The normal map", a_file);
  list.add(normal_scale, "normal-scale", "S", "The strength of the normal map");
  list.add(metallic_roughness_texture, "metallic-roughness-texture", "FILE",
           "Roughness in green, and metal in blue", a_file);
  list.add(occlusion_texture, "occlusion-texture", "FILE", "The occlusion map, in red", a_file);
  list.add(occlusion_strength, "occlusion-strength", "S", "The strength of the occlusion map",
           zero_to_one);
  list.add(uv_set, "uv-set", "N", "For the textures given, or else for all: 0 reads uv, 1 uv2",
           {.range = {0, most_uv_sets - 1}});
  list.add(uv_scale, "uv-scale", "U,V", "For the same: how often they repeat", per_axis);
  list.add(uv_offset, "uv-offset", "U,V", "For the same: where they start, from the top left");
  list.add(uv_rotation_degrees, "uv-rotation", "DEGREES", "For the same: how they are turned");
  list.choice(wrap, "wrap", {"repeat", "clamp", "mirror"},
              "For the same: what they show outside 0 to 1");
  list.choice(filter, "filter", {"automatic", "nearest", "linear"},
              "For the same: how engines read between pixels");
  list.flag(double_sided, "double-sided", "Tell engines to draw back faces");
  list.flag(unlit, "unlit", "Show the colours as they are, without light");
  list.require(!name.empty(), "a material needs a name");
}

void assign_material(Detail& detail, const AssignMaterialOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected primitives(store, options.group, Domain::primitive);
  check_output(store, standard::material, type_of<std::string>);
  const auto known = detail.materials().find(options.name);
  Material material = known == detail.materials().end() ? Material() : known->second;
  set_textures(material, options);
  set_factors(material, options);
  detail.set_material(options.name, material);
  set_text(store, Domain::primitive, primitives, standard::material, options.name);
  if (options.alpha_mode || options.alpha_cutoff) clear_own_alpha_state(store, primitives);
}

}  // namespace kiln
