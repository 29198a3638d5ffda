#pragma once

// Collision on a Detail. A piece is the polygons that share a `name`. Those without one form a
// piece for each connected part, called "part0", "part1" and so on.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>
#include <kiln/ops/arrange.hpp>

namespace kiln {

struct CollideOptions {
  Selection group{};  ///< Primitives.
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// The pieces that touch, or of which one lies inside the other, by their primitives' filters.
/// Named pieces come in the order of their names, and then the parts. Instances come last: a
/// piece is those that share a `name`, or else one outermost instance, as "prototype#point".
KILN_API std::vector<std::pair<std::string, std::string>> colliding_pieces(
    const Detail& detail, const CollideOptions& options = {});

struct SelfIntersectionsOptions {
  Selection group{};  ///< Primitives.
  std::string new_group = "intersecting";
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Makes a group of the polygons that meet another, or themselves, anywhere but at shared corners
/// and edges, and returns their count. Filters play no part.
KILN_API std::size_t group_self_intersections(Detail& detail,
                                              const SelfIntersectionsOptions& options = {});

struct GroupInsideOptions {
  Selection group{};  ///< Points.
  std::string new_group = "inside";

  KILN_API void describe(OptionList& list);
};

/// Makes a group of the points in or on the closed parts of `solid`, and returns their count.
/// Throws `invalid_argument` if it has none.
KILN_API std::size_t group_inside(Detail& detail, const Detail& solid,
                                  const GroupInsideOptions& options = {});

enum class ColliderShape : std::uint8_t { box, aligned_box, sphere, capsule, hull, hulls };

struct FitCollidersOptions {
  Selection group{};  ///< Primitives.
  ColliderShape shape = ColliderShape::box;
  Progress progress{};
  // For `hulls`, which follow the hollows of a piece, and are named "piece_00" and so on.
  int max_hulls = 16;     ///< For each piece. It has fewer if more would gain little.
  int max_vertices = 64;  ///< Of each hull.
  // These go on every name, as engines want: "UCX_" in front, say.
  std::string prefix{};
  std::string suffix{};

  KILN_API void describe(OptionList& list);
};

/// Replaces each selected piece by a closed, convex mesh that holds it; a flat piece's hull is one
/// polygon. The new faces take the piece's `name`, and the other attributes of its first primitive.
KILN_API void fit_colliders(Detail& detail, const FitCollidersOptions& options = {});

struct HullOptions {
  Selection group{};  ///< Points.
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Replaces some points, and the primitives on them, by their convex hull: triangles, or one
/// polygon if they lie in a plane. Its corners keep their attributes. Throws `invalid_argument` if
/// they lie in a line.
KILN_API Made hull(Detail& detail, const HullOptions& options = {});

}  // namespace kiln
