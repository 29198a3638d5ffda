#pragma once

#include "solid/old_surface.hpp"

namespace kiln::impl {

/// Triangles that can be split, collapsed and flipped one edge at a time. Each point is one fan of
/// them, so a place where the surface pinches is several points.
class PliableMesh {
 public:
  enum class Hold : std::uint8_t {
    free,
    crease,  ///< A side that is kept, or a point on a smooth run of such sides.
    fixed,   ///< A side that may not even be split, or a point that stays where it is.
  };
  struct Side {
    std::uint32_t from;  ///< `no_slot` once its triangle is gone.
    std::uint32_t twin;
    Hold hold;
  };
  struct Point {
    Vec3 place;
    float length;            ///< That its edges should have.
    std::uint32_t side;      ///< Any that leaves it; `no_slot` once it is gone.
    std::uint32_t home;      ///< An old triangle at or near it.
    std::uint32_t old_slot;  ///< For one that must stay the point that it is.
    Hold hold;
  };

  static std::uint32_t previous(std::uint32_t side) { return next_side(next_side(side)); }
  bool is_alive(std::uint32_t side) const { return sides[side].from != no_slot; }
  std::uint32_t to(std::uint32_t side) const { return sides[next_side(side)].from; }
  std::uint32_t apex(std::uint32_t side) const { return sides[previous(side)].from; }
  const Vec3& place(std::uint32_t point) const { return points[point].place; }

  /// Visits the sides that leave a point. Returns the one that arrives along a border, if there is
  /// one.
  template <class Visit>
  std::uint32_t for_each_leaving(std::uint32_t point, const Visit& visit) const {
    const std::uint32_t first = points[point].side;
    std::uint32_t last = first;
    for (std::uint32_t side = first; side != no_slot;) {
      visit(last = side);
      side = sides[previous(side)].twin;
      if (side == first) return no_slot;
    }
    for (std::uint32_t twin = sides[first].twin; twin != no_slot;
         twin = sides[next_side(twin)].twin)
      visit(next_side(twin));
    return previous(last);
  }
  template <class Visit>
  void for_each_neighbour(std::uint32_t point, const Visit& visit) const {
    const std::uint32_t arriving =
        for_each_leaving(point, [&](std::uint32_t side) { visit(to(side)); });
    if (arriving != no_slot) visit(sides[arriving].from);
  }
  bool are_neighbours(std::uint32_t a, std::uint32_t b) const;

  /// Puts a new point in the middle.
  void split(std::uint32_t side);
  /// Whether the surface would stay manifold, with its creases apart, if a side's two ends were
  /// one.
  bool can_collapse(std::uint32_t side) const;
  /// `kept` is one of its two ends.
  void collapse(std::uint32_t side, std::uint32_t kept);
  /// The side has a twin, and the two far corners are not neighbours.
  void flip(std::uint32_t side);
  /// Drops what is gone, and renumbers the rest so that neighbours are near each other in memory.
  void compact();

  std::vector<Side> sides;
  std::vector<Point> points;

 private:
  /// Whether so many sides leave a point. It does not go all round a pole to say so.
  bool has_at_least(std::uint32_t point, int count) const;
  void link(std::uint32_t a, std::uint32_t b);
  std::uint32_t split_triangle(std::uint32_t side, std::uint32_t middle);
  void remove_triangle(std::uint32_t side);
};

}  // namespace kiln::impl
