#pragma once

#include <string_view>

#include <kiln/ops/arrange.hpp>

#include "geo/edit/edit.hpp"
#include "geo/select/selected.hpp"

namespace kiln::impl {

/// Applies an edit whose faces take the place of `old` on the same points. It recomputes normals
/// there, removes the points that are left unused, and names the new faces.
Made replace_faces(Store& store, Edit edit, const Selected& old, std::string_view new_group);

}  // namespace kiln::impl
