#pragma once

#include <kiln/solid/solid.hpp>

#include "base/options.hpp"

namespace kiln::impl {

/// The options that do not depend on where the sites come from.
inline void list_piece_options(OptionList& list, FractureOptions& options) {
  list_seed(list, options.seed);
  list.add(options.name, "name", "NAME", "What the names of the pieces start with");
  list.add(options.inner_group, "inner-group", "NAME", "A group for the broken faces");
  list.add(options.inner_material, "inner-material", "NAME", "A material for them");
  list.add(options.roughness, "roughness", "D", "How far they may bulge", from_zero);
  list.flag(options.pack, "pack",
            "Make each piece an instance, with its pivot at its centre of mass");
}

}  // namespace kiln::impl
