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
    add_file_steps(steps);
    add_shape_steps(steps);
    add_arrange_steps(steps);
    add_model_steps(steps);
    add_hard_surface_steps(steps);
    add_attribute_steps(steps);
    add_surface_steps(steps);
    add_bake_steps(steps);
    add_card_steps(steps);
    add_collide_steps(steps);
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
