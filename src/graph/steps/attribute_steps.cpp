#include <kiln/graph/wrangle.hpp>
#include <kiln/ops/attributes.hpp>
#include <kiln/ops/edges.hpp>
#include <kiln/ops/groups.hpp>

#include "geo/attributes/writing.hpp"
#include "graph/recipe/scope.hpp"
#include "graph/steps/built_in.hpp"

namespace kiln::impl {
namespace {

void run_wrangle(StepCall& call, WrangleOptions& options) {
  options.constants = constants_of(call.parameters);
  wrangle(call.detail, options);
}

struct SoftSelectStep : SoftSelectOptions {
  void describe(OptionList& list) {
    SoftSelectOptions::describe(list);
    list.flag(through_space, "through-space", "Also reach points that no edges lead to");
    list.add(name, "name", "NAME", "The point attribute for the weights");
    list.rule([&] { check_attribute_name(name, Domain::point); });
  }

  bool through_space = false;
  std::string name = "weight";
};

std::size_t run_soft_select(StepCall& call, SoftSelectStep& options) {
  options.connected = !options.through_space;
  const std::vector<WeightedPoint> reached = soft_select(call.detail, options);
  Store& store = store_of(call.detail);
  auto* weights = output_rows<float>(store, Domain::point, options.name);
  std::fill_n(weights, store.points.slots, 0.0F);
  for (const auto& [point, weight] : reached) weights[point.slot] = weight;
  return reached.size();
}

}  // namespace

void add_attribute_steps(Section section) {
  section.as_points().add(
      {"create-attribute", "Sets an attribute to a value, adding it if need be.",
       "box create-attribute --name name --domain primitive --text crate save crate.obj"},
      create_attribute);
  section.as_points().add(
      {"delete-attribute", "Deletes attributes.", "box delete-attribute --name 'uv*' save box.obj"},
      delete_attribute);
  section.as_points().add(
      {"rename-attribute", "Renames an attribute.", "box rename-attribute --name uv --to uv2 info"},
      rename_attribute);
  section.as_points().add({"copy-attribute", "Copies values to another attribute.",
                           "box copy-attribute --name P --to rest info"},
                          copy_attribute);
  section.as_points().add(
      {"promote", "Moves an attribute to another domain.", "box promote --name N --to point info"},
      promote);
  section.as_points().add({"randomise", "Sets an attribute to random values.",
                           "grid randomise --name Cd --domain primitive save tiles.glb"},
                          randomise);
  section.as_points().add({"colour", "Sets Cd.", "box colour --colour 1,0.2,0 save box.glb"},
                          colour);
  section.as_points().add({"colour-ramp", "Sets Cd from a number.",
                           "sphere colour-ramp --by P.y --colours '0,0,1 1,1,1' save ball.glb"},
                          colour_ramp);
  section.in_each_prototype().add({"material", "Gives primitives a material.",
                                   "box material --name oak --colour 0.4,0.2,0.1 save box.glb"},
                                  assign_material);
  section.add({"measure", "Writes the size of each primitive.", "box measure --what area info"},
              measure);
  section.as_points().add({"distance", "Writes how far each point is from the top model.",
                           "grid circle distance colour-ramp --by distance save glow.glb"},
                          measure_distance);
  section.as_points().add({"blur", "Blends an attribute with its neighbours.",
                           "grid randomise blur --iterations 3 save clouds.glb"},
                          blur);
  section.add({"connectivity", "Numbers the connected pieces.",
               "box copy --translate 2,0,0 connectivity info"},
              connectivity);
  section.as_points().add(
      {"sort", "Reorders points or primitives.", "sphere sort --by P.x save ball.obj"}, sort);
  section.add(
      {"project-uv", "Projects UVs.", "icosphere project-uv --projection spherical save ball.obj"},
      project_uv);
  section.as_points().add({"group", "Makes a group of the elements that pass every test.",
                           "box group --name top --normal 0,1,0 info"},
                          make_group);
  section.as_points().add({"grow-group", "Adds a group's neighbours to it.",
                           "grid group --name spot --group 55 grow-group --name spot info"},
                          grow_group);
  section.as_points().add({"shrink-group", "Takes the rim off a group.",
                           "grid group --name half --group '@P.x>0' shrink-group --name half info"},
                          shrink_group);
  section.as_points().add(
      {"promote-group", "Turns a group into one of another kind of element.",
       "box group --name top --normal 0,1,0 promote-group --name top --to point info"},
      promote_group);
  section.as_points().add({"delete-group", "Deletes groups, and leaves their elements.",
                           "box inset --front-group panel delete-group --name '*' info"},
                          delete_group);
  add_vex_step(section);
  section.as_points().add({"wrangle", "Runs expressions on each element.",
                           "grid wrangle 'P.y = P.y + 0.2 * noise(P.x, 0, P.z)' save hills.obj"},
                          run_wrangle);
  section.as_points().add(
      {"soft-select", "Writes weights that fall from 1 to 0 with the distance from some points.",
       "grid soft-select --group 60 --radius 0.4 wrangle 'P.y += weight / 4' save hill.obj"},
      run_soft_select);
}

}  // namespace kiln::impl
