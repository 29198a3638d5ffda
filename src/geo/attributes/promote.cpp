#include "geo/attributes/promote.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"

namespace kiln {
namespace impl {

Origins origins_between(const Store& store, Domain from, Domain to) {
  const Table& targets = store.table(to);
  Origins origins;
  if (from == Domain::detail || to == Domain::vertex) {
    origins.sources.assign(targets.slots, no_slot);
    targets.parallel_for_each([&](std::uint32_t slot) {
      origins.sources[slot] = from == Domain::detail ? 0 : store.row_of(slot, from);
    });
    return origins;
  }

  origins.offsets.reserve(targets.slots + 1);
  origins.offsets.push_back(0);
  Array<std::uint32_t>& sources = origins.sources;
  const auto take = [&](std::uint32_t vertex) { sources.push_back(store.row_of(vertex, from)); };
  for (std::uint32_t slot = 0; slot < targets.slots; ++slot) {
    if (to == Domain::detail) {
      store.table(from).for_each([&](std::uint32_t source) { sources.push_back(source); });
    } else if (to == Domain::point) {
      store.adjacency().for_each(slot, take);
    } else if (targets.is_alive(slot)) {
      const Corners run = store.corners[slot];
      for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) take(vertex);
    }
    const auto own = sources.begin() + origins.offsets.back();
    std::sort(own, sources.end());
    sources.erase(std::unique(own, sources.end()), sources.end());
    origins.offsets.push_back(static_cast<std::uint32_t>(sources.size()));
  }
  return origins;
}

Attribute promoted(const Store& store, const Attribute& attribute, Domain to) {
  const AttributeInfo& info = attribute.info;
  Attribute result(to, info.name, info.type, info.role == Role::edge ? Role::none : info.role);
  result.default_row = attribute.default_row;
  result.strings = attribute.strings;
  const Table& targets = store.table(to);
  transfer(attribute, origins_between(store, info.domain, to),
           result.overwrite<std::byte>(targets.slots, targets.capacity));
  return result;
}

}  // namespace impl

void Detail::promote_attribute(Domain from, std::string_view name, Domain to) {
  impl::Store& store = impl::store_of(*this);
  const impl::Attribute& attribute = store.table(from).at(name);
  if (from == to) return;
  const impl::Attribute& moved = store.table(to).put(impl::promoted(store, attribute, to));
  store.table(from).erase(moved.info.name);
}

}  // namespace kiln
