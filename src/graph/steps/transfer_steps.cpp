// The steps that take values from another model, an image or a brush.

#include <fmt/core.h>

#include <kiln/bake/paint.hpp>
#include <kiln/bake/transfer.hpp>
#include <kiln/snapshot/compile.hpp>

#include "bake/run_bake.hpp"
#include "graph/steps/bake_steps.hpp"
#include "graph/steps/built_in.hpp"

namespace kiln::impl {
namespace {

TransferResult run_transfer(StepCall& call, const TransferOptions& options) {
  Detail source = call.others[0];
  Detail detail = call.detail;
  if (options.texture.size) add_textures(source, TextureUse::colour, call.warnings);
  if (options.texture.slot.find('.') != std::string::npos)
    add_textures(detail, TextureUse::all, call.warnings);
  const TransferResult result = transfer_attributes(detail, source, options);
  call.detail = std::move(detail);
  warn_of_layout(result.texture, options.texture.uv, call.warnings);
  if (result.missed > 0)
    call.warnings.push_back(
        fmt::format("{} elements found nothing to take values from", result.missed));
  return result;
}

TextureResult run_bake_normals(StepCall& call, const BakeNormalsOptions& options) {
  const TextureResult result = bake_normals(call.detail, call.others[0], options);
  warn_of_layout(result, options.texture.uv, call.warnings);
  return result;
}

struct TextureStep : SampleTextureOptions {
  void describe(OptionList& list) {
    SampleTextureOptions::describe(list);
    list.add(file, "image", "FILE",
             "PNG, JPEG, TGA or BMP; each material's colour texture if not given",
             {.is_path = true});
  }

  std::string file;
};

void run_sample_texture(StepCall& call, TextureStep& options) {
  if (options.file.empty()) {
    call.warnings = load_textures_for(call.detail, TextureUse::colour);
  } else {
    options.image = std::make_shared<Image>(load_image(options.file, call.detail.limits()));
  }
  sample_texture(call.detail, options);
}

ProjectResult run_project(StepCall& call, const ProjectOptions& options) {
  ProjectResult result = project(call.detail, call.others[0], options);
  if (!result.missed.empty() && options.new_group.empty())
    call.warnings.push_back(fmt::format("{} points missed the surface, and stay where they were",
                                        result.missed.size()));
  return result;
}

struct PaintStep : PaintOptions {
  void describe(OptionList& list) {
    list.add(ray.origin, "origin", "X,Y,Z", "Where the ray starts");
    list.add(ray.direction, "direction", "X,Y,Z", "Where it goes", a_direction);
    PaintOptions::describe(list);
  }

  Ray ray;
};

PaintResult run_paint(StepCall& call, const PaintStep& options) {
  const Raycaster raycaster(compile_positions(call.detail));
  PaintResult result = paint(call.detail, raycaster, options.ray, options);
  if (result.painted == 0)
    call.warnings.emplace_back(result.hit ? "the brush covers no element, so nothing was painted"
                                          : "the ray hit nothing, so nothing was painted");
  return result;
}

}  // namespace

void add_transfer_steps(Section section) {
  section.seeing_through().add(
      {.name = "bake-normals",
       .summary = "Bakes a normal map, which shades the model below as the top one is shaded.",
       .example = "sphere --rows 6 --columns 8 unwrap --size 64 sphere bake-normals --texture 64 "
                  "save ball.glb",
       .inputs = 2},
      run_bake_normals);
  section.add({.name = "transfer",
               .summary = "Takes attributes from the surface of the top model, for the one below.",
               .example = "sphere --rows 6 sphere colour-ramp transfer --fit surface save ball.glb",
               .inputs = 2},
              run_transfer);
  section.in_each_prototype().add(
      {"sample-texture", "Reads a texture at uv into Cd, and its transparency into Alpha.",
       "torus render ring.png grid sample-texture --image ring.png save picture.glb"},
      run_sample_texture);
  section.as_points().add(
      {.name = "project",
       .summary = "Drops the points of the model below onto the surface of the top one.",
       .example = "grid transform --translate 0,2,0 sphere --radius 1 project save cloth.obj",
       .inputs = 2},
      run_project);
  section.add({"paint", "Paints where a ray hits.",
               "sphere paint --origin 0,0,2 --direction 0,0,-1 --radius 0.3 save ball.glb"},
              run_paint);
}

}  // namespace kiln::impl
