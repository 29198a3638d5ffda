// Recipes. Values cross as JSON, which is how a recipe holds them.

#include <kiln/graph/graph.hpp>

#include "python/steps.hpp"

namespace kiln::python {
namespace {

struct OpenGraph {
  Graph& get() {
    Claim::check(is_busy);
    return graph;
  }

  Graph graph;
  bool is_busy = false;
};

using Texts = std::vector<std::string>;
using NodeOptions = std::vector<std::pair<std::string, std::string>>;
/// Its name, step, inputs and options.
using NodeParts = std::tuple<std::string, std::string, Texts, NodeOptions>;
using Times = std::vector<std::pair<std::string, double>>;

/// Returns the model, and the seconds of each node that had to be cooked.
std::pair<Mesh, Times> cook(OpenGraph& own, const std::string& node, const Callback& callback) {
  CookResult result;
  {
    const Claim claim(own.is_busy);
    without_gil(callback, [&](const Progress& progress) {
      result = own.graph.cook({.progress = progress, .node = node});
      if (!result.detail.is_compact()) result.detail.compact();
    });
  }
  warn(result.warnings);
  Times times;
  for (const NodeTime& each : result.nodes) {
    if (each.was_cooked) times.emplace_back(each.name, each.seconds);
  }
  return {Mesh(std::move(result.detail)), std::move(times)};
}

std::vector<NodeParts> nodes_of(OpenGraph& own) {
  std::vector<NodeParts> nodes;
  for (const RecipeNode& node : own.get().nodes()) {
    NodeOptions options;
    for (const auto& [name, value] : node.options) options.emplace_back(name, value.json());
    nodes.emplace_back(node.name, node.step, node.inputs, std::move(options));
  }
  return nodes;
}

void add_node(OpenGraph& own, const NodeParts& parts) {
  const auto& [name, step, inputs, options] = parts;
  RecipeNode node{name, step, inputs};
  for (const auto& [option, json] : options)
    node.options.emplace_back(option, RecipeValue::from_json(json));
  own.get().add(node);
}

}  // namespace

void bind_graphs(nb::module_& module) {
  using Text = const std::string&;
  nb::class_<OpenGraph> type(module, "Graph");
  type.def_static("open",
                  [](Text path, const Registry& steps) { return OpenGraph{Graph(path, steps)}; });
  type.def_static("from_text", [](Text text, const Registry& steps, Text folder) {
    return OpenGraph{Graph::from_text(text, steps, folder)};
  });
  type.def("cook", cook, nb::arg(), nb::arg().none());
  type.def("text", [](OpenGraph& own) { return own.get().text(); });
  type.def("save", [](OpenGraph& own, Text path) { own.get().save(path); });
  type.def("set_input", [](OpenGraph& own, Text node, const Mesh& mesh) {
    own.get().set_input(node, mesh.read());
  });

  type.def("parameters", [](OpenGraph& own) { return own.get().parameters(); });
  type.def("parameter", [](OpenGraph& own, Text name) {
    const OptionValue value = own.get().parameter(name);
    return std::pair(value.numbers, value.text);
  });
  type.def("parameter_source",
           [](OpenGraph& own, Text name) { return own.get().parameter_source(name).json(); });
  type.def("parameter_range", [](OpenGraph& own, Text name) {
    const std::optional<ParameterRange> range = own.get().parameter_range(name);
    return range ? std::optional(std::tuple(range->low, range->high, range->increment))
                 : std::nullopt;
  });
  type.def("set_parameter", [](OpenGraph& own, Text name, Text json) {
    own.get().set_parameter(name, RecipeValue::from_json(json));
  });
  type.def("add_parameter", [](OpenGraph& own, Text name, Text json) {
    own.get().add_parameter(name, RecipeValue::from_json(json));
  });

  type.def("nodes", nodes_of);
  type.def("add", add_node);
  type.def("remove", [](OpenGraph& own, Text node) { own.get().remove(node); });
  type.def("rewire",
           [](OpenGraph& own, Text node, const Texts& inputs) { own.get().rewire(node, inputs); });
  type.def("set_option", [](OpenGraph& own, Text node, Text option, Text json) {
    own.get().set_option(node, option, RecipeValue::from_json(json));
  });
  type.def("reset_option",
           [](OpenGraph& own, Text node, Text option) { own.get().reset_option(node, option); });
  type.def("set_output", [](OpenGraph& own, Text node) { own.get().set_output(node); });
}

}  // namespace kiln::python
