#include "editor/recipe_edits.hpp"

#include <algorithm>

namespace kiln::editor {
namespace {

RecipeValue value_of(const Json& json) {
  return RecipeValue::from_json(json.dump());
}

/// A Graph refuses options that a step would. An editor has to let a node be wrong for a while,
/// as code is while it is typed, and a bypassed node's options are not checked.
void set_option_unchecked(Graph& graph, const std::string& node, const std::string& option,
                          const Json& value) {
  const auto set = [&] {
    value.is_null() ? graph.reset_option(node, option)
                    : graph.set_option(node, option, value_of(value));
  };
  try {
    set();
  } catch (const NodeError&) {
    const std::vector<RecipeNode> nodes = graph.nodes();
    const auto found = std::ranges::find(nodes, node, &RecipeNode::name);
    if (found == nodes.end() || found->is_bypassed) throw;
    graph.set_bypassed(node, true);
    set();
    graph.set_bypassed(node, false);
  }
}

void add_node(Graph& graph, const Json& edit) {
  RecipeNode node{edit.at("node"), edit.at("step"), edit.at("inputs")};
  for (const auto& item : edit.at("options").items())
    node.options.emplace_back(item.key(), value_of(item.value()));
  node.is_bypassed = node.step != "input";  // So that it may start out wrong.
  if (edit.contains("after")) {
    graph.insert_after(edit["after"].get<std::string>(), node);
  } else {
    graph.add(node);
  }
  graph.set_bypassed(node.name, false);
}

std::optional<ParameterRange> range_of(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return ParameterRange{json.at("low"), json.at("high"), json.at("increment")};
}

}  // namespace

Json describe_recipe(const Graph& graph) {
  Json parameters = Json::array();
  for (const std::string& name : graph.parameters()) {
    Json range;
    if (const std::optional<ParameterRange> own = graph.parameter_range(name))
      range = {{"low", own->low}, {"high", own->high}, {"increment", own->increment}};
    parameters.push_back({{"name", name},
                          {"source", Json::parse(graph.parameter_source(name).json())},
                          {"numbers", graph.parameter(name).numbers},
                          {"range", range}});
  }
  Json nodes = Json::array();
  for (const RecipeNode& node : graph.nodes()) {
    Json options = Json::object();
    for (const auto& [name, value] : node.options) options[name] = Json::parse(value.json());
    nodes.push_back({{"path", node.name},
                     {"step", node.step},
                     {"inputs", node.inputs},
                     {"options", options},
                     {"isBypassed", node.is_bypassed},
                     {"isOutput", node.is_output}});
  }
  return {{"parameters", parameters}, {"nodes", nodes}};
}

void apply_edit(Graph& graph, const Json& edit) {
  const auto text = [&](const char* key) { return edit.at(key).get<std::string>(); };
  const std::string kind = text("kind");
  if (kind == "set-parameter") return graph.set_parameter(text("name"), value_of(edit.at("value")));
  if (kind == "add-parameter") return graph.add_parameter(text("name"), value_of(edit.at("value")));
  if (kind == "remove-parameter") return graph.remove_parameter(text("name"));
  if (kind == "set-range")
    return graph.set_parameter_range(text("name"), range_of(edit.at("range")));
  if (kind == "set-option")
    return set_option_unchecked(graph, text("node"), text("option"), edit.at("value"));
  if (kind == "add") return add_node(graph, edit);
  if (kind == "remove") return graph.remove(text("node"));
  if (kind == "rename") return graph.rename(text("node"), text("name"));
  if (kind == "rewire") return graph.rewire(text("node"), edit.at("inputs"));
  if (kind == "bypass") return graph.set_bypassed(text("node"), edit.at("isBypassed"));
  if (kind == "set-output") return graph.set_output(text("node"));
  throw Error(ErrorCode::invalid_argument, "there is no such kind of edit");
}

}  // namespace kiln::editor
