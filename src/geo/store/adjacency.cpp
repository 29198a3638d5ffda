#include "geo/store/adjacency.hpp"

#include "geo/store/store.hpp"

namespace kiln::impl {
namespace {

// In units of one vertex of a rebuild, which streams through memory where a patch jumps about.
constexpr std::int64_t patch_cost = 4;
constexpr std::int64_t least_budget = 1024;

}  // namespace

Adjacency::Adjacency(const Adjacency& other) : built_(other.is_built()) {
  if (!is_built()) return;
  first_ = other.first_;
  next_ = other.next_;
}

void Adjacency::ensure(const Store& store) const {
  if (is_built()) return;
  // The build is serial on purpose: a thread that waits in TBB may pick up a task that wants this
  // same lock.
  const std::scoped_lock lock(building_);
  if (is_built()) return;
  first_.assign(store.points.capacity, no_slot);
  next_.resize(store.vertices.capacity);
  const std::uint32_t* points = store.vertex_points.data();
  store.vertices.for_each(
      [&](std::uint32_t vertex) { next_[vertex] = std::exchange(first_[points[vertex]], vertex); });
  built_.store(true, std::memory_order_release);
}

void Adjacency::reserve(std::size_t points, std::size_t vertices) {
  first_.reserve(points);
  next_.reserve(vertices);
}

void Adjacency::grow(std::size_t points, std::size_t vertices) {
  if (!is_built()) return;
  first_.resize(std::max(points, first_.size()), no_slot);
  next_.resize(std::max(vertices, next_.size()));
}

void Adjacency::begin_edit(std::size_t corners, std::size_t vertex_slots) {
  budget_ = least_budget + static_cast<std::int64_t>(vertex_slots) -
            patch_cost * static_cast<std::int64_t>(corners);
  if (budget_ < 0) drop();
}

std::uint32_t& Adjacency::place_of(std::uint32_t vertex, std::uint32_t point) {
  std::uint32_t* place = &first_[point];
  for (; *place != no_slot && *place > vertex; --budget_) place = &next_[*place];
  if (budget_ < 0) drop();
  return *place;
}

void Adjacency::link(std::uint32_t vertex, std::uint32_t point) {
  if (is_built()) next_[vertex] = std::exchange(place_of(vertex, point), vertex);
}

void Adjacency::unlink(std::uint32_t vertex, std::uint32_t point) {
  if (!is_built()) return;
  std::uint32_t& place = place_of(vertex, point);
  KILN_ASSERT(place == vertex);  // It is on this point's list, which is in order.
  place = next_[vertex];
}

}  // namespace kiln::impl
