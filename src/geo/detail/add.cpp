// Adding points and primitives to a Detail.

#include <algorithm>
#include <optional>
#include <utility>

#include <kiln/geo/detail.hpp>

#include "base/fail.hpp"
#include "geo/store/store.hpp"

namespace kiln {

using impl::Corners;
using impl::Store;
using impl::store_of;

namespace {

/// For loops that only copy or compare.
constexpr std::size_t bulk_grain = 16 * impl::default_grain;

void reset_rows(std::span<impl::Attribute> attributes, std::size_t first, std::size_t count) {
  for (impl::Attribute& attribute : attributes) attribute.reset(first, count);
}

/// Sets `P`, which is the first point attribute, and the defaults of the rest.
void fill_points(Store& store, std::size_t first, std::span<const Vec3> positions) {
  const std::span attributes(store.points.attributes);
  std::ranges::copy(positions, reinterpret_cast<Vec3*>(
                                   attributes.front().values.change(first, positions.size())));
  reset_rows(attributes.subspan(1), first, positions.size());
}

PrimitiveId add_primitive(Store& store, std::span<const PointId> points, bool open) {
  store.check_corner_count(points.size(), open);
  for (const PointId point : points) store.check(point);
  const auto count = static_cast<std::uint32_t>(points.size());
  const bool reuses_slot = store.free_primitive != no_slot;
  const std::uint32_t slot = reuses_slot ? store.free_primitive : store.primitives.slots;
  const Store::Run run = store.find_run(count);
  store.make_room(store.primitives, std::size_t{slot} + 1);
  store.make_room(store.vertices, std::size_t{run.first} + run.length);
  store.edit_adjacency(count);

  if (reuses_slot) {
    store.free_primitive = store.stamps[slot].primitive;
  } else {
    ++store.primitives.slots;
  }
  store.primitives.revive(slot, 1);
  store.corners.edit(slot) = Corners::make(run.first, count, open);
  store.stamps.edit(slot) = {store.epoch, store.epoch};
  store.polylines += open ? 1 : 0;
  reset_rows(store.primitives.attributes, slot, 1);

  store.take_run(run, slot);
  store.vertices.revive(run.first, count);
  std::uint32_t* vertex_points = store.vertex_points.edit(run.first, count);
  for (const PointId point : points) *vertex_points++ = point.slot;
  reset_rows(store.vertices.attributes, run.first, count);
  store.link(run.first, run.first + count);
  return {slot, store.epoch};
}

void check_points(const Store& store, std::span<const std::uint32_t> slots) {
  // With no holes, only the greatest of each chunk has to be looked up.
  std::atomic<bool> is_in_doubt = store.points.has_holes();
  impl::parallel_chunks(slots.size(), bulk_grain, [&](std::uint32_t begin, std::uint32_t end) {
    std::uint32_t greatest = 0;
    for (std::uint32_t i = begin; i < end; ++i) greatest = std::max(greatest, slots[i]);
    if (greatest >= store.points.slots) is_in_doubt = true;
  });
  if (!is_in_doubt) return;
  for (const std::uint32_t slot : slots) {
    if (!store.points.is_alive(slot))
      impl::fail(ErrorCode::invalid_argument, "there is no point in slot {}", slot);
  }
}

IdRange<Domain::primitive> add_primitives(Store& store, std::span<const std::uint32_t> sizes,
                                          std::span<const std::uint32_t> point_slots, bool open) {
  std::size_t corner_count = 0;
  for (const std::uint32_t size : sizes) {
    store.check_corner_count(size, open);
    corner_count += size;
  }
  if (corner_count != point_slots.size()) {
    impl::fail(ErrorCode::invalid_argument,
               "the sizes add up to {} corners, but {} points are listed", corner_count,
               point_slots.size());
  }
  check_points(store, point_slots);
  if (sizes.empty()) return {};
  const std::uint32_t first = store.primitives.slots;
  const std::uint32_t first_vertex = store.vertices.slots;
  store.make_room(store.primitives, first + sizes.size());
  store.make_room(store.vertices, first_vertex + corner_count);
  store.edit_adjacency(corner_count);

  Corners* corners = store.corners.edit(first, sizes.size());
  std::uint32_t vertex = first_vertex;
  for (const std::uint32_t size : sizes) {
    *corners++ = Corners::make(std::exchange(vertex, vertex + size), size, open);
  }
  std::uint32_t* points = store.vertex_points.edit(first_vertex, corner_count);
  impl::parallel_chunks(corner_count, bulk_grain, [&](std::uint32_t begin, std::uint32_t end) {
    std::ranges::copy(point_slots.subspan(begin, end - begin), points + begin);
  });
  reset_rows(store.primitives.attributes, first, sizes.size());
  reset_rows(store.vertices.attributes, first_vertex, corner_count);
  return store.append_primitives(static_cast<std::uint32_t>(sizes.size()),
                                 static_cast<std::uint32_t>(corner_count));
}

}  // namespace

PointId Detail::add_point(const Vec3& position) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): growth moves this Detail's own.
  const Vec3 value = position;
  Store& store = store_of(*this);
  const bool reuses_slot = store.free_point != no_slot;
  const std::uint32_t slot = reuses_slot ? store.free_point : store.points.slots;
  store.make_room(store.points, std::size_t{slot} + 1);

  if (reuses_slot) {
    store.free_point = store.point_generations[slot];
  } else {
    ++store.points.slots;
  }
  store.points.revive(slot, 1);
  store.point_generations.edit(slot) = store.epoch;
  fill_points(store, slot, {&value, 1});
  return {slot, store.epoch};
}

IdRange<Domain::point> Detail::add_points(std::span<const Vec3> positions) {
  if (positions.empty()) return {};
  Store& store = store_of(*this);
  // The span may show this Detail's own positions, which must outlast the growth.
  const std::size_t slots = store.points.slots + positions.size();
  std::optional<impl::Column> old_rows;
  if (slots > store.points.capacity) old_rows = store.points.attributes.front().values;
  store.make_room(store.points, slots);
  fill_points(store, store.points.slots, positions);
  return store.append_points(static_cast<std::uint32_t>(positions.size()), store.epoch);
}

PrimitiveId Detail::add_polygon(std::span<const PointId> points) {
  return add_primitive(store_of(*this), points, false);
}
PrimitiveId Detail::add_polygon(std::initializer_list<PointId> points) {
  return add_primitive(store_of(*this), points, false);
}
PrimitiveId Detail::add_polyline(std::span<const PointId> points) {
  return add_primitive(store_of(*this), points, true);
}
PrimitiveId Detail::add_polyline(std::initializer_list<PointId> points) {
  return add_primitive(store_of(*this), points, true);
}

IdRange<Domain::primitive> Detail::add_polygons(std::span<const std::uint32_t> sizes,
                                                std::span<const std::uint32_t> point_slots) {
  return add_primitives(store_of(*this), sizes, point_slots, false);
}
IdRange<Domain::primitive> Detail::add_polylines(std::span<const std::uint32_t> sizes,
                                                 std::span<const std::uint32_t> point_slots) {
  return add_primitives(store_of(*this), sizes, point_slots, true);
}

void Detail::reserve(const Counts& slots) {
  Store& store = store_of(*this);
  const std::array wanted{std::pair(&store.points, slots.points),
                          std::pair(&store.vertices, slots.vertices),
                          std::pair(&store.primitives, slots.primitives)};
  for (const auto& [table, count] : wanted) {
    impl::check_slot_count(store.limits, table->domain, count);
  }
  for (const auto& [table, count] : wanted) {
    store.reserve(*table, count);
    table->own_groups();
  }
  store.own_vertex_rows(0);
  store.edit_adjacency(0).reserve(store.points.capacity, store.vertices.capacity);
}

}  // namespace kiln
