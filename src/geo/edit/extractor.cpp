#include "geo/edit/extractor.hpp"

#include "geo/edit/combine.hpp"

namespace kiln::impl {

Extractor::Memberships::Memberships(Table& table) : index(table) {
  for (const auto& [name, group] : table.groups) groups.emplace_back(name, group.role);
  table.groups.clear();
}

void Extractor::Memberships::carry(std::uint32_t old, Table& part, std::uint32_t slot) const {
  for (const std::uint32_t number : index.groups_of(old)) {
    const auto& [name, role] = groups[number];
    part.add_group(name, role).members.edit().set(slot, true);
  }
}

Extractor::Extractor(Store store)
    : bare_(std::move(store)),
      points_(bare_.points),
      vertices_(bare_.vertices),
      primitives_(bare_.primitives) {}

Store Extractor::extract(const Selected& points, const Selected& primitives) const {
  Store part = impl::extract(bare_, points, primitives);
  for (std::uint32_t i = 0; i < points.size(); ++i) points_.carry(points[i], part.points, i);
  for (std::uint32_t i = 0; i < primitives.size(); ++i) {
    primitives_.carry(primitives[i], part.primitives, i);
    const Corners old = bare_.corners[primitives[i]];
    for (std::uint32_t k = 0; k < old.count(); ++k)
      vertices_.carry(old.first + k, part.vertices, part.corners[i].first + k);
  }
  return part;
}

}  // namespace kiln::impl
