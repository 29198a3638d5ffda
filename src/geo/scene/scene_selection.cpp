#include "geo/scene/scene_selection.hpp"

#include <map>
#include <sstream>

#include "base/fail.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/namesakes.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/scene/instances.hpp"
#include "geo/select/kind_prefix.hpp"

namespace kiln::impl {
namespace {

using SharedDetail = std::shared_ptr<const Detail>;

/// Whether a selection can mean anything inside a prototype.
bool reaches_into_prototypes(const Selection& group) {
  const std::string_view pattern = Selected::pattern_of(group);
  std::istringstream terms{std::string(pattern)};
  for (std::string term; terms >> term;) {
    std::string_view rest = term;
    rest.remove_prefix(std::min(rest.find_first_not_of("!^"), rest.size()));
    if (!take_kind(rest) && rest.find_first_not_of("0123456789-:p*") != std::string_view::npos)
      return true;
  }
  return pattern == "*";
}

/// What `select()` gives, or nothing if the pattern has a name that is unknown there.
template <class Select>
std::optional<Selected> if_known(const Select& select) {
  try {
    return select();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
    return std::nullopt;
  }
}

/// Puts a prototype in the table under a name like `wanted`, and makes some instances show it.
void show_instead(Store& store, const Selected& points, std::string_view wanted,
                  SharedDetail prototype) {
  const PrototypeTable& table = store.prototypes->table;
  const std::string name = free_name(
      wanted, table.size(), [&](const std::string& each) { return !table.contains(each); });
  put_prototype(store, name, std::move(prototype));
  Attribute& names = store.points.at(standard::instance);
  const std::int32_t number = names.intern(name);
  auto* rows = edit_rows<std::int32_t>(store.points, names, points);
  for (const std::uint32_t point : points) rows[point] = number;
}

class Separator {
 public:
  Separator(const Selection& group, std::set<const Detail*>& whole)
      : group_(group), whole_(whole) {}

  /// Returns whether the table changed.
  bool separate(Store& store) {
    const Store before = store;
    const Instances instances(before);
    is_known |= if_known([&] { return Selected(before, group_, Domain::primitive); }).has_value();
    if (instances.empty()) return false;
    const Selected chosen = instances_named(before, group_);

    bool has_changed = false;
    for (const Selected& alike :
         split_by(before.points.at(standard::instance), instances.points())) {
      const auto& [name, prototype] = instances.entry(alike[0]);
      const Selected selected =
          alike.where([&](std::uint32_t point) { return chosen.contains(point); });
      const SharedDetail kept =
          selected.size() == alike.size() ? whole_copy(prototype) : separated(prototype);
      if (kept != prototype) put_prototype(store, name, kept);
      if (!selected.empty() && selected.size() < alike.size())
        show_instead(store, selected, name, whole_copy(prototype));
      has_changed |= kept != prototype || !selected.empty();
    }
    return has_changed;
  }

  bool is_known = false;

 private:
  SharedDetail separated(const SharedDetail& prototype) {
    if (!reaches_into_prototypes(group_)) return prototype;
    if (const auto known = separated_.find(prototype); known != separated_.end())
      return known->second;
    Detail next = *prototype;
    const bool has_changed = separate(store_of(next));
    return separated_[prototype] = has_changed ? std::make_shared<const Detail>(next) : prototype;
  }

  SharedDetail whole_copy(const SharedDetail& prototype) {
    if (const auto known = copies_.find(prototype); known != copies_.end()) return known->second;
    Detail next = *prototype;
    for (const auto& [name, inner] : prototype->prototypes())
      put_prototype(store_of(next), name, whole_copy(inner));
    const SharedDetail copy = std::make_shared<const Detail>(std::move(next));
    whole_.insert(copy.get());
    return copies_[prototype] = copy;
  }

  const Selection& group_;
  std::set<const Detail*>& whole_;
  std::map<SharedDetail, SharedDetail> separated_;
  std::map<SharedDetail, SharedDetail> copies_;
};

/// Whether a pattern matches anything in a prototype, at any depth.
bool matches_inside(const Detail& prototype, const Selection& group,
                    std::map<const Detail*, bool>& known) {
  if (const auto found = known.find(&prototype); found != known.end()) return found->second;
  const auto matches_on = [&](Domain domain) {
    return !if_known([&] { return Selected(store_of(prototype), group, domain); })
                .value_or(Selected())
                .empty();
  };
  const auto matches_entry = [&](const auto& entry) {
    return matches_inside(*entry.second, group, known);
  };
  return known[&prototype] = matches_on(Domain::point) || matches_on(Domain::primitive) ||
                             std::ranges::any_of(prototype.prototypes(), matches_entry);
}

void give_own_prototypes(Store& store) {
  const Store before = store;
  const Instances instances(before);
  std::set<std::string_view> used;
  for (const std::uint32_t point : instances.points()) {
    const auto& [name, prototype] = instances.entry(point);
    Detail copy = *prototype;
    give_own_prototypes(store_of(copy));
    auto own = std::make_shared<const Detail>(std::move(copy));
    if (used.insert(name).second) {
      put_prototype(store, name, std::move(own));
    } else {
      show_instead(store, just(point), name, std::move(own));
    }
  }
}

}  // namespace

SceneSelection::SceneSelection(Detail& root, Selection group)
    : root_(root), group_(std::move(group)), is_everything_(Selected::is_unset(group_)) {
  if (is_everything_) return;
  Separator separator(group_, whole_);
  separator.separate(store_of(root));
  if (!separator.is_known) select_primitives(root, group_);  // It throws, and names the cause.
}

bool SceneSelection::reaches(const Detail& owner) const {
  return &owner == &root_ || has_all_of(owner) || reaches_into_prototypes(group_);
}

Selected SceneSelection::primitives_of(const Detail& owner) const {
  const Store& store = store_of(owner);
  if (has_all_of(owner)) return Selected(all_of(store.primitives));
  if (!reaches(owner)) return {};
  return if_known([&] { return Selected(store, group_, Domain::primitive); }).value_or(Selected());
}

void make_instances_unique(Detail& root) {
  check_placement_count(root);
  check_unpacked_size(store_of(root), instance_points(store_of(root)));
  give_own_prototypes(store_of(root));
}

Selected instances_reached(const Store& store, const Selection& group) {
  const Instances instances(store);
  if (Selected::is_unset(group)) return instances.points();
  if (!reaches_into_prototypes(group))
    return store.primitives.live > 0 ? Selected() : instances.points();
  // Numbers, comparisons and negations may match only once things are in their places.
  std::istringstream terms{std::string(Selected::pattern_of(group))};
  for (std::string term; terms >> term;) {
    const bool is_label = term.starts_with("@name=") || term.starts_with("@material=");
    const bool is_group =
        term.find_first_of("@!^") == std::string::npos && reaches_into_prototypes(term);
    if (!is_label && !is_group) return instances.points();
  }
  const Selected named = instances_named(store, group);
  std::map<const Detail*, bool> known;
  return instances.points().where([&](std::uint32_t point) {
    return named.contains(point) || matches_inside(instances.prototype(point), group, known);
  });
}

bool is_by_name(const Selection& group) {
  std::istringstream terms{std::string(Selected::pattern_of(group))};
  std::size_t count = 0;
  for (std::string term; terms >> term; ++count) {
    if (!term.starts_with("@name=") && !term.starts_with("@instance=")) return false;
  }
  return count > 0;
}

Selected instances_named(const Store& store, const Selection& group) {
  return if_known([&] { return Instances(store).matching(group); }).value_or(Selected());
}

}  // namespace kiln::impl
