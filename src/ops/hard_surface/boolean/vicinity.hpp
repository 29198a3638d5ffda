#pragma once

#include <optional>

#include <kiln/ops/boolean.hpp>

#include "geo/select/selected.hpp"

namespace kiln::impl::csg {

/// All that a boolean needs of a large solid.
struct Vicinity {
  Selected faces;
  Box3 whole_bounds;
};

/// Nothing unless `store` is a sound solid, of which the boolean can change only a small part.
std::optional<Vicinity> find_vicinity(Store& store, const Store& tool,
                                      const BooleanOptions& options);

}  // namespace kiln::impl::csg
