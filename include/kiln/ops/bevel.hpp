#pragma once

#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/ops/arrange.hpp>

namespace kiln {

struct BevelOptions {
  Selection group{};       ///< Edges, or with `at_points`, points.
  bool at_points = false;  ///< Cut off corners, and leave the edges sharp.
  /// Take only edges sharper than this, or points on such an edge. Unset, it is 30 without a
  /// `group`, and else 0, which takes all.
  std::optional<float> angle_degrees{};
  float width = 0.1F;   ///< How far each face draws back from the edge or point.
  int segments = 1;     ///< Faces across the bevel; 1 to 64.
  float roundness = 1;  ///< From 0, a flat chamfer, to 1, an arc that is tangent to both faces.
  /// The old faces stay flat-shaded and the bevels blend between them, as `N` on vertices. With
  /// this, that is so even if there was no `N`.
  bool weighted_normals = false;
  std::string new_group{};
  Progress progress{};
  /// Recompute `N` as other operators do, which bends the old faces' shading.
  bool plain_normals = false;

  KILN_API void describe(OptionList& list);
};

/// Replaces edges by strips of faces, and closes the corners at which they meet. Returns the new
/// points, and the strips and corner faces. Edges that do not lie between two polygons are left.
///
/// Points of a fine mesh that are within the width are taken in. The width shrinks at each point
/// where a face would fold or cross itself. New faces take their attributes from the surface that
/// they replace, and keep its UV seams. The time follows the selection, and for one polygon the
/// square of its corners.
KILN_API Made bevel(Detail& detail, const BevelOptions& options = {});

}  // namespace kiln
