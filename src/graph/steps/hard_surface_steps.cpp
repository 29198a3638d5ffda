#include <kiln/ops/bevel.hpp>
#include <kiln/ops/boolean.hpp>
#include <kiln/ops/cut.hpp>
#include <kiln/ops/model.hpp>

#include "graph/steps/built_in.hpp"

namespace kiln::impl {
namespace {

Made run_boolean(StepCall& call, const BooleanOptions& options) {
  const Made made = boolean(call.detail, call.others[0], options);
  if (!options.seam_group.empty() && call.detail.vertex_group(options.seam_group).empty())
    call.warnings.emplace_back("there is no seam: the two surfaces do not cross");
  return made;
}

Made run_bevel(StepCall& call, const BevelOptions& options) {
  const Made made = bevel(call.detail, options);
  if (made.points.empty())
    call.warnings.emplace_back(
        "nothing was bevelled: no selected edge lies between two polygons and is sharp enough "
        "('fuse' joins split points)");
  return made;
}

Made run_clip(StepCall& call, const ClipOptions& options) {
  const Made caps = clip(call.detail, options);
  if (options.cap && caps.primitives.empty())
    call.warnings.emplace_back("there is no cap: the plane meets no closed section");
  return caps;
}

}  // namespace

void add_hard_surface_steps(Section section) {
  section.add(
      {.name = "boolean",
       .summary =
           "Joins two solids, keeps what they share, or takes the top one from the one below.",
       .example = "box sphere --radius 0.65 boolean --op subtract save die.obj",
       .inputs = 2},
      run_boolean);
  section.add({"bevel", "Replaces sharp edges or corners by narrow faces.",
               "box bevel --width 0.1 --segments 3 --weighted-normals save block.glb"},
              run_bevel);
  section.add({"clip", "Cuts by a plane, and keeps one side or both.",
               "torus clip --normal 1,2,0 --cap save half.obj"},
              run_clip);
  section.add({"slice", "Replaces polygons by the outlines in which a plane meets them.",
               "torus slice --origin 0,0.1,0 fill save section.obj"},
              slice);
  section.add({"loop-cut", "Runs new loops of edges across rings of quads.",
               "box loop-cut --group p0-1 --cuts 2 save box.obj"},
              loop_cut);
  section.add({"shell", "Gives a surface thickness.",
               "sphere clip --keep below shell --thickness 0.05 normals save bowl.obj"},
              shell);
  section.add({"bridge", "Joins two loops of open edges by a tube.",
               "sphere delete --group '@P.y>-0.2 ^@P.y>0.2' bridge --segments 2 save pill.obj"},
              bridge);
}

}  // namespace kiln::impl
