// The awkward shapes, and every step on each with the options that the tests of every step give it.

#include <cmath>

#include <fmt/core.h>

#include "growth.hpp"
#include "harness/lively_steps.hpp"

namespace kiln::bench {
namespace {

struct AwkwardShape {
  const char* name;
  int size;
  Detail (*make)(int size);
};

/// A cylinder with a dent. Without that, only the smaller would be clearly convex, and so take a
/// short cut through the triangulator.
Detail huge_polygon(int corners) {
  Detail mesh = cylinder({.columns = corners});
  wrangle<Vec3>(mesh, Domain::point, {"P"}, [](std::uint32_t, Vec3& p) {
    if (p.x() > 0.4F) p.x() = 0.8F - p.x();
  });
  return mesh;
}

/// Two cones, base to base.
Detail huge_pole(int faces) {
  return sphere({.rows = 2, .columns = faces});
}

bool is_one_of(const Step& step, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, step.name) > 0;
}

/// The shape in a form that the step takes, with what its options name.
Detail fitted_to(const Step& step, Detail mesh) {
  if (is_one_of(step, {"offset", "roof", "fill", "cap-holes", "shell", "bridge", "dissolve"})) {
    // Only the top is left.
    delete_elements(mesh, {.group = "@P.y<-0.001"});
    if (is_one_of(step, {"offset", "roof", "fill"})) transform(mesh, {.scale = {1, 0, 1}});
  }
  if (step.name == "bridge") copy(mesh, {.count = 2, .translate = {0, 2, 0}});
  if (step.name == "join") edges_to_lines(mesh);
  if (step.name == "fuse") split_points(mesh);
  mesh.add_attribute<float>(Domain::point, "spare");
  mesh.add_group(Domain::primitive, "spare");
  make_group(mesh, {.group = "@P.x>0", .name = "some", .kind = ElementKind::point});
  if (step.name == "unpack") pack(mesh);
  mesh.compact();
  return mesh;
}

Arguments arguments_for(const Step& step, const Detail& mesh, const std::string& file) {
  Arguments arguments = test::lively_arguments(step);
  if (!file.empty()) arguments.set(step.options[0].name, file);
  if (is_one_of(step, {"split-edge", "collapse-edge", "flip-edge", "edge-loop", "edge-ring"})) {
    const VertexId corner = *mesh.vertices().begin();
    arguments.unset("group").set("group", fmt::format("p{}-{}", mesh.point(corner).slot,
                                                      mesh.point(mesh.next(corner)).slot));
  }
  if (step.name == "split-face") {
    const VertexId corner = *mesh.vertices().begin();
    arguments.unset("group").set("group",
                                 fmt::format("{} {}", mesh.point(corner).slot,
                                             mesh.point(mesh.next(mesh.next(corner))).slot));
  }
  if (is_one_of(step, {"unwrap", "pack-uv"})) arguments.unset("size").set("size", 2048);
  return arguments;
}

Job step_on(const Step& step, const AwkwardShape& shape, const std::string& file) {
  const auto prepare = [&step, shape, file](int size) -> std::function<void()> {
    StepCall call{.detail = fitted_to(step, shape.make(size)),
                  .others = test::fitting_others(step)};
    const Arguments arguments = arguments_for(step, call.detail, file);
    if (step.name == "load") save(std::exchange(call.detail, {}), file);
    return [arguments, call = std::move(call)]() mutable { Registry().run(arguments, call); };
  };
  return {fmt::format("{} {}{}on {}", step.name, file, file.empty() ? "" : " ", shape.name),
          shape.size, prepare};
}

/// A run for each; an empty name for a step that takes no file.
std::vector<std::string> files_for(const Step& step) {
  if (is_one_of(step, {"load", "save"})) return {"a.obj", "a.ply", "a.stl", "a.glb", "a.bgeo"};
  if (step.name == "render") return {"a.png"};
  if (step.name == "save-textures") return {"textures"};
  return {""};
}

}  // namespace

Detail many_pieces(int count) {
  const auto side = static_cast<int>(std::ceil(std::sqrt(count)));
  Detail places;
  for (int i = 0; i < count; ++i)
    places.add_point(Eigen::Vector3i(i % side, 0, i / side).cast<float>());
  Detail pieces = box({.size = Vec3::Constant(0.5F)});
  copy_to_points(pieces, places);
  return pieces;
}

Detail many_names(int count) {
  Detail pieces = many_pieces(count);
  pieces.add_attribute<std::string>(Domain::primitive, "name");
  pieces.add_attribute<std::string>(Domain::primitive, "material");
  for (const PrimitiveId face : pieces.primitives()) {
    const std::string name = fmt::format("piece{}", face.slot / 6);
    if (face.slot % 6 == 0) {
      pieces.add_group(Domain::primitive, name);
      pieces.set_material(name, {});
    }
    pieces.set(face, "name", name);
    pieces.set(face, "material", name);
    pieces.set_in_group(face, name, true);
  }
  return pieces;
}

Detail many_attributes(int count) {
  Detail solid = box();
  for (int i = 0; i < count; ++i) solid.add_attribute<float>(Domain::point, fmt::format("a{}", i));
  return solid;
}

std::vector<Job> steps_on_shapes() {
  constexpr std::array<AwkwardShape, 5> shapes{{{"a huge polygon", 2000, huge_polygon},
                                                {"a huge pole", 2000, huge_pole},
                                                {"many pieces", 400, many_pieces},
                                                {"many names", 400, many_names},
                                                {"many attributes", 400, many_attributes}}};
  std::vector<Job> jobs;
  for (const Step* step : Registry().steps()) {
    if (step->inputs == 0 && step->name != "load") continue;
    for (const std::string& file : files_for(*step)) {
      for (const AwkwardShape& shape : shapes) jobs.push_back(step_on(*step, shape, file));
    }
  }
  return jobs;
}

}  // namespace kiln::bench
