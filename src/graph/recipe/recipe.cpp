#include "graph/recipe/recipe.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "graph/expression/expression.hpp"
#include "graph/registry/arguments.hpp"
#include "vex/geometry/parameters.hpp"

namespace kiln::impl {
namespace {

constexpr int recipe_version = 1;
constexpr std::string_view order_matters =
    "a node without \"input\" takes the one before it, so the keys of \"nodes\" must keep their "
    "order";

template <class... Args>
void demand(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) fail(ErrorCode::bad_file, format, std::forward<Args>(args)...);
}

void check_keys(const RecipeJson& object, const std::vector<std::string>& known) {
  for (const auto& item : object.items()) {
    demand(std::ranges::count(known, item.key()) > 0, "'{}' means nothing here{}",
           excerpt(item.key()), suggestion(item.key(), known));
  }
}

const std::string& text_of(const RecipeJson& json, std::string_view key) {
  demand(json.is_string(), "'{}' must be text, not {}", key, json.type_name());
  return json.get_ref<const std::string&>();
}

bool is_text_option(const Option& option) {
  return !takes_numbers(option.shape.kind) && option.shape.kind != OptionKind::flag;
}

/// A list of lists as the command line has it, which tells a ramp of colours from one of numbers.
std::string spell_rows(const RecipeJson& rows, const Scope& scope) {
  std::string text;
  for (const RecipeJson& row : rows)
    text +=
        fmt::format("{}{}", text.empty() ? "" : " ", fmt::join(evaluate_numbers(row, scope), ","));
  return text;
}

/// Braces in it are its own, and not those of expressions.
bool is_vex_code(const Option& option) {
  return option.terms.syntax == OptionSyntax::vex && option.shape.kind == OptionKind::text;
}

/// Reads the nodes of a recipe or of a loop in it.
class NetworkReader {
 public:
  NetworkReader(const RecipeJson& owner, const NetworkReader* outer, Names known,
                const Registry& steps)
      : outer_(outer), known_(std::move(known)), steps_(steps) {
    demand(owner.contains("nodes") && owner["nodes"].is_object(), "'nodes' must be an object");
    if (outer) add_name("input").kind = Node::Kind::loop_input;
    for (const auto& item : owner["nodes"].items()) add_name(item.key());
    std::size_t index = outer ? 1 : 0;
    for (const RecipeJson& json : owner["nodes"]) {
      in_node(nodes[index], [&] { read_node(index, json); });
      ++index;
    }
    if (!nodes.empty()) output = nodes.size() - 1;
    if (owner.contains("output")) {
      const NodeLink link = find(text_of(owner["output"], "output"));
      demand(link.levels_out == 0, "a loop's output must be one of its own nodes");
      output = link.index;
    }
    check_for_cycles();
  }

  std::vector<Node> nodes;
  std::size_t output = 0;

 private:
  Node& add_name(const std::string& name) {
    demand(indices_.emplace(name, nodes.size()).second, "a node in a loop cannot be named 'input'");
    return nodes.emplace_back(Node{name});
  }

  /// Also among nodes that the output does not need.
  void check_for_cycles() {
    Node& all = nodes.emplace_back();
    for (std::size_t i = 0; i + 1 < nodes.size(); ++i) all.needs.push_back({0, i});
    try {
      cooking_order(nodes, nodes.size() - 1);
    } catch (const Error& error) {
      if (!has_implied_inputs_) throw;
      fail(error.code(), "{}; {}", error.what(), order_matters);
    }
    nodes.pop_back();
  }

  NodeLink find(const std::string& name) const {
    std::vector<std::string> names;
    std::size_t levels = 0;
    for (const NetworkReader* network = this; network; network = network->outer_, ++levels) {
      if (const auto found = network->indices_.find(name); found != network->indices_.end())
        return {levels, found->second};
      for (const Node& node : network->nodes) names.push_back(node.name);
    }
    fail(ErrorCode::bad_file, "there is no node '{}'{}", excerpt(name), suggestion(name, names));
  }

  void read_inputs(std::size_t index, const RecipeJson& json, std::size_t wanted) {
    Node& node = nodes[index];
    if (json.contains("input")) node.inputs.push_back(find(text_of(json["input"], "input")));
    for (const RecipeJson& name : json.value("inputs", RecipeJson::array()))
      node.inputs.push_back(find(text_of(name, "inputs")));
    if (node.inputs.empty() && index == 0 && node.step && node.step->can_start) return;
    if (node.inputs.empty() && wanted == 1) {
      demand(index > 0, "it names no input, and no node comes before it; {}", order_matters);
      node.inputs.push_back({0, index - 1});
      has_implied_inputs_ = true;
    }
    demand(wanted < 2 || !node.inputs.empty(), R"(it needs "inputs": [the names of {} nodes])",
           wanted == 2 ? "two" : std::to_string(wanted));
    check_input_count(node.step ? *node.step : Step{.inputs = wanted}, node.inputs.size());
    node.needs = node.inputs;
  }

  void use_parameters(Node& node, const std::string& key, bool is_text) const {
    Names used;
    collect_names(node.settings[key], is_text, used);
    for (const std::string& name : used) {
      demand(known_.contains(name) || (name != "true" && name != "false"),
             "'{}': write {} without quotes", key, name);
      demand(known_.contains(name), "'{}': there is no parameter '{}'{}", key, excerpt(name),
             suggestion(name, std::vector(known_.begin(), known_.end())));
    }
    node.parameters.merge(used);
  }

  /// The code in a file may change, so it could read any.
  void use_vex_parameters(Node& node, const Option& option, const RecipeJson& value) const {
    std::optional<language::Program> program;
    try {
      if (is_vex_code(option)) program.emplace(text_of(value, option.name));
    } catch (const Error&) {  // Cooking the node will say what is wrong.
    }
    for (const std::string& name : known_) {
      if (!program || may_read_parameter(*program, name)) node.parameters.insert(name);
    }
  }

  void read_step(Node& node) const {
    const Step& step = *node.step;
    demand(!step.is_report, "'{}' is a step of the command line only", step.name);
    std::vector<std::string> keys;
    keys.reserve(step.options.size());
    for (const Option& option : step.options) keys.push_back(option.name);
    check_keys(node.settings, keys);
    check_required(step, Arguments::Spelling::plain,
                   [&](const Option& option) { return node.settings.contains(option.name); });
    for (const Option& option : step.options) {
      if (!node.settings.contains(option.name)) continue;
      RecipeJson& value = node.settings[option.name];
      const bool is_code = option.terms.syntax == OptionSyntax::code;
      if ((is_code || is_vex_code(option)) && value.is_array()) {  // A line in each string.
        std::string lines;
        for (const RecipeJson& line : value) lines += text_of(line, option.name) + '\n';
        value = lines;
      }
      if (is_text_option(option)) {
        if (option.terms.is_repeatable && !value.is_array()) value = RecipeJson::array({value});
        for (const RecipeJson& each : values_of(option, value)) text_of(each, option.name);
      }
      if (option.terms.syntax == OptionSyntax::vex) use_vex_parameters(node, option, value);
      if (!is_vex_code(option)) use_parameters(node, option.name, is_text_option(option));
      if (is_code) collect_names(value, false, node.parameters);
    }
  }

  void read_loop(Node& node, const RecipeJson& json) const {
    const bool repeats = node.kind == Node::Kind::repeat;
    check_keys(node.settings, {repeats ? "count" : "attribute", "nodes", "output"});
    node.settings.erase("nodes");
    demand(!repeats || json.contains("count"), "it needs 'count'");
    if (repeats) use_parameters(node, "count", false);
    if (json.contains("attribute")) text_of(json["attribute"], "attribute");
    Names inside = known_;
    inside.insert({repeats ? "iteration" : "piece", repeats ? "iterations" : "pieces"});
    NetworkReader body(json, this, std::move(inside), steps_);
    node.body = std::move(body.nodes);
    node.body_output = body.output;
    for (const Node& inner : node.body) {
      node.parameters.insert(inner.parameters.begin(), inner.parameters.end());
      for (const NodeLink& link : inner.needs) {
        if (link.levels_out > 0) node.needs.push_back({link.levels_out - 1, link.index});
      }
    }
  }

  void read_node(std::size_t index, const RecipeJson& json) {
    demand(json.is_object() && json.contains("step"), "it must be an object with a 'step'");
    Node& node = nodes[index];
    const std::string& step = text_of(json["step"], "step");
    node.settings = json;
    node.settings.erase("note");
    node.source = node.settings.dump();
    for (const char* key : {"step", "input", "inputs", "bypass"}) node.settings.erase(key);
    const RecipeJson bypass = json.value("bypass", RecipeJson(false));
    demand(bypass.is_boolean(), "'bypass' must be true or false");
    node.is_bypassed = bypass;
    if (step == "input") {
      node.kind = Node::Kind::given;
      demand(outer_ == nullptr, "an 'input' node cannot be in a loop");
      demand(!node.is_bypassed, "an 'input' node cannot be bypassed");
      check_keys(node.settings, {});
      return read_inputs(index, json, 0);
    }
    if (step == "repeat" || step == "for-each") {
      node.kind = step == "repeat" ? Node::Kind::repeat : Node::Kind::for_each;
      read_inputs(index, json, 1);
      return read_loop(node, json);
    }
    node.step = &steps_.at(step);
    read_step(node);
    read_inputs(index, json, node.step->inputs);
  }

  const NetworkReader* outer_;
  Names known_;
  const Registry& steps_;
  std::map<std::string, std::size_t> indices_;
  bool has_implied_inputs_ = false;
};

/// Of a parameter that is written as {"value": 3, "range": [1, 9], "increment": 1}.
ParameterRange read_range(const RecipeJson& json) {
  check_keys(json, {"value", "range", "increment"});
  const RecipeJson ends = json.value("range", RecipeJson());
  demand(ends.is_array() && ends.size() == 2 && ends[0].is_number() && ends[1].is_number() &&
             ends[0] < ends[1],
         "'range' must be two numbers, the lower first");
  const RecipeJson increment = json.value("increment", RecipeJson(0));
  demand(increment.is_number() && increment >= 0, "'increment' must be a number from 0 up");
  demand(!json["value"].is_object(), "text has no range");
  return {ends[0], ends[1], increment};
}

}  // namespace

void throw_in_place_of(const Error& old, const Error& error) {
  if (const auto* of_node = dynamic_cast<const NodeError*>(&old))
    throw NodeError(error, of_node->node());
  throw error;
}

std::string context_of(const Node& node) {
  return fmt::format("node '{}'", excerpt(node.name));
}

std::vector<std::size_t> cooking_order(const std::vector<Node>& nodes, std::size_t output) {
  enum class Mark : std::uint8_t { unseen, open, done };
  std::vector<Mark> marks(nodes.size());
  std::vector<std::size_t> order;
  std::vector<std::pair<std::size_t, std::size_t>> path{
      {output, 0}};  // Nodes, and their next need.
  while (!path.empty()) {
    const std::size_t index = path.back().first;
    marks[index] = Mark::open;
    if (path.back().second == nodes[index].needs.size()) {
      marks[index] = Mark::done;
      order.push_back(index);
      path.pop_back();
      continue;
    }
    const NodeLink link = nodes[index].needs[path.back().second++];
    if (link.levels_out > 0 || marks[link.index] == Mark::done) continue;
    demand(marks[link.index] == Mark::unseen, "{} is in a cycle: it needs {}, which needs it",
           context_of(nodes[index]), context_of(nodes[link.index]));
    path.emplace_back(link.index, 0);
  }
  return order;
}

Recipe::Recipe(std::string_view text, std::filesystem::path base, const Registry& steps)
    : folder(std::move(base)) {
  const RecipeJson json = parse_recipe_json(text);
  demand(json.is_object() && json.contains("version"), "a recipe is an object with \"version\": {}",
         recipe_version);
  demand(json["version"].is_number(), "'version' must be a number without quotes, not {}",
         excerpt(json["version"].dump()));
  demand(json["version"] == recipe_version, "it is of version {}, and this Kiln reads version {}",
         json["version"].dump(), recipe_version);
  check_keys(json, {"version", "note", "parameters", "nodes", "output"});
  parameters = json.value("parameters", parameters);
  demand(parameters.is_object(), "'parameters' must be an object");
  for (const auto& item : parameters.items()) {
    RecipeJson& value = item.value();
    if (!value.is_object() || !value.contains("value")) continue;
    ranges[item.key()] = in_context(fmt::format("parameter '{}'", excerpt(item.key())),
                                    [&] { return read_range(value); });
    value = RecipeJson(value["value"]);
  }
  Names known;
  for (const auto& [name, value] : scope()) known.insert(name);
  NetworkReader network(json, nullptr, std::move(known), steps);
  nodes = std::move(network.nodes);
  output = network.output;
}

Scope Recipe::scope() const {
  Scope values;
  for (const auto& item : parameters.items()) {
    const std::string& name = item.key();
    in_context(fmt::format("parameter '{}'", excerpt(name)), [&] {
      const bool is_plain = variables_in(name) == std::vector<std::string_view>{name} &&
                            name.find('.') == std::string::npos;
      demand(is_plain, "a name is letters, digits and '_', and starts with no digit");
      if (item.value().is_object()) {
        check_keys(item.value(), {"text", "value"});
        values[name].text = text_of(item.value().value("text", RecipeJson()), "text");
      } else {
        Names used;
        collect_names(item.value(), false, used);
        for (const std::string& other : used)
          demand(values.contains(other) || other == name || !parameters.contains(other),
                 "it uses '{}', which must come before it", other);
        std::vector<double> numbers = evaluate_numbers(item.value(), values);
        demand(!numbers.empty(), "it has no value");
        if (item.value().is_array() && item.value()[0].is_array())
          values[name].text = spell_rows(item.value(), values);
        values[name].numbers = std::move(numbers);
      }
    });
  }
  return values;
}

Arguments Recipe::arguments_of(const Node& node, const Scope& in_scope) const {
  Arguments arguments(*node.step);
  for (const auto& item : node.settings.items()) {
    const Option& option = node.step->option(item.key());
    const std::string context = fmt::format("'{}'", option.name);
    if (is_vex_code(option) && item.value().is_string()) {
      arguments.set(option.name, item.value().get_ref<const std::string&>());
      continue;
    }
    if (is_text_option(option)) {
      for (const RecipeJson& each : values_of(option, item.value())) {
        const std::string text = in_context(
            context, [&] { return evaluate_text(each.get_ref<const std::string&>(), in_scope); });
        arguments.set(option.name,
                      option.shape.kind == OptionKind::path ? locate(text).string() : text);
      }
      continue;
    }
    const std::vector<double> numbers =
        in_context(context, [&] { return evaluate_numbers(item.value(), in_scope); });
    const auto set = [&] { arguments.set_numbers(option.name, numbers); };
    // A message about a number is no help without the expression that gave it.
    item.value().is_string() ? in_context(excerpt(item.value().dump()), set) : set();
  }
  // A default path starts from the recipe's folder too.
  for (const Option& option : node.step->options) {
    if (option.shape.kind == OptionKind::path && !option.default_text.empty() &&
        !node.settings.contains(option.name))
      arguments.set(option.name, locate(option.default_text).string());
  }
  return arguments;
}

}  // namespace kiln::impl
