#pragma once

// A recipe, read and checked.

#include <any>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <kiln/base/error.hpp>
#include <kiln/graph/graph.hpp>

#include "graph/recipe/scope.hpp"

namespace kiln::impl {

/// Names a node: in its own network, or that many networks further out.
struct NodeLink {
  std::size_t levels_out = 0;
  std::size_t index = 0;
};

/// A repeatable option has a list of values, and any other just one.
inline std::span<const RecipeJson> values_of(const Option& option, const RecipeJson& setting) {
  if (option.terms.is_repeatable) return setting.get_ref<const RecipeJson::array_t&>();
  return {&setting, 1};
}

// NOLINTNEXTLINE(bugprone-exception-escape): it objects to the JSON library's own noexcept members.
struct Node {
  enum class Kind : std::uint8_t { step, given, loop_input, repeat, for_each };

  std::string name;
  Kind kind = Kind::step;
  const Step* step = nullptr;
  RecipeJson settings;  ///< The options, unevaluated.
  std::string source;   ///< All that the recipe says of it, but for its note.
  std::vector<NodeLink> inputs;
  bool is_bypassed = false;
  /// For a loop: the nodes inside, of which the first is its input.
  std::vector<Node> body;
  std::size_t body_output = 0;

  // What it and the nodes inside it depend on.
  std::vector<NodeLink> needs;
  Names parameters;
};

/// Reads JSON with comments. Throws `bad_file` or `limit_exceeded`.
RecipeJson parse_recipe_json(std::string_view text);
/// With spaces as a person writes them.
std::string one_line_json(const RecipeJson& json);

struct Recipe {
  /// Paths in it start from `base`. The steps must outlive it.
  Recipe(std::string_view text, std::filesystem::path base, const Registry& steps);

  /// Works out the parameters, each from those before it.
  Scope scope() const;

  /// Evaluates a step's options.
  Arguments arguments_of(const Node& node, const Scope& in_scope) const;
  /// Where the file that a `load` node names is.
  std::filesystem::path locate(const std::string& name) const { return folder / name; }

  std::filesystem::path folder;
  RecipeJson parameters = RecipeJson::object();  ///< Without their ranges.
  std::map<std::string, ParameterRange, std::less<>> ranges;
  std::vector<Node> nodes;
  std::size_t output = 0;
};

/// The nodes that `output` needs, each after its inputs. Throws for a cycle.
std::vector<std::size_t> cooking_order(const std::vector<Node>& nodes, std::size_t output);

/// Throws another Error in place of one, with the node that it named, if it did.
[[noreturn]] void throw_in_place_of(const Error& old, const Error& error);

/// Puts `context` before the message of any Error but a cancellation.
template <class Work>
auto in_context(const std::string& context, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    throw_in_place_of(error, {error.code(), context + ": " + error.what()});
  }
}

std::string context_of(const Node& node);

/// The same for work on one node, which makes the Error a NodeError.
template <class Work>
auto in_node(const Node& node, const Work& work) {
  try {
    return in_context(context_of(node), work);
  } catch (const NodeError& error) {
    throw NodeError(error, node.name + '/' + error.node());
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    throw NodeError(error, node.name);
  }
}

}  // namespace kiln::impl
