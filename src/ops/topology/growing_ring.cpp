// A linked list, with two indices.
//
// A k-d tree is divided beforehand by all the places that there will be. Each corner is filed under
// its place, and the boxes on the way there grow to hold its edge.
//
// Labels rise round the ring, modulo 2^64, and are spread out again where they get crowded: the
// simple method of Dietz and Sleator, "Two Algorithms for Maintaining Order in a List" (1987).

#include "ops/topology/growing_ring.hpp"

#include <algorithm>
#include <bit>

#include "base/assert.hpp"

namespace kiln::impl {

GrowingRing::GrowingRing(const Ring& ring, std::span<const Ring> later) {
  KILN_ASSERT(!ring.empty());
  std::vector<Vec2> places;
  places.reserve(ring.size());
  for (const RingCorner& corner : ring) places.push_back(corner.place);
  for (const Ring& each : later) {
    for (const RingCorner& corner : each) places.push_back(corner.place);
  }
  constexpr std::size_t leaf_size = 16;
  nodes_.resize(2 * std::bit_ceil(places.size() / leaf_size + 1));
  divide(1, places);

  corners_.push_back({ring[0]});
  cover_edge(0).corners.push_back(0);
  splice_after(0, Ring(ring.begin() + 1, ring.end()));
}

void GrowingRing::divide(std::size_t node, std::span<Vec2> places) {
  if (is_leaf(node)) return;
  Node& own = nodes_[node];
  Eigen::AlignedBox2f bounds;
  for (const Vec2& place : places) bounds.extend(place);
  own.axis = bounds.sizes().x() >= bounds.sizes().y() ? 0 : 1;
  const std::size_t half = places.size() / 2;
  std::ranges::nth_element(places, places.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const Vec2& place) { return own.key_of(place); });
  own.split = own.key_of(places[half]);
  divide(2 * node, places.first(half));
  divide(2 * node + 1, places.subspan(half));
}

GrowingRing::Node& GrowingRing::cover_edge(std::uint32_t corner) {
  const Vec2& place = corners_[corner].own.place;
  for (std::size_t node = 1;;) {
    Node& own = nodes_[node];
    own.bounds.extend(place).extend(corners_[next(corner)].own.place);
    if (is_leaf(node)) return own;
    node = 2 * node + (own.key_of(place) < own.split ? 0 : 1);
  }
}

void GrowingRing::splice_after(std::uint32_t corner, const Ring& more) {
  const auto first = static_cast<std::uint32_t>(corners_.size());
  std::uint32_t last = corner;
  for (const RingCorner& each : more) {
    const auto added = static_cast<std::uint32_t>(corners_.size());
    corners_.push_back({each, last, next(last)});
    corners_[next(last)].previous = added;
    corners_[last].next = added;
    last = added;
  }
  spread_labels(corner, more.size());
  cover_edge(corner);
  for (std::uint32_t added = first; added < corners_.size(); ++added)
    cover_edge(added).corners.push_back(added);
}

/// Labels the corners after one evenly, as far as the first old one that leaves them ample room.
void GrowingRing::spread_labels(std::uint32_t corner, std::size_t unlabelled) {
  const std::uint64_t base = corners_[corner].label;
  const auto room_before = [&](std::uint32_t end) {
    return end == corner ? ~std::uint64_t{0} : corners_[end].label - base;
  };
  std::uint64_t steps = 1;
  std::uint32_t end = next(corner);
  for (; steps <= unlabelled || room_before(end) <= steps * steps; ++steps) end = next(end);

  const std::uint64_t step = room_before(end) / steps;
  for (std::uint32_t each = next(corner); each != end; each = next(each))
    corners_[each].label = corners_[previous(each)].label + step;
}

}  // namespace kiln::impl
