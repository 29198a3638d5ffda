#include <nlohmann/json.hpp>

#include <kiln/ops/collide.hpp>

#include "base/text.hpp"
#include "graph/step_builder.hpp"

namespace kiln::impl {
namespace {

struct CollideStep : CollideOptions {
  bool json = false;
};

void report_collisions(Call& call, const CollideStep& options) {
  const auto quoted = [](const std::string& name) {
    return nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  for (const char* name : {"category", "collision_group"}) {
    if (call.detail.has_attribute(Domain::point, name))
      call.warnings.push_back(
          fmt::format("the point attribute '{}' plays no part; filters go on primitives", name));
  }
  std::vector<std::string> lines;
  for (const auto& [a, b] : colliding_pieces(call.detail, options))
    lines.push_back(options.json ? fmt::format("[{}, {}]", quoted(a), quoted(b))
                                 : fmt::format("{}\t{}\n", printable(a), printable(b)));
  call.output = options.json ? fmt::format("{{\"pairs\": [{}]}}\n", fmt::join(lines, ", "))
                             : fmt::format("{}", fmt::join(lines, ""));
}

}  // namespace

void add_collide_steps(std::vector<Step>& steps) {
  StepBuilder<CollideStep>(steps, Step::Kind::report, "collide",
                           "Prints the pairs of pieces that touch, by name or else connected part.",
                           "box copy --count 3 --translate 1,0,0 collide --json")
      .group("Primitives")
      .flag("json", &CollideStep::json, "Print one line of JSON")
      .run(report_collisions);

  StepBuilder<SelfIntersectionsOptions>(steps, Step::Kind::modifier, "self-intersections",
                                        "Groups the polygons that run into others.",
                                        "box sphere --radius 0.6 merge self-intersections info")
      .group("Primitives")
      .new_group("The group to make")
      .run(group_self_intersections);

  StepBuilder<GroupInsideOptions>(
      steps, Step::Kind::combiner, "inside",
      "Groups the points of the model below that are inside the top one.",
      "grid sphere --radius 0.3 inside delete --group inside --domain point save holed.obj")
      .group("Points")
      .new_group("The group to make")
      .run(group_inside);

  StepBuilder<FitCollidersOptions>(steps, Step::Kind::modifier, "colliders",
                                   "Replaces each piece by a simple shape that holds it.",
                                   "torus colliders --shape hull save collider.obj")
      .group("Primitives")
      .option("shape", "box|aligned-box|sphere|capsule|hull", &FitCollidersOptions::shape,
              "The kind of shape")
      .run(fit_colliders);
}

}  // namespace kiln::impl
