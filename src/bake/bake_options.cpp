#include "bake/bake_options.hpp"

#include "base/fail.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/materials/textures.hpp"

namespace kiln {
namespace impl {

void list_target(OptionList& list, std::string& attribute, Combine& combine,
                 std::string_view help) {
  list.add(attribute, "attribute", "NAME", help);
  list.require(split_component(attribute).attribute != standard::position, "cannot write to 'P'");
  list.choice(combine, "combine", {"replace", "multiply"},
              "What to do with the value that is there");
}

void list_fit(OptionList& list, Fit& fit, float& refine, std::optional<int>& max_triangles) {
  list.choice(fit, "fit", {"surface", "points"},
              "Match samples over the faces, or sample at the vertices");
  list.add(refine, "refine", "ERROR", "Split where the surface fit is off by more than this",
           from_zero);
  list.add(max_triangles, "max-triangles", "N",
           "Where refining stops; 20,000 more than there are if not given", from_zero);
  list.require(refine == 0 || fit == Fit::surface, "refine needs the surface fit");
}

void list_texture(OptionList& list, TextureTarget& texture, std::string_view slot_help) {
  list.add(texture.size, "texture", "SIZE", "Bake to an image of this many texels a side",
           {.range = {1, 16'384}});
  list.add(texture.uv, "uv", "NAME", "For an image: the coordinates that lay it out");
  list.require(uv_set_of(texture.uv) >= 0, "a texture is laid out by uv, or by uv2 to uv8");
  list.add(texture.slot, "slot", "NAME", slot_help);
  // These would make an extra texture, which no engine reads.
  const std::string_view slot = split_component(texture.slot).attribute;
  list.require(slot != "color", "the slot is spelled 'colour'");
  list.require(slot != "metallic_roughness", "the slot is spelled 'metallic-roughness'");
  list.require(texture.size || (texture.slot.empty() && texture.uv == standard::uv),
               "slot and uv are for a bake to a texture, which needs its size");
}

void list_noisy(OptionList& list, BakeOptions& options) {
  list.flag(options.texture.noisy, "noisy", "For an image: leave out the noise filter");
}

void list_matching(OptionList& list, SourceMatching& matching, std::string_view distance_name) {
  list.add(matching.distance, distance_name, "D",
           "How far off the detailed model may be; a twentieth of its diagonal if not given",
           {.range = Range::above(0, 1e15)});
  list.flag(matching.by_name, "by-name",
            "Match only primitives of one name, but for _low and _high at its end");
}

void list_common(OptionList& list, BakeOptions& options, std::string_view attribute_help,
                 std::string_view slot_help) {
  list.group(options.group, "Primitives to bake");
  list_target(list, options.attribute, options.combine, attribute_help);
  list.add(options.range, "range", "LOW,HIGH", "The results that are written as 0 and 1");
  list.require(!options.range || options.range->x() != options.range->y(),
               "the two ends of range must differ");
  list_fit(list, options.fit, options.refine, options.max_triangles);
  list.add(options.smoothness, "smoothness", "S",
           "0 is pure least squares, 1 a local average, and more is smoother", {.range = {0, 100}});
  list.choice(options.instances, "instances", {"shared", "unique"},
              "Bake the mean over a prototype's placements, or a copy for each");
  list_texture(list, options.texture, slot_help);
  list.require(!options.texture.size || options.attribute.empty(),
               "a bake to a texture takes a slot, not an attribute");
  list.require(!options.texture.size || (options.refine == 0 && options.fit == Fit::surface),
               "refine and fit are for vertices, not for a texture");
  list_matching(list, options.matching, "source-distance");
}

void list_samples(OptionList& list, BakeOptions& options) {
  list.add(options.samples, "samples", "N", "Rays for each vertex or texel",
           {.range = {1, 1 << 20}});
}

void list_ground(OptionList& list, BakeOptions& options) {
  list.add(options.ground, "ground", "Y", "The height of a ground plane");
}

void list_distance(OptionList& list, BakeOptions& options, std::string_view help) {
  list.add(options.distance, "distance", "D", help, any_distance);
}

void list_reach(OptionList& list, BakeOptions& options) {
  list_distance(list, options, "Anything farther does not occlude; unlimited if not given");
  list.add(options.falloff, "falloff", "POWER", "Fades occlusion over the distance; 1 is linear",
           from_zero);
  list.require(options.falloff == 0 || std::isfinite(options.distance),
               "falloff needs a distance to fade over");
}

void check_curvature_options(const BakeOptions& options) {
  if (options.refine > 0 && !std::isfinite(options.distance))
    fail(ErrorCode::invalid_argument, "refining curvature needs a distance to average over");
}

}  // namespace impl

void BakeOptions::describe(OptionList& list) {
  using namespace impl;
  list_common(list, *this, "A name, or a channel such as Cd.r",
              "A texture of the material, or a channel");
  list_noisy(list, *this);
  list_samples(list, *this);
  list_ground(list, *this);
  list_reach(list, *this);
}

}  // namespace kiln
