#include "ops/topology/bridge_holes.hpp"

#include <algorithm>

#include "ops/topology/growing_ring.hpp"
#include "spatial/inside.hpp"
#include "spatial/predicates.hpp"

namespace kiln::impl {
namespace {

/// Whether the polygon's inside at corner i lies toward a place. Corners that repeat are stepped
/// over.
bool opens_toward(const GrowingRing& ring, std::uint32_t i, const Vec2& place) {
  const Vec2& own = ring[i].place;
  const auto neighbour = [&](auto step) {
    std::uint32_t other = (ring.*step)(i);
    while (other != i && ring[other].place == own) other = (ring.*step)(other);
    return ring[other].place;
  };
  const Vec2 before = neighbour(&GrowingRing::previous);
  const Vec2 after = neighbour(&GrowingRing::next);
  const bool left_of_in = signed_area(before, own, place) >= 0;
  const bool left_of_out = signed_area(own, after, place) >= 0;
  return signed_area(before, own, after) > 0 ? left_of_in && left_of_out
                                             : left_of_in || left_of_out;
}

using Bounds = Eigen::AlignedBox2f;

/// The first corner of the outline at which the hole's first corner touches it from inside.
std::optional<std::uint32_t> find_touch(const GrowingRing& outline, const Ring& hole) {
  const Vec2& from = hole[0].place;
  std::optional<std::uint32_t> touch;
  outline.search([&](const Bounds& bounds) { return bounds.contains(from); },
                 [&](std::uint32_t i) {
                   if (outline[i].place != from || !opens_toward(outline, i, hole[1].place)) return;
                   if (!touch || outline.rank(i) < outline.rank(*touch)) touch = i;
                 });
  return touch;
}

/// The rising edge that is nearest on the right of a place. Of several, it is the first.
std::optional<std::uint32_t> find_wall(const GrowingRing& outline, const Vec2& from) {
  std::optional<std::uint32_t> wall;
  double nearest = unlimited;
  const auto may_be_nearer = [&](const Bounds& bounds) {
    const double rounding = 1e-12 * (double{bounds.max().x()} - from.x());
    return bounds.min().y() <= from.y() && from.y() <= bounds.max().y() &&
           from.x() <= bounds.max().x() &&
           double{bounds.min().x()} - from.x() <= nearest + rounding;
  };
  outline.search(may_be_nearer, [&](std::uint32_t i) {
    const Vec2& a = outline[i].place;
    const Vec2& b = outline[outline.next(i)].place;
    if (a.y() > from.y() || b.y() < from.y() || a.y() == b.y() || a == from || b == from) return;
    const double distance = signed_area(a, b, from) / (double{b.y()} - a.y());
    const bool wins_tie = wall && distance == nearest && outline.rank(i) < outline.rank(*wall);
    if (distance >= 0 && (distance < nearest || wins_tie)) {
      nearest = distance;
      wall = i;
    }
  });
  return wall;
}

/// Looking right, a place sees a wall. Of the corners between the line of sight and the wall's far
/// end, the one nearest that line is in plain view.
std::uint32_t find_in_view(const GrowingRing& outline, const Vec2& from, std::uint32_t wall) {
  const std::uint32_t top = outline.next(wall);
  const Vec2& a = outline[wall].place;
  const Vec2& b = outline[top].place;
  const bool takes_top = b.y() == from.y() || (a.y() != from.y() && b.x() > a.x());
  const Vec2& end = takes_top ? b : a;
  const double side = takes_top ? 1 : -1;

  // Each side of that triangle is tried on the corner of a box that is deepest within it.
  const auto reaches_left_of = [](const Bounds& bounds, const Vec2& start, const Vec2& finish) {
    const Vec2 deepest(finish.y() > start.y() ? bounds.min().x() : bounds.max().x(),
                       finish.x() > start.x() ? bounds.max().y() : bounds.min().y());
    return signed_area(start, finish, deepest) >= 0;
  };
  const auto is_between = [&](const Bounds& bounds) {
    return bounds.max().x() >= from.x() && bounds.min().x() <= end.x() &&
           (takes_top ? bounds.max().y() >= from.y() && reaches_left_of(bounds, end, from)
                      : bounds.min().y() <= from.y() && reaches_left_of(bounds, from, end)) &&
           reaches_left_of(bounds, a, b);
  };
  std::optional<std::uint32_t> best;
  const auto is_better = [&](std::uint32_t i, std::uint32_t other) {
    const double turn = side * signed_area(from, outline[other].place, outline[i].place);
    const auto order = [&](std::uint32_t each) {
      return std::pair((outline[each].place - from).squaredNorm(), outline.rank(each));
    };
    return turn < 0 || (turn == 0 && order(i) < order(other));
  };
  outline.search(is_between, [&](std::uint32_t i) {
    const Vec2& p = outline[i].place;
    if (p == from || !is_between(Bounds(p)) || !opens_toward(outline, i, from)) return;
    if (!best || is_better(i, *best)) best = i;
  });
  return best.value_or(takes_top ? top : wall);
}

/// A corner of the outline that the hole's first corner, its rightmost, can see.
std::uint32_t find_anchor(const GrowingRing& outline, const Ring& hole) {
  if (const std::optional<std::uint32_t> touch = find_touch(outline, hole)) return *touch;
  const std::optional<std::uint32_t> wall = find_wall(outline, hole[0].place);
  return wall ? find_in_view(outline, hole[0].place, *wall) : 0;
}

}  // namespace

RingInterior::RingInterior(Ring ring) : ring_(std::move(ring)) {
  std::vector<Box3> boxes(ring_.size());
  for (std::size_t i = 0; i < ring_.size(); ++i) {
    for (const Vec2& end : {ring_[i].place, ring_[(i + 1) % ring_.size()].place})
      boxes[i].extend(Vec3(end.x(), end.y(), 0));
  }
  edges_ = BoxTree(boxes);
}

std::optional<bool> RingInterior::contains(const Vec2& place) const {
  int winding = 0;
  const Box3 ray(Vec3(place.x(), place.y(), 0), Vec3(unlimited, place.y(), 0));
  const bool is_on_ring = edges_.find(ray, [&](std::uint32_t i) {
    const Vec2& from = ring_[i].place;
    const Vec2& to = ring_[(i + 1) % ring_.size()].place;
    const double side = signed_area(from, to, place);
    winding += edge_crossing(from.y(), to.y(), place.y(), [&] { return side; });
    return side == 0 && (from - place).dot(to - place) <= 0;
  });
  if (is_on_ring) return std::nullopt;
  return winding % 2 != 0;
}

std::vector<std::uint32_t> bridge_holes(const Ring& outer, std::vector<Ring> holes,
                                        bool keeps_edges) {
  const auto order = [](const RingCorner& corner) {
    return std::pair(corner.place.x(), corner.place.y());
  };
  for (Ring& hole : holes)
    std::rotate(hole.begin(), std::ranges::max_element(hole, {}, order), hole.end());
  // From the right, so that no hole still to come can be in a bridge's way.
  std::stable_sort(holes.begin(), holes.end(),
                   [&](const Ring& a, const Ring& b) { return order(a[0]) > order(b[0]); });
  GrowingRing outline(outer, holes);
  for (Ring& hole : holes) {
    const std::uint32_t anchor = find_anchor(outline, hole);
    if (keeps_edges ? outline[anchor].id != hole[0].id : outline[anchor].place != hole[0].place) {
      hole.push_back(hole[0]);
      hole.push_back(outline[anchor]);
    } else {
      std::rotate(hole.begin(), hole.begin() + 1, hole.end());
    }
    outline.splice_after(anchor, hole);
  }
  std::vector<std::uint32_t> ids{outline[0].id};
  for (std::uint32_t i = outline.next(0); i != 0; i = outline.next(i)) ids.push_back(outline[i].id);
  return ids;
}

}  // namespace kiln::impl
