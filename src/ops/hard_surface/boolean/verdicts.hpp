#pragma once

#include <kiln/ops/boolean.hpp>

#include "ops/hard_surface/boolean/piece.hpp"

namespace kiln::impl::csg {

/// Decides what becomes of each piece, by the winding numbers of the inputs on its two sides.
/// Returns the same for the faces that were not touched, by slot.
///
/// Unless the reach is `everywhere`, a shell's winding round its own faces is not looked for.
std::vector<Verdict> judge(const Operands& operands, Pieces& pieces, BooleanOp op, Reach reach);

}  // namespace kiln::impl::csg
