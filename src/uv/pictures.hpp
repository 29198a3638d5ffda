#pragma once

// Models that show a set of texture coordinates when they are drawn.

#include <string>

#include <kiln/geo/detail.hpp>

namespace kiln::impl {

/// The layout as flat polygons that face +Z, on a dark square for each page. Each chart has a
/// colour, and mirrored polygons are red. Prototypes get squares of their own, side by side. Throws
/// `not_found`.
Detail layout_model(const Detail& detail, const std::string& attribute);

/// The same model in a chequered material, whose squares are even where the layout is.
Detail chequered_model(Detail detail, const std::string& attribute);

}  // namespace kiln::impl
