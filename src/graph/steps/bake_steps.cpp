// The steps that measure a model with rays: occlusion, thickness, curvature and light.

#include "graph/steps/bake_steps.hpp"

#include <fmt/core.h>

#include <kiln/snapshot/compile.hpp>

#include "bake/bake_options.hpp"
#include "bake/run_bake.hpp"
#include "base/fail.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/scene/set_aside.hpp"
#include "graph/steps/built_in.hpp"
#include "io/formats.hpp"

namespace kiln::impl {
namespace {

/// Each bake's step lists the options that the bake heeds.
struct BakeStep : BakeOptions {
  /// What stands round the model, which a step names by files and bits.
  void list_scene(OptionList& list) {
    list.add(occluder_files, "occluder", "FILE",
             "A model that occludes and is not baked; may be given again",
             {.is_repeatable = true, .is_path = true});
    list.rule([&] { std::ranges::for_each(occluder_files, reader_for); });
    list_ground(list, *this);
    list.add(mask, "mask", "BITS", "Only primitives whose category has one of these bits occlude");
  }

  void list_source(OptionList& list) {
    list.add(source_file, "source", "FILE", "A detailed model to measure on", {.is_path = true});
    list.rule([&] {
      if (!source_file.empty()) reader_for(source_file);
    });
    list.require(!source_file.empty() || (!matching.distance && !matching.by_name),
                 "source-distance and by-name need a source");
  }

  std::string source_file;
  std::vector<std::string> occluder_files;
  std::optional<std::uint32_t> mask;
};

template <bool IsBent>
struct SkyStep : BakeStep {
  void describe(OptionList& list) {
    list_common(
        list, *this,
        IsBent ? "A name or a channel; bent_normal if not given"
               : "A name, or a channel such as Cd.r; grey Cd if not given",
        IsBent ? "For an image: a texture or a channel; bent_normal if not given"
               : "For an image: a texture, or a channel such as masks.r; occlusion if not given");
    if (!IsBent) list_noisy(list, *this);
    list_source(list);
    list_samples(list, *this);
    list_scene(list);
    list_reach(list, *this);
  }
  static constexpr TextureUse textures = TextureUse::holes;

  BakeResult bake(Detail& detail) const {
    return IsBent ? bake_bent_normals(detail, *this) : bake_ao(detail, *this);
  }
};

struct ThicknessStep : BakeStep {
  void describe(OptionList& list) {
    list_common(list, *this, "A name or a channel; thickness if not given",
                "For an image: a texture or a channel; thickness if not given");
    list_source(list);
    list_samples(list, *this);
    list_distance(list, *this, "The most that is measured");
  }
  BakeResult bake(Detail& detail) const { return bake_thickness(detail, *this); }
};

struct CurvatureStep : BakeStep {
  void describe(OptionList& list) {
    list_common(list, *this, "A name or a channel; curvature if not given",
                "For an image: a texture or a channel; curvature if not given");
    list_source(list);
    list_distance(list, *this, "The radius to average over; neighbouring points if not given");
    list.rule([&] { check_curvature_options(*this); });
  }
  BakeResult bake(Detail& detail) const { return bake_curvature(detail, *this); }
};

/// As an option: its position, direction, colour and two angles.
struct SpotLight {
  Light light{.kind = Light::Kind::spot};
};

}  // namespace

template <>
struct FieldType<SpotLight> {
  static constexpr OptionShape shape{OptionKind::real, 11};
  static constexpr Range limits = FieldType<float>::limits;
  static void read(const SpotLight& field, FieldReader& reader) {
    const Light& light = field.light;
    for (const Vec3& part : {light.position, light.direction, light.colour})
      FieldType<Vec3>::read(part, reader);
    FieldType<Vec2>::read({light.inner_degrees, light.outer_degrees}, reader);
  }
  static void write(SpotLight& field, std::span<const double> numbers, std::string_view text) {
    Light& light = field.light;
    FieldType<Vec3>::write(light.position, numbers, text);
    FieldType<Vec3>::write(light.direction, numbers.subspan(3), text);
    FieldType<Vec3>::write(light.colour, numbers.subspan(6), text);
    FieldType<float>::write(light.inner_degrees, numbers.subspan(9), text);
    FieldType<float>::write(light.outer_degrees, numbers.subspan(10), text);
  }
};

namespace {

struct LightStep : BakeStep {
  void describe(OptionList& list) {
    list_common(list, *this, "A name or a channel; Cd if not given",
                "For an image: a texture or a channel; light if not given");
    list_noisy(list, *this);
    list_source(list);
    list_samples(list, *this);
    list_scene(list);
    lighting.describe(list);
    list.add(spots, "spot-lights", "X,Y,Z,DX,DY,DZ,R,G,B,INNER,OUTER ...",
             "A spot: its place, direction and colour, and the degrees between which it fades",
             {.is_repeatable = true});
    list.add(lamp_radius, "point-light-radius", "R",
             "Softens the shadows of point lights and spots", from_zero);
    list.add(environment_file, "environment", "FILE", "A Radiance HDR image, in place of the sky",
             {.is_path = true});
    list.flag(ignores_scene_lights, "no-scene-lights", "Leave out the lights of a glTF scene");
  }

  Lighting lighting_for(const Detail& detail) {
    if (!environment_file.empty() && !lighting.environment)
      lighting.environment =
          std::make_shared<Environment>(load_environment(environment_file, detail.limits()));
    Lighting whole = lighting;
    if (!ignores_scene_lights) whole.lights = scene_lights(detail);
    // The usual sun gives way to one that comes with the scene or the environment.
    const Lighting usual;
    const bool has_usual_sun =
        whole.sun_direction == usual.sun_direction && whole.sun_colour == usual.sun_colour;
    if (has_usual_sun &&
        (whole.environment || std::ranges::count(whole.lights, Light::Kind::sun, &Light::kind) > 0))
      whole.sun_colour.setZero();
    for (const SpotLight& spot : spots) whole.lights.push_back(spot.light);
    for (PointLight& lamp : whole.point_lights) lamp.radius = lamp_radius;
    for (Light& lamp : whole.lights) lamp.radius = lamp.kind == Light::Kind::sun ? 0 : lamp_radius;
    return whole;
  }
  BakeResult bake(Detail& detail) { return bake_light(detail, lighting_for(detail), *this); }

  static constexpr TextureUse textures = TextureUse::light;
  Lighting lighting;
  std::vector<SpotLight> spots;
  float lamp_radius = 0;
  std::string environment_file;
  bool ignores_scene_lights = false;
};

bool has_own_hues(const Detail& detail) {
  if (detail.primitive_count() == 0) return false;
  const std::optional<AttributeInfo> info = detail.find_attribute(standard::colour);
  return info && info->type == type_of<Vec3> &&
         std::ranges::any_of(
             detail.read<Vec3>(info->domain, standard::colour),
             [](const Vec3& colour) { return colour.maxCoeff() > colour.minCoeff(); });
}

bool has_hues(const Detail& detail) {
  const auto has_some = [](const NamedPrototype& each) {
    return has_own_hues(own_geometry(*each.detail));
  };
  return has_some({"", &detail}) || std::ranges::any_of(all_prototypes(detail), has_some);
}

/// Turns what the options name by files and bits into what a bake takes.
template <class Options>
void load_scene(Options& options, Detail& detail, Warnings& warnings) {
  const auto load_model = [&](const std::string& file) {
    LoadResult loaded = load(file, {.progress = part_of(options.progress, 0, 0)});
    std::ranges::copy(loaded.warnings, std::back_inserter(warnings));
    if constexpr (requires { Options::textures; })
      add_textures(loaded.detail, Options::textures, warnings);
    return std::move(loaded.detail);
  };
  if constexpr (requires { Options::textures; }) add_textures(detail, Options::textures, warnings);
  const bool keeps_texture =
      options.combine == Combine::multiply || options.texture.slot.find('.') != std::string::npos;
  if (options.texture.size && keeps_texture) add_textures(detail, TextureUse::all, warnings);
  for (const std::string& file : options.occluder_files)
    options.occluders.push_back({compile(load_model(file))});
  if (!options.source_file.empty())
    options.source = std::make_shared<const Detail>(load_model(options.source_file));
  if (options.mask) options.filter = Filter{.category = ~0U, .mask = *options.mask};
}

template <class Options>
BakeResult run_bake_step(StepCall& call, Options& options) {
  Detail textured = call.detail;
  load_scene(options, textured, call.warnings);
  const bool was_coloured = has_hues(call.detail);
  BakeResult result = options.bake(textured);
  call.detail = std::move(textured);
  warn_of_layout(result.texture, options.texture.uv, call.warnings);
  if (was_coloured && options.attribute.empty() && !has_hues(call.detail))
    call.warnings.emplace_back("the colours in Cd were replaced; --combine multiply keeps them");
  const auto count_meshes = [](const std::vector<NamedPrototype>& list) {
    return std::ranges::count_if(
        list, [](const NamedPrototype& each) { return each.detail->primitive_count() > 0; });
  };
  if (const auto unplaced =
          count_meshes(all_prototypes(call.detail)) - count_meshes(placed_prototypes(call.detail));
      unplaced > 0)
    call.warnings.push_back(
        fmt::format("prototypes that are not placed, such as those of a file's other scenes, were "
                    "not baked: {}",
                    unplaced));
  if (result.is_out_of_triangles)
    call.warnings.push_back(fmt::format(
        "refining stopped at its budget, after adding {} triangles; --max-triangles raises it",
        result.added_triangles));
  return result;
}

}  // namespace

void add_textures(Detail& detail, TextureUse use, Warnings& warnings) {
  std::ranges::copy(load_textures_for(detail, use), std::back_inserter(warnings));
}

void warn_of_layout(const TextureResult& result, const std::string& uv, Warnings& warnings) {
  const auto warn = [&](float share, std::string_view fault) {
    if (share < 0.001F) return;
    warnings.push_back(
        fmt::format("{:.3g}% of the polygons' area in '{}' {}; 'unwrap' makes a layout to bake to",
                    100 * share, uv, fault));
  };
  warn(result.overlapping, "overlaps other polygons, and shows their values");
  warn(result.outside, "lies off the image");
  warn(result.unmapped, "is missing from the layout");
  if (result.crowded > 0.1F && result.overlapping < 0.001F)
    warnings.push_back(
        fmt::format("charts of '{}' are under a texel apart, and bleed into each other; 'unwrap' "
                    "or 'pack-uv' for this --size",
                    uv));
  if (result.missed > 0.005F)
    warnings.push_back(fmt::format(
        "{:.3g}% of the texels found nothing on the source; a greater distance may reach it",
        100 * result.missed));
}

ProgressiveStep::ProgressiveStep(std::string_view name, const Arguments& arguments, Detail detail,
                                 const Progress& progress, Warnings& warnings) {
  const auto loaded = [&](auto options) {
    check_options(options);
    options.progress = progress;
    load_scene(options, detail, warnings);
    return options;
  };
  if (name == "bake-ao") {
    const BakeOptions options = loaded(options_from<SkyStep<false>>(arguments));
    bake_ = ProgressiveBake::ao(detail, options);
  } else if (name == "bake-light") {
    LightStep options = loaded(options_from<LightStep>(arguments));
    const Lighting lighting = options.lighting_for(detail);
    bake_ = ProgressiveBake::light(detail, lighting, options);
    lighting_for_ = [options](const Detail& edited) mutable {
      return options.lighting_for(edited);
    };
  } else {
    fail(ErrorCode::invalid_argument,
         "only bake-ao and bake-light can be run progressively, not {}", name);
  }
}

void ProgressiveStep::update(Detail detail, Warnings& warnings) {
  add_textures(detail, lighting_for_ ? TextureUse::light : TextureUse::holes, warnings);
  if (lighting_for_) {
    bake_->update(detail, lighting_for_(detail));
  } else {
    bake_->update(detail);
  }
}

void add_bake_steps(Section section) {
  section.seeing_through().add({"bake-ao", "Bakes ambient occlusion; 1 is open sky.",
                                "torus bake-ao --samples 256 --ground -0.2 save ring.glb"},
                               run_bake_step<SkyStep<false>>);
  section.seeing_through().add({"bake-bent-normals", "Bakes the mean direction of the open sky.",
                                "torus bake-bent-normals --attribute N save ring.glb"},
                               run_bake_step<SkyStep<true>>);
  section.seeing_through().add({"bake-thickness", "Bakes how deep the solid is behind its surface.",
                                "cone bake-thickness --attribute Cd.b save cone.glb"},
                               run_bake_step<ThicknessStep>);
  section.seeing_through().add(
      {"bake-curvature", "Bakes mean curvature: 1 / radius, and negative in hollows.",
       "box bake-curvature --distance 0.2 --refine 0.1 --attribute Cd.g save worn.glb"},
      run_bake_step<CurvatureStep>);
  section.seeing_through().add(
      {"bake-light", "Bakes sun, sky, lamps and glowing faces, with bounces.",
       "torus colour --colour 0.8,0.3,0.1 bake-light --combine multiply --ground -0.2 save "
       "ring.glb"},
      run_bake_step<LightStep>);
}

}  // namespace kiln::impl
