#include <kiln/shapes/curves.hpp>
#include <kiln/shapes/shapes.hpp>

#include "graph/step_builder.hpp"

namespace kiln::impl {

namespace {

template <class Options>
StepBuilder<Options> add_round_step(std::vector<Step>& steps, const char* name, const char* summary,
                                    const char* example) {
  return StepBuilder<Options>(steps, Step::Kind::source, name, summary, example)
      .option("radius", "R", &Options::radius, Range::positive(), "Radius")
      .option("height", "H", &Options::height, Range::positive(), "Whole length along Y")
      .option("rows", "N", &Options::rows, Range::from(1),
              "Bands of faces along the side, or in each round end")
      .option("columns", "N", &Options::columns, Range::from(3), "Faces round the Y axis");
}

void add_curve_steps(std::vector<Step>& steps) {
  constexpr Step::Kind source = Step::Kind::source;

  StepBuilder<CircleOptions>(steps, source, "circle", "Makes a round polygon that faces up.",
                             "circle --segments 6 save hexagon.obj")
      .option("radius", "R", &CircleOptions::radius, Range::positive(), "Radius")
      .option("segments", "N", &CircleOptions::segments, Range::from(3), "Edges")
      .run(circle);

  StepBuilder<ArcOptions>(steps, source, "arc", "Makes part of a circle, as a polyline.",
                          "arc --end 90 save arc.obj")
      .option("radius", "R", &ArcOptions::radius, Range::positive(), "Radius")
      .option("start", "DEGREES", &ArcOptions::start_degrees,
              "From +X, counter-clockwise as seen from above")
      .option("end", "DEGREES", &ArcOptions::end_degrees, "Where it ends")
      .option("segments", "N", &ArcOptions::segments, Range::from(1), "Edges")
      .run(arc);

  StepBuilder<LineOptions>(steps, source, "line", "Makes a straight polyline.",
                           "line --to 4,0,0 --segments 8 save line.obj")
      .option("from", "X,Y,Z", &LineOptions::from, "Start")
      .option("to", "X,Y,Z", &LineOptions::to, "End")
      .option("segments", "N", &LineOptions::segments, Range::from(1), "Edges")
      .run(line);

  StepBuilder<HelixOptions>(steps, source, "helix", "Makes a spiral polyline that rises round Y.",
                            "helix --turns 5 save coil.obj")
      .option("radius", "R", &HelixOptions::radius, Range::positive(), "Radius")
      .option("height", "H", &HelixOptions::height, "Whole rise")
      .option("turns", "T", &HelixOptions::turns, "Counter-clockwise as seen from above")
      .option("segments", "N", &HelixOptions::segments, Range::from(1), "Edges in all")
      .run(helix);

  StepBuilder<OutlineOptions>(steps, source, "polygon", "Makes one polygon.",
                              "polygon --points '0,0,0 1,0,0 0,1,0' save face.obj")
      .option("points", "X,Y,Z...", &OutlineOptions::points, "The corners, counter-clockwise")
      .required()
      .run(polygon);
  StepBuilder<OutlineOptions>(steps, source, "polyline", "Makes one polyline.",
                              "polyline --points '0,0,0 1,0,0 1,1,0' save path.obj")
      .option("points", "X,Y,Z...", &OutlineOptions::points, "The points, in order")
      .required()
      .run(polyline);
}

}  // namespace

void add_shape_steps(std::vector<Step>& steps) {
  constexpr Step::Kind source = Step::Kind::source;

  StepBuilder<BoxOptions>(steps, source, "box", "Makes a box with hard normals.",
                          "box --size 2,1,1 save box.obj")
      .option("size", "X,Y,Z", &BoxOptions::size, Range::positive(), "Length along each axis")
      .option("divisions", "X,Y,Z", &BoxOptions::divisions, Range::from(1), "Quads along each axis")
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

  StepBuilder<IcosphereOptions>(steps, source, "icosphere", "Makes a sphere of even triangles.",
                                "icosphere --frequency 8 save ball.obj")
      .option("radius", "R", &IcosphereOptions::radius, Range::positive(), "Radius")
      .option("frequency", "N", &IcosphereOptions::frequency, Range::from(1),
              "Parts in each edge of the icosahedron")
      .run(icosphere);

  add_round_step<CylinderOptions>(steps, "cylinder", "Makes a cylinder along Y, with caps.",
                                  "cylinder --height 2 --columns 12 save post.obj")
      .flag("open", &CylinderOptions::open, "Leave out the caps")
      .run(cylinder);
  add_round_step<ConeOptions>(steps, "cone", "Makes a cone along Y, with caps.",
                              "cone --top-radius 0.2 save bucket.obj")
      .option("top-radius", "R", &ConeOptions::top_radius, Range::from(0), "0 gives a point")
      .flag("open", &ConeOptions::open, "Leave out the caps")
      .run(cone);
  add_round_step<CapsuleOptions>(steps, "capsule", "Makes a cylinder with round ends.",
                                 "capsule --height 2 save pill.obj")
      .run(capsule);
  add_curve_steps(steps);
}

}  // namespace kiln::impl
