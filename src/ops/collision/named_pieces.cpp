#include "ops/collision/named_pieces.hpp"

#include <algorithm>
#include <map>

#include "base/disjoint_sets.hpp"
#include "base/fail.hpp"
#include "geo/attributes/numbers.hpp"
#include "spatial/places.hpp"

namespace kiln::impl {

std::vector<NamedPiece> named_pieces(const Store& store, const Selection& group, Joining joining) {
  const Attribute* names = store.primitives.find(standard::name);
  const bool is_text = names && names->info.type.storage == Storage::string;
  std::map<double, std::vector<std::uint32_t>> named;
  std::vector<std::uint32_t> unnamed;
  DisjointSets joined(store.points.slots);
  if (joining == Joining::by_position) {
    const Selected points(all_of(store.points));
    const Array<std::uint32_t> firsts = first_at_each_place(
        points.size(), [&](std::size_t i) { return store.positions()[points[i]]; });
    for (std::size_t i = 0; i < firsts.size(); ++i) joined.join(points[i], points[firsts[i]]);
  }
  for (const std::uint32_t primitive : Selected(store, group, Domain::primitive)) {
    if (store.corners[primitive].open) continue;
    if (const double key = names ? read_number(*names, primitive) : 0;
        names && !std::isnan(key) && (key != 0 || !is_text)) {
      named[key].push_back(primitive);
      continue;
    }
    unnamed.push_back(primitive);
    for (const std::uint32_t point : store.points_of(primitive))
      joined.join(point, store.points_of(primitive)[0]);
  }

  std::vector<NamedPiece> pieces;
  pieces.reserve(named.size());
  for (auto& [key, primitives] : named)
    pieces.push_back(
        {is_text ? names->spelled(static_cast<std::int32_t>(key)) : fmt::format("{}", key),
         std::move(primitives)});
  if (is_text) std::ranges::sort(pieces, {}, &NamedPiece::name);
  std::map<std::uint32_t, std::size_t> parts;
  std::size_t number = 0;
  for (const std::uint32_t primitive : unnamed) {
    const auto [part, is_new] =
        parts.try_emplace(joined.find(store.points_of(primitive)[0]), pieces.size());
    if (is_new) {
      std::string name;
      do name = fmt::format("part{}", number++);
      while (is_text && names->strings->find(name));
      pieces.push_back({std::move(name)});
    }
    pieces[part->second].primitives.push_back(primitive);
  }
  return pieces;
}

}  // namespace kiln::impl
