#pragma once

#include "bake/run_bake.hpp"

namespace kiln::impl {

/// A Bake that finds each of its sites on `options.source`, and takes the measure of `bake` there.
/// Both outlive it. Throws `invalid_argument` if the source has no polygons.
Bake measured_on_source(const Bake& bake, const BakeOptions& options);

}  // namespace kiln::impl
