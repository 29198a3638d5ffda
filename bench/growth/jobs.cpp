#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "growth.hpp"

namespace kiln::bench {
namespace {

using Work = std::function<void()>;
using Settings = std::vector<std::pair<std::string, std::string>>;

Work step_work(const std::string& step, Detail mesh, const Settings& settings = {}) {
  Arguments arguments(Registry().at(step));
  for (const auto& [option, value] : settings) arguments.set(option, value);
  return [arguments, call = StepCall{.detail = std::move(mesh)}]() mutable {
    Registry().run(arguments, call);
  };
}

Work recipe_work(const std::string& nodes) {
  return [text = R"({"version": 1, "nodes": {"start": {"step": "box"})" + nodes + "}}"] {
    Graph::from_text(text).cook();
  };
}

Work bevel_cylinder(int columns) {
  return step_work("bevel", cylinder({.columns = columns}), {{"width", "0.001"}});
}

Work bevel_cone(int columns) {
  return step_work("bevel", cone({.columns = columns}), {{"width", "0.001"}});
}

Work reduce_objects(int count) {
  return step_work("lods", many_names(count));
}

Work intersect_circle(int segments) {
  return step_work("self-intersections", circle({.segments = segments}));
}

Work bake_sphere(int quads) {
  const auto side = static_cast<int>(std::sqrt(quads));
  return step_work("bake-curvature", sphere({.rows = side, .columns = side}),
                   {{"distance", "0.2"}});
}

Work fill_holes(int count) {
  Detail outlines = many_pieces(count);
  delete_elements(outlines, {.group = "@P.y<0.2"});
  transform(outlines, {.scale = {1, 0, 1}});
  const auto side = static_cast<float>(3 * std::sqrt(count));
  merge(outlines, grid({.size = {side, side}, .rows = 1, .columns = 1}));
  return step_work("fill", outlines);
}

Work cook_chain(int count) {
  std::string nodes;
  for (int i = 0; i < count; ++i) nodes += fmt::format(R"(, "n{}": {{"step": "transform"}})", i);
  return recipe_work(nodes);
}

Work cook_merges(int count) {
  return recipe_work(fmt::format(R"(, "all": {{"step": "repeat", "count": {}, "nodes": {{
      "more": {{"step": "merge", "inputs": ["input", "start"]}}}}}})",
                                 count));
}

Work convert_properties(int count) {
  save(many_attributes(count), "a.ply");
  return [] { save(load("a.ply").detail, "a.glb"); };
}

/// Triangles that all have one edge, as the pages of a book do.
Detail book(int pages) {
  Detail mesh;
  const PointId bottom = mesh.add_point(Vec3::Zero());
  const PointId top = mesh.add_point(Vec3::UnitY());
  for (int i = 0; i < pages; ++i) {
    const auto angle = static_cast<float>(2 * std::numbers::pi * i / pages);
    const PointId tip = mesh.add_point({std::cos(angle), 0.5F, std::sin(angle)});
    mesh.add_polygon({bottom, top, tip});
  }
  return mesh;
}

Work bake_cone(int columns) {
  return step_work("bake-ao", cone({.columns = columns}), {{"samples", "4"}});
}

Work refine_box(int triangles) {
  return step_work(
      "bake-curvature", box(),
      {{"refine", "0.01"}, {"distance", "0.25"}, {"max-triangles", std::to_string(triangles)}});
}

Work unite_tangle(int /*size*/) {
  Detail tangle = box({.size = Vec3::Constant(1e-3F)});
  loop_cut(tangle);
  sweep(tangle, circle({.segments = 3}), {.scale = 0.1F});
  return [tangle]() mutable { boolean(tangle, box()); };
}

}  // namespace

std::vector<Job> special_jobs() {
  std::vector<Job> jobs{{"bevel on a cylinder of n sides", 1000, bevel_cylinder},
                        {"bevel on a cone of n sides", 1000, bevel_cone},
                        {"lods on n named boxes", 1000, reduce_objects},
                        {"self-intersections on a circle of n sides", 3000, intersect_circle},
                        {"bake-curvature within 0.2 on a sphere of n quads", 9000, bake_sphere},
                        {"fill with n holes", 1000, fill_holes},
                        {"cook a chain of n nodes", 4000, cook_chain},
                        {"cook n rounds that each merge a box", 1000, cook_merges},
                        {"load a PLY of n properties, and save it as GLB", 400, convert_properties},
                        {"bake-ao on a cone of n sides", 3000, bake_cone},
                        {"bake-curvature on a box, refined to n triangles", 2000, refine_box},
                        {"boolean on 576 triangles that overlap", 0, unite_tangle}};
  for (const std::string step : {"subdivide", "bevel", "dissolve", "cap-holes", "simplify"}) {
    jobs.push_back({step + " on n triangles on one edge", 10'000,
                    [step](int pages) { return step_work(step, book(pages)); }});
  }
  return jobs;
}

}  // namespace kiln::bench
