#include "snapshot/settings.hpp"

#include <algorithm>
#include <cstring>

#include "base/fail.hpp"
#include "geo/attributes/numbers.hpp"

namespace kiln::impl {
namespace {

std::uint32_t setting_row(const Attribute& attribute, std::uint32_t primitive) {
  return attribute.info.domain == Domain::primitive ? primitive : 0;
}

/// Both -1 and 4294967295 are all ones.
std::uint32_t as_bits(double number) {
  const double bounded = number > -0x1p31 ? std::min(number, 0x1p32 - 1) : -0x1p31;
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(bounded));
}

}  // namespace

const Attribute* find_setting(const Store& store, std::string_view name) {
  const Attribute* own = store.primitives.find(name);
  return own ? own : store.detail.find(name);
}

void Settings::update(const Store& store) {
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    const Attribute* source = find_setting(store, setting_names[i]);
    std::optional<Attribute>& copy = copies_[i];
    if (!source) {
      copy.reset();
      continue;
    }
    if (copy && !source->values.changed_since(versions_[i])) continue;
    if (!copy || copy->info != source->info) copy = source->without_rows();
    copy->strings = source->strings;
    const Table& table = store.table(source->info.domain);
    if (table.slots > 0) {
      std::memcpy(copy->overwrite<std::byte>(table.slots, table.capacity), source->values.row(0),
                  table.slots * source->values.stride());
    }
    versions_[i] = source->values.version();
  }
}

bool Settings::is_text(Setting setting) const {
  return has(setting) && find(setting)->info.type.storage == Storage::string;
}

double Settings::number(Setting setting, std::uint32_t primitive) const {
  const Attribute& attribute = *find(setting);
  if (is_text(setting) || attribute.info.type.size != 1) {
    fail(ErrorCode::type_mismatch, "'{}' must be one number, not {}", attribute.info.name,
         name_of(attribute.info.type));
  }
  const double value = read_number(attribute, setting_row(attribute, primitive));
  return std::isnan(value) ? 0 : value;
}

double Settings::label(Setting setting, std::uint32_t primitive) const {
  if (!is_text(setting)) return number(setting, primitive, 0);
  return read_number(*find(setting), setting_row(*find(setting), primitive));
}

std::string_view Settings::text(Setting setting, std::uint32_t primitive) const {
  if (!has(setting)) return {};
  const Attribute& attribute = *find(setting);
  expect_type(attribute.info, type_of<std::string>);
  return attribute.strings
      ->texts()[attribute.data<std::int32_t>()[setting_row(attribute, primitive)]];
}

Filter Settings::filter(std::uint32_t primitive) const {
  return {as_bits(number(Setting::category, primitive, 1)),
          as_bits(number(Setting::mask, primitive, -1)),
          static_cast<std::int32_t>(as_bits(number(Setting::collision_group, primitive, 0)))};
}

}  // namespace kiln::impl
