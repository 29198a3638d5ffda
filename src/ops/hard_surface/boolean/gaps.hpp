#pragma once

#include "ops/hard_surface/boolean/piece.hpp"

namespace kiln::impl::csg {

/// Adds pieces so that what is kept of the closed shells is closed. `face_verdicts` is
/// for the faces that were not touched, by slot.
void close_gaps(const Operands& operands, Pieces& pieces,
                const std::vector<Verdict>& face_verdicts);

}  // namespace kiln::impl::csg
