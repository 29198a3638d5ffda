#pragma once

// The ways to cut a Swatch, after each of which it is out of date. One that returns false has found
// nothing to cut.

#include <optional>

#include "uv/charts/swatch.hpp"

namespace kiln::impl {

/// Cuts the cheapest way from an inner wedge to the border, as a tailor does to shape cloth.
bool cut_dart(const Swatch& swatch, std::uint32_t wedge);
/// Cuts the cheapest way from one loop to any other, which opens a tube.
bool cut_between_loops(const Swatch& swatch, std::uint32_t loop);
/// Frees one face.
void cut_round(const Swatch& swatch, std::uint32_t face);
/// Gives each of two or more panels the faces that bend least from it.
void cut_between_panels(const Swatch& swatch);
/// Cuts two or more faces in two, where that is cheap. Given two different faces, it parts them.
void bisect(const Swatch& swatch, std::optional<std::array<std::uint32_t, 2>> apart = {});

}  // namespace kiln::impl
