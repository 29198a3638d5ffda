#pragma once

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

struct TriangulateOptions {
  Selection group{};  ///< Primitives.

  KILN_API void describe(OptionList& list);
};

struct TriangulateResult {
  IdRange<Domain::primitive> triangles;  ///< The new ones.
};

/// Replaces each polygon of more than three corners by the triangles that `compile` would make of
/// it, after the primitives that stay. Attributes and groups are carried across; the new diagonals
/// have default edge data.
KILN_API TriangulateResult triangulate(Detail& detail, const TriangulateOptions& options = {});

}  // namespace kiln
