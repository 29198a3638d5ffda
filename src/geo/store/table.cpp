#include "geo/store/table.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace kiln::impl {

Table Table::without_rows() const {
  Table result(domain);
  for (const Attribute& attribute : attributes) {
    result.attributes.push_back(attribute.without_rows());
  }
  for (const auto& [name, old] : groups) {
    result.groups.emplace_hint(result.groups.end(), name, Group{old.role, {}});
  }
  return result;
}

std::uint32_t Table::next_alive(std::uint32_t slot) const {
  while (slot < slots) {
    const std::uint64_t bits = alive[slot / 64] >> (slot % 64);
    if (bits != 0) return slot + static_cast<std::uint32_t>(std::countr_zero(bits));
    slot += 64 - slot % 64;
  }
  return no_slot;
}

void Table::own_alive(std::size_t rows) {
  const std::size_t used = chunk_count(slots, 64);
  const std::size_t words = chunk_count(rows, 64);
  if (alive.own(words, used)) std::fill_n(alive.edit(used, words - used), words - used, 0);
}

const Attribute* Table::find(std::string_view name) const {
  for (const Attribute& attribute : attributes) {
    if (attribute.info.name == name) return &attribute;
  }
  return nullptr;
}

Attribute* Table::find(std::string_view name) {
  return const_cast<Attribute*>(std::as_const(*this).find(name));
}

const Attribute& Table::at(std::string_view name) const {
  const Attribute* attribute = find(name);
  if (!attribute)
    fail(ErrorCode::not_found, "there is no {} attribute '{}'", name_of(domain), name);
  return *attribute;
}

Attribute& Table::at(std::string_view name) {
  return const_cast<Attribute&>(std::as_const(*this).at(name));
}

Attribute& Table::put(Attribute attribute) {
  attribute.info.domain = domain;
  attribute.values.own(capacity, slots);
  if (Attribute* old = find(attribute.info.name)) return *old = std::move(attribute);
  // They are found by looking through them all, so many more would make every step quadratic.
  constexpr std::size_t most_attributes = 4096;
  if (attributes.size() >= most_attributes) {
    fail(ErrorCode::limit_exceeded, "the {} attribute '{}' is past the limit of {} in one domain",
         name_of(domain), excerpt(attribute.info.name), most_attributes);
  }
  return attributes.emplace_back(std::move(attribute));
}

Attribute& Table::add(Attribute attribute) {
  attribute.values.own(capacity, 0);
  attribute.reset(0, slots);
  return put(std::move(attribute));
}

void Table::erase(std::string_view name) {
  if (const Attribute* attribute = find(name)) {
    attributes.erase(attributes.begin() + (attribute - attributes.data()));
  }
}

const Group& Table::group(std::string_view name) const {
  const auto found = groups.find(name);
  if (found == groups.end()) {
    fail(ErrorCode::not_found, "there is no {} group '{}'", name_of(domain), name);
  }
  return found->second;
}

Group& Table::group(std::string_view name) {
  return const_cast<Group&>(std::as_const(*this).group(name));
}

Group& Table::add_group(std::string_view name, Role role) {
  const auto [place, is_new] =
      groups.try_emplace(std::string(name), Group{role, Shared<SlotSet>::make()});
  // Corner edits move vertices between slots, and must not allocate after a reserve.
  if (is_new && domain == Domain::vertex) place->second.members.owned().cover(0, capacity);
  return place->second;
}

void Table::own_groups() {
  for (auto& [name, each] : groups) each.members.edit();
}

void Table::prune_groups() {
  for (auto& [name, each] : groups) {
    each.members.owned().intersect(alive.data(), chunk_count(slots, 64));
  }
}

void Table::leave_groups(std::uint32_t first, std::uint32_t count) {
  for (auto& [name, each] : groups) {
    for (std::uint32_t i = 0; i < count; ++i) each.members.owned().set(first + i, false);
  }
}

}  // namespace kiln::impl
