#include "graph/recipe/live_recipe.hpp"

#include <unordered_map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "graph/recipe/cook_file.hpp"
#include "io/file.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t most_nested_recipes = 64;

Recipe read_recipe(const std::string& label, std::string_view text,
                   const std::filesystem::path& folder, const Registry& steps) try {
  return {text, folder, steps};
} catch (const Error& error) {
  const bool is_limit = error.code() == ErrorCode::limit_exceeded;
  throw_in_place_of(error,
                    {is_limit ? error.code() : ErrorCode::bad_file, label + ": " + error.what()});
}

/// A name may itself have a slash in it, so the whole of it is tried first.
bool find_node(const std::vector<Node>& nodes, std::string_view name, NodePlace& place) {
  place.networks.push_back(&nodes);
  if (const auto found = std::ranges::find(nodes, name, &Node::name); found != nodes.end()) {
    place.indices.push_back(found - nodes.begin());
    return true;
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& loop = nodes[i];
    if (loop.body.empty() || !name.starts_with(loop.name + '/')) continue;
    NodePlace inside = place;
    inside.indices.push_back(i);
    inside.owner = place.owner / "nodes" / loop.name;
    if (!find_node(loop.body, name.substr(loop.name.size() + 1), inside)) continue;
    place = std::move(inside);
    return true;
  }
  return false;
}

/// Options that depend on the round or the piece of a loop can be checked only as it cooks.
void check_edited(const Recipe& recipe, const NodePlace& place) {
  const Node& node = place.node();
  const auto is_used = [&](const char* name) { return node.parameters.contains(name); };
  const bool varies =
      place.indices.size() > 1 &&
      std::ranges::any_of(std::array{"iteration", "iterations", "piece", "pieces"}, is_used);
  if (node.step && !varies && !node.is_bypassed)
    in_node(node, [&] { recipe.arguments_of(node, recipe.scope()).check(); });
}

}  // namespace

LiveRecipe::LiveRecipe(const std::filesystem::path& file, Registry steps)
    : file_(absolute(file).lexically_normal()),
      label_(file.string()),
      steps_(std::move(steps)),
      text_(read_text(file)),
      recipe_(read_recipe(label_, text_, absolute(file).parent_path(), steps_)),
      frame_{.results = std::vector<std::optional<Cooked>>(recipe_.nodes.size())},
      kept_(recipe_.nodes.size()) {}

LiveRecipe::LiveRecipe(std::string text, const std::filesystem::path& folder, Registry steps)
    : label_("the recipe"),
      steps_(std::move(steps)),
      text_(std::move(text)),
      recipe_(read_recipe(label_, text_, absolute(folder / "."), steps_)),
      frame_{.results = std::vector<std::optional<Cooked>>(recipe_.nodes.size())},
      kept_(recipe_.nodes.size()) {}

std::optional<NodePlace> LiveRecipe::find(std::string_view name) const {
  NodePlace place;
  return find_node(recipe_.nodes, name, place) ? std::optional(place) : std::nullopt;
}

NodePlace LiveRecipe::at(std::string_view name) const {
  if (std::optional<NodePlace> place = find(name)) return *place;
  std::vector<std::string> names(recipe_.nodes.size());
  std::ranges::transform(recipe_.nodes, names.begin(), &Node::name);
  fail(ErrorCode::not_found, "there is no node '{}'{}", excerpt(name), suggestion(name, names));
}

OptionValue LiveRecipe::parameter(std::string_view name) const {
  const Scope scope = recipe_.scope();
  if (const auto found = scope.find(name); found != scope.end()) return found->second;
  refuse_parameter(name, scope);
}

void LiveRecipe::require_parameter(std::string_view name) const {
  if (!recipe_.parameters.contains(name)) refuse_parameter(name, recipe_.scope());
}

void LiveRecipe::refuse_parameter(std::string_view name, const Scope& scope) const {
  std::vector<std::string> names;
  for (const auto& [known, unused] : scope) names.push_back(known);
  fail(ErrorCode::not_found, "{} has no parameter '{}'{}", label_, excerpt(name),
       suggestion(name, names));
}

void LiveRecipe::set_parameter(const std::string& name, RecipeJson value) {
  const std::size_t size = parameter(name).numbers.size();
  if (size == 0 && value.is_string()) value = {{"text", value}};
  std::string text = text_;
  const KeyPath keys{"parameters", name};
  set_member(text, recipe_.ranges.contains(name) ? keys / "value" : keys, one_line_json(value));

  // The nodes are as they were, so only the parameters are read again.
  std::swap(recipe_.parameters[name], value);
  try {
    if (recipe_.scope().at(name).numbers.size() != size) {
      fail(ErrorCode::type_mismatch, "parameter '{}' must be {}", name,
           size == 0   ? "text"
           : size == 1 ? "one number"
                       : fmt::format("{} numbers", size));
    }
  } catch (...) {
    std::swap(recipe_.parameters[name], value);
    throw;
  }
  text_ = std::move(text);
}

void LiveRecipe::set_input(std::string_view node, Detail detail) {
  const NodePlace place = at(node);
  if (place.indices.size() > 1 || !place.node().inputs.empty()) {
    fail(ErrorCode::invalid_argument, "{} cannot be given a Detail: it has inputs, or is in a loop",
         context_of(place.node()));
  }
  if (!detail.is_compact()) detail.compact();
  frame_.results[place.indices[0]] = Cooked{std::move(detail)};
  kept_[place.indices[0]] = {.serial = ++last_serial_, .is_given = true};
}

void LiveRecipe::replace_text(std::string text, std::string_view edited) try {
  Recipe recipe(text, recipe_.folder, steps_);
  if (NodePlace place; find_node(recipe.nodes, edited, place)) check_edited(recipe, place);
  std::unordered_map<std::string_view, std::size_t> old_indices;
  for (std::size_t i = 0; i < recipe_.nodes.size(); ++i) old_indices[recipe_.nodes[i].name] = i;
  Frame frame{.results = std::vector<std::optional<Cooked>>(recipe.nodes.size())};
  std::vector<Kept> kept(recipe.nodes.size());
  for (std::size_t i = 0; i < recipe.nodes.size(); ++i) {
    const Node& node = recipe.nodes[i];
    if (const auto old = old_indices.find(node.name); old != old_indices.end()) {
      frame.results[i] = frame_.results[old->second];
      kept[i] = kept_[old->second];
    }
  }
  recipe_ = std::move(recipe);
  frame_ = std::move(frame);
  kept_ = std::move(kept);
  text_ = std::move(text);
} catch (const Error& error) {
  // It is the edit that is wrong, and not a file.
  if (error.code() != ErrorCode::bad_file) throw;
  throw_in_place_of(error, {ErrorCode::invalid_argument, error.what()});
}

std::string LiveRecipe::key_of(const Node& node, const Scope& scope) const {
  std::string key = node.source;
  for (const NodeLink& link : node.needs) key += fmt::format("#{}", kept_[link.index].serial);
  for (const std::string& name : node.parameters) {
    const auto found = scope.find(name);
    if (found == scope.end()) continue;
    key += fmt::format(";{}=", name);
    for (const double number : found->second.numbers) key += fmt::format("{},", number);
    key += fmt::format("{}:{}", found->second.text.size(), found->second.text);
  }
  return key;
}

/// It also checks the options of the nodes that will cook, before any of them does.
void LiveRecipe::drop_outdated(const std::vector<std::size_t>& order, const Scope& scope) {
  for (const std::size_t index : order) {
    if (kept_[index].is_given) continue;
    const Node& node = recipe_.nodes[index];
    std::optional<Cooked>& result = frame_.results[index];
    std::string key = key_of(node, scope);
    if (result && key == kept_[index].key &&
        std::ranges::all_of(result->files, &FileStamp::is_current))
      continue;
    result.reset();
    kept_[index] = {std::move(key), ++last_serial_};
    in_node(node, [&] {
      if (node.kind == Node::Kind::given)
        fail(ErrorCode::invalid_argument, "it is an input, and no Detail was given for it");
      if (node.step && !node.is_bypassed) recipe_.arguments_of(node, scope).check();
    });
  }
}

CookResult LiveRecipe::cook(const CookOptions& options, NodeContext* outer) {
  return in_context(label_, [&] {
    NodeContext context{.check_file = outer ? outer->check_file : options.check_file};
    if (outer) context.recipes = outer->recipes;
    if (std::ranges::count(context.recipes, file_) > 0)
      fail(ErrorCode::bad_file, "it cooks itself");
    if (context.recipes.size() == most_nested_recipes)
      fail(ErrorCode::limit_exceeded, "recipes are nested more than {} deep", most_nested_recipes);
    context.recipes.push_back(file_);
    CookResult result = cook_nodes(options, context);
    if (outer) outer->files.insert(outer->files.end(), context.files.begin(), context.files.end());
    return result;
  });
}

CookResult LiveRecipe::cook_nodes(const CookOptions& options, NodeContext& context) {
  if (recipe_.nodes.empty()) fail(ErrorCode::bad_file, "it has no nodes");
  const std::vector<std::size_t> path =
      options.node.empty() ? std::vector{recipe_.output} : at(options.node).indices;
  std::vector<std::size_t> order = cooking_order(recipe_.nodes, path[0]);
  // A loop that is asked for a node inside it is cooked apart, and that result is not kept.
  const bool is_inner = path.size() > 1;
  if (is_inner) order.pop_back();

  const Scope scope = recipe_.scope();
  drop_outdated(order, scope);
  CookResult result;
  for (const std::size_t index : order)
    result.nodes.push_back({recipe_.nodes[index].name, !frame_.results[index]});
  Cooked inner;
  Watch watch(options.progress);
  try {
    Cooker cooker(recipe_, steps_, context, watch);
    cooker.cook(recipe_.nodes, order, scope, frame_);
    if (is_inner)
      inner = cooker.cook_node(recipe_.nodes[path[0]], scope, frame_, std::span(path).subspan(1));
  } catch (const Error&) {
    watch.throw_if_stopped();
    throw;
  }

  if (is_inner) result.nodes.push_back({options.node, true});
  for (std::size_t i = 0; i < result.nodes.size(); ++i) {
    const Cooked& cooked = i < order.size() ? *frame_.results[order[i]] : inner;
    if (result.nodes[i].was_cooked) result.nodes[i].seconds = cooked.seconds;
    result.warnings.insert(result.warnings.end(), cooked.warnings.begin(), cooked.warnings.end());
    context.files.insert(context.files.end(), cooked.files.begin(), cooked.files.end());
  }
  const Cooked& wanted = is_inner ? inner : *frame_.results[path[0]];
  result.detail = wanted.detail;
  result.results = wanted.results;
  return result;
}

CookResult cook_file(const StepCall& call, const std::filesystem::path& file,
                     const std::vector<std::pair<std::string, std::string>>& settings,
                     const std::string& node) {
  LiveRecipe live(file, call.registry ? *call.registry : Registry());
  for (const auto& [name, text] : settings) live.set_parameter(name, text);
  return live.cook({call.progress, node}, call.node);
}

}  // namespace kiln::impl
