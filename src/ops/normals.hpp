#pragma once

#include <cstdint>

#include "geo/store.hpp"

namespace kiln::impl {

/// The point attribute `N` with nothing split.
Attribute smooth_normals(const Store& store);

/// `N` on points if no point is split, else on vertices. An edge is hard if its faces differ by
/// more than the cusp angle or, when `smoothing_groups` (by primitive) is given, unless they are in
/// the same group other than 0.
Attribute split_normals(const Store& store, float cusp_degrees,
                        const std::int32_t* smoothing_groups = nullptr);

}  // namespace kiln::impl
