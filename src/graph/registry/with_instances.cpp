#include "graph/registry/with_instances.hpp"

#include <kiln/ops/scene.hpp>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "geo/scene/instances.hpp"
#include "geo/scene/scene_selection.hpp"
#include "geo/scene/set_aside.hpp"
#include "io/file.hpp"
#include "ops/scene/packing.hpp"

namespace kiln::impl {
namespace {

bool has_option(const Step& step, std::string_view name) {
  return std::ranges::count(step.options, name, &Option::name) > 0;
}

Selection group_of(const Arguments& arguments) {
  if (!has_option(arguments.step(), "group") || arguments.given("group").empty()) return {};
  return arguments.given("group").back().text;
}

void add_warning(Warnings& warnings, const std::string& text) {
  if (std::ranges::count(warnings, text) == 0) warnings.push_back(text);
}

// ---- In each prototype ----

/// Counts add up, and of errors the greatest stands.
void add_results(StepResults& total, const StepResults& part, bool is_root) {
  for (std::size_t i = 0; i < std::min(total.size(), part.size()); ++i) {
    const bool is_error = total[i].name.find("error") != std::string::npos;
    const auto join = [&](double& sum, double more) {
      sum = is_error ? std::max(sum, more) : sum + more;
    };
    auto& value = total[i].value;
    if (value.index() != part[i].value.index()) continue;
    if (auto* number = std::get_if<double>(&value)) {
      join(*number, std::get<double>(part[i].value));
    } else if (auto* numbers = std::get_if<std::vector<double>>(&value)) {
      const auto& more = std::get<std::vector<double>>(part[i].value);
      numbers->resize(std::max(numbers->size(), more.size()));
      for (std::size_t k = 0; k < more.size(); ++k) join((*numbers)[k], more[k]);
    } else if (is_root || std::holds_alternative<std::string>(value)) {
      value = part[i].value;  // Elements have numbers only in the Detail itself.
    }
  }
}

/// What the step did in one prototype.
struct PrototypeRun {
  std::string name;
  StepResults results{};
  Warnings warnings{};
  std::optional<Error> refusal{};
};

void run_in_each_prototype(const Arguments& arguments, StepCall& call) {
  const Step& step = arguments.step();
  Detail scene = call.detail;
  const SceneSelection selection(scene, group_of(arguments));
  Arguments for_all = arguments;
  if (has_option(step, "group")) for_all.unset("group");

  std::vector<NamedPrototype> order = all_prototypes(scene);
  order.insert(order.begin(), {"", &scene});
  std::map<const Detail*, std::optional<PrototypeRun>> runs;
  for (const NamedPrototype& each : order) runs[each.detail];
  const Detail held = scene;  // So that the addresses stay those of the old prototypes.

  const FileListener::Hear relay = FileListener::relay();
  Watch watch(call.progress);
  report(call.progress, 0);
  change_each_prototype(scene, [&](Detail& geometry, const NamedPrototype& each) {
    const FileListener listener(relay);
    if (!selection.reaches(*each.detail)) return;
    const bool is_whole = selection.has_all_of(*each.detail);
    StepCall own{.detail = geometry,
                 .others = call.others,
                 .progress = [&](float) { return watch.goes_on(); },
                 .parameters = call.parameters,
                 .registry = call.registry};
    try {
      step.run(own, is_whole ? for_all : arguments);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::not_found && error.code() != ErrorCode::invalid_argument)
        throw;
      // One without the group, or without the UVs that the step needs, stays as it is.
      const bool lacks_group = !is_whole && selection.primitives_of(*each.detail).empty();
      if (!lacks_group)
        runs.at(each.detail) = PrototypeRun{.name = std::string(each.name), .refusal = error};
      return;
    }
    geometry = std::move(own.detail);
    runs.at(each.detail) =
        PrototypeRun{std::string(each.name), std::move(own.results), std::move(own.warnings)};
  });
  watch.throw_if_stopped();

  StepResults results = step.results;
  Warnings warnings;
  std::vector<const PrototypeRun*> refused;
  bool has_run = false;
  for (const NamedPrototype& each : order) {
    const std::optional<PrototypeRun>& run = runs.at(each.detail);
    if (!run) continue;
    if (run->refusal) refused.push_back(&*run);
    has_run = has_run || !run->refusal;
    add_results(results, run->results, each.detail == &scene);
    for (const std::string& text : run->warnings)
      add_warning(warnings,
                  run->name.empty() ? text : fmt::format("in '{}': {}", excerpt(run->name), text));
  }
  if (!refused.empty() && !has_run) throw Error(*refused[0]->refusal);
  if (!refused.empty()) {
    const std::string first = refused[0]->name.empty() ? "the model's own geometry"
                                                       : "'" + excerpt(refused[0]->name) + "'";
    warnings.push_back(
        fmt::format("parts of the scene that were left as they are: {}, such as {}: {}",
                    refused.size(), first, refused[0]->refusal->what()));
  }
  report(call.progress, 1);
  call.detail = std::move(scene);
  call.results = std::move(results);
  call.warnings.insert(call.warnings.end(), warnings.begin(), warnings.end());
}

// ---- As points ----

/// The option that says which kind of element a step works on, or null.
const char* domain_option(const Step& step) {
  for (const char* name : {"domain", "kind"}) {
    if (has_option(step, name)) return name;
  }
  return nullptr;
}

/// In a Detail with nothing but instances, a step that is for primitives by default is for points.
Arguments for_instances(Arguments arguments, const Detail& detail) {
  const char* option = domain_option(arguments.step());
  if (!option || detail.primitive_count() > 0 || !arguments.given(option).empty()) return arguments;
  const std::optional<OptionValue> usual = arguments.value(option);
  if (usual && usual->text == name_of(Domain::primitive))
    arguments.set(option, name_of(Domain::point));
  return arguments;
}

void warn_if_not_reached(const Arguments& arguments, StepCall& call) {
  const Step& step = arguments.step();
  const char* option = domain_option(step);
  const std::optional<OptionValue> domain = option ? arguments.value(option) : std::nullopt;
  if (!domain || domain->text == name_of(Domain::point) || step.name == "delete") return;
  // A group may well be meant for the Detail's own primitives, and plain data for its detail.
  const bool is_for_own =
      call.detail.primitive_count() > 0 && !Selected::is_unset(group_of(arguments));
  if (is_for_own || (domain->text == name_of(Domain::detail) && step.name != "colour")) return;
  call.warnings.push_back(fmt::format(
      "{} did not reach the instances, which it takes as points; use --{} point, or 'unpack' first",
      step.name, option));
}

/// A pattern of only names finds instances at any depth, and the step runs on each in its parent's
/// space. Returns false, having done nothing, if it finds none below the top.
bool run_on_nested_instances(const Arguments& arguments, StepCall& call) {
  const Selection group = group_of(arguments);
  if (arguments.step().inputs > 1 || !is_by_name(group)) return false;
  std::vector<NamedPrototype> owners = all_prototypes(call.detail);
  std::erase_if(owners, [&](const NamedPrototype& each) {
    return instances_named(store_of(*each.detail), group).empty();
  });
  if (owners.empty()) return false;

  std::map<const Detail*, Detail> versions;
  StepResults results = arguments.step().results;
  const auto run_in = [&](const Detail& owner) {
    StepCall own{.detail = owner,
                 .progress = call.progress,
                 .parameters = call.parameters,
                 .registry = call.registry};
    arguments.step().run(own, for_instances(arguments, owner));
    add_results(results, own.results, &owner == &call.detail);
    for (const std::string& text : own.warnings) add_warning(call.warnings, text);
    return std::move(own.detail);
  };
  for (const NamedPrototype& each : owners) versions.emplace(each.detail, run_in(*each.detail));
  const Store& top = store_of(call.detail);
  const bool matches_at_top = !instances_named(top, group).empty() ||
                              (top.primitives.live > 0 && top.primitives.find(standard::name));
  Detail scene = matches_at_top ? run_in(call.detail) : call.detail;
  replace_prototypes(scene, std::move(versions));
  call.detail = std::move(scene);
  call.results = std::move(results);
  return true;
}

void run_on_points(const Arguments& arguments, StepCall& call) {
  if (run_on_nested_instances(arguments, call)) return;
  const Arguments adapted = for_instances(arguments, call.detail);
  try {
    arguments.step().run(call, adapted);
  } catch (const Error& error) {
    // A step that only names an attribute or group, which is not at the top, looks in the
    // prototypes.
    if (error.code() != ErrorCode::not_found || has_option(arguments.step(), "group")) throw;
    return run_in_each_prototype(arguments, call);
  }
  warn_if_not_reached(adapted, call);
}

// ---- Unpacked ----

/// Returns how many instances it opened.
std::size_t unpack_touched(const Arguments& arguments, StepCall& call) {
  const Step& step = arguments.step();
  std::size_t count = 0;
  while (step.touches) {
    const std::optional<std::vector<PointId>> touched = step.touches(call, arguments);
    if (!touched) break;
    const std::size_t found = Instances(store_of(call.detail))
                                  .among(Selected(store_of(call.detail), *touched, Domain::point))
                                  .size();
    if (found == 0) return count;
    count += found;
    unpack(call.detail, {.group = *touched, .levels = 1});
  }
  const Store& store = store_of(call.detail);
  std::vector<PointId> reached;
  for (const std::uint32_t point : instances_reached(store, group_of(arguments)))
    reached.push_back(store.point_id(point));
  unpack(call.detail, {.group = reached});
  return count + reached.size();
}

void run_unpacked(const Arguments& arguments, StepCall& call) {
  const Step& step = arguments.step();
  const Detail before = call.detail;
  const std::vector<Detail> others_before = call.others;
  try {
    std::size_t count = 0;
    for (Detail& other : call.others) {
      count += instance_points(store_of(other)).size();
      unpack(other);
    }
    count += unpack_touched(arguments, call);
    with_instances_aside(call.detail, instance_points(store_of(call.detail)),
                         [&] { step.run(call, arguments); });
    if (count > 0 && !step.is_report)
      call.warnings.push_back(
          fmt::format("{} needs real geometry, so instances were unpacked: {}", step.name, count));
  } catch (...) {
    call.detail = before;
    call.others = others_before;
    throw;
  }
  call.others = others_before;
  if (step.is_report) call.detail = before;
}

}  // namespace

void run_with_instances(const Arguments& arguments, StepCall& call) {
  const Step& step = arguments.step();
  const auto has_any = [](const Detail& detail) { return has_instances(store_of(detail)); };
  const bool is_scene = step.inputs > 0 && has_any(call.detail);
  if (step.with_instances == WithInstances::as_points && is_scene)
    return run_on_points(arguments, call);
  if (step.with_instances == WithInstances::each_prototype && is_scene)
    return run_in_each_prototype(arguments, call);
  if (step.with_instances == WithInstances::unpacked &&
      (is_scene || std::ranges::any_of(call.others, has_any)))
    return run_unpacked(arguments, call);
  step.run(call, arguments);
}

}  // namespace kiln::impl
