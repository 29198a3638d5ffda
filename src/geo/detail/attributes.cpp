// A Detail's attributes and groups, by name.

#include <cstring>

#include <kiln/geo/detail.hpp>

#include "base/fail.hpp"
#include "geo/attributes/standard.hpp"
#include "geo/attributes/transfer.hpp"
#include "geo/store/store.hpp"

namespace kiln {

using impl::Attribute;
using impl::Store;
using impl::store_of;
using impl::Table;

namespace {

template <Domain D>
std::vector<Id<D>> members_of(const Store& store, std::string_view name,
                              Id<D> (Store::*id_of)(std::uint32_t) const) {
  std::vector<Id<D>> members;
  store.table(D).group(name).members->for_each(
      [&](std::uint32_t slot) { members.push_back((store.*id_of)(slot)); });
  return members;
}

Attribute& owned_attribute(Table& table, std::string_view name, ValueType type) {
  Attribute& attribute = table.at(name);
  impl::expect_type(attribute.info, type);
  attribute.values.own(table.capacity, table.slots);
  return attribute;
}

}  // namespace

void Detail::add_attribute(const AttributeInfo& info) {
  add_attribute(info.domain, info.name, info.type, info.role, nullptr);
}

void Detail::add_attribute(Domain domain, std::string_view name, ValueType type,
                           std::optional<Role> role, const void* default_value) {
  Table& table = store_of(*this).table(domain);
  if (const Attribute* existing = table.find(name)) {
    impl::expect_type(existing->info, type);
    if (!role || role == existing->info.role) return;
    impl::fail(ErrorCode::type_mismatch, "the attribute '{}' exists with the role {}", name,
               impl::name_of(existing->info.role));
  }
  Attribute attribute(domain, name, type, role);
  if (default_value) attribute.encode(default_value, attribute.default_row.data());
  table.add(std::move(attribute));
}

void Detail::remove_attribute(Domain domain, std::string_view name) {
  Table& table = store_of(*this).table(domain);
  if (table.at(name).info.name == impl::standard::position) {
    impl::fail(ErrorCode::invalid_argument, "'P' cannot be removed");
  }
  table.erase(name);
}

std::vector<AttributeInfo> Detail::attributes(Domain domain) const {
  std::vector<AttributeInfo> infos;
  for (const Attribute& attribute : store_of(*this).table(domain).attributes) {
    infos.push_back(attribute.info);
  }
  return infos;
}

bool Detail::has_attribute(Domain domain, std::string_view name) const {
  return store_of(*this).table(domain).find(name) != nullptr;
}

std::optional<AttributeInfo> Detail::find_attribute(std::string_view name) const {
  const Attribute* attribute = store_of(*this).find(name);
  return attribute ? std::optional(attribute->info) : std::nullopt;
}

Vec3 Detail::position(PointId point) const {
  const Store& store = store_of(*this);
  return store.positions()[store.check(point)];
}

void Detail::set_position(PointId point, const Vec3& position) {
  set(point, impl::standard::position, position);
}

void Detail::get(Element element, std::string_view name, ValueType type, void* value) const {
  const Store& store = store_of(*this);
  std::uint32_t row = slot_of(element);
  const Attribute* attribute = nullptr;
  if (element.domain == Domain::vertex) {
    attribute = &store.at(name);
    row = store.row_of(row, attribute->info.domain);
  } else if (const Table& own = store.table(element.domain);
             own.find(name) || !store.detail.find(name)) {
    attribute = &own.at(name);
  } else {
    attribute = &store.detail.at(name);
    row = 0;
  }
  impl::expect_type(attribute->info, type);
  attribute->decode(attribute->values.row(row), value);
}

void Detail::interpolate(const SurfacePoint& place, std::string_view name, ValueType type,
                         void* value) const {
  const Store& store = store_of(*this);
  const Attribute& attribute = store.at(name);
  impl::expect_type(attribute.info, type);
  const Domain domain = attribute.info.domain;
  std::array<std::uint32_t, 3> rows{};
  for (std::size_t i = 0; i < 3; ++i)
    rows[i] = store.row_of(store.check(place.vertices[i]), domain);
  const bool varies = domain == Domain::vertex || domain == Domain::point;
  impl::Row row;
  impl::blend(attribute, std::span(rows).first(varies ? 3 : 1), place.weights.data(), row.data());
  attribute.decode(row.data(), value);
}

void Detail::set(Element element, std::string_view name, ValueType type, const void* value) {
  const std::uint32_t slot = slot_of(element);
  Attribute& attribute = owned_attribute(store_of(*this).table(element.domain), name, type);
  attribute.encode(value, attribute.values.change(slot, 1));
}

const void* Detail::read(Domain domain, std::string_view name, ValueType type) const {
  const Attribute& attribute = store_of(*this).table(domain).at(name);
  impl::expect_type(attribute.info, type);
  return attribute.values.row(0);
}

std::shared_ptr<void> Detail::write(Domain domain, std::string_view name, ValueType type) {
  return owned_attribute(store_of(*this).table(domain), name, type).values.pin();
}

int Detail::tuple_size(Domain domain, std::string_view name) const {
  return store_of(*this).table(domain).at(name).info.type.size;
}

void Detail::add_group(Domain domain, std::string_view name, Role role) {
  if (name.empty()) impl::fail(ErrorCode::invalid_argument, "a group needs a name");
  if (domain == Domain::detail) impl::fail(ErrorCode::invalid_argument, "the detail has no groups");
  if (role != Role::none && (role != Role::edge || domain != Domain::vertex)) {
    impl::fail(ErrorCode::invalid_argument, "the {} group '{}' cannot have the role {}",
               impl::name_of(domain), name, impl::name_of(role));
  }
  Table& table = store_of(*this).table(domain);
  if (table.add_group(name, role).role != role) {
    impl::fail(ErrorCode::type_mismatch, "the vertex group '{}' exists with another role", name);
  }
}

void Detail::remove_group(Domain domain, std::string_view name) {
  Table& table = store_of(*this).table(domain);
  table.group(name);
  table.groups.erase(table.groups.find(name));
}

bool Detail::has_group(Domain domain, std::string_view name) const {
  return store_of(*this).table(domain).groups.contains(name);
}

std::vector<std::string> Detail::groups(Domain domain) const {
  std::vector<std::string> names;
  for (const auto& [name, group] : store_of(*this).table(domain).groups) names.push_back(name);
  return names;
}

bool Detail::in_group(Element element, std::string_view name) const {
  return store_of(*this).table(element.domain).group(name).members->contains(slot_of(element));
}

void Detail::set_in_group(Element element, std::string_view name, bool member) {
  const std::uint32_t slot = slot_of(element);
  store_of(*this).table(element.domain).group(name).members.edit().set(slot, member);
}

std::vector<PointId> Detail::point_group(std::string_view name) const {
  return members_of(store_of(*this), name, &Store::point_id);
}
std::vector<VertexId> Detail::vertex_group(std::string_view name) const {
  return members_of(store_of(*this), name, &Store::vertex_id);
}
std::vector<PrimitiveId> Detail::primitive_group(std::string_view name) const {
  return members_of(store_of(*this), name, &Store::primitive_id);
}

}  // namespace kiln
