#include <kiln/solid/outlines.hpp>
#include <kiln/solid/solid.hpp>

#include "geo/select/queries.hpp"
#include "graph/steps/built_in.hpp"
#include "solid/fracture/fracture_options.hpp"

namespace kiln::impl {
namespace {

std::size_t report_pieces(StepCall& call, const FractureResult& result) {
  if (result.is_sheet)
    call.warnings.emplace_back(
        "parts that are open broke as sheets; 'cap-holes' or 'voxel-remesh' would make them "
        "solid");
  return result.pieces;
}

std::size_t run_fracture(StepCall& call, const FractureOptions& options) {
  return report_pieces(call, fracture(call.detail, options));
}

struct FractureAtStep : FractureOptions {
  void describe(OptionList& list) {
    list.group(group, "Polygons");
    list_piece_options(list, *this);
  }
};

std::size_t run_fracture_at(StepCall& call, const FractureAtStep& options) {
  return report_pieces(call, fracture_at(call.detail, call.others[0], options));
}

Made run_offset(StepCall& call, const OffsetOptions& options) {
  const std::size_t before = call.detail.primitive_count();
  const Made made = offset(call.detail, options);
  if (made.primitives.empty() && call.detail.primitive_count() < before)
    call.warnings.emplace_back("nothing is left of the outlines");
  return made;
}

Made run_roof(StepCall& call, const RoofOptions& options) {
  const Store& store = store_of(call.detail);
  const auto faces_down = [&](std::uint32_t polygon) {
    return store.area_vector(polygon).normalized().y() < -0.99;
  };
  const bool hangs = std::ranges::any_of(select_polygons(store, options.group), faces_down);
  const Made made = roof(call.detail, options);
  if (hangs)
    call.warnings.emplace_back("a footprint faces down, and so does its roof; 'reverse' it first");
  return made;
}

}  // namespace

void add_solid_steps(Section section) {
  section.add(
      {"voxel-remesh", "Makes one closed surface round any polygons.",
       "box sphere --radius 0.65 merge voxel-remesh --voxel-size 0.05 --blend 0.1 save lump.glb"},
      voxel_remesh);
  section.in_each_prototype().add({"remesh", "Makes even triangles on the same surface.",
                                   "cylinder remesh --edge-length 0.1 save drum.glb"},
                                  remesh);
  section.add({"fracture", "Breaks a solid into closed pieces.",
               "box fracture --count 8 --pack save rubble.glb"},
              run_fracture);
  section.add(
      {.name = "fracture-at",
       .summary = "Breaks the model below round the points of the top one.",
       .example =
           "box sphere --radius 0.2 scatter --count 8 fracture-at save burst.glb --node-per-name",
       .inputs = 2},
      run_fracture_at);
  section.add({"offset", "Grows or shrinks flat outlines, and thickens polylines.",
               "arc offset --distance 0.1 --join round save road.obj"},
              run_offset);
  section.add({"roof", "Raises a hip roof over a footprint.",
               "grid --size 4,2 --rows 1 --columns 1 roof --pitch 40 --overhang 0.2 save roof.glb"},
              run_roof);
}

}  // namespace kiln::impl
