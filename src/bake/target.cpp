#include "bake/target.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/promote.hpp"

namespace kiln::impl {
namespace {

ComponentName parse_target(const Store& store, std::string_view name) {
  if (store.find(name)) return {name, -1};
  const ComponentName parts = split_component(name);
  if (parts.component < 0 && name.find('.') < name.size())
    fail(ErrorCode::invalid_argument, "'{}' names no channel; those are r, g, b, a or x, y, z, w",
         excerpt(name));
  return parts;
}

Attribute model_for(const Store& store, ComponentName name, Quantity quantity, Combine combine) {
  if (const Attribute* existing = store.find(name.attribute)) return existing->without_rows();
  const int usual = meaning_of(name.attribute).size;
  int size =
      name.attribute == standard::alpha || (quantity.kind == Quantity::Kind::paint && usual == 1)
          ? 1
          : std::max(usual, quantity.size);
  if (name.component >= 0) size = std::max(usual > 1 ? usual : 3, name.component + 1);
  const bool is_normal =
      quantity.kind == Quantity::Kind::direction && usual == 1 && size == 3 && name.component < 0;
  Attribute model(Domain::point, name.attribute, {Storage::float32, size},
                  is_normal ? std::optional(Role::normal) : std::nullopt);
  // What is not baked should look untouched: fully lit, or multiplied by nothing.
  if (quantity.kind == Quantity::Kind::colour || combine == Combine::multiply) {
    for (int i = 0; i < size; ++i) {
      if (name.component < 0 || name.component == i)
        write_number(model.info.type, model.default_row.data(), 0, i, 1);
    }
  }
  return model;
}

}  // namespace

Domain domain_for_both(const Attribute* existing, Domain wanted) {
  const Domain present = existing ? existing->info.domain : Domain::detail;
  return present == wanted || present == Domain::detail ? wanted : Domain::vertex;
}

Attribute& place_attribute(Store& store, const Attribute& model, Domain domain) {
  Table& table = store.table(domain);
  const Attribute* existing = store.find(model.info.name);
  if (!existing) {
    Attribute added = model.without_rows();
    added.info.domain = domain;
    return table.add(std::move(added));
  }
  if (existing->info.domain != domain) store.replace_everywhere(promoted(store, *existing, domain));
  return table.at(model.info.name);
}

Target::Target(const Store& store, std::string_view name, Quantity quantity, Combine combine)
    : quantity_(quantity),
      combine_(combine),
      model_(model_for(store, parse_target(store, name), quantity, combine)) {
  const int component = parse_target(store, name).component;
  const ValueType type = model_.info.type;
  first_ = std::max(component, 0);
  count_ = component >= 0 ? 1 : std::min(type.size, std::max(quantity.size, 3));
  const bool has_luminance = quantity.kind == Quantity::Kind::colour ||
                             quantity.kind == Quantity::Kind::mask ||
                             quantity.kind == Quantity::Kind::paint;
  const bool fits =
      component >= 0
          ? component < type.size && (quantity.kind != Quantity::Kind::direction || component < 3)
          : count_ >= quantity.size || (count_ == 1 && has_luminance);
  if (!fits || !is_real(type.storage)) {
    fail(ErrorCode::type_mismatch, "cannot write {} to '{}': the attribute is {}",
         quantity.size == 1 ? "a real number" : fmt::format("{} real numbers", quantity.size),
         excerpt(name), name_of(type));
  }
  if (model_.info.name == standard::position && quantity.kind != Quantity::Kind::plain)
    fail(ErrorCode::invalid_argument, "cannot write to 'P'");
}

bool Target::is_colour() const {
  return name() == standard::colour || name() == standard::alpha ||
         model_.info.role == Role::colour;
}

bool Target::overwrites() const {
  return combine_ == Combine::replace && count_ == model_.info.type.size;
}

std::byte* Target::open(Store& store, Domain domain, std::uint32_t begin, std::uint32_t end) {
  Attribute& attribute = place_attribute(store, model_, domain);
  opened_ = &attribute;
  std::byte* rows = store.table(domain).edit(attribute, begin, end);
  // The role is what tells a writer whether to convert to sRGB.
  const bool is_rgb =
      is_colour() && first_ < 3 && (attribute.info.type.size == 3 || attribute.info.type.size == 4);
  if (is_rgb && combine_ == Combine::replace && quantity_.kind != Quantity::Kind::plain &&
      (quantity_.kind != Quantity::Kind::paint || count_ == 1))
    attribute.info.role =
        quantity_.kind == Quantity::Kind::colour && count_ == 3 ? Role::colour : Role::none;
  return rows;
}

void Target::write(std::byte* rows, std::uint32_t row, const Vec4& value, float opacity) const {
  for (int i = first_; i < first_ + count_; ++i) {
    double number = value[quantity_.size == 1 ? 0 : std::min(i, 3)];
    if (count_ < quantity_.size && quantity_.kind != Quantity::Kind::direction)
      number = quantity_.kind == Quantity::Kind::paint ? value.head<3>().maxCoeff()
                                                       : luminance(value.head<3>());
    if (combine_ == Combine::multiply || opacity < 1) {
      const double old = read_number(*opened_, row, i);
      number = std::lerp(old, combine_ == Combine::multiply ? old * number : number, opacity);
    }
    write_number(model_.info.type, rows, row, i, number);
  }
}

}  // namespace kiln::impl
