#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kiln/snapshot/triangulate_polygon.hpp>

#include "spatial/corner_tree.hpp"

namespace kiln::impl {

/// Triangulates a counter-clockwise outline by clipping ears, the best kind first and the shortest
/// diagonal among equals, as in Held's FIST (2001). Short diagonals make well-shaped triangles and
/// keep each search for an intruding corner local. All decisions are exact. It keeps its buffers.
class EarClipper {
 public:
  /// Writes `points.size() - 2` triangles. A height within `tolerance` may be only rounding, so
  /// triangles that thin are made last.
  void run(std::span<const Vec2> points, double tolerance, Triangle* out);

 private:
  /// How good an ear is, best first. Those after `thin` are clipped only when nothing else is left,
  /// which takes an outline with no width somewhere, or one that crosses itself.
  enum class Rank : std::uint8_t { repeated, clean, thin, spike, flat, blocked, reflex };

  struct Link {
    std::uint32_t previous;
    std::uint32_t next;
    std::uint32_t ticket;  // Tells the corner's current Candidate from outdated ones.
  };
  struct Candidate {
    std::uint64_t priority;
    std::uint32_t corner;
    std::uint32_t ticket;

    bool operator<(const Candidate& other) const {
      return priority != other.priority ? priority > other.priority : corner > other.corner;
    }
  };

  Rank rank_by_shape(std::uint32_t corner) const;
  Rank rank(std::uint32_t corner);
  bool is_inside_outline(const Vec2d& place, std::uint32_t start);
  void offer(std::uint32_t corner, Rank rank);
  void refresh(std::uint32_t corner);
  void refresh_all(std::uint32_t start);

  std::span<const Vec2> points_;
  double tolerance_ = 0;
  // Allowances that keep outlines which touch themselves everywhere from taking quadratic time.
  std::int64_t spare_work_ = 0;
  std::int64_t spare_touches_ = 0;
  std::vector<Link> links_;
  std::vector<Candidate> heap_;
  CornerTree intruders_;  // Only a corner that is not clearly convex can spoil an ear.
};

}  // namespace kiln::impl
