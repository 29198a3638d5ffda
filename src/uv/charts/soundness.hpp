#pragma once

// A layout covers no place twice if all its triangles face up, and its border does not cross
// itself.

#include <optional>

#include "uv/charts/swatch.hpp"

namespace kiln::impl {

/// False if a solver failed.
bool is_finite(const Layout& layout);

/// Nudges the corners of triangles that are flipped or lower than `height`, which rounding could
/// flip. Returns one that is still so, or `no_slot`.
std::uint32_t fatten(std::span<const Triangle> triangles, Layout& layout, double height);

/// Two triangles whose open sides come within `margin` of each other.
std::optional<std::array<std::uint32_t, 2>> find_crossing(const Swatch& swatch,
                                                          const Layout& layout, double margin);

/// Whether one loop runs counter-clockwise, round all the others.
bool has_one_rim(const Swatch& swatch, const Layout& layout);

}  // namespace kiln::impl
