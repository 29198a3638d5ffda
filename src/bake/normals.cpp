#include "bake/bake_options.hpp"
#include "bake/run_bake.hpp"

namespace kiln {

void BakeNormalsOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Primitives to bake");
  list_texture(list, texture,
               "The texture to write; normal, or object_normal in object space, if not given");
  list.require(texture.size.has_value(), "a normal map needs a size");
  list.add(samples, "samples", "N", "For each texel, rounded up to a square", {.range = {1, 256}});
  list.choice(space, "space", {"tangent", "object"}, "What the normals are measured against");
  list.require(space == NormalSpace::tangent ||
                   (texture.slot != "normal" && !texture.slot.starts_with("normal.")),
               "the slot 'normal' is for tangent space");
  list.require(space == NormalSpace::object || texture.slot.empty() || texture.slot == "normal",
               "a map in tangent space goes in the slot 'normal'");
  list.flag(directx, "directx", "Green is down, in every file but glTF, which allows only up");
  list_matching(list, matching, "distance");
}

TextureResult bake_normals(Detail& detail, const Detail& source,
                           const BakeNormalsOptions& options) {
  using namespace impl;
  check_options(options);
  const auto prepare = [](const Surface& /*surface*/, std::size_t /*rays*/) -> Tracer {
    return [](const Site& site, TraceScratch& /*scratch*/) {
      return Reading{{site.normal.x(), site.normal.y(), site.normal.z(), 0}};
    };
  };
  const Bake bake{.usual_attribute = standard::normal,
                  .quantity = {Quantity::Kind::direction, 3},
                  .measure = prepare,
                  .usual_slot = options.space == NormalSpace::tangent ? "normal" : "object_normal",
                  .texel_grid = static_cast<int>(std::ceil(std::sqrt(options.samples))),
                  .has_green_down = options.directx};
  const BakeOptions how{.group = options.group,
                        .progress = options.progress,
                        .texture = options.texture,
                        .source = std::make_shared<const Detail>(source),
                        .matching = options.matching};
  return run_bake(detail, bake, how).texture;
}

}  // namespace kiln
