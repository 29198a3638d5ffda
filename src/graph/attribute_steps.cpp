#include <kiln/graph/wrangle.hpp>
#include <kiln/ops/attributes.hpp>
#include <kiln/ops/groups.hpp>

#include "graph/step_builder.hpp"

namespace kiln::impl {

void add_attribute_steps(std::vector<Step>& steps) {
  constexpr Step::Kind modifier = Step::Kind::modifier;

  StepBuilder<CreateAttributeOptions>(
      steps, modifier, "create-attribute", "Sets an attribute to a value, adding it if need be.",
      "box create-attribute --name name --domain primitive --text crate save crate.obj")
      .group("Elements of the domain")
      .option("name", "NAME", &CreateAttributeOptions::name, "The attribute")
      .required()
      .domain()
      .option("value", "V...", &CreateAttributeOptions::value, "1 to 16 numbers")
      .option("text", "TEXT", &CreateAttributeOptions::text, "A string, in place of numbers")
      .option("storage", "float32|float64|int32|int64|string", &CreateAttributeOptions::storage,
              "float32 for a new attribute if not given")
      .option("role", "none|position|vector|normal|colour|texcoord|quaternion|matrix|edge",
              &CreateAttributeOptions::role, "By its name if not given")
      .run(create_attribute);

  StepBuilder<DeleteAttributeOptions>(steps, modifier, "delete-attribute", "Deletes attributes.",
                                      "box delete-attribute --name 'uv*' save box.obj")
      .option("name", "NAME", &DeleteAttributeOptions::name, "May have wildcards")
      .required()
      .option("domain", domain_choices, &DeleteAttributeOptions::domain,
              "Every domain if not given")
      .run(delete_attribute);

  StepBuilder<RenameAttributeOptions>(steps, modifier, "rename-attribute", "Renames an attribute.",
                                      "box rename-attribute --name uv --to uv2 info")
      .option("name", "NAME", &RenameAttributeOptions::name, "The attribute")
      .required()
      .option("to", "NAME", &RenameAttributeOptions::to, "Its new name")
      .required()
      .run(rename_attribute);

  StepBuilder<CopyAttributeOptions>(steps, modifier, "copy-attribute",
                                    "Copies values to another attribute.",
                                    "box copy-attribute --name P --to rest info")
      .group("Elements of its domain")
      .option("name", "NAME", &CopyAttributeOptions::name, "The attribute")
      .required()
      .option("to", "NAME", &CopyAttributeOptions::to, "Where the values go")
      .required()
      .run(copy_attribute);

  StepBuilder<PromoteOptions>(steps, modifier, "promote", "Moves an attribute to another domain.",
                              "box promote --name N --to point info")
      .option("name", "NAME", &PromoteOptions::name, "The attribute")
      .required()
      .option("to", domain_choices, &PromoteOptions::to, "The new domain")
      .option("method", "mean|min|max|sum|first", &PromoteOptions::method,
              "Where several values meet")
      .option("new-name", "NAME", &PromoteOptions::new_name,
              "Keep the original, and give the result this name")
      .run(promote);

  StepBuilder<RandomiseOptions>(steps, modifier, "randomise", "Sets an attribute to random values.",
                                "grid randomise --name Cd --domain primitive save tiles.glb")
      .group("Elements of the domain")
      .option("name", "NAME", &RandomiseOptions::name, "The attribute")
      .domain()
      .option("min", "V...", &RandomiseOptions::min, "One number, or one for each component")
      .option("max", "V...", &RandomiseOptions::max, "The same")
      .flag("linked", &RandomiseOptions::linked, "Blend from min to max by one random number")
      .option("by", "ATTRIBUTE", &RandomiseOptions::by,
              "Elements that agree on this get the same value")
      .seed()
      .run(randomise);

  StepBuilder<ColourOptions>(steps, modifier, "colour", "Sets Cd.",
                             "box colour --colour 1,0.2,0 save box.glb")
      .group("Elements of the domain")
      .option("colour", "R,G,B", &ColourOptions::colour, Range::from(0), "Linear")
      .domain()
      .run(colour);

  StepBuilder<ColourRampOptions>(
      steps, modifier, "colour-ramp", "Sets Cd from a number.",
      "sphere colour-ramp --by P.y --colours '0,0,1 1,1,1' save ball.glb")
      .group("Elements of the domain")
      .option("by", "ATTRIBUTE", &ColourRampOptions::by, "A number, such as mask or P.y")
      .option("colours", "R,G,B...", &ColourRampOptions::colours, Range::from(0), "Evenly spaced")
      .option("range", "LOW,HIGH", &ColourRampOptions::range,
              "The least and the greatest value if not given")
      .domain()
      .run(colour_ramp);

  StepBuilder<AssignMaterialOptions>(steps, modifier, "material", "Gives primitives a material.",
                                     "box material --name oak --colour 0.4,0.2,0.1 save box.glb")
      .group("Primitives")
      .option("name", "NAME", &AssignMaterialOptions::name, "The material")
      .required()
      .option("colour", "R,G,B", &AssignMaterialOptions::colour, {0, 1}, "Linear")
      .option("emission", "R,G,B", &AssignMaterialOptions::emission, Range::from(0), "Linear")
      .option("roughness", "R", &AssignMaterialOptions::roughness, {0, 1}, "0 is a mirror")
      .option("metallic", "M", &AssignMaterialOptions::metallic, {0, 1}, "1 is a metal")
      .option("alpha", "A", &AssignMaterialOptions::alpha, {0, 1}, "1 is opaque")
      .option("colour-texture", "FILE", &AssignMaterialOptions::colour_texture,
              "The colour texture")
      .path()
      .option("normal-texture", "FILE", &AssignMaterialOptions::normal_texture, "The normal map")
      .path()
      .flag("double-sided", &AssignMaterialOptions::double_sided, "Tell engines to draw back faces")
      .run(assign_material);

  StepBuilder<MeasureOptions>(steps, modifier, "measure", "Writes the size of each primitive.",
                              "box measure --what area info")
      .group("Primitives")
      .option("what", "area|perimeter|volume", &MeasureOptions::what, "The measure")
      .option("name", "NAME", &MeasureOptions::name,
              "The attribute. If not given, that of the measure")
      .run(measure);

  StepBuilder<ConnectivityOptions>(steps, modifier, "connectivity", "Numbers the connected pieces.",
                                   "box copy --translate 2,0,0 connectivity info")
      .group("Primitives")
      .option("name", "NAME", &ConnectivityOptions::name, "The attribute")
      .domain()
      .run(connectivity);

  StepBuilder<SortOptions>(steps, modifier, "sort", "Reorders points or primitives.",
                           "sphere sort --by P.x save ball.obj")
      .group("Elements of the domain")
      .domain()
      .option("by", "ATTRIBUTE", &SortOptions::by, "A number or a string. Empty shuffles")
      .flag("descending", &SortOptions::descending, "Greatest first")
      .seed()
      .run(sort);

  StepBuilder<ProjectUvOptions>(steps, modifier, "project-uv", "Projects UVs.",
                                "icosphere project-uv --projection spherical save ball.obj")
      .group("Primitives")
      .option("projection", "planar|box|cylindrical|spherical", &ProjectUvOptions::projection,
              "The shape to project from")
      .option("axis", "X,Y,Z", &ProjectUvOptions::axis,
              "What a plane faces, or a cylinder or sphere stands along")
      .option("scale", "U,V", &ProjectUvOptions::scale, "Repeats of the texture")
      .run(project_uv);

  StepBuilder<GroupOptions>(steps, modifier, "group",
                            "Makes a group of the elements that pass every test.",
                            "box group --name top --normal 0,1,0 info")
      .group("The elements to choose among")
      .option("name", "NAME", &GroupOptions::name, "The group")
      .required()
      .option("kind", "point|vertex|primitive|edge", &GroupOptions::kind, "The kind of element")
      .option("box-min", "X,Y,Z", &GroupOptions::box_min, "Only those whose centre is beyond this")
      .option("box-max", "X,Y,Z", &GroupOptions::box_max,
              "Only those whose centre is short of this")
      .option("normal", "X,Y,Z", &GroupOptions::normal, "Only those that face this way")
      .option("spread", "DEGREES", &GroupOptions::spread_degrees, {0, 180},
              "How far off the normal they may face")
      .option("edge-angle", "DEGREES", &GroupOptions::edge_angle_degrees, {0, 180},
              "Only at edges sharper than this")
      .flag("border", &GroupOptions::border, "Only at open edges")
      .run(make_group);

  StepBuilder<GrowGroupOptions>(steps, modifier, "grow-group", "Adds a group's neighbours to it.",
                                "grid group --name spot --group 55 grow-group --name spot info")
      .option("name", "NAME", &GrowGroupOptions::name, "The group")
      .required()
      .option("steps", "N", &GrowGroupOptions::steps, Range::from(0), "Rings of neighbours")
      .run(grow_group);

  StepBuilder<GrowGroupOptions>(
      steps, modifier, "shrink-group", "Takes the rim off a group.",
      "grid group --name half --group '@P.x>0' shrink-group --name half info")
      .option("name", "NAME", &GrowGroupOptions::name, "The group")
      .required()
      .option("steps", "N", &GrowGroupOptions::steps, Range::from(0), "Rings to take off")
      .run(shrink_group);

  StepBuilder<PromoteGroupOptions>(
      steps, modifier, "promote-group", "Turns a group into one of another kind of element.",
      "box group --name top --normal 0,1,0 promote-group --name top --to point info")
      .option("name", "NAME", &PromoteGroupOptions::name, "The group")
      .required()
      .option("to", "point|vertex|primitive|edge", &PromoteGroupOptions::to, "The new kind")
      .flag("touching", &PromoteGroupOptions::touching,
            "Take elements with any point in the group, not only all")
      .option("new-name", "NAME", &PromoteGroupOptions::new_name,
              "Keep the original, and give the result this name")
      .run(promote_group);

  StepBuilder<DeleteGroupOptions>(steps, modifier, "delete-group",
                                  "Deletes groups, and leaves their elements.",
                                  "box inset --front-group panel delete-group --name '*' info")
      .option("name", "NAME", &DeleteGroupOptions::name, "May have wildcards")
      .required()
      .run(delete_group);

  StepBuilder<WrangleOptions>(steps, modifier, "wrangle", "Runs expressions on each element.",
                              "grid wrangle 'P.y = P.y + 0.2 * noise(P.x, 0, P.z)' save hills.obj")
      .positional("code", "CODE", &WrangleOptions::code,
                  "Assignments, with semicolons between them")
      .group("Elements of the domain")
      .domain()
      .run([](Call& call, WrangleOptions& options) {
        options.constants = call.constants;
        wrangle(call.detail, options);
      });
}

}  // namespace kiln::impl
