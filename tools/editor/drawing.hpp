#pragma once

// A model as the page draws it. page/src/protocol.ts has the forms.

#include <kiln/geo/detail.hpp>
#include <kiln/snapshot/snapshot.hpp>

#include "editor/parcel.hpp"
#include "editor/sandbox.hpp"

namespace kiln::editor {

/// The Detail, and each of its prototypes at any depth once, after those that it holds.
std::vector<const Detail*> with_prototypes(const Detail& detail);

/// With every set of texture coordinates, beside what shading needs.
Snapshot compile_for_drawing(const Detail& detail);

/// The buffers, materials and placements of the Detail's own geometry, and then of each part.
/// `header` is what else the answer is to have.
Parcel drawing_of(const Detail& detail, const Snapshot& snapshot, bool with_edges, Json header);

/// The picture that the drawing refers to by this key.
Parcel picture_of(const Snapshot& snapshot, const std::string& key, const Sandbox& sandbox);

}  // namespace kiln::editor
