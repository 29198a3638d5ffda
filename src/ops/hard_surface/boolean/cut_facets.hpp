#pragma once

#include "ops/hard_surface/boolean/piece.hpp"

namespace kiln::impl::csg {

/// Divides each triangle of the touched faces along its contacts. With a reach of `everywhere`,
/// every face counts as touched and triangles with no area are left out. With `keeps_inputs_apart`,
/// the two inputs share no id.
Pieces cut_facets(const Operands& operands, const Contacts& contacts, Reach reach,
                  bool keeps_inputs_apart, const Progress& progress);

}  // namespace kiln::impl::csg
