#include "geo/edit/reversal.hpp"

#include <algorithm>

namespace kiln::impl {
namespace {

void reverse_rows(Column& column, std::uint32_t begin, std::uint32_t end) {
  const std::size_t stride = column.stride();
  std::byte* low = column.change(begin, end - begin);
  for (std::byte* high = low + (end - begin - 1) * stride; low < high; high -= stride) {
    std::swap_ranges(low, low + stride, high);
    low += stride;
  }
}

void reverse_members(SlotSet& members, std::uint32_t begin, std::uint32_t end) {
  for (; begin + 1 < end; ++begin) {
    const bool low = members.contains(begin);
    members.set(begin, members.contains(--end));
    members.set(end, low);
  }
}

void reverse_one(Store& store, std::uint32_t primitive) {
  const Corners run = store.corners[primitive];
  // A polygon's first corner stays while all its edges turn round. A polyline's corners all turn
  // round, and its last vertex starts no edge.
  const auto begin = [&](Role role) {
    return run.first + (role != Role::edge && !run.open ? 1 : 0);
  };
  const auto end = [&](Role role) { return run.end() - (role == Role::edge && run.open ? 1 : 0); };
  store.unlink(run.first, run.end());
  reverse_rows(store.vertex_points, begin(Role::none), end(Role::none));
  for (Attribute& attribute : store.vertices.attributes) {
    reverse_rows(attribute.values, begin(attribute.info.role), end(attribute.info.role));
  }
  for (auto& [name, group] : store.vertices.groups) {
    reverse_members(group.members.owned(), begin(group.role), end(group.role));
  }
  store.link(run.first, run.end());
  store.stamps.edit(primitive).corners = store.advance_epoch();
}

}  // namespace

void reverse_primitives(Store& store, std::span<const std::uint32_t> primitives) {
  if (primitives.empty()) return;
  std::size_t corners = 0;
  for (const std::uint32_t primitive : primitives) corners += store.corners[primitive].count();
  store.own_vertex_rows(store.vertices.slots);
  store.stamps.own(store.primitives.capacity, store.primitives.slots);
  store.edit_adjacency(corners);
  for (const std::uint32_t primitive : primitives) reverse_one(store, primitive);
}

}  // namespace kiln::impl
