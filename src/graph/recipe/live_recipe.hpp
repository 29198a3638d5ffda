#pragma once

#include <map>
#include <optional>
#include <string>

#include <kiln/graph/graph.hpp>

#include "graph/recipe/cook.hpp"
#include "graph/recipe/recipe_text.hpp"

namespace kiln::impl {

/// Where a node is in a Recipe, and in its text.
struct NodePlace {
  const Node& node() const { return networks.back()->at(indices.back()); }

  std::vector<const std::vector<Node>*> networks;  ///< Outermost first.
  std::vector<std::size_t> indices;                ///< In each of those.
  KeyPath owner;                                   ///< The object that has its "nodes".
};

/// A recipe's text, what that means, and the results of the nodes that have been cooked.
///
/// Each result is kept with a key: the node's own source, the values of the parameters that it
/// uses, and the serial numbers of the results that it was made from. It is good while the key
/// stays the same and the files that it read are unchanged. Results go by name, so they outlast
/// edits.
class LiveRecipe {
 public:
  /// Throws `io` or `bad_file`.
  LiveRecipe(const std::filesystem::path& file, Registry steps);
  LiveRecipe(std::string text, const std::filesystem::path& folder, Registry steps);

  const Recipe& recipe() const { return recipe_; }
  const Registry& steps() const { return steps_; }
  const std::string& text() const { return text_; }

  /// A node in a loop is "loop/node".
  std::optional<NodePlace> find(std::string_view name) const;
  /// Throws `not_found`.
  NodePlace at(std::string_view name) const;

  /// Throws `not_found`.
  OptionValue parameter(std::string_view name) const;
  /// The same check, without working out any value.
  void require_parameter(std::string_view name) const;
  void set_parameter(const std::string& name, RecipeJson value);
  void set_input(std::string_view node, Detail detail);
  /// Turns to an edited text, or throws and stays as it is. The options of the node `edited` are
  /// checked too, unless they depend on a loop.
  void replace_text(std::string text, std::string_view edited = {});

  /// `outer` is of the node that is cooking this recipe, if one is.
  CookResult cook(const CookOptions& options, NodeContext* outer = nullptr);

 private:
  [[noreturn]] void refuse_parameter(std::string_view name, const Scope& scope) const;
  struct Kept {
    std::string key;
    std::uint64_t serial = 0;
    bool is_given = false;
  };

  std::string key_of(const Node& node, const Scope& scope) const;
  void drop_outdated(const std::vector<std::size_t>& order, const Scope& scope);
  CookResult cook_nodes(const CookOptions& options, NodeContext& context);

  std::filesystem::path file_;  // Empty if there is none.
  std::string label_;           // What messages call it.
  Registry steps_;
  std::string text_;
  Recipe recipe_;
  // By node.
  Frame frame_;
  std::vector<Kept> kept_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace kiln::impl

struct kiln::Graph::State : impl::LiveRecipe {
  using LiveRecipe::LiveRecipe;
};
