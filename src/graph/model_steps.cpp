#include <kiln/ops/model.hpp>
#include <kiln/ops/tidy.hpp>

#include "graph/step_builder.hpp"

namespace kiln::impl {

void add_model_steps(std::vector<Step>& steps) {
  constexpr Step::Kind modifier = Step::Kind::modifier;

  StepBuilder<ExtrudeOptions>(
      steps, modifier, "extrude", "Moves faces out along their normals, and adds sides.",
      "box extrude --group '@N.y>0.5' --distance 0.5 --inset 0.2 save block.obj")
      .group("Polygons")
      .option("distance", "D", &ExtrudeOptions::distance, "Inward if negative")
      .option("inset", "D", &ExtrudeOptions::inset, "How far the front's border moves in")
      .flag("back", &ExtrudeOptions::back, "Leave a back face, which closes a sheet")
      .flag("individual", &ExtrudeOptions::individual, "Each face by itself")
      .option("front-group", "NAME", &ExtrudeOptions::front_group, "A group for the front faces")
      .option("side-group", "NAME", &ExtrudeOptions::side_group, "A group for the faces round them")
      .run(extrude);

  StepBuilder<InsetOptions>(steps, modifier, "inset", "Shrinks faces within a ring of new ones.",
                            "box inset --individual --distance 0.1 save panels.obj")
      .group("Polygons")
      .option("distance", "D", &InsetOptions::distance, "Width of the ring")
      .flag("individual", &InsetOptions::individual, "Each face by itself")
      .option("front-group", "NAME", &InsetOptions::front_group, "A group for the front faces")
      .option("side-group", "NAME", &InsetOptions::side_group, "A group for the faces round them")
      .run(inset);

  StepBuilder<SweepOptions>(steps, Step::Kind::combiner, "sweep",
                            "Sweeps the top model, a profile, along the paths below.",
                            "helix circle --radius 0.1 --segments 8 sweep save spring.obj")
      .group("The paths")
      .option("scale", "S", &SweepOptions::scale, Range::positive(),
              "Of the profile, as is pscale on the path")
      .option("end-scale", "S", &SweepOptions::end_scale, Range::from(0),
              "A further factor at the end of the path")
      .option("twist", "DEGREES", &SweepOptions::twist_degrees, "Along the whole path")
      .flag("open", &SweepOptions::open, "Leave out the caps")
      .new_group()
      .option("cap-group", "NAME", &SweepOptions::cap_group, "A group for the caps")
      .run(sweep);

  StepBuilder<RevolveOptions>(steps, modifier, "revolve",
                              "Turns profiles about an axis into a surface.",
                              "polyline --points '0,0,0 1,0,0 0.5,1,0' revolve save vase.obj")
      .group("The profiles")
      .option("segments", "N", &RevolveOptions::segments, Range::from(1), "Faces round the axis")
      .option("degrees", "DEGREES", &RevolveOptions::degrees, {0, 360}, "How far round")
      .option("axis", "X,Y,Z", &RevolveOptions::axis, "Its direction")
      .option("origin", "X,Y,Z", &RevolveOptions::origin, "A place on the axis")
      .new_group()
      .run(revolve);

  StepBuilder<ResampleOptions>(steps, modifier, "resample", "Spaces the points of outlines evenly.",
                               "helix resample --length 0.2 save coil.obj")
      .group("Primitives")
      .option("segments", "N", &ResampleOptions::segments, Range::from(1), "Edges in each outline")
      .option("length", "D", &ResampleOptions::length, Range::positive(),
              "The longest edge, in place of a count")
      .flag("smooth", &ResampleOptions::smooth, "Follow a smooth curve through the old points")
      .option("tangent", "NAME", &ResampleOptions::tangent, "A point attribute for the direction")
      .new_group()
      .run(resample);

  StepBuilder<SubdivideOptions>(steps, modifier, "subdivide",
                                "Catmull-Clark, with creases, borders and UV seams.",
                                "box subdivide --levels 3 save pebble.obj")
      .group("Polygons")
      .option("levels", "N", &SubdivideOptions::levels, {0, 30}, "Each makes four faces of a quad")
      .new_group()
      .run(subdivide);

  StepBuilder<SmoothOptions>(steps, modifier, "smooth", "Moves points toward their neighbours.",
                             "box --divisions 6 smooth --iterations 8 save soap.obj")
      .group("Points")
      .option("iterations", "N", &SmoothOptions::iterations, Range::from(0), "Steps")
      .option("strength", "S", &SmoothOptions::strength, {0, 1}, "Of each step")
      .flag("keep-volume", &SmoothOptions::keep_volume, "Undo most of the shrinking")
      .run(smooth);

  StepBuilder<FillOptions>(steps, modifier, "fill", "Turns closed outlines into faces, with holes.",
                           "circle circle --radius 0.2 merge fill save washer.obj")
      .group("The outlines")
      .new_group()
      .run(fill);

  StepBuilder<CapHolesOptions>(steps, modifier, "cap-holes",
                               "Closes each loop of open edges with a polygon.",
                               "cylinder --open cap-holes save can.obj")
      .group("Polygons")
      .option("max-edges", "N", &CapHolesOptions::max_edges, Range::from(3),
              "Leave larger holes open")
      .new_group()
      .run(cap_holes);

  StepBuilder<ReverseOptions>(steps, modifier, "reverse", "Turns faces round.",
                              "box reverse save room.obj")
      .group("Primitives")
      .run(reverse);

  StepBuilder<DeleteOptions>(steps, modifier, "delete", "Deletes elements.",
                             "sphere delete --group '@P.y<0' save dome.obj")
      .group("Elements of the domain")
      .option("domain", "point|vertex|primitive", &DeleteOptions::domain, "The kind of element")
      .flag("keep-points", &DeleteOptions::keep_points, "Keep the points that are left unused")
      .run(delete_elements);

  StepBuilder<DissolveOptions>(steps, modifier, "dissolve",
                               "Removes edges, joining the faces on them.",
                               "box --divisions 3 dissolve --max-angle 1 save box.obj")
      .group("Edges")
      .option("max-angle", "DEGREES", &DissolveOptions::max_angle_degrees, {0, 180},
              "Keep edges that are sharper")
      .new_group()
      .run(dissolve);

  StepBuilder<FuseOptions>(steps, modifier, "fuse", "Merges points that are close.",
                           "box split-points fuse --distance 0.001 save box.obj")
      .group("Points")
      .option("distance", "D", &FuseOptions::distance, Range::from(0),
              "If not given, 1e-5 of the size")
      .new_group("A group for the points that took in others")
      .run(fuse);

  StepBuilder<SplitPointsOptions>(steps, modifier, "split-points",
                                  "Gives each vertex a point of its own.",
                                  "box split-points save faces.obj")
      .group("Points")
      .new_group()
      .run(split_points);

  StepBuilder<CleanOptions>(steps, modifier, "clean",
                            "Removes degenerate and repeated primitives, and unused points.",
                            "sphere clean save ball.obj")
      .group("Primitives")
      .flag("keep-points", &CleanOptions::keep_points, "Keep unused points")
      .run(clean);
}

}  // namespace kiln::impl
