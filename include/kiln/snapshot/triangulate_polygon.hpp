#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <kiln/base/math.hpp>
#include <kiln/export.h>

namespace kiln {

using Triangle = std::array<std::uint32_t, 3>;

/// The triangles that `compile` makes of a polygon, as corner numbers, wound as the polygon is.
///
/// n corners always give n - 2 triangles (none below 3) that keep every boundary edge, even if the
/// outline is degenerate or crosses itself. An outline that does not cross itself is covered
/// exactly, in any plane, with keyholes and repeated points, and with no zero-area triangle that
/// can be avoided. A quad uses the diagonal from corner 0 to corner 2 unless that folds it.
KILN_API std::vector<Triangle> triangulate_polygon(std::span<const Vec3> corners);

}  // namespace kiln
