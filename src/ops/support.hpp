#pragma once

// What operators share.

#include <optional>
#include <span>
#include <string_view>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "geo/output.hpp"
#include "geo/selected.hpp"

namespace kiln::impl {

/// The selected polygons. Throws `invalid_argument` if the selection is nothing but polylines.
Selected select_polygons(const Store& store, const Selection& group);

/// The points of the primitives, and the unused ones too if all primitives are selected. In a
/// cloud, which has no primitives, the points that `group` selects.
Selected points_with(const Store& store, const Selected& primitives, const Selection& group);

/// For passing primitives on to another operator.
Selection handles_of(const Store& store, const Selected& primitives);

/// The positions, writable at the selected points.
Vec3* edit_positions(Store& store, const Selected& points);

/// Round those of the points that are finite.
Eigen::AlignedBox3d bounds_of(const Store& store, const Selected& points);

/// Throws `invalid_argument` for a vector that has no direction.
Vec3d direction_of(const Vec3& vector, std::string_view option);

/// For each primitive, the number of its first corner among all of theirs; then the total.
Array<std::uint32_t> corner_starts(const Store& store, const Selected& primitives);

}  // namespace kiln::impl
