#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <kiln/ops/collide.hpp>

#include "base/text.hpp"
#include "geo/attributes/standard.hpp"
#include "graph/steps/built_in.hpp"

namespace kiln::impl {
namespace {

struct CollideStep : CollideOptions {
  void describe(OptionList& list) {
    CollideOptions::describe(list);
    list.flag(json, "json", "Print one line of JSON");
  }

  bool json = false;
};

std::size_t report_collisions(StepCall& call, const CollideStep& options) {
  const auto quoted = [](const std::string& name) {
    return nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  for (const char* name : {standard::category, standard::collision_group}) {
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
  return lines.size();
}

}  // namespace

void add_collide_steps(Section section) {
  section.seeing_through().add(
      {.name = "collide",
       .summary = "Prints the pairs of pieces that touch, by name or else connected part.",
       .example = "box copy --count 3 --translate 1,0,0 collide --json",
       .is_report = true},
      report_collisions);
  section.add({"self-intersections", "Groups the polygons that run into others.",
               "box sphere --radius 0.6 merge self-intersections info"},
              group_self_intersections);
  section.as_points().add(
      {"inside", "Groups the points of the model below that are inside the top one.",
       "grid sphere --radius 0.3 inside delete --group inside --domain point save holed.obj"},
      group_inside);
  section.in_each_prototype().add(
      {"colliders", "Replaces each piece by a simple shape that holds it.",
       "torus colliders --shape hull save collider.obj"},
      fit_colliders);
  section.add({"hull", "Replaces points by their convex hull.",
               "sphere scatter --count 20 hull save gem.obj"},
              hull);
}

}  // namespace kiln::impl
