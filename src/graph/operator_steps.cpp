#include <kiln/bake/ambient_occlusion.hpp>
#include <kiln/ops/normals.hpp>
#include <kiln/ops/triangulate.hpp>

#include "graph/step_builder.hpp"

namespace kiln::impl {

void add_operator_steps(std::vector<Step>& steps) {
  constexpr Step::Kind modifier = Step::Kind::modifier;

  StepBuilder<NormalsOptions>(steps, modifier, "normals",
                              "Computes angle-weighted normals, on points if no edge is hard.",
                              "torus --rows 6 normals --cusp 40 save ring.glb")
      .option("cusp", "DEGREES", &NormalsOptions::cusp_degrees, {0, 180},
              "Edges sharper than this stay hard")
      .run(compute_normals);

  StepBuilder<TriangulateOptions>(steps, modifier, "triangulate", "Splits polygons into triangles.",
                                  "box triangulate save box.obj")
      .run(triangulate);

  StepBuilder<BakeAoOptions>(steps, modifier, "bake-ao",
                             "Bakes ambient occlusion into grey Cd; 1 is open sky.",
                             "torus bake-ao --samples 256 save ring.glb")
      .option("samples", "N", &BakeAoOptions::samples, {1, 1 << 20}, "Rays from each place")
      .option("distance", "D", &BakeAoOptions::distance, Range::positive(),
              "Anything farther does not occlude; unlimited if not given")
      .run(bake_ao);
}

}  // namespace kiln::impl
