#pragma once

#include <cstdint>
#include <span>

#include "geo/select/selected.hpp"

namespace kiln::impl {

/// Moves the vertices on each of `doomed` to the point at the same place in `targets`, and removes
/// it. Corners that then repeat the next one go too, and primitives that are left with too few.
void merge_points(Store& store, const Selected& doomed, std::span<const std::uint32_t> targets);

/// Removes each corner that is on the same point as the next.
void drop_repeated_corners(Store& store, const Selected& primitives);

void remove_primitives(Store& store, const Selected& primitives);
/// Removes those of the points that are still there and that nothing uses.
void remove_if_unused(Store& store, const Selected& points);

}  // namespace kiln::impl
