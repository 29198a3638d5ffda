#pragma once

#include <kiln/graph/graph.hpp>

#include "editor/json.hpp"

namespace kiln::editor {

/// A recipe's parameters and nodes, as `Recipe` in page/src/protocol.ts has them.
Json describe_recipe(const Graph& graph);

/// Carries out an `Edit` of page/src/protocol.ts. If it throws, the Graph may have a part of it.
void apply_edit(Graph& graph, const Json& edit);

}  // namespace kiln::editor
