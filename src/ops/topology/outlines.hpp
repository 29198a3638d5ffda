#pragma once

// From a heap of directed edges to paths, and from closed paths to simple polygons.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include <kiln/base/math.hpp>

namespace kiln::impl {

struct Link {
  std::uint32_t from;
  std::uint32_t to;
  std::uint32_t tag = 0;  ///< The caller's own.

  /// The same for both directions.
  std::uint64_t key() const { return std::uint64_t{std::min(from, to)} << 32 | std::max(from, to); }
};
using Links = std::vector<Link>;

/// Removes links in pairs that undo each other, and those that go nowhere. The rest are left in the
/// order of their keys.
void cancel_opposites(Links& links);

/// Chains links into paths that pass no place twice. A walk that meets itself closes a loop there,
/// which also parts loops that touch.
std::vector<Links> trace_paths(Links links);
inline bool is_loop(const Links& path) {
  return path.front().from == path.back().to;
}

using Outline = std::vector<std::uint32_t>;

/// The loops that the links form once opposites are cancelled.
std::vector<Outline> trace_outlines(Links links);

/// Covers what some loops in one plane enclose with few polygons, none of which has a corner twice.
/// Loops that run against the others are holes. However tangled the loops are, the polygons' edges
/// are theirs and pairs of opposite ones, so a closed surface stays closed.
std::vector<Outline> simple_polygons(std::vector<Outline> loops,
                                     const std::function<Vec3(std::uint32_t)>& position);

}  // namespace kiln::impl
