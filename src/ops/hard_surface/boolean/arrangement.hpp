#pragma once

#include <span>
#include <vector>

#include "ops/hard_surface/boolean/piece.hpp"

namespace kiln::impl::csg {

/// Divides one triangle, which must have area, along the contacts that lie on it. Adds a Piece for
/// each loop round a part.
void divide_facet(const Facet& facet, const Corners3& corners,
                  std::span<const Contact* const> contacts, std::vector<Piece>& pieces);

}  // namespace kiln::impl::csg
