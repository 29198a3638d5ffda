#include <kiln/shapes/shapes.hpp>

#include "graph/step_builder.hpp"

namespace kiln::impl {

void add_shape_steps(std::vector<Step>& steps) {
  constexpr Step::Kind source = Step::Kind::source;

  StepBuilder<BoxOptions>(steps, source, "box", "Makes a box with hard normals.",
                          "box --size 2,1,1 save box.obj")
      .option("size", "X,Y,Z", &BoxOptions::size, Range::positive(), "Length along each axis")
      .run(box);

  StepBuilder<GridOptions>(steps, source, "grid", "Makes a flat sheet of quads that faces up.",
                           "grid --size 10,10 --rows 20 --columns 20 save floor.obj")
      .option("size", "X,Z", &GridOptions::size, Range::positive(), "Length along each axis")
      .option("rows", "N", &GridOptions::rows, Range::from(1), "Quads along Z")
      .option("columns", "N", &GridOptions::columns, Range::from(1), "Quads along X")
      .run(grid);

  StepBuilder<SphereOptions>(steps, source, "sphere", "Makes a UV sphere.",
                             "sphere --radius 2 --rows 24 --columns 48 save ball.glb")
      .option("radius", "R", &SphereOptions::radius, Range::positive(), "Radius")
      .option("rows", "N", &SphereOptions::rows, Range::from(2), "Bands of faces from pole to pole")
      .option("columns", "N", &SphereOptions::columns, Range::from(3), "Faces round the Y axis")
      .run(sphere);

  StepBuilder<TorusOptions>(steps, source, "torus", "Makes a ring round the Y axis.",
                            "torus --rows 32 --columns 64 save ring.glb")
      .option("radius", "R", &TorusOptions::radius, Range::positive(),
              "From the axis to the middle of the tube")
      .option("tube-radius", "R", &TorusOptions::tube_radius, Range::positive(),
              "Radius of the tube")
      .option("rows", "N", &TorusOptions::rows, Range::from(3), "Quads round the tube")
      .option("columns", "N", &TorusOptions::columns, Range::from(3), "Quads round the Y axis")
      .run(torus);
}

}  // namespace kiln::impl
