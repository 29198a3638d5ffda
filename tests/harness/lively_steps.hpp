#pragma once

// What the tests of every operator give each step, so that it has something to do.

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

#include "harness/paths.hpp"

namespace kiln::test {

/// The steps that change a Detail.
inline std::vector<const Step*> all_operators() {
  std::vector<const Step*> steps = Registry().steps();
  std::erase_if(steps, [](const Step* step) { return step->inputs == 0 || step->is_report; });
  return steps;
}

/// Options that a step needs, or that make it do something. They may name the point attribute
/// "spare" and the groups "some". `group` is used unless the step needs a selection of its own.
inline Arguments lively_arguments(const Step& step, const std::string& group = "") {
  static const std::map<std::string, std::string> by_step{
      {"transform", "scale=-1,2,1"},
      {"match-size", "size=3"},
      {"extrude", "inset=0.01"},
      {"inset", "distance=0.01"},
      {"fuse", "distance=0.2"},
      {"dissolve", "max-angle=10"},
      {"split-edge", "group=p1-2 position=0.3"},
      {"collapse-edge", "group=p1-2 position=0.3"},
      {"flip-edge", "group=p14-15"},
      {"split-face", "group=0-13:13"},
      {"edge-loop", "group=p1-2"},
      {"edge-ring", "group=p1-2"},
      {"create-attribute", "name=x"},
      {"delete-attribute", "name=spare"},
      {"rename-attribute", "name=spare to=x"},
      {"copy-attribute", "name=uv to=x"},
      {"promote", "name=spare to=primitive"},
      {"material", "name=ash"},
      {"group", "name=x edge-angle=20"},
      {"grow-group", "name=some"},
      {"shrink-group", "name=some"},
      {"promote-group", "name=some to=edge new-name=x"},
      {"delete-group", "name=spare*"},
      {"wrangle", "code=P.y+=rand(index)"},
      {"vex", "code=@P.y+=rand(@ptnum);"},
      {"soft-select", "radius=0.1"},
      {"sort", "by=P.x"},
      {"bake-ao", "samples=1"},
      {"bake-bent-normals", "samples=1"},
      {"bake-thickness", "samples=1 fit=points"},
      {"bake-light", "samples=1"},
      {"transfer", "attributes=Cd"},
      {"voxel-remesh", "voxel-size=0.15 offset=0.15"},
      {"remesh", "edge-length=0.3 iterations=2"},
      {"fracture", "count=3"},
      {"unwrap", "size=256 padding=1"},
      {"pack-uv", "size=256 padding=1"},
      {"bake-normals", "texture=16 distance=9"},
      {"project", "both-ways"},
      {"paint", "origin=0.1,0.1,5 radius=0.5"},
      {"render-state", "blend=add"},
      {"colliders", "shape=hull"},
      {"boolean", "op=subtract seam-group=x"},
      {"bevel", "segments=2 width=0.01 angle=10"},
      {"clip", "cap keep=both origin=0,0.1,0"},
      {"slice", "origin=0,0.1,0"},
      {"loop-cut", "position=0.3"},
      {"revolve", "segments=3"},
      {"carve", "from=0.1 to=0.8"},
      {"blur", "name=uv"},
      {"resample", "segments=3"}};
  Arguments arguments(step);
  std::istringstream words(by_step.contains(step.name) ? by_step.at(step.name) : "");
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos) {
      arguments.set_flag(word);
    } else {
      arguments.set(word.substr(0, sign), word.substr(sign + 1));
    }
  }
  if (step.name == "sample-texture")
    arguments.set("image", source_path("docs/images/kiln.png").string());
  const bool takes_group = std::ranges::count(step.options, "group", &Option::name) > 0;
  if (takes_group && arguments.given("group").empty()) arguments.set("group", group);
  return arguments;
}

/// A first input on which the step succeeds and changes something, with `rows` times twelve quads
/// for most: an open tube with a waist, whose points are numbered round and then along it.
inline Detail fitting_input(const Step& step, int rows = 4) {
  Detail mesh = cylinder({.rows = rows, .columns = 12, .open = true});
  wrangle<Vec3>(mesh, Domain::point, {"P"}, [](std::uint32_t, Vec3& p) {
    const float waist = 0.8F + std::abs(p.y()) / 2;
    p = {waist * p.x(), p.y(), waist * p.z()};
  });
  if (step.name == "fill") {
    mesh = circle();
    copy(mesh, {.count = 2 + rows / 100, .scale = Vec3::Constant(0.9F)});
  }
  if (step.name == "fillet" || step.name == "loft" || step.name == "join") {
    mesh = circle({.segments = 12});
    copy(mesh, {.count = rows, .translate = {0, 0.25F, 0}});
    if (step.name == "join") edges_to_lines(mesh);
  }
  if (step.name == "clip" || step.name == "bake-thickness") cap_holes(mesh);
  if (step.name == "clean" || step.name == "self-intersections")
    merge(mesh, box({.size = {2, 0.1F, 0.1F}}));
  if (step.name == "clean") mesh.add_point(Vec3::Zero());
  if (step.name == "offset" || step.name == "roof")
    mesh = grid({.size = {2, 1}, .rows = rows, .columns = 12});
  if (step.name == "fuse") split_points(mesh);
  if (step.name == "normals") mesh.remove_attribute(Domain::point, "N");
  mesh.add_attribute<float>(Domain::point, "spare");
  mesh.add_group(Domain::primitive, "spare");
  make_group(mesh, {.group = "@P.x>0", .name = "some", .kind = ElementKind::point});
  if (step.name == "unpack") {
    mesh.set_prototype("crate", box());
    add_instance(mesh, "crate", Affine3(Eigen::Translation3f(3, 0, 0)));
  }
  return mesh;
}

/// The second input, for a step that has one.
inline std::vector<Detail> fitting_others(const Step& step) {
  if (step.inputs < 2) return {};
  Detail other = step.name == "sweep" ? circle({.radius = 0.01F, .segments = 3})
                                      : box({.size = {2, 0.33F, 0.6F}});
  colour(other, {.colour = {1, 0, 0}});
  make_group(other, {.name = "some", .kind = ElementKind::point});
  return {other};
}

}  // namespace kiln::test
