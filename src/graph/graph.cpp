#include <kiln/graph/graph.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "graph/cook.hpp"
#include "graph/cook_file.hpp"

namespace kiln {

using namespace impl;

namespace {

/// Adds when each file that a node loads was written. Returns false if a name is known only in a
/// loop or in another recipe.
bool add_file_times(const Recipe& recipe, const Node& node, const Scope& scope, std::string& key) {
  for (const Node& inner : node.body) {
    if (!add_file_times(recipe, inner, scope, key)) return false;
  }
  if (!node.step) return true;
  if (node.step->name == "cook") return false;
  for (const Option& option : node.step->options) {
    if (option.type != Option::Type::path || !node.settings.contains(option.name)) continue;
    if (!std::ranges::all_of(node.parameters,
                             [&](const std::string& name) { return scope.contains(name); }))
      return false;
    for (const RecipeJson& name : values_of(option, node.settings[option.name])) {
      const std::filesystem::path file = recipe.locate(in_context(
          context_of(node), [&] { return evaluate_text(name.get<std::string>(), scope); }));
      std::error_code ignored;
      key += fmt::format("{} {};", last_write_time(file, ignored).time_since_epoch().count(),
                         file_size(file, ignored));
    }
  }
  return true;
}

/// All that a node's result depends on, apart from its inputs. Nothing if that cannot be told.
std::optional<std::string> key_of(const Recipe& recipe, const Node& node, const Scope& scope) {
  std::string key;
  for (const std::string& name : node.parameters) {
    const auto found = scope.find(name);
    if (found == scope.end()) continue;
    for (const double number : found->second.numbers) key += fmt::format("{},", number);
    key += fmt::format("{}:{};", found->second.text.size(), found->second.text);
  }
  return add_file_times(recipe, node, scope, key) ? std::optional(key) : std::nullopt;
}

}  // namespace

namespace impl {

/// A recipe with the results of its last cook.
struct LiveRecipe {
  explicit LiveRecipe(const std::filesystem::path& file)
      : recipe(file), order(cooking_order(recipe.nodes, recipe.output)), keys(recipe.nodes.size()) {
    frame.results.resize(recipe.nodes.size());
  }

  void set(const std::string& name, RecipeJson value) {
    const Scope before = recipe.scope();
    const auto old = before.find(name);
    if (old == before.end()) {
      std::vector<std::string> names;
      for (const auto& [known, unused] : before) names.push_back(known);
      fail(ErrorCode::not_found, "{} has no parameter '{}'{}", recipe.path.string(), excerpt(name),
           suggestion(name, names));
    }
    const std::size_t size = old->second.numbers.size();
    if (size == 0 && value.is_string()) value = {{"text", value}};
    std::swap(recipe.parameters[name], value);
    try {
      if (recipe.scope().at(name).numbers.size() == size) return;
      fail(ErrorCode::type_mismatch, "parameter '{}' must be {}", name,
           size == 0   ? "text"
           : size == 1 ? "one number"
                       : fmt::format("{} numbers", size));
    } catch (...) {
      std::swap(recipe.parameters[name], value);
      throw;
    }
  }

  /// Drops the results that are out of date, and checks those nodes' options before any work.
  void invalidate(const Scope& scope) {
    for (const std::size_t index : order) {
      const Node& node = recipe.nodes[index];
      const std::optional<std::string> key = key_of(recipe, node, scope);
      const bool has_inputs = std::ranges::all_of(
          node.needs, [&](NodeLink link) { return frame.results[link.index].has_value(); });
      if (!key || key != keys[index] || !has_inputs) frame.results[index].reset();
      keys[index] = key;
    }
    for (const std::size_t index : order) {
      const Node& node = recipe.nodes[index];
      if (node.step && !frame.results[index])
        in_context(context_of(node), [&] { return recipe.options_of(node, scope); });
    }
  }

  CookResult cook(const Progress& progress, std::vector<std::filesystem::path> outer) {
    return in_context(recipe.path.string(), [&] {
      const std::filesystem::path own = (recipe.folder / recipe.path.filename()).lexically_normal();
      if (std::ranges::count(outer, own) > 0) fail(ErrorCode::bad_file, "it cooks itself");
      if (outer.size() == 64)
        fail(ErrorCode::limit_exceeded, "recipes are nested more than 64 deep");
      outer.push_back(own);
      return cook_nodes(progress, std::move(outer));
    });
  }

  CookResult cook_nodes(const Progress& progress, std::vector<std::filesystem::path> recipes) {
    const Scope scope = recipe.scope();
    invalidate(scope);
    CookResult result;
    for (const std::size_t index : order)
      result.nodes.push_back({recipe.nodes[index].name, !frame.results[index]});
    Watch watch(progress);
    try {
      Cooker(recipe, std::move(recipes), watch).cook(recipe.nodes, order, scope, frame);
    } catch (const Error&) {
      watch.throw_if_stopped();
      throw;
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      const Cooked& cooked = *frame.results[order[i]];
      if (result.nodes[i].was_cooked) result.nodes[i].seconds = cooked.seconds;
      result.warnings.insert(result.warnings.end(), cooked.warnings.begin(), cooked.warnings.end());
    }
    result.detail = frame.results[recipe.output]->detail;
    return result;
  }

  Recipe recipe;
  std::vector<std::size_t> order;
  std::vector<std::optional<std::string>> keys;
  Frame frame;
};

CookResult cook_file(const Call& call, const std::filesystem::path& file,
                     const std::vector<std::pair<std::string, std::string>>& settings) {
  LiveRecipe live(file);
  for (const auto& [name, text] : settings) live.set(name, text);
  return live.cook(call.progress, call.recipes);
}

}  // namespace impl

struct Graph::State : LiveRecipe {
  using LiveRecipe::LiveRecipe;
};

Graph::Graph(const std::filesystem::path& recipe) : state_(std::make_unique<State>(recipe)) {}
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

std::vector<std::string> Graph::parameters() const {
  std::vector<std::string> names;
  for (const auto& item : state_->recipe.parameters.items()) names.push_back(item.key());
  return names;
}

void Graph::set(std::string_view name, double value) {
  require_finite(value, name);
  state_->set(std::string(name), value);
}

void Graph::set(std::string_view name, const Vec3& value) {
  require_finite(value, name);
  state_->set(std::string(name), {value.x(), value.y(), value.z()});
}

void Graph::set(std::string_view name, std::string_view text) {
  state_->set(std::string(name), text);
}

CookResult Graph::cook(const CookOptions& options) {
  return state_->cook(options.progress, {});
}

}  // namespace kiln
