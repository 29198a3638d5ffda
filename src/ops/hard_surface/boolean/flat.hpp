#pragma once

#include <optional>

#include <kiln/ops/boolean.hpp>

namespace kiln::impl::csg {

/// The boolean of two outlines. Nothing, with nothing changed, unless all the polygons of both lie
/// in one plane.
std::optional<Made> combine_flat(Detail& detail, const Detail& other,
                                 const BooleanOptions& options);

}  // namespace kiln::impl::csg
