#include <kiln/ops/bevel.hpp>
#include <kiln/ops/boolean.hpp>
#include <kiln/ops/cut.hpp>
#include <kiln/ops/model.hpp>

#include "graph/step_builder.hpp"

namespace kiln::impl {

void add_hard_surface_steps(std::vector<Step>& steps) {
  constexpr Step::Kind modifier = Step::Kind::modifier;

  StepBuilder<BooleanOptions>(
      steps, Step::Kind::combiner, "boolean",
      "Joins two solids, keeps what they share, or takes the top one from the one below.",
      "box sphere --radius 0.65 boolean --op subtract save die.obj")
      .option("op", "union|intersect|subtract|cut", &BooleanOptions::op,
              "'cut' keeps all faces, divided where they meet")
      .flag("untangle", &BooleanOptions::untangle,
            "Also resolve where a surface passes through itself")
      .option("first-group", "NAME", &BooleanOptions::first_group,
              "A group for the faces of the model below")
      .option("second-group", "NAME", &BooleanOptions::second_group,
              "A group for the faces of the top one")
      .option("seam-group", "NAME", &BooleanOptions::seam_group,
              "A group for the edges where they meet")
      .run([](Call& call, const BooleanOptions& options) {
        boolean(call.detail, call.second, options);
        if (!options.seam_group.empty() && call.detail.vertex_group(options.seam_group).empty())
          call.warnings.emplace_back("there is no seam: the two surfaces do not cross");
      });

  StepBuilder<BevelOptions>(steps, modifier, "bevel",
                            "Replaces sharp edges or corners by narrow faces.",
                            "box bevel --width 0.1 --segments 3 --weighted-normals save block.glb")
      .group("Edges, or with --at-points, points")
      .flag("at-points", &BevelOptions::at_points, "Cut off corners, and leave the edges sharp")
      .option("angle", "DEGREES", &BevelOptions::angle_degrees, {0, 180},
              "Only edges sharper than this; 30 without a group, else 0")
      .option("width", "D", &BevelOptions::width, Range::positive(),
              "How far each face draws back, at most")
      .option("segments", "N", &BevelOptions::segments, {1, 64}, "Faces across the bevel")
      .option("roundness", "R", &BevelOptions::roundness, {0, 1}, "From a flat chamfer to an arc")
      .flag("weighted-normals", &BevelOptions::weighted_normals,
            "Keep the old faces flat-shaded, and blend across the bevels")
      .new_group("A group for the bevels")
      .run([](Call& call, const BevelOptions& options) {
        if (bevel(call.detail, options).points.empty())
          call.warnings.emplace_back(
              "nothing was bevelled: no selected edge lies between two polygons and is sharp "
              "enough ('fuse' joins split points)");
      });

  StepBuilder<ClipOptions>(steps, modifier, "clip", "Cuts by a plane, and keeps one side or both.",
                           "torus clip --normal 1,2,0 --cap save half.obj")
      .group("Primitives")
      .option("normal", "X,Y,Z", &ClipOptions::normal, "It points to the side that is above")
      .option("origin", "X,Y,Z", &ClipOptions::origin, "A place on the plane")
      .option("keep", "above|below|both", &ClipOptions::keep, "The side to keep")
      .flag("cap", &ClipOptions::cap, "Close the cut with flat faces")
      .option("above-group", "NAME", &ClipOptions::above_group, "A group for what is above")
      .option("below-group", "NAME", &ClipOptions::below_group, "A group for what is below")
      .option("cap-group", "NAME", &ClipOptions::cap_group, "A group for the caps")
      .run([](Call& call, const ClipOptions& options) {
        if (clip(call.detail, options).primitives.empty() && options.cap)
          call.warnings.emplace_back("there is no cap: the plane meets no closed section");
      });

  StepBuilder<SliceOptions>(steps, modifier, "slice",
                            "Replaces polygons by the outlines in which a plane meets them.",
                            "torus slice --origin 0,0.1,0 fill save section.obj")
      .group("Polygons")
      .option("normal", "X,Y,Z", &SliceOptions::normal, "Of the plane")
      .option("origin", "X,Y,Z", &SliceOptions::origin, "A place on the plane")
      .new_group()
      .run(slice);

  StepBuilder<LoopCutOptions>(steps, modifier, "loop-cut",
                              "Runs new loops of edges across rings of quads.",
                              "box loop-cut --group p0-1 --cuts 2 save box.obj")
      .group("Edges; the ring through each is cut")
      .option("cuts", "N", &LoopCutOptions::cuts, {1, 1000}, "Loops in each ring")
      .option("position", "T", &LoopCutOptions::position, {0.001, 0.999},
              "Where their middle lies, from the edge's lower-numbered point")
      .new_group("A group for the edges of the new loops")
      .run(loop_cut);

  StepBuilder<ShellOptions>(steps, modifier, "shell", "Gives a surface thickness.",
                            "sphere clip --keep below shell --thickness 0.05 normals save bowl.obj")
      .group("Polygons")
      .option("thickness", "D", &ShellOptions::thickness, Range::positive(), "Behind the surface")
      .flag("outward", &ShellOptions::outward, "In front of it instead")
      .new_group("A group for the second surface")
      .option("side-group", "NAME", &ShellOptions::side_group,
              "A group for the faces that join the two")
      .run(shell);

  StepBuilder<BridgeOptions>(
      steps, modifier, "bridge", "Joins two loops of open edges by a tube.",
      "sphere delete --group '@P.y>-0.2 ^@P.y>0.2' bridge --segments 2 save pill.obj")
      .group("Edges, whose open ones form two loops")
      .option("segments", "N", &BridgeOptions::segments, Range::from(1), "Faces along the tube")
      .option("twist", "STEPS", &BridgeOptions::twist, "Turn one end by this many points")
      .new_group()
      .run(bridge);
}

}  // namespace kiln::impl
