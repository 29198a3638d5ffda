#include <fmt/core.h>

#include <kiln/uv/uv.hpp>

#include "base/text.hpp"
#include "geo/materials/textures.hpp"
#include "graph/steps/built_in.hpp"

namespace kiln::impl {
namespace {

void warn_of_stale_textures(StepCall& call, const Detail& before, const std::string& attribute) {
  if (!before.find_attribute(attribute)) return;
  for (const auto& entry : before.materials()) {
    bool reads_it = false;
    for_each_texture(entry.second, [&](const Texture& texture) {
      reads_it = reads_it || (texture.is_set() && uv_set_name(texture.uv_set) == attribute);
    });
    if (!reads_it) continue;
    call.warnings.push_back(
        fmt::format("the textures of '{}' were made for the old '{}'; bake them again, or the "
                    "colour across with 'transfer --texture', or lay out another --attribute",
                    excerpt(entry.first), attribute));
    return;
  }
}

UvResult run_unwrap(StepCall& call, const UnwrapOptions& options) {
  const Detail before = call.detail;
  const UvResult result = unwrap(call.detail, options);
  warn_of_stale_textures(call, before, options.attribute);
  if (result.forced_cuts > 0)
    call.warnings.push_back(
        fmt::format("the seams do not let the surface lie flat, so more cuts were made: {}",
                    result.forced_cuts));
  if (result.misshapen > 0)
    call.warnings.push_back(
        fmt::format("polygons that cross themselves were laid out as circles; 'triangulate' keeps "
                    "their shapes: {}",
                    result.misshapen));
  return result;
}

UvResult run_pack_uv(StepCall& call, const PackUvOptions& options) {
  const Detail before = call.detail;
  const UvResult result = pack_uv(call.detail, options);
  warn_of_stale_textures(call, before, options.attribute);
  return result;
}

}  // namespace

void add_uv_steps(Section section) {
  section.in_each_prototype().add(
      {"unwrap", "Cuts the surface into charts, flattens them and packs them into a square.",
       "box sphere --radius 0.65 boolean --op subtract unwrap --size 256 save frame.glb"},
      run_unwrap);
  section.in_each_prototype().add({"pack-uv", "Packs the charts that there are, by their shapes.",
                                   "cylinder pack-uv --even --size 256 save drum.glb"},
                                  run_pack_uv);
}

}  // namespace kiln::impl
