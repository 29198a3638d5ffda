// A Graph as a whole: opening, parameters, cooking and saving. graph_edits.cpp has its nodes.

#include <kiln/graph/graph.hpp>

#include "base/fail.hpp"
#include "graph/recipe/live_recipe.hpp"
#include "io/file.hpp"

namespace kiln {
namespace impl {
namespace {

constexpr std::string_view empty_recipe = "{\n  \"version\": 1,\n  \"nodes\": {}\n}\n";

}  // namespace
}  // namespace impl

Graph::Graph(const std::filesystem::path& recipe) : Graph(recipe, Registry()) {}
Graph::Graph(const std::filesystem::path& recipe, const Registry& steps)
    : state_(std::make_unique<State>(recipe, steps)) {}
Graph::Graph(std::unique_ptr<State> state) : state_(std::move(state)) {}
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

Graph Graph::from_text(std::string_view text, const Registry& steps,
                       const std::filesystem::path& folder) {
  return Graph(std::make_unique<State>(std::string(text.empty() ? impl::empty_recipe : text),
                                       folder, steps));
}

std::vector<std::string> Graph::parameters() const {
  std::vector<std::string> names;
  for (const auto& item : state_->recipe().parameters.items()) names.push_back(item.key());
  return names;
}

OptionValue Graph::parameter(std::string_view name) const {
  return state_->parameter(name);
}

RecipeValue Graph::parameter_source(std::string_view name) const {
  state_->require_parameter(name);
  return RecipeValue::from_json(state_->recipe().parameters[std::string(name)].dump());
}

std::optional<ParameterRange> Graph::parameter_range(std::string_view name) const {
  state_->require_parameter(name);
  const auto found = state_->recipe().ranges.find(name);
  return found == state_->recipe().ranges.end() ? std::nullopt : std::optional(found->second);
}

void Graph::set(std::string_view name, double value) {
  impl::require_finite(value, name);
  state_->set_parameter(std::string(name), value);
}

void Graph::set(std::string_view name, const Vec3& value) {
  impl::require_finite(value, name);
  state_->set_parameter(std::string(name), {value.x(), value.y(), value.z()});
}

void Graph::set(std::string_view name, std::string_view text) {
  state_->set_parameter(std::string(name), text);
}

void Graph::set_parameter(std::string_view name, const RecipeValue& value) {
  state_->set_parameter(std::string(name), impl::RecipeJson::parse(value.json()));
}

void Graph::set_input(std::string_view node, Detail detail) {
  state_->set_input(node, std::move(detail));
}

CookResult Graph::cook(const CookOptions& options) {
  return state_->cook(options);
}

void Graph::set_text(std::string_view text) {
  state_->replace_text(std::string(text.empty() ? impl::empty_recipe : text));
}

const std::string& Graph::text() const {
  return state_->text();
}

void Graph::save(const std::filesystem::path& path) const {
  impl::write_text(path, text());
}

}  // namespace kiln
