#include "ops/topology/bridge_holes.hpp"

#include <algorithm>

#include "spatial/inside.hpp"
#include "spatial/predicates.hpp"

namespace kiln::impl {
namespace {

/// Whether the polygon's inside at corner i lies toward a place. Corners that repeat are stepped
/// over.
bool opens_toward(const Ring& ring, std::size_t i, const Vec2& place) {
  const Vec2& own = ring[i].place;
  const auto neighbour = [&](std::size_t step) {
    std::size_t other = (i + step) % ring.size();
    while (other != i && ring[other].place == own) other = (other + step) % ring.size();
    return ring[other].place;
  };
  const Vec2 before = neighbour(ring.size() - 1);
  const Vec2 after = neighbour(1);
  const bool left_of_in = signed_area(before, own, place) >= 0;
  const bool left_of_out = signed_area(own, after, place) >= 0;
  return signed_area(before, own, after) > 0 ? left_of_in && left_of_out
                                             : left_of_in || left_of_out;
}

/// A corner of the outline that the hole's first corner, its rightmost, can see.
std::size_t find_anchor(const Ring& outline, const Ring& hole) {
  const Vec2& from = hole[0].place;
  std::size_t wall = outline.size();
  double nearest = unlimited;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Vec2& a = outline[i].place;
    const Vec2& b = outline[(i + 1) % outline.size()].place;
    if (a == from && opens_toward(outline, i, hole[1].place)) return i;
    if (a.y() > from.y() || b.y() < from.y() || a.y() == b.y() || a == from || b == from) continue;
    const double distance = signed_area(a, b, from) / (double{b.y()} - a.y());
    if (distance >= 0 && distance < nearest) std::tie(nearest, wall) = std::pair(distance, i);
  }
  if (wall == outline.size()) return 0;

  // Looking right, the hole sees that wall. Of the corners between the line of sight and the wall's
  // far end, the one nearest that line is in plain view.
  const std::size_t top = (wall + 1) % outline.size();
  const Vec2& a = outline[wall].place;
  const Vec2& b = outline[top].place;
  const bool takes_top = b.y() == from.y() || (a.y() != from.y() && b.x() > a.x());
  const Vec2& end = takes_top ? b : a;
  const double side = takes_top ? 1 : -1;
  std::size_t best = outline.size();
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Vec2& p = outline[i].place;
    const bool is_between = p.x() >= from.x() && p.x() <= end.x() && p != from &&
                            side * (p.y() - from.y()) >= 0 &&
                            side * signed_area(from, end, p) <= 0 && signed_area(a, b, p) >= 0;
    if (!is_between || !opens_toward(outline, i, from)) continue;
    const double turn =
        best == outline.size() ? -1 : side * signed_area(from, outline[best].place, p);
    if (turn < 0 ||
        (turn == 0 && (p - from).squaredNorm() < (outline[best].place - from).squaredNorm()))
      best = i;
  }
  if (best < outline.size()) return best;
  return takes_top ? top : wall;
}

}  // namespace

std::optional<bool> surrounds(const Ring& ring, const Vec2& place) {
  const auto corner = [&](std::size_t i) -> const Vec2& { return ring[i % ring.size()].place; };
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const bool is_between_ends = (corner(i) - place).dot(corner(i + 1) - place) <= 0;
    if (is_between_ends && signed_area(corner(i), corner(i + 1), place) == 0) return std::nullopt;
  }
  return winding_number(ring.size(), corner, place) % 2 != 0;
}

std::vector<std::uint32_t> bridge_holes(Ring outline, std::vector<Ring> holes, bool keeps_edges) {
  const auto order = [](const RingCorner& corner) {
    return std::pair(corner.place.x(), corner.place.y());
  };
  for (Ring& hole : holes)
    std::rotate(hole.begin(), std::ranges::max_element(hole, {}, order), hole.end());
  // From the right, so that no hole still to come can be in a bridge's way.
  std::stable_sort(holes.begin(), holes.end(),
                   [&](const Ring& a, const Ring& b) { return order(a[0]) > order(b[0]); });
  for (Ring& hole : holes) {
    const std::size_t anchor = find_anchor(outline, hole);
    if (keeps_edges ? outline[anchor].id != hole[0].id : outline[anchor].place != hole[0].place) {
      hole.push_back(hole[0]);
      hole.push_back(outline[anchor]);
    } else {
      std::rotate(hole.begin(), hole.begin() + 1, hole.end());
    }
    outline.insert(outline.begin() + static_cast<std::ptrdiff_t>(anchor) + 1, hole.begin(),
                   hole.end());
  }
  std::vector<std::uint32_t> ids(outline.size());
  std::ranges::transform(outline, ids.begin(), &RingCorner::id);
  return ids;
}

}  // namespace kiln::impl
