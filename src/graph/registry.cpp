#include "graph/registry.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace kiln::impl {

const Option& Step::option(std::string_view option_name) const {
  std::vector<std::string> labels;
  for (const Option& each : options) {
    if (each.name == option_name) return each;
    if (!each.is_positional) labels.push_back(each.label());
  }
  const std::string label = fmt::format("--{}", excerpt(option_name));
  fail(ErrorCode::not_found, "there is no option '{}'{}", label, suggestion(label, labels));
}

void Step::perform(Call& call, const std::any& given) const {
  run(call, given);
  if (kind != Kind::report && !call.detail.is_compact()) call.detail.compact();
}

std::span<const Step> all_steps() {
  static const std::vector<Step> registry = [] {
    std::vector<Step> steps;
    for (const auto& [section, add] : {std::pair<const char*, void (*)(std::vector<Step>&)>(
                                           "Files and reports", &add_file_steps),
                                       {"Shapes", &add_shape_steps},
                                       {"Moving and copying", &add_arrange_steps},
                                       {"Modelling", &add_model_steps},
                                       {"Booleans, bevels and cuts", &add_hard_surface_steps},
                                       {"Attributes and groups", &add_attribute_steps},
                                       {"Normals and game meshes", &add_surface_steps},
                                       {"Baking", &add_bake_steps},
                                       {"Sprite cards", &add_card_steps},
                                       {"Collision", &add_collide_steps}}) {
      const std::size_t first = steps.size();
      add(steps);
      for (Step& step : std::span(steps).subspan(first)) step.section = section;
    }
    return steps;
  }();
  return registry;
}

const Step& find_step(std::string_view name) {
  std::vector<std::string> names;
  for (const Step& step : all_steps()) {
    if (step.name == name) return step;
    names.push_back(step.name);
  }
  fail(ErrorCode::not_found, "there is no step '{}'{}", excerpt(name), suggestion(name, names));
}

}  // namespace kiln::impl
