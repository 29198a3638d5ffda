#pragma once

// Keeping attributes true when the surface changes. Blending from origins (see transfer.hpp) is
// enough for most. For the rest, an operator says here what it did, and the table of standard
// attributes decides what follows.

#include <functional>
#include <string_view>

#include "geo/select/selected.hpp"

namespace kiln::impl {

/// What an operator did at some points.
enum class Change : std::uint8_t {
  reshaped,        ///< The faces on them are new, or have another shape.
  moved,           ///< They moved, which also reshapes the faces at their neighbours.
  welded,          ///< They took in other points, and every face kept its shape.
  retriangulated,  ///< The faces on them are new triangles, unlike the old ones.
};

/// Whether any attribute would be recomputed, for callers whose points take time to list.
bool needs_upkeep(const Store& store);

/// Recomputes what the change has outdated, except attributes for which `is_right(name)`.
void surface_changed(Store& store, Change change, const Selected& points,
                     const std::function<bool(std::string_view)>& is_right = {});

/// After a set of texture coordinates was laid out anew.
void uvs_changed(Store& store, std::string_view name);

/// After the corners of some primitives were reversed: turns normals and tangents round with them.
void faces_turned(Store& store, const Selected& primitives);

/// Before two surfaces come to share points: moves to vertices each point attribute whose differing
/// values are a seam.
void prepare_to_stitch(Store& store);
/// Whether that has nothing to move.
bool is_ready_to_stitch(const Store& store);
/// Before points are merged into others: the same, but only for attributes that do differ between
/// some point and its target.
void keep_seams(Store& store, const Selected& doomed, std::span<const std::uint32_t> targets);
/// Moves texture coordinates to vertices, whether they differ or not.
void prepare_to_weld(Detail& detail);
/// Before two Stores are joined: gives each the recomputed attributes that only the other has,
/// whose default would be wrong.
void prepare_to_join(Store& a, Store& b);

}  // namespace kiln::impl
