#include "snapshot/ear_clipper.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln::impl {
namespace {

constexpr int rank_shift = 61;

/// Twice the signed area: positive if p is left of the line from a to b.
std::int64_t area(GridPoint a, GridPoint b, GridPoint p) {
  return std::int64_t{b.x - a.x} * (p.y - a.y) - std::int64_t{b.y - a.y} * (p.x - a.x);
}

/// The dot product of the vectors from `origin` to a and to b.
std::int64_t dot(GridPoint origin, GridPoint a, GridPoint b) {
  return std::int64_t{a.x - origin.x} * (b.x - origin.x) +
         std::int64_t{a.y - origin.y} * (b.y - origin.y);
}

std::int64_t squared_distance(GridPoint a, GridPoint b) {
  return dot(a, b, b);
}

/// The area that a triangle has over a base of this squared length, at this height.
std::int64_t area_at_height(std::int64_t squared_base, double height) {
  return static_cast<std::int64_t>(std::sqrt(static_cast<double>(squared_base)) * height);
}

bool runs_along(GridPoint origin, GridPoint a, GridPoint b) {
  return area(origin, a, b) == 0 && dot(origin, a, b) > 0;
}

/// The triangle that clipping corner b would make, with a margin beyond its diagonal from c to a.
class Ear {
 public:
  Ear(GridPoint a, GridPoint b, GridPoint c, double tolerance)
      : corners_{a, b, c, a},
        margin_(area_at_height(squared_distance(a, c), tolerance)),
        reach_(static_cast<std::int64_t>(tolerance)),
        box_{a, a} {
    box_.extend(b);
    box_.extend(c);
  }

  bool reaches(const GridBox& box) const {
    if (box.low.x > box_.high.x + reach_ || box.high.x < box_.low.x - reach_ ||
        box.low.y > box_.high.y + reach_ || box.high.y < box_.low.y - reach_) {
      return false;
    }
    for (std::size_t side = 0; side < 3; ++side) {
      const GridPoint from = corners_[side];
      const GridPoint to = corners_[side + 1];
      const GridPoint innermost{to.y > from.y ? box.low.x : box.high.x,
                                to.x > from.x ? box.high.y : box.low.y};
      if (area(from, to, innermost) < (side == 2 ? -margin_ : 0)) return false;
    }
    return true;
  }

  /// For a point that the ear reaches: whether it lies only in the margin.
  bool is_beyond(GridPoint p) const { return side(2, p) < 0; }

  /// For a corner in or on the triangle: whether it or either of its edges is in the way. One that
  /// only touches the ear from outside, as across a keyhole's bridge, is not.
  bool is_spoiled_by(GridPoint before, GridPoint p, GridPoint after) const {
    if (side(0, p) > 0 && side(1, p) > 0) return true;
    return heads_inside(p, before) || heads_inside(p, after);
  }

 private:
  std::int64_t side(std::size_t i, GridPoint p) const {
    return area(corners_[i], corners_[i + 1], p);
  }

  bool heads_inside(GridPoint from, GridPoint to) const {
    for (std::size_t i = 0; i < 3; ++i) {
      if (side(i, from) == 0 && side(i, to) <= 0) return false;
    }
    return true;
  }

  std::array<GridPoint, 4> corners_;
  std::int64_t margin_;
  std::int64_t reach_;
  GridBox box_;
};

}  // namespace

EarClipper::Rank EarClipper::rank_by_shape(std::uint32_t corner) const {
  const GridPoint a = points_[links_[corner].previous];
  const GridPoint b = points_[corner];
  const GridPoint c = points_[links_[corner].next];
  if (a == b || b == c) return Rank::repeated;
  const std::int64_t turn = area(a, b, c);
  if (turn < 0) return Rank::reflex;
  if (turn == 0) return dot(b, a, c) > 0 ? Rank::spike : Rank::flat;
  const std::int64_t longest =
      std::max({squared_distance(a, b), squared_distance(b, c), squared_distance(c, a)});
  return turn > area_at_height(longest, tolerance_) ? Rank::clean : Rank::thin;
}

EarClipper::Rank EarClipper::rank(std::uint32_t corner) {
  Rank result = rank_by_shape(corner);
  if (result != Rank::clean && result != Rank::thin) return result;
  const Link link = links_[corner];
  const GridPoint a = points_[link.previous];
  const GridPoint b = points_[corner];
  const GridPoint c = points_[link.next];
  const Ear ear(a, b, c, result == Rank::clean ? tolerance_ : 0);

  const auto spoils = [&](std::uint32_t other) {
    const GridPoint p = points_[other];
    if (other == corner || !ear.reaches({p, p})) return false;
    if (ear.is_beyond(p)) {
      result = Rank::thin;
      return false;
    }
    const GridPoint before = points_[links_[other].previous];
    const GridPoint after = points_[links_[other].next];
    if (ear.is_spoiled_by(before, p, after)) return true;
    // The outline comes back along both sides. Nothing here tells a bent slit, which has the
    // polygon on both sides, from a bent thread, which has it on neither.
    const bool doubled = p == b && runs_along(b, c, before) && runs_along(b, a, after);
    return doubled && !is_inside_outline(a, b, c, corner);
  };
  const auto reaches = [&](const GridBox& box) { return ear.reaches(box); };
  return intruders_.search(reaches, spoils) ? Rank::blocked : result;
}

bool EarClipper::is_inside_outline(GridPoint a, GridPoint b, GridPoint c, std::uint32_t start) {
  if (spare_work_ < 0) return true;
  const double x = (1.0 * a.x + b.x + c.x) / 3;
  const double y = (1.0 * a.y + b.y + c.y) / 3;
  int winding = 0;
  std::uint32_t corner = start;
  do {
    const GridPoint p = points_[corner];
    corner = links_[corner].next;
    const GridPoint q = points_[corner];
    const bool is_left = (q.x - p.x) * (y - p.y) > (q.y - p.y) * (x - p.x);
    if (p.y <= y && q.y > y && is_left) ++winding;
    if (p.y > y && q.y <= y && !is_left) --winding;
    --spare_work_;
  } while (corner != start);
  return winding > 0;
}

void EarClipper::offer(std::uint32_t corner, Rank rank) {
  Link& link = links_[corner];
  const auto diagonal =
      static_cast<std::uint64_t>(squared_distance(points_[link.previous], points_[link.next]));
  heap_.push_back(
      {static_cast<std::uint64_t>(rank) << rank_shift | diagonal / 2, corner, ++link.ticket});
  std::push_heap(heap_.begin(), heap_.end());
}

// A corner is offered at the best rank that its shape allows. The search for intruders waits until
// its turn comes, by when most offers have been replaced.
void EarClipper::refresh(std::uint32_t corner) {
  const Rank shape = rank_by_shape(corner);
  intruders_.set(corner, shape != Rank::clean);
  offer(corner, shape);
}

void EarClipper::refresh_all(std::uint32_t start) {
  heap_.clear();
  std::uint32_t corner = start;
  do {
    refresh(corner);
    corner = links_[corner].next;
    spare_work_ -= 8;
  } while (corner != start);
}

void EarClipper::run(std::span<const GridPoint> points, double tolerance, Triangle* out) {
  const auto size = static_cast<std::uint32_t>(points.size());
  points_ = points;
  tolerance_ = tolerance;
  spare_work_ = 20'000 + 32 * std::int64_t{size};
  links_.resize(size);
  for (std::uint32_t i = 0; i < size; ++i) links_[i] = {(i + size - 1) % size, (i + 1) % size, 0};
  intruders_.build(points);
  refresh_all(0);

  std::uint32_t survivor = 0;
  bool ranks_are_current = true;
  for (std::uint32_t left = size; left > 3;) {
    std::pop_heap(heap_.begin(), heap_.end());
    const Candidate best = heap_.back();
    heap_.pop_back();
    const Link link = links_[best.corner];
    if (best.ticket != link.ticket) continue;

    const auto offered = static_cast<Rank>(best.priority >> rank_shift);
    if (offered > Rank::thin && !ranks_are_current && spare_work_ > 0) {
      // In an outline that touches itself, a clip can free an ear that is not its neighbour.
      refresh_all(survivor);
      ranks_are_current = true;
      continue;
    }
    if (const Rank actual = offered > Rank::thin ? offered : rank(best.corner); actual > offered) {
      offer(best.corner, actual);
      continue;
    }

    *out++ = {link.previous, best.corner, link.next};
    links_[link.previous].next = link.next;
    links_[link.next].previous = link.previous;
    intruders_.set(best.corner, false);
    refresh(link.previous);
    refresh(link.next);
    survivor = link.next;
    ranks_are_current = false;
    --left;
  }
  *out = {links_[survivor].previous, survivor, links_[survivor].next};
}

}  // namespace kiln::impl
