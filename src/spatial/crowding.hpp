#pragma once

#include <cstdint>
#include <span>

#include "base/array.hpp"
#include "base/geometry.hpp"

namespace kiln::impl {

/// For each of some finite positions within `bounds`: 0 if no other is within the distance of it,
/// and 1 if one may be. It runs in parallel, and few are marked in vain.
Array<std::uint8_t> mark_crowded(std::span<const Vec3> positions, double distance,
                                 const Eigen::AlignedBox3d& bounds);

}  // namespace kiln::impl
