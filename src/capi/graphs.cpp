// Recipes.

#include <kiln/graph/graph.hpp>

#include "capi/boundary.hpp"

namespace kiln::impl {
namespace {

struct GraphObject : Object {
  static constexpr const char* kind = "a graph";
  explicit GraphObject(Graph given) : graph(std::move(given)) {}
  Graph graph;
};

}  // namespace

extern "C" {

KILN_C_API kiln_status kiln_graph_create(const char* recipe_path, kiln_handle* graph) {
  return guarded([&] {
    not_null(graph, "graph");
    *graph = add_object(
        std::make_shared<GraphObject>(Graph(not_null(recipe_path, "recipe_path"), *known_steps())));
  });
}

KILN_C_API kiln_status kiln_graph_create_from_text(const char* text, const char* folder,
                                                   kiln_handle* graph) {
  return guarded([&] {
    not_null(graph, "graph");
    *graph = add_object(std::make_shared<GraphObject>(
        Graph::from_text(not_null(text, "text"), *known_steps(), folder ? folder : ".")));
  });
}

KILN_C_API kiln_status kiln_graph_set(kiln_handle graph, const char* parameter, const char* value) {
  return guarded([&] {
    Locked<GraphObject>(graph)->graph.set(not_null(parameter, "parameter"),
                                          std::string_view(not_null(value, "value")));
  });
}

KILN_C_API kiln_status kiln_graph_set_input(kiln_handle graph, const char* node,
                                            kiln_handle detail) {
  return guarded([&] {
    Detail copy = Locked<DetailObject>(detail)->detail;
    Locked<GraphObject>(graph)->graph.set_input(not_null(node, "node"), std::move(copy));
  });
}

KILN_C_API kiln_status kiln_graph_cook(kiln_handle graph, kiln_handle* detail) {
  return kiln_graph_cook_node(graph, "", detail);
}

KILN_C_API kiln_status kiln_graph_cook_node(kiln_handle graph, const char* node,
                                            kiln_handle* detail) {
  return guarded([&] {
    not_null(detail, "detail");
    CookResult result = Locked<GraphObject>(graph)->graph.cook(
        {Caller::current().progress, not_null(node, "node")});
    *detail = adopt(std::move(result.detail), result.warnings);
    Caller::current().results = std::move(result.results);
  });
}

}  // extern "C"
}  // namespace kiln::impl
