#include "snapshot/ear_clipper.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "spatial/inside.hpp"
#include "spatial/predicates.hpp"

namespace kiln::impl {
namespace {

constexpr int rank_shift = 61;

/// The dot product of the vectors from `origin` to a and to b.
double dot_from(const Vec2& origin, const Vec2& a, const Vec2& b) {
  return (a.cast<double>() - origin.cast<double>()).dot(b.cast<double>() - origin.cast<double>());
}

double squared_distance(const Vec2& a, const Vec2& b) {
  return dot_from(a, b, b);
}

bool runs_along(const Vec2& origin, const Vec2& a, const Vec2& b) {
  return signed_area(origin, a, b) == 0 && dot_from(origin, a, b) > 0;
}

/// The triangle that clipping corner b would make, with a margin beyond its diagonal from c to a.
class Ear {
 public:
  Ear(const Vec2& a, const Vec2& b, const Vec2& c, double tolerance)
      : corners_{a, b, c, a}, margin_(std::sqrt(squared_distance(a, c)) * tolerance) {
    const Vec2 reach = Vec2::Constant(static_cast<float>(tolerance));
    box_ = {a.cwiseMin(b).cwiseMin(c) - reach, a.cwiseMax(b).cwiseMax(c) + reach};
    origin_ = a.cast<double>();
    for (Eigen::Index i = 0; i < 3; ++i) {
      const Vec2d from = corners_[i].cast<double>() - origin_;
      const Vec2d to = corners_[i + 1].cast<double>() - origin_;
      inward_x_[i] = from.y() - to.y();
      inward_y_[i] = to.x() - from.x();
      // Far more than the rounding of these sums, so that no corner is missed.
      const double slack = 1e-12 * (to - from).squaredNorm() + 1e-12 * from.squaredNorm();
      least_[i] =
          inward_x_[i] * from.x() + inward_y_[i] * from.y() - slack - (i == 2 ? margin_ : 0);
    }
  }

  bool reaches(const CornerBounds& bounds) const {
    if (!box_.intersects(bounds.aligned)) return false;
    const Eigen::Array4d deepest = inward(bounds.centre - origin_) +
                                   inward(bounds.half_length).abs() +
                                   inward(bounds.half_width).abs();
    return (deepest - least_).minCoeff() >= 0;
  }

  bool reaches(const Vec2& p) const {
    if ((inward(p.cast<double>() - origin_) - least_).minCoeff() < 0) return false;
    return box_.contains(p) && side(0, p) >= 0 && side(1, p) >= 0 && side(2, p) >= -margin_;
  }

  /// For a point that the ear reaches: whether it lies only in the margin.
  bool is_beyond(const Vec2& p) const { return side(2, p) < 0; }

  /// For a corner in or on the triangle: whether it or either of its edges is in the way. One that
  /// only touches the ear from outside, as across a keyhole's bridge, is not.
  bool is_spoiled_by(const Vec2& before, const Vec2& p, const Vec2& after) const {
    if (side(0, p) > 0 && side(1, p) > 0) return true;
    return heads_inside(p, before) || heads_inside(p, after);
  }

 private:
  double side(std::size_t i, const Vec2& p) const {
    return signed_area(corners_[i], corners_[i + 1], p);
  }

  Eigen::Array4d inward(const Vec2d& step) const {
    return inward_x_ * step.x() + inward_y_ * step.y();
  }

  bool heads_inside(const Vec2& from, const Vec2& to) const {
    for (std::size_t i = 0; i < 3; ++i) {
      if (side(i, from) == 0 && side(i, to) <= 0) return false;
    }
    return true;
  }

  std::array<Vec2, 4> corners_;
  double margin_;
  Eigen::AlignedBox2f box_;
  // The three sides as half-planes about `origin_`, for quick tests that may err toward "inside".
  Vec2d origin_;
  Eigen::Array4d inward_x_ = Eigen::Array4d::Zero();
  Eigen::Array4d inward_y_ = Eigen::Array4d::Zero();
  Eigen::Array4d least_ = Eigen::Array4d::Zero();
};

}  // namespace

EarClipper::Rank EarClipper::rank_by_shape(std::uint32_t corner) const {
  const Vec2& a = points_[links_[corner].previous];
  const Vec2& b = points_[corner];
  const Vec2& c = points_[links_[corner].next];
  if (a == b || b == c) return Rank::repeated;
  const double turn = signed_area(a, b, c);
  if (turn < 0) return Rank::reflex;
  if (turn == 0) return dot_from(b, a, c) > 0 ? Rank::spike : Rank::flat;
  const double longest =
      std::max({squared_distance(a, b), squared_distance(b, c), squared_distance(c, a)});
  return turn > std::sqrt(longest) * tolerance_ ? Rank::clean : Rank::thin;
}

EarClipper::Rank EarClipper::rank(std::uint32_t corner) {
  Rank result = rank_by_shape(corner);
  if (result != Rank::clean && result != Rank::thin) return result;
  const Link link = links_[corner];
  const Vec2& a = points_[link.previous];
  const Vec2& b = points_[corner];
  const Vec2& c = points_[link.next];
  const Ear ear(a, b, c, result == Rank::clean ? tolerance_ : 0);

  int touches = 0;
  const auto settles = [&](std::uint32_t other, const Vec2& p) {
    if (other == corner || other == link.previous || other == link.next || !ear.reaches(p))
      return false;
    if (ear.is_beyond(p)) {
      result = Rank::thin;
    } else {
      const Vec2& before = points_[links_[other].previous];
      const Vec2& after = points_[links_[other].next];
      // Where the outline comes back along both sides, nothing here tells a bent slit, which has
      // the polygon on both sides, from a bent thread, which has it on neither.
      const bool doubled = p == b && runs_along(b, c, before) && runs_along(b, a, after);
      const Vec2d centre = (a.cast<double>() + b.cast<double>() + c.cast<double>()) / 3;
      if (ear.is_spoiled_by(before, p, after) || (doubled && !is_inside_outline(centre, corner))) {
        result = Rank::blocked;
      }
      --spare_touches_;
      ++touches;
    }
    return result == Rank::blocked || (spare_touches_ < 0 && touches > 16);
  };
  intruders_.search([&](const CornerBounds& bounds) { return ear.reaches(bounds); }, settles);
  return result;
}

bool EarClipper::is_inside_outline(const Vec2d& place, std::uint32_t start) {
  if (spare_work_ < 0) return true;
  int winding = 0;
  std::uint32_t corner = start;
  do {
    const Vec2d p = points_[corner].cast<double>() - place;
    corner = links_[corner].next;
    const Vec2d q = points_[corner].cast<double>() - place;
    winding += edge_crossing(p.y(), q.y(), 0, [&] { return p.x() * q.y() - p.y() * q.x(); });
    --spare_work_;
  } while (corner != start);
  return winding > 0;
}

void EarClipper::offer(std::uint32_t corner, Rank rank) {
  Link& link = links_[corner];
  // The bits of a positive double are in the order of its value.
  const auto diagonal =
      std::bit_cast<std::uint64_t>(squared_distance(points_[link.previous], points_[link.next]));
  heap_.push_back(
      {static_cast<std::uint64_t>(rank) << rank_shift | diagonal >> 2, corner, ++link.ticket});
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

void EarClipper::run(std::span<const Vec2> points, double tolerance, Triangle* out) {
  const auto size = static_cast<std::uint32_t>(points.size());
  points_ = points;
  tolerance_ = tolerance;
  spare_work_ = 20'000 + 32 * std::int64_t{size};
  spare_touches_ = 1'000'000 + 16 * std::int64_t{size};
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
