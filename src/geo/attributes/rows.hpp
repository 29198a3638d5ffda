#pragma once

// Comparing and blending single elements by all their attributes, for edits that work in place.

#include <array>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// Whether two corners on one point have no seam between them in anything that is carried.
bool corners_agree(const Store& store, std::uint32_t a, std::uint32_t b);

/// Negative, zero or positive, in a fixed order of two elements by their values and groups. Pairs
/// with the same values come out the same way, whatever their slots.
int compare_rows(const Table& table, std::uint32_t a, std::uint32_t b);

/// Sets an element's attributes to those `t` of the way from one element to another. Edge data
/// stays. The columns must be owned.
void blend_row(Table& table, std::uint32_t row, std::array<std::uint32_t, 2> ends, float t);
/// The same for its groups, which follow the nearer end.
void blend_membership(Table& table, std::uint32_t row, std::array<std::uint32_t, 2> ends, float t);

/// Slides the corners at both ends of an edge to `t` along it. Each corner on those points that
/// shared its value with the edge's own corner goes with it, so that seams stay seams.
void slide_corner_values(Store& store, std::uint32_t edge, float t);

}  // namespace kiln::impl
