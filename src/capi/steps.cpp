// Steps, files and recipes.

#include <set>
#include <sstream>

#include <nlohmann/json.hpp>

#include <kiln/graph/graph.hpp>

#include "capi/boundary.hpp"
#include "graph/registry.hpp"

using namespace kiln;
using namespace kiln::impl;

namespace {

struct GraphObject : Object {
  static constexpr const char* kind = "a graph";
  explicit GraphObject(const char* path) : graph(path) {}

  Graph graph;
};

std::any parse_options(const Step& step, std::span<const char* const> words) {
  std::any options = step.defaults;
  std::set<const Option*> given;
  for (const char* word : words) {
    const std::string_view text = not_null(word, "an option");
    const std::size_t sign = text.find('=');
    const Option& option = step.option(text.substr(0, sign));
    if ((option.type == Option::Type::flag) != (sign == std::string_view::npos))
      fail(ErrorCode::invalid_argument, "'{}' {}", option.name,
           sign < text.size() ? "takes no value" : "needs a value");
    if (!given.insert(&option).second && !option.is_repeatable)
      fail(ErrorCode::invalid_argument, "'{}' is given twice", option.name);
    option.assign(options, option.parse(sign < text.size() ? text.substr(sign + 1) : ""));
  }
  for (const Option& option : step.options) {
    if (option.is_required && !given.contains(&option))
      fail(ErrorCode::invalid_argument, "{} needs the option '{}'", step.name, option.name);
  }
  if (step.check) step.check(options);
  return options;
}

template <class Result>
kiln_handle adopt(Result result) {
  Caller::current().warn(result.warnings);
  if (!result.detail.is_compact()) result.detail.compact();
  return add_object(std::make_shared<DetailObject>(std::move(result.detail)));
}

}  // namespace

kiln_status kiln_run(kiln_handle detail, const char* step, kiln_handle second,
                     const char* const* options, size_t option_count) {
  return guarded([&] {
    const Step& found = find_step(not_null(step, "step"));
    const std::any parsed = parse_options(found, array_of(options, option_count, "options"));
    if ((found.inputs() == 2) != (second != 0))
      fail(ErrorCode::invalid_argument, "{} takes {} second input", found.name,
           second != 0 ? "no" : "a");
    Call call{.progress = Caller::current().progress};
    if (second != 0) call.second = Locked<DetailObject>(second)->detail;
    const Locked<DetailObject> object(detail);
    if (found.inputs() > 0) call.detail = std::move(object->detail);
    try {
      found.run(call, parsed);
    } catch (...) {
      if (found.inputs() > 0) object->detail = std::move(call.detail);
      throw;
    }
    object->detail = std::move(call.detail);
    Caller::current().warn(call.warnings);
    Caller::current().reply(std::move(call.output));
  });
}

kiln_status kiln_describe_steps() {
  return guarded([] {
    constexpr std::array types{"flag", "integer", "real", "text", "choice", "path"};
    nlohmann::json steps;
    for (const Step& step : all_steps()) {
      nlohmann::json options = nlohmann::json::array();
      for (const Option& option : step.options) {
        options.push_back({{"name", option.name},
                           {"type", types.at(static_cast<std::size_t>(option.type))},
                           {"form", option.placeholder},
                           {"default", option.default_text},
                           {"required", option.is_required},
                           {"help", option.help}});
        if (option.takes_numbers()) options.back()["range"] = {option.range.low, option.range.high};
        std::istringstream choices(option.type == Option::Type::choice ? option.placeholder : "");
        for (std::string choice; std::getline(choices, choice, '|');)
          options.back()["choices"].push_back(choice);
      }
      steps.push_back({{"name", step.name},
                       {"summary", step.summary},
                       {"inputs", step.inputs()},
                       {"options", options}});
    }
    Caller::current().reply(steps.dump());
  });
}

kiln_status kiln_load(const char* path, kiln_handle* detail) {
  return guarded([&] {
    not_null(detail, "detail");
    *detail = adopt(load(not_null(path, "path"), {.progress = Caller::current().progress}));
  });
}

kiln_status kiln_load_bytes(const void* bytes, size_t size, const char* name, kiln_handle* detail) {
  return guarded([&] {
    not_null(detail, "detail");
    *detail = adopt(load(array_of(static_cast<const std::byte*>(bytes), size, "bytes"),
                         not_null(name, "name"), {.progress = Caller::current().progress}));
  });
}

kiln_status kiln_save(kiln_handle detail, const char* path) {
  return guarded([&] {
    Caller& caller = Caller::current();
    caller.warn(save(Locked<DetailObject>(detail)->detail, not_null(path, "path"),
                     {.progress = caller.progress})
                    .warnings);
  });
}

kiln_status kiln_graph_create(const char* recipe_path, kiln_handle* graph) {
  return guarded([&] {
    not_null(graph, "graph");
    *graph = add_object(std::make_shared<GraphObject>(not_null(recipe_path, "recipe_path")));
  });
}

kiln_status kiln_graph_set(kiln_handle graph, const char* parameter, const char* value) {
  return guarded([&] {
    Locked<GraphObject>(graph)->graph.set(not_null(parameter, "parameter"),
                                          std::string_view(not_null(value, "value")));
  });
}

kiln_status kiln_graph_cook(kiln_handle graph, kiln_handle* detail) {
  return guarded([&] {
    not_null(detail, "detail");
    *detail =
        adopt(Locked<GraphObject>(graph)->graph.cook({.progress = Caller::current().progress}));
  });
}
