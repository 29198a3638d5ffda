#include "geo/attributes/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/fail.hpp"
#include "geo/attributes/promote.hpp"

namespace kiln::impl {
namespace {

template <class T>
void store_number(std::byte* rows, std::size_t index, double value) {
  const auto most = static_cast<double>(std::numeric_limits<T>::max());
  // The largest int64 rounds up as a double, so stop one step short of it.
  const double top = std::is_same_v<T, std::int64_t> ? std::nextafter(most, 0) : most;
  reinterpret_cast<T*>(rows)[index] =
      static_cast<T>(std::isnan(value) ? 0 : std::clamp(value, -top, top));
}

}  // namespace

void write_number(ValueType type, std::byte* rows, std::uint32_t row, int component, double value) {
  const std::size_t index = std::size_t{row} * type.size + component;
  switch (type.storage) {
    case Storage::float32: return store_number<float>(rows, index, value);
    case Storage::float64: return store_number<double>(rows, index, value);
    case Storage::int64: return store_number<std::int64_t>(rows, index, value);
    default: return store_number<std::int32_t>(rows, index, value);
  }
}

ComponentName split_component(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return {name, -1};
  const std::string_view suffix = name.substr(dot + 1);
  for (const std::string_view letters : {"xyzw", "rgba", "uv"}) {
    const std::size_t place = letters.find(suffix);
    if (suffix.size() == 1 && place < letters.size())
      return {name.substr(0, dot), static_cast<int>(place)};
  }
  std::uint8_t number = 0;
  const auto [stop, error] = std::from_chars(suffix.data(), suffix.data() + suffix.size(), number);
  if (error != std::errc() || stop != suffix.data() + suffix.size()) return {name, -1};
  return {name.substr(0, dot), number};
}

Attribute seen_from(const Store& store, Domain domain, std::string_view name) {
  const Table& table = store.table(domain);
  if (const Attribute* own = table.find(name)) return *own;
  if (name == standard::normal && domain == Domain::primitive) {
    Attribute normals(domain, name, type_of<Vec3>);
    Vec3* rows = normals.overwrite<Vec3>(table.slots, table.slots);
    table.parallel_for_each([&](std::uint32_t slot) {
      rows[slot] = store.area_vector(slot).normalized().cast<float>();
    });
    return normals;
  }
  Attribute attribute = store.at(name);
  if (name == standard::position) attribute.info.name = "position";  // Only points may have a P.
  return promoted(store, attribute, domain);
}

Channel::Channel(const Store& store, Domain domain, std::string_view name)
    : Channel(store, domain, store.find(name) ? ComponentName{name, -1} : split_component(name)) {}

Channel::Channel(const Store& store, Domain domain, ComponentName name)
    : attribute_(seen_from(store, domain, name.attribute)),
      component_(std::max(name.component, 0)) {
  const ValueType type = attribute_.info.type;
  if (type.storage == Storage::string || component_ >= type.size ||
      (name.component < 0 && type.size > 1)) {
    fail(ErrorCode::type_mismatch, "'{0}' is {1}; name one number, as in 'mask' or 'P.y'",
         name.attribute, name_of(type));
  }
}

}  // namespace kiln::impl
