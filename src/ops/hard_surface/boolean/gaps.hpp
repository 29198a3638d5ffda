#pragma once

#include "ops/hard_surface/boolean/piece.hpp"

namespace kiln::impl::csg {

/// Adds pieces so that what is kept of the closed shells is closed. `faces` has the verdicts of the
/// faces that were not touched.
///
/// A gap is a corner that one face has gained and its neighbour has not, and so has no width. That
/// happens where a seam crosses a triangle with no area, or a place where a shell crosses itself.
void close_gaps(const Operands& operands, Pieces& pieces, const std::vector<Verdict>& faces);

}  // namespace kiln::impl::csg
