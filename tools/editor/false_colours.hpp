#pragma once

#include <kiln/geo/detail.hpp>

#include "editor/json.hpp"

namespace kiln::editor {

/// Puts colours that show an attribute or a group in `Cd`, in the prototypes too. `source` is a
/// `Source` of page/src/protocol.ts. Returns the lowest and highest value, if it made a ramp of one
/// real number.
Json show_as_colours(Detail& detail, const Json& source);

}  // namespace kiln::editor
