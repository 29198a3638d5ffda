#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <kiln/base/math.hpp>

#include "spatial/box_tree.hpp"

namespace kiln::impl {

struct RingCorner {
  Vec2 place;
  std::uint32_t id;
};
using Ring = std::vector<RingCorner>;

/// Tells which places a ring surrounds, without going all round it for each.
class RingInterior {
 public:
  explicit RingInterior(Ring ring);

  /// Nothing if the place is on the ring itself.
  std::optional<bool> contains(const Vec2& place) const;

 private:
  Ring ring_;
  BoxTree edges_;
};

/// Joins clockwise holes to a counter-clockwise outline by pairs of edges that cross nothing, after
/// Eberly's "Triangulation by Ear Clipping". Returns the ids round the one outline that results.
/// A hole that touches the outline needs no bridge, but gets one of no length if `keeps_edges`.
std::vector<std::uint32_t> bridge_holes(const Ring& outer, std::vector<Ring> holes,
                                        bool keeps_edges = false);

}  // namespace kiln::impl
