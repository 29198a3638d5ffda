#pragma once

// Operators on polylines, and on polygons as closed curves.

#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>
#include <kiln/ops/arrange.hpp>

namespace kiln {

struct FilletOptions {
  Selection group{};  ///< Points.
  float radius = 0.1F;
  int segments = 4;  ///< In each arc.
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Replaces corners by arcs that are tangent to both their edges. Where an edge is too short, the
/// arcs at its ends shrink until they just meet. A corner whose point other primitives have too
/// stays.
KILN_API Made fillet(Detail& detail, const FilletOptions& options = {});

struct CarveOptions {
  Selection group{};  ///< Primitives.
  float from = 0;
  std::optional<float> to{};  ///< Unset, it is the end.
  bool by_length = false;  ///< The two are in model units, and not shares of each curve's length.
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Replaces each curve by the polyline between two places along it. One of which nothing is left
/// goes.
KILN_API Made carve(Detail& detail, const CarveOptions& options = {});

struct EdgesToLinesOptions {
  Selection group{};  ///< Edges.
  bool keep_primitives = false;
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Makes a polyline of two corners for each edge, once however many faces have it, on the same
/// points.
KILN_API Made edges_to_lines(Detail& detail, const EdgesToLinesOptions& options = {});

struct JoinOptions {
  Selection group{};  ///< Polylines.
  std::optional<float>
      distance{};     ///< How near two ends must be. Unset, 1e-5 of the selection's size.
  bool open = false;  ///< A loop stays a polyline, and does not become a polygon.
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Joins polylines wherever just two ends meet, reversing them as need be. Each result has the
/// primitive attributes of its first part.
KILN_API Made join(Detail& detail, const JoinOptions& options = {});

struct LoftOptions {
  Selection group{};  ///< The sections, in order: all polygons or all polylines.
  bool open = false;  ///< Leave out the caps.
  bool loop = false;  ///< Also join the last section to the first.
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Replaces sections by a surface through their points, of quads, and of triangles where their
/// counts differ. Each is turned to match the one before. `uv` runs 0 to 1 round and along it.
/// Throws `invalid_argument` for fewer than two sections, or a mix of the two kinds.
KILN_API Made loft(Detail& detail, const LoftOptions& options = {});

}  // namespace kiln
