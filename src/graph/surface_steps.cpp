#include <kiln/ops/attributes.hpp>
#include <kiln/ops/game.hpp>
#include <kiln/ops/normals.hpp>
#include <kiln/ops/triangulate.hpp>
#include <kiln/ops/wrangle.hpp>

#include "base/text.hpp"
#include "graph/step_builder.hpp"

namespace kiln::impl {

namespace {

/// The operator keeps the handles of faces that it leaves alone, and so puts new ones last. A step
/// has no handles to keep, and a file's objects should stay in one piece.
void triangulate_in_order(Call& call, const TriangulateOptions& options) {
  const std::string order = " order";
  wrangle<std::int32_t>(
      call.detail, Domain::primitive, {order},
      [](std::uint32_t slot, std::int32_t& place) { place = static_cast<std::int32_t>(slot); });
  if (triangulate(call.detail, options).triangles.size() < call.detail.primitive_count())
    sort(call.detail, {.by = order});
  call.detail.remove_attribute(Domain::primitive, order);
}

template <class Options>
StepBuilder<Options> simplify_step(std::vector<Step>& steps, const char* name, const char* summary,
                                   const char* example) {
  return StepBuilder<Options>(steps, Step::Kind::modifier, name, summary, example)
      .group("Polygons")
      .option("ratio", "R", &Options::ratio, {0.001, 1},
              "The share of the triangles to keep, at each level")
      .option("max-error", "E", &Options::max_error, Range::from(0),
              "How far the surface may move, as a share of its size")
      .flag("keep-borders", &Options::keep_borders, "Leave open edges as they are")
      .option("ignore", "NAME", &Options::ignore,
              "An attribute whose seams need not be kept; may be given again")
      .repeatable()
      .option("keep", "NAME", &Options::keep,
              "A primitive attribute whose borders must stay; may be given again")
      .repeatable();
}

void warn_if_held_back(Call& call, const SimplifyResult& result,
                       const std::vector<std::string>& ignored) {
  if (result.triangles <= result.wanted + result.wanted / 4 + 2) return;
  std::string advice;
  for (const AttributeInfo& info : call.detail.attributes(Domain::vertex)) {
    if (info.role != Role::edge && info.name != "tangent" &&
        std::ranges::count(ignored, info.name) == 0)
      advice += fmt::format(" --ignore {}", printable(info.name));
  }
  call.warnings.push_back(
      fmt::format("{} triangles are left where {} were asked for; seams and borders hold them, or "
                  "--max-error does{}{}",
                  result.triangles, result.wanted,
                  advice.empty() ? "" : ". To give up the seams, add", advice));
}

}  // namespace

void add_surface_steps(std::vector<Step>& steps) {
  constexpr Step::Kind modifier = Step::Kind::modifier;

  StepBuilder<NormalsOptions>(steps, modifier, "normals",
                              "Computes angle-weighted normals, on points if no edge is hard.",
                              "torus --rows 6 normals --cusp 40 save ring.glb")
      .option("cusp", "DEGREES", &NormalsOptions::cusp_degrees, {0, 180},
              "Edges sharper than this stay hard")
      .run(compute_normals);

  StepBuilder<TriangulateOptions>(steps, modifier, "triangulate", "Splits polygons into triangles.",
                                  "box triangulate save box.obj")
      .group("Primitives")
      .run(triangulate_in_order);

  StepBuilder<TangentsOptions>(steps, modifier, "tangents",
                               "Computes MikkTSpace tangents for normal maps.",
                               "torus tangents save ring.glb")
      .option("uv", "NAME", &TangentsOptions::uv, "The texture coordinates")
      .run(compute_tangents);

  simplify_step<SimplifyOptions>(steps, "simplify",
                                 "Replaces polygons by fewer triangles, keeping seams.",
                                 "torus simplify --ratio 0.3 save ring.glb")
      .run([](Call& call, const SimplifyOptions& options) {
        warn_if_held_back(call, simplify(call.detail, options), options.ignore);
      });

  simplify_step<LodOptions>(steps, "lods", "Adds simplified copies, named _LOD1 and so on.",
                            "torus lods --levels 2 save ring.glb --node-per-name")
      .option("levels", "N", &LodOptions::levels, {1, 16}, "How many to add")
      .run([](Call& call, const LodOptions& options) {
        for (const SimplifyResult& level : add_lods(call.detail, options))
          warn_if_held_back(call, level, options.ignore);
      });

  StepBuilder<OptimiseOrderOptions>(steps, modifier, "optimise-order",
                                    "Orders primitives and points for a GPU's caches.",
                                    "torus optimise-order save ring.glb")
      .run(optimise_order);
}

}  // namespace kiln::impl
