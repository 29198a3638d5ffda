#pragma once

#include "bake/tracer.hpp"

namespace kiln::impl {

/// Whether a site on a triangle lies where nobody can see it: in a solid, or under open ground.
///
/// A ray starts in a solid if, somewhere along it, it has left more solids than it has entered.
/// That must hold for every probe. Some of them graze the surface, and so get out from under a
/// leaf, however wide.
///
/// A site is under ground if the back of a sheet is close overhead, for the size of its triangle or
/// of the model, and reaches out on every side, and there is no sheet below.
bool is_buried(const Scene& scene, const Site& site, TraceScratch& scratch);

}  // namespace kiln::impl
