#include "io/obj/obj_headings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/obj/mtl.hpp"
#include "io/obj/obj_text.hpp"

namespace kiln::impl {
namespace {

/// Spells names so that they survive a line of text, and keeps different names different.
class Speller {
 public:
  Speller(Export& job, std::string_view noun, bool allows_spaces)
      : job_(job), noun_(noun), allows_spaces_(allows_spaces) {}

  /// Every name is added before any is spelled.
  void add(const std::string& name) { taken_.insert(name); }

  const std::string& spell(const std::string& name) {
    const auto [entry, is_new] = spellings_.try_emplace(name);
    std::string& spelling = entry->second;
    if (!is_new) return spelling;
    spelling = writable_name(name, allows_spaces_);
    if (spelling == name) return spelling;
    while (!taken_.insert(spelling).second) spelling += '_';
    job_.warn(
        fmt::format("the {} '{}' is written as '{}'", noun_, excerpt(name), excerpt(spelling)));
    return spelling;
  }

 private:
  Export& job_;
  std::string_view noun_;
  bool allows_spaces_;
  std::set<std::string> taken_;
  std::map<std::string, std::string> spellings_;
};

/// Follows an integer or string attribute from one primitive to the next. Both start at 0, which is
/// the empty string.
class Follower {
 public:
  explicit Follower(const Attribute* attribute) : attribute_(attribute) {}

  bool changes_at(std::uint32_t primitive) {
    if (!attribute_) return false;
    const std::uint32_t row = attribute_->info.domain == Domain::detail ? 0 : primitive;
    const std::int32_t now = attribute_->data<std::int32_t>()[row];
    return std::exchange(value_, now) != now;
  }
  std::int32_t value() const { return value_; }
  const std::string& text() const { return texts()[value_]; }
  std::span<const std::string> texts() const {
    return attribute_ ? attribute_->strings->texts() : std::span<const std::string>();
  }

 private:
  const Attribute* attribute_;
  std::int32_t value_ = 0;
};

using Membership = std::pair<std::uint32_t, const std::string*>;

/// Each primitive with each of its groups, by primitive and then by name.
std::vector<Membership> memberships(Export& job, Speller& speller) {
  const auto& groups = job.store().primitives.groups;
  for (const auto& [name, group] : groups) speller.add(name);
  std::vector<Membership> result;
  for (const auto& [name, group] : groups) {
    const std::size_t before = result.size();
    const std::string* spelling = &speller.spell(name);
    group.members->for_each(
        [&](std::uint32_t primitive) { result.emplace_back(primitive, spelling); });
    if (result.size() == before)
      job.warn(fmt::format("the empty group '{}' is left out", excerpt(name)));
  }
  std::stable_sort(result.begin(), result.end(),
                   [](const Membership& a, const Membership& b) { return a.first < b.first; });
  job.take_groups(Domain::primitive);
  return result;
}

std::string statement(std::string_view keyword, std::string_view name) {
  return fmt::format("{}{}{}\n", keyword, name.empty() ? "" : " ", name);
}

}  // namespace

ObjHeadings make_obj_headings(Export& job, const std::filesystem::path& folder) {
  const Store& store = job.store();
  Follower object(job.take_per_primitive(standard::name, type_of<std::string>));
  Follower material(job.take_per_primitive(standard::material, type_of<std::string>));
  Follower smoothing(job.take_per_primitive("smoothing_group", type_of<std::int32_t>));
  Speller object_names(job, standard::name, true);
  Speller material_names(job, standard::material, true);
  Speller group_names(job, "group", false);
  for (const std::string& name : object.texts()) object_names.add(name);
  for (const std::string& name : material.texts()) material_names.add(name);
  for (const auto& [name, unused] : *store.materials) material_names.add(name);

  ObjHeadings headings;
  const std::vector<Membership> members = memberships(job, group_names);
  std::span<const Membership> groups_before;
  auto next_member = members.begin();
  store.primitives.for_each([&](std::uint32_t primitive) {
    std::string text;
    const bool starts_object = object.changes_at(primitive);
    if (starts_object) text += statement("o", object_names.spell(object.text()));

    const auto first_member = next_member;
    while (next_member != members.end() && next_member->first == primitive) ++next_member;
    const std::span groups(first_member, next_member);
    if (!std::ranges::equal(groups, groups_before, {}, &Membership::second, &Membership::second)) {
      text += 'g';
      for (const Membership& membership : groups) text += ' ' + *membership.second;
      text += '\n';
    }
    groups_before = groups;

    // Some readers forget the material at each new object.
    if (material.changes_at(primitive) || (starts_object && material.value() != 0)) {
      text += statement("usemtl", material_names.spell(material.text()));
    }
    if (smoothing.changes_at(primitive)) {
      text += statement("s", smoothing.value() == 0 ? "off" : std::to_string(smoothing.value()));
    }
    if (!text.empty()) headings.before.emplace_back(primitive, std::move(text));
  });
  for (const auto& [name, entry] : *store.materials) {
    headings.library += format_mtl(material_names.spell(name), entry, folder);
  }
  return headings;
}

}  // namespace kiln::impl
