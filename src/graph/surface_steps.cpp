#include <kiln/ops/attributes.hpp>
#include <kiln/ops/normals.hpp>
#include <kiln/ops/triangulate.hpp>
#include <kiln/ops/wrangle.hpp>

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
}

}  // namespace kiln::impl
