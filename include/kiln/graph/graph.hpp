#pragma once

#include <concepts>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <kiln/base/progress.hpp>
#include <kiln/geo/detail.hpp>
#include <kiln/graph/registry.hpp>
#include <kiln/io/files.hpp>

namespace kiln {

struct CookOptions {
  Progress progress{};
  /// Empty for the recipe's output. A node in a `repeat` gives its result in the last round, and
  /// one in a `for-each` its results for all pieces, merged.
  std::string node{};
  /// Hears of each file that a node is about to read, on any thread, and may throw to forbid that.
  std::function<void(const std::filesystem::path&)> check_file{};
};

/// An Error that one node caused, while a recipe was being read, edited or cooked.
class KILN_API NodeError : public Error {
 public:
  NodeError(const Error& error, std::string node)
      : Error(error), node_(std::make_shared<const std::string>(std::move(node))) {}

  /// As "loop/node". After a `cook` node come the names in the recipe that it cooks.
  const std::string& node() const { return *node_; }

 private:
  std::shared_ptr<const std::string> node_;  // Shared, so that copying cannot throw.
};

struct NodeTime {
  std::string name;
  bool was_cooked = false;  ///< False if its last result was still good.
  double seconds = 0;
};

struct CookResult {
  Detail detail;
  Warnings warnings;
  std::vector<NodeTime> nodes;  ///< Those that the output needs, each after its inputs.
  StepResults results{};        ///< Of the step that made `detail`.
};

/// An option's value as a recipe holds it. As in a file, text that is given for a number is an
/// expression, and braces in other text hold one.
class KILN_API RecipeValue {
 public:
  // These throw `invalid_argument` for a number that is not finite, or text that is not UTF-8.
  RecipeValue(bool flag);
  template <std::integral Integer>
  RecipeValue(Integer number) : RecipeValue(static_cast<double>(number)) {}
  RecipeValue(double number);
  RecipeValue(const Vec3& numbers);
  RecipeValue(const std::vector<double>& numbers);
  RecipeValue(const char* text);
  RecipeValue(const std::string& text);
  RecipeValue(const std::vector<std::string>& texts);
  static RecipeValue from_json(std::string_view json);

  const std::string& json() const { return json_; }

 private:
  RecipeValue() = default;

  std::string json_;
};

struct RecipeNode {
  std::string name{};  ///< That of a node in a loop is "loop/node".
  std::string step{};
  /// Named as in a file. With none, a step that needs one takes the node before it.
  std::vector<std::string> inputs{};
  std::vector<std::pair<std::string, RecipeValue>> options{};
  bool is_bypassed = false;  ///< It gives its first input as it is.
  bool is_output = false;    ///< Of the recipe, or of its loop. Adding a node does not heed this.
};

/// What a slider for a parameter offers. Other values are still allowed.
struct ParameterRange {
  double low = 0;
  double high = 1;
  double increment = 0;  ///< 0 for any.
};

/// A recipe (see docs/recipes.md) that stays alive and keeps each node's result. One thread at a
/// time may use it. Errors name the file and the node or parameter.
class KILN_API Graph {
 public:
  /// Throws `io`, or `bad_file` for a cycle, an unknown name or a wrong type.
  explicit Graph(const std::filesystem::path& recipe);
  Graph(const std::filesystem::path& recipe, const Registry& steps);
  /// With no text, the recipe is empty. Its paths start from `folder`.
  static Graph from_text(std::string_view text = {}, const Registry& steps = {},
                         const std::filesystem::path& folder = ".");
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  /// In the order of the file.
  std::vector<std::string> parameters() const;
  /// Its present value: numbers, or if there are none, text. Throws `not_found`.
  OptionValue parameter(std::string_view name) const;

  /// What the recipe has for it, which may be an expression. Throws `not_found`.
  RecipeValue parameter_source(std::string_view name) const;
  std::optional<ParameterRange> parameter_range(std::string_view name) const;

  /// Changes a parameter, which must keep its type. Text sets a text parameter, and is read as an
  /// expression for any other. Throws `not_found`, `type_mismatch` or `invalid_argument`.
  void set(std::string_view name, double value);
  void set(std::string_view name, const Vec3& value);
  void set(std::string_view name, std::string_view text);
  /// The same, with anything that a recipe can hold, such as a list of expressions.
  void set_parameter(std::string_view name, const RecipeValue& value);

  /// Gives a Detail as the result of a node outside any loop that has no inputs: an `input` node,
  /// or a shape that stands in until then.
  void set_input(std::string_view node, Detail detail);

  /// Cooks only the nodes that a changed parameter, input, file or edit reaches, and independent
  /// ones in parallel. After a failure, the nodes that succeeded are kept.
  CookResult cook(const CookOptions& options = {});

  /// In the order of the file, each loop before its own, with every input named.
  std::vector<RecipeNode> nodes() const;

  // An edit leaves a sound recipe, or throws `not_found`, `type_mismatch` or `invalid_argument` and
  // changes nothing. It takes as long as reading the recipe does.

  /// Goes last, which makes it the output unless one is named.
  void add(const RecipeNode& node);
  /// Goes just after a node of its loop. If it takes an input, it is spliced in there: what used
  /// that node, or had it as its output, turns to the new one.
  void insert_after(std::string_view earlier, const RecipeNode& node);
  /// `name` is without that of its loop.
  void rename(std::string_view node, std::string_view name);
  void set_bypassed(std::string_view node, bool is_bypassed);
  /// What used it uses its first input instead.
  void remove(std::string_view node);
  void rewire(std::string_view node, const std::vector<std::string>& inputs);
  void set_option(std::string_view node, std::string_view option, const RecipeValue& value);
  /// Back to the default.
  void reset_option(std::string_view node, std::string_view option);
  /// Of the recipe, or of the loop that the node is in.
  void set_output(std::string_view node);
  /// A text parameter is `RecipeValue::from_json(R"({"text": "oak"})")`.
  void add_parameter(std::string_view name, const RecipeValue& value);
  void remove_parameter(std::string_view name);
  void set_parameter_range(std::string_view name, const std::optional<ParameterRange>& range);
  /// Turns to another text, as undo does. Nodes that are the same in it keep their results.
  void set_text(std::string_view text);

  /// The recipe with every edit and parameter so far. All else is as it was read, comments and
  /// layout included.
  const std::string& text() const;
  /// Writes that text, as safely as geometry. Paths in it stay as they are.
  void save(const std::filesystem::path& path) const;

 private:
  struct State;
  explicit Graph(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace kiln
