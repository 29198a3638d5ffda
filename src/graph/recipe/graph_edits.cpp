// A Graph's edits are splices in its text, which is then read again. So one reader judges files and
// edits alike, and the text that is written back is what was cooked.

#include <set>

#include <kiln/graph/graph.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "graph/recipe/live_recipe.hpp"

namespace kiln {
namespace impl {
namespace {

/// The networks round a node, outermost first.
using Networks = std::vector<const std::vector<Node>*>;

const Node& linked_node(const Networks& networks, NodeLink link) {
  return (*networks[networks.size() - 1 - link.levels_out])[link.index];
}

/// Calls `visit(node, networks, owner, prefix)` for each node that the text has, loops first.
template <class Visit>
void for_each_node(const Networks& networks, const KeyPath& owner, const std::string& prefix,
                   const Visit& visit) {
  for (const Node& node : *networks.back()) {
    if (node.kind == Node::Kind::loop_input) continue;
    visit(node, networks, owner, prefix);
    if (node.body.empty()) continue;
    Networks inside = networks;
    inside.push_back(&node.body);
    for_each_node(inside, owner / "nodes" / node.name, prefix + node.name + '/', visit);
  }
}

/// The node that a name means to those in the last of some networks: the innermost that has it.
const Node* node_called(const Networks& networks, const std::string& name) {
  for (std::size_t level = networks.size(); level-- > 0;) {
    const auto found = std::ranges::find(*networks[level], name, &Node::name);
    if (found != networks[level]->end()) return &*found;
  }
  return nullptr;
}

/// Throws if a new node in a loop would take the place of one outside, for the nodes that use that.
void check_hides_nothing(const NodePlace& loop, const std::string& name) {
  Networks inside = loop.networks;
  inside.push_back(&loop.node().body);
  const Node* hidden = node_called(inside, name);
  for_each_node(inside, {}, "",
                [&](const Node& user, const Networks& networks, const KeyPath& /*owner*/,
                    const std::string& /*prefix*/) {
                  for (const NodeLink link : user.inputs) {
                    if (&linked_node(networks, link) == hidden)
                      fail(ErrorCode::invalid_argument,
                           "{} uses the '{}' outside the loop, which this would hide",
                           context_of(user), excerpt(name));
                  }
                });
}

/// Throws for the input of a loop, which has no text of its own.
KeyPath keys_of(const NodePlace& place) {
  if (place.node().kind == Node::Kind::loop_input)
    fail(ErrorCode::invalid_argument, "a loop's input cannot be edited");
  return place.owner / "nodes" / place.node().name;
}

void check_option_key(std::string_view option) {
  for (const std::string_view key : {"step", "input", "inputs", "bypass"}) {
    if (option == key) fail(ErrorCode::invalid_argument, "'{}' is not an option", key);
  }
}

void write_inputs(std::string& text, const KeyPath& node, const std::vector<std::string>& inputs) {
  if (inputs.size() != 1) erase_member(text, node / "input");
  if (inputs.size() <= 1) erase_member(text, node / "inputs");
  if (inputs.size() == 1) set_member(text, node / "input", json_string(inputs[0]));
  if (inputs.size() > 1) set_member(text, node / "inputs", RecipeValue(inputs).json());
}

/// The object that a new node's "nodes" is in, and the node's own name.
std::pair<KeyPath, std::string> place_for_new(const LiveRecipe& live, const std::string& name) {
  const std::size_t slash = name.rfind('/');
  if (slash == std::string::npos) return {{}, name};
  const NodePlace loop = live.at(name.substr(0, slash));
  if (loop.node().body.empty())
    fail(ErrorCode::invalid_argument, "{} is not a loop", context_of(loop.node()));
  check_hides_nothing(loop, name.substr(slash + 1));
  return {keys_of(loop), name.substr(slash + 1)};
}

/// The output of the network that a node is in.
const Node& output_beside(const Recipe& recipe, const NodePlace& place) {
  const std::size_t depth = place.indices.size() - 1;
  if (depth == 0) return recipe.nodes[recipe.output];
  const Node& loop = (*place.networks[depth - 1])[place.indices[depth - 1]];
  return loop.body[loop.body_output];
}

/// Returns the text with the node added: last, or before another of its network.
std::string with_node(const LiveRecipe& live, const RecipeNode& node,
                      std::string_view before = {}) {
  if (live.find(node.name))
    fail(ErrorCode::invalid_argument, "there is already a node '{}'", excerpt(node.name));
  const auto [owner, name] = place_for_new(live, node.name);
  if (name.empty()) fail(ErrorCode::invalid_argument, "a node needs a name");
  const KeyPath keys = owner / "nodes" / name;
  std::string text = live.text();
  set_member(text, keys, "{\"step\": " + json_string(node.step) + "}", before);
  write_inputs(text, keys, node.inputs);
  for (const auto& [option, value] : node.options) {
    check_option_key(option);
    set_member(text, keys / option, value.json());
  }
  if (node.is_bypassed) set_member(text, keys / "bypass", "true");
  const bool is_loop = node.step == "repeat" || node.step == "for-each";
  if (is_loop && !has_member(text, keys / "nodes")) set_member(text, keys / "nodes", "{}");
  return text;
}

bool names_its_inputs(std::string_view text, const KeyPath& node) {
  return has_member(text, node / "input") || has_member(text, node / "inputs");
}

std::vector<std::string> inputs_of(const Node& node, const Networks& networks) {
  std::vector<std::string> names;
  names.reserve(node.inputs.size());
  for (const NodeLink link : node.inputs) names.push_back(linked_node(networks, link).name);
  return names;
}

/// The names of a node's inputs, with `to` in each place that `from` feeds.
std::vector<std::string> inputs_after_swap(const Node& user, const Networks& networks,
                                           const Node& from, const std::string& to) {
  std::vector<std::string> names = inputs_of(user, networks);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (&linked_node(networks, user.inputs[i]) == &from) names[i] = to;
  }
  return names;
}

/// Wherever the text names a node as an input or an output, it gets another name instead.
void redirect(const Recipe& recipe, const NodePlace& from, const std::string& to,
              std::string& text) {
  const auto turn = [&](const Node& user, const Networks& networks, const KeyPath& owner,
                        const std::string& /*prefix*/) {
    const KeyPath keys = owner / "nodes" / user.name;
    const auto is_it = [&](NodeLink link) { return &linked_node(networks, link) == &from.node(); };
    if (std::ranges::none_of(user.inputs, is_it) || !names_its_inputs(text, keys)) return;
    for (std::size_t level = from.networks.size(); level < networks.size(); ++level) {
      if (std::ranges::count(*networks[level], to, &Node::name) > 0)
        fail(ErrorCode::invalid_argument,
             "{} could not use '{}', since its loop has another of that name", context_of(user),
             excerpt(to));
    }
    write_inputs(text, keys, inputs_after_swap(user, networks, from.node(), to));
  };
  for_each_node({&recipe.nodes}, {}, "", turn);
  if (&output_beside(recipe, from) == &from.node() && has_member(text, from.owner / "output"))
    set_member(text, from.owner / "output", json_string(to));
}

/// What goes before a node's own name to make its whole one.
std::string prefix_of(std::string_view whole_name, const NodePlace& place) {
  return std::string(whole_name.substr(0, whole_name.size() - place.node().name.size()));
}

}  // namespace
}  // namespace impl

std::vector<RecipeNode> Graph::nodes() const {
  using namespace impl;
  std::vector<RecipeNode> all;
  std::set<const Node*> outputs;
  const auto list = [&](const Node& node, const Networks& networks, const KeyPath& /*owner*/,
                        const std::string& prefix) {
    const RecipeJson json = RecipeJson::parse(node.source);
    RecipeNode& listed = all.emplace_back(RecipeNode{prefix + node.name, json["step"]});
    listed.inputs = inputs_of(node, networks);
    listed.is_bypassed = node.is_bypassed;
    if (networks.size() == 1) outputs.insert(&state_->recipe().nodes[state_->recipe().output]);
    if (!node.body.empty()) outputs.insert(&node.body[node.body_output]);
    listed.is_output = outputs.contains(&node);
    for (const auto& item : node.settings.items())
      listed.options.emplace_back(item.key(), RecipeValue::from_json(json[item.key()].dump()));
  };
  for_each_node({&state_->recipe().nodes}, {}, "", list);
  return all;
}

void Graph::add(const RecipeNode& node) {
  state_->replace_text(impl::with_node(*state_, node), node.name);
}

void Graph::insert_after(std::string_view earlier, const RecipeNode& node) {
  using namespace impl;
  const NodePlace place = state_->at(earlier);
  const auto [owner, name] = place_for_new(*state_, node.name);
  if (owner != place.owner)
    fail(ErrorCode::invalid_argument, "'{}' is not in the same loop as '{}'", excerpt(node.name),
         excerpt(earlier));
  const std::vector<Node>& siblings = *place.networks.back();
  const Node* next = &place.node() == &siblings.back() ? nullptr : &place.node() + 1;
  std::string edited = with_node(*state_, node, next ? next->name : "");

  const Step* step = state_->steps().find(node.step);
  const bool takes_input = step ? step->inputs > 0 : node.step != "input";
  if (takes_input) {
    redirect(state_->recipe(), place, name, edited);
  } else if (next && !next->inputs.empty()) {  // It must not take the new node for its input.
    write_inputs(edited, owner / "nodes" / next->name, inputs_of(*next, place.networks));
  }
  // Being last must not make it the output of a network whose output was left unsaid.
  if (!takes_input && !next && !has_member(edited, owner / "output"))
    set_member(edited, owner / "output", json_string(place.node().name));
  state_->replace_text(std::move(edited), node.name);
}

void Graph::rename(std::string_view node, std::string_view name) {
  using namespace impl;
  const NodePlace place = state_->at(node);
  const KeyPath keys = keys_of(place);
  if (name == place.node().name) return;
  const std::string whole_name = prefix_of(node, place) + std::string(name);
  if (name.empty() || name.find('/') != std::string_view::npos)
    fail(ErrorCode::invalid_argument, "a node needs a name, with no '/' in it");
  if (state_->find(whole_name))
    fail(ErrorCode::invalid_argument, "there is already a node '{}'", excerpt(whole_name));
  place_for_new(*state_, whole_name);
  std::string edited = text();
  redirect(state_->recipe(), place, std::string(name), edited);
  rename_member(edited, keys, name);
  state_->replace_text(std::move(edited));
}

void Graph::set_bypassed(std::string_view node, bool is_bypassed) {
  using namespace impl;
  const KeyPath keys = keys_of(state_->at(node)) / "bypass";
  std::string edited = text();
  is_bypassed ? set_member(edited, keys, "true", "nodes") : erase_member(edited, keys);
  state_->replace_text(std::move(edited));
}

void Graph::remove(std::string_view node) {
  using namespace impl;
  const NodePlace place = state_->at(node);
  const KeyPath keys = keys_of(place);
  const Node& doomed = place.node();
  const Node* heir =
      doomed.inputs.empty() ? nullptr : &linked_node(place.networks, doomed.inputs[0]);

  std::string edited = text();
  const auto bypass = [&](const Node& user, const Networks& networks, const KeyPath& owner,
                          const std::string& /*prefix*/) {
    const bool is_inside_doomed = std::ranges::count(networks, &doomed.body) > 0;
    const auto is_doomed = [&](NodeLink link) { return &linked_node(networks, link) == &doomed; };
    if (is_inside_doomed || std::ranges::none_of(user.inputs, is_doomed)) return;
    if (!heir)
      fail(ErrorCode::invalid_argument, "{} needs {}, which has no input to take its place",
           context_of(user), context_of(doomed));
    if (node_called(networks, heir->name) != heir)
      fail(ErrorCode::invalid_argument,
           "{} could not use '{}' instead, since its loop has another of that name",
           context_of(user), excerpt(heir->name));
    write_inputs(edited, owner / "nodes" / user.name,
                 inputs_after_swap(user, networks, doomed, heir->name));
  };
  for_each_node({&state_->recipe().nodes}, {}, "", bypass);

  // If it was the output, its input takes over, which needs no saying if that is now the last node.
  const std::vector<Node>& siblings = *place.networks.back();
  if (&output_beside(state_->recipe(), place) == &doomed) {
    const bool is_sibling = heir && doomed.inputs[0].levels_out == 0;
    const bool will_be_last = is_sibling && &doomed == &siblings.back() && heir == &doomed - 1;
    if (is_sibling && !will_be_last) {
      set_member(edited, place.owner / "output", json_string(heir->name));
    } else {
      erase_member(edited, place.owner / "output");
    }
  }
  erase_member(edited, keys);
  state_->replace_text(std::move(edited));
}

void Graph::rewire(std::string_view node, const std::vector<std::string>& inputs) {
  std::string edited = text();
  impl::write_inputs(edited, impl::keys_of(state_->at(node)), inputs);
  state_->replace_text(std::move(edited));
}

void Graph::set_option(std::string_view node, std::string_view option, const RecipeValue& value) {
  using namespace impl;
  check_option_key(option);
  std::string edited = text();
  set_member(edited, keys_of(state_->at(node)) / option, value.json(), "nodes");
  state_->replace_text(std::move(edited), node);
}

void Graph::reset_option(std::string_view node, std::string_view option) {
  using namespace impl;
  check_option_key(option);
  const NodePlace place = state_->at(node);
  if (place.node().step && option != "note") place.node().step->option(option);
  std::string edited = text();
  erase_member(edited, keys_of(place) / option);
  state_->replace_text(std::move(edited), node);
}

void Graph::set_output(std::string_view node) {
  using namespace impl;
  const NodePlace place = state_->at(node);
  std::string edited = text();
  set_member(edited, place.owner / "output", json_string(place.node().name));
  state_->replace_text(std::move(edited));
}

void Graph::add_parameter(std::string_view name, const RecipeValue& value) {
  using namespace impl;
  if (state_->recipe().parameters.contains(name))
    fail(ErrorCode::invalid_argument, "there is already a parameter '{}'", excerpt(name));
  std::string edited = text();
  if (!has_member(edited, {"parameters"})) set_member(edited, {"parameters"}, "{}", "nodes");
  set_member(edited, KeyPath{"parameters"} / name, value.json());
  state_->replace_text(std::move(edited));
}

void Graph::remove_parameter(std::string_view name) {
  state_->require_parameter(name);
  std::string edited = text();
  impl::erase_member(edited, {"parameters", std::string(name)});
  state_->replace_text(std::move(edited));
}

void Graph::set_parameter_range(std::string_view name, const std::optional<ParameterRange>& range) {
  using namespace impl;
  std::string json = parameter_source(name).json();
  if (range) {
    json = R"({"value": )" + json + R"(, "range": )" +
           RecipeValue(std::vector{range->low, range->high}).json();
    if (range->increment != 0) json += R"(, "increment": )" + RecipeValue(range->increment).json();
    json += '}';
  }
  std::string edited = text();
  set_member(edited, KeyPath{"parameters"} / name, json);
  state_->replace_text(std::move(edited));
}

}  // namespace kiln
