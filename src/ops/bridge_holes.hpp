#pragma once

#include <cstdint>
#include <vector>

#include <kiln/base/math.hpp>

namespace kiln::impl {

struct RingCorner {
  Vec2 place;
  std::uint32_t id;
};
using Ring = std::vector<RingCorner>;

/// Joins clockwise holes to a counter-clockwise outline by pairs of edges that cross nothing, after
/// Eberly's "Triangulation by Ear Clipping". Returns the ids round the one outline that results.
std::vector<std::uint32_t> bridge_holes(Ring outline, std::vector<Ring> holes);

}  // namespace kiln::impl
