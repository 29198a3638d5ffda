// The steps that write attributes from rays.

#include <kiln/bake/paint.hpp>
#include <kiln/bake/transfer.hpp>
#include <kiln/snapshot/compile.hpp>

#include "bake/pipeline.hpp"
#include "graph/step_builder.hpp"

namespace kiln::impl {

/// Each use of the option adds to the list.
template <>
struct Field<std::vector<PointLight>> {
  static constexpr Option::Type type = Option::Type::real;
  static std::string show(const std::vector<PointLight>& /*field*/) { return {}; }
  static void set(std::vector<PointLight>& field, const Value& value) {
    for (std::size_t i = 0; i < value.numbers.size(); i += 6) {
      field.push_back({Eigen::Vector3d(&value.numbers[i]).cast<float>(),
                       Eigen::Vector3d(&value.numbers[i + 3]).cast<float>()});
    }
  }
};

namespace {

struct BakeStep : BakeOptions, Lighting {
  std::vector<std::string> occluder_files;
  std::optional<std::uint32_t> mask;
  float light_radius = 0;
};

struct TextureStep : SampleTextureOptions {
  std::string file;
};

struct PaintStep : PaintOptions, Ray {};

void append(Warnings& to, const Warnings& more) {
  to.insert(to.end(), more.begin(), more.end());
}

template <class Options>
StepBuilder<Options>& add_fit_options(StepBuilder<Options>& step) {
  return step
      .option("fit", "surface|points", &Options::fit,
              "Match samples over the faces, or sample at the vertices")
      .option("refine", "ERROR", &Options::refine, Range::from(0),
              "Split where the surface fit is off by more than this")
      .option("max-triangles", "N", &Options::max_triangles, Range::from(0),
              "Where refining stops; 20,000 more than there are if not given");
}

template <class Options>
StepBuilder<Options>& add_output_options(StepBuilder<Options>& step, const char* help) {
  return step.option("attribute", "NAME", &Options::attribute, help)
      .option("combine", "replace|multiply", &Options::combine,
              "What to do with the value that is there");
}

StepBuilder<BakeStep> bake_step(std::vector<Step>& steps, const char* name, const char* summary,
                                const char* example, const char* attribute_help) {
  StepBuilder<BakeStep> step(steps, Step::Kind::modifier, name, summary, example);
  step.group("Primitives to bake");
  add_output_options(step, attribute_help)
      .option("range", "LOW,HIGH", &BakeStep::range, {}, "The results that are written as 0 and 1");
  add_fit_options(step)
      .option("smoothness", "S", &BakeStep::smoothness, {0, 100},
              "0 is pure least squares, 1 a local average, and more is smoother")
      .check([](const BakeStep& options) { check_bake_options(options); });
  return step;
}

StepBuilder<BakeStep>& add_samples(StepBuilder<BakeStep>&& step) {
  return step.option("samples", "N", &BakeStep::samples, {1, 1 << 20}, "Rays for each vertex");
}

StepBuilder<BakeStep>& add_scene_options(StepBuilder<BakeStep>& step) {
  return step
      .option("occluder", "FILE", &BakeStep::occluder_files,
              "A model that occludes and is not baked; may be given again")
      .path()
      .repeatable()
      .option("ground", "Y", &BakeStep::ground, {}, "The height of a ground plane")
      .option("mask", "BITS", &BakeStep::mask, {0, 0xFFFFFFFF},
              "Only primitives whose category has one of these bits occlude");
}

StepBuilder<BakeStep>& add_sky_options(StepBuilder<BakeStep>& step) {
  return add_scene_options(step)
      .option("distance", "D", &BakeStep::distance, Range::positive(),
              "Anything farther does not occlude; unlimited if not given")
      .option("falloff", "POWER", &BakeStep::falloff, Range::from(0),
              "Fades occlusion over the distance; 1 is linear");
}

bool has_hues(const Detail& detail) {
  const std::optional<AttributeInfo> info = detail.find_attribute("Cd");
  return info && info->type == type_of<Vec3> &&
         std::ranges::any_of(detail.read<Vec3>(info->domain, "Cd"), [](const Vec3& colour) {
           return colour.maxCoeff() > colour.minCoeff();
         });
}

/// Makes a step's body from a bake.
auto baking(BakeResult (*bake)(Detail&, const BakeStep&)) {
  return [bake](Call& call, BakeStep& options) {
    for (const std::string& file : options.occluder_files) {
      const LoadResult loaded = load(file, {.progress = part_of(options.progress, 0, 0)});
      append(call.warnings, loaded.warnings);
      options.occluders.push_back({compile(loaded.detail)});
    }
    if (options.mask) options.filter = Filter{.category = ~0U, .mask = *options.mask};
    for (PointLight& lamp : options.point_lights) lamp.radius = options.light_radius;
    const bool was_coloured = has_hues(call.detail);
    const BakeResult result = bake(call.detail, options);
    if (was_coloured && options.attribute.empty() && !has_hues(call.detail))
      call.warnings.emplace_back("the colours in Cd were replaced; --combine multiply keeps them");
    if (result.is_out_of_triangles)
      call.warnings.push_back(fmt::format(
          "refining stopped at its budget, after adding {} triangles; --max-triangles raises it",
          result.added_triangles));
  };
}

void add_bakes(std::vector<Step>& steps) {
  add_sky_options(add_samples(bake_step(steps, "bake-ao", "Bakes ambient occlusion; 1 is open sky.",
                                        "torus bake-ao --samples 256 --ground -0.2 save ring.glb",
                                        "A name, or a channel such as Cd.r; grey Cd if not given")))
      .run(
          baking([](Detail& detail, const BakeStep& options) { return bake_ao(detail, options); }));

  add_sky_options(
      add_samples(bake_step(steps, "bake-bent-normals", "Bakes the mean direction of the open sky.",
                            "torus bake-bent-normals --attribute N save ring.glb",
                            "A name or a channel; bent_normal if not given")))
      .run(baking([](Detail& detail, const BakeStep& options) {
        return bake_bent_normals(detail, options);
      }));

  add_samples(bake_step(steps, "bake-thickness", "Bakes how deep the solid is behind its surface.",
                        "cone bake-thickness --attribute Cd.b save cone.glb",
                        "A name or a channel; thickness if not given"))
      .option("distance", "D", &BakeStep::distance, Range::positive(), "The most that is measured")
      .run(baking(
          [](Detail& detail, const BakeStep& options) { return bake_thickness(detail, options); }));

  bake_step(steps, "bake-curvature", "Bakes mean curvature: 1 / radius, and negative in hollows.",
            "box bake-curvature --distance 0.2 --refine 0.1 --attribute Cd.g save worn.glb",
            "A name or a channel; curvature if not given")
      .option("distance", "D", &BakeStep::distance, Range::positive(),
              "The radius to average over; neighbouring points if not given")
      .run(baking(
          [](Detail& detail, const BakeStep& options) { return bake_curvature(detail, options); }));

  add_scene_options(
      add_samples(bake_step(steps, "bake-light",
                            "Bakes sun, sky, point lights and glowing faces, with bounces.",
                            "torus colour --colour 0.8,0.3,0.1 bake-light --combine multiply "
                            "--ground -0.2 save ring.glb",
                            "A name or a channel; Cd if not given")))
      .option("sun-direction", "X,Y,Z", &BakeStep::sun_direction, {},
              "The direction toward the sun")
      .option("sun-colour", "R,G,B", &BakeStep::sun_colour, Range::from(0),
              "What a surface that faces it gets")
      .option("sun-width", "DEGREES", &BakeStep::sun_width_degrees, {0, 90}, "Softens its shadows")
      .option("sky", "R,G,B", &BakeStep::sky, Range::from(0), "The colour straight up")
      .option("horizon", "R,G,B", &BakeStep::horizon, Range::from(0), "The sky's if not given")
      .option("nadir", "R,G,B", &BakeStep::nadir, Range::from(0),
              "The colour straight down; the horizon's if not given")
      .option("point-lights", "X,Y,Z,R,G,B ...", &BakeStep::point_lights, {},
              "A point light, and its colour at a distance of 1; may be given again")
      .repeatable()
      .option("point-light-radius", "R", &BakeStep::light_radius, Range::from(0),
              "Softens the point lights' shadows")
      .option("bounces", "N", &BakeStep::bounces, {0, 64}, "Diffuse bounces")
      .run(baking([](Detail& detail, const BakeStep& options) {
        return bake_light(detail, options, options);
      }));
}

void add_transfers(std::vector<Step>& steps) {
  StepBuilder<TransferOptions> transfer(
      steps, Step::Kind::combiner, "transfer",
      "Takes attributes from the surface of the top model, for the one below.",
      "sphere --rows 6 sphere colour-ramp transfer --fit surface save ball.glb");
  transfer.group("Elements to write")
      .option("attributes", "NAMES", &TransferOptions::attributes,
              "With spaces between; may have wildcards")
      .option("search", "closest|normal", &TransferOptions::search,
              "The nearest place, or the nearest along the normal")
      .option("distance", "D", &TransferOptions::distance, Range::positive(),
              "How far to look; unlimited if not given");
  add_fit_options(transfer).run([](Call& call, const TransferOptions& options) {
    if (const std::size_t missed = transfer_attributes(call.detail, call.second, options).missed;
        missed > 0)
      call.warnings.push_back(fmt::format("{} elements found nothing to take values from", missed));
  });

  StepBuilder<TextureStep> texture(
      steps, Step::Kind::modifier, "sample-texture",
      "Reads a texture at uv into Cd, and its transparency into Alpha.",
      "torus render ring.png grid sample-texture --image ring.png save picture.glb");
  texture.group("Primitives")
      .option("image", "FILE", &TextureStep::file,
              "PNG, JPEG, TGA or BMP; each material's colour texture if not given")
      .path()
      .flag("is-mask", &TextureStep::is_mask, "The bytes are data, not sRGB");
  add_fit_options(add_output_options(texture, "A name or a channel"))
      .run([](Call& call, TextureStep& options) {
        if (options.file.empty()) {
          call.warnings = load_textures(call.detail);
        } else {
          options.image = std::make_shared<Image>(load_image(options.file, call.detail.limits()));
        }
        sample_texture(call.detail, options);
      });

  StepBuilder<ProjectOptions>(
      steps, Step::Kind::combiner, "project",
      "Drops the points of the model below onto the surface of the top one.",
      "grid transform --translate 0,2,0 sphere --radius 1 project save cloth.obj")
      .group("Points")
      .option("direction", "X,Y,Z", &ProjectOptions::direction, {}, "The way that points move")
      .option("distance", "D", &ProjectOptions::distance, Range::positive(),
              "How far to look; unlimited if not given")
      .flag("both-ways", &ProjectOptions::both_ways, "Also look backward")
      .option("offset", "D", &ProjectOptions::offset, {}, "Stop this far short")
      .flag("align", &ProjectOptions::align, "Set N to the normal of the face that is hit")
      .new_group("A group for the points that landed")
      .run([](Call& call, const ProjectOptions& options) {
        const std::size_t missed = project(call.detail, call.second, options).missed.size();
        if (missed > 0 && options.new_group.empty())
          call.warnings.push_back(
              fmt::format("{} points missed the surface, and stay where they were", missed));
      });
}

void add_paint_step(std::vector<Step>& steps) {
  StepBuilder<PaintStep> step(
      steps, Step::Kind::modifier, "paint", "Paints where a ray hits.",
      "sphere paint --origin 0,0,2 --direction 0,0,-1 --radius 0.3 save ball.glb");
  step.option("origin", "X,Y,Z", &PaintStep::origin, {}, "Where the ray starts")
      .option("direction", "X,Y,Z", &PaintStep::direction, {}, "Where it goes")
      .option("colour", "R,G,B", &PaintStep::colour, Range::from(0), "Linear")
      .option("domain", "point|vertex|primitive", &PaintStep::domain, "The kind of element")
      .option("radius", "R", &PaintStep::radius, Range::from(0),
              "Of the brush; 0 paints just the primitive that is hit")
      .option("falloff", "PART", &PaintStep::falloff, {0, 1},
              "The outer part of the radius over which paint fades")
      .option("opacity", "A", &PaintStep::opacity, {0, 1}, "How much of the old colour is covered")
      .flag("facing", &PaintStep::facing, "Only faces whose front is toward the origin")
      .flag("visible", &PaintStep::visible, "Only what is seen from the origin");
  add_output_options(step, "A name or a channel").run([](Call& call, const PaintStep& options) {
    const Raycaster raycaster(compile_positions(call.detail));
    const PaintResult result = paint(call.detail, raycaster, options, options);
    if (result.painted == 0)
      call.warnings.emplace_back(result.hit ? "the brush covers no element, so nothing was painted"
                                            : "the ray hit nothing, so nothing was painted");
  });
}

}  // namespace

void add_bake_steps(std::vector<Step>& steps) {
  add_bakes(steps);
  add_transfers(steps);
  add_paint_step(steps);
}

}  // namespace kiln::impl
