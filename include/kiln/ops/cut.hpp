#pragma once

// Cuts that leave the surface where it is. Attributes are blended along the edges that are cut, and
// primitives beside the selection gain corners there, so that no crack opens.

#include <cstdint>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/ops/arrange.hpp>

namespace kiln {

/// Above is the side that a plane's normal points to.
enum class ClipKeep : std::uint8_t { above, below, both };

struct ClipOptions {
  Selection group{};  ///< Primitives. All of them brings the unused points too.
  Vec3 normal = Vec3::UnitY();
  Vec3 origin = Vec3::Zero();
  ClipKeep keep = ClipKeep::above;
  bool cap = false;  ///< Close each side with flat faces. With both sides, they share no point.
  std::string above_group{};
  std::string below_group{};
  std::string cap_group{};

  KILN_API void describe(OptionList& list);
};

/// Cuts by a plane, and returns the caps. A point that only rounding keeps off the plane counts as
/// on it, and a face in the plane goes with the side that is behind it. Caps are simple polygons,
/// also round holes, with a flat `N` and a `uv` in model units; a section that is open gets none.
KILN_API Made clip(Detail& detail, const ClipOptions& options = {});

struct SliceOptions {
  Selection group{};  ///< Polygons.
  Vec3 normal = Vec3::UnitY();
  Vec3 origin = Vec3::Zero();
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Replaces polygons by the polylines in which a plane meets them. A closed one ends where it
/// starts, and runs counter-clockwise round the solid as seen from above, so `fill` can face it.
/// Where faces lie in the plane, the section is the one just below.
KILN_API Made slice(Detail& detail, const SliceOptions& options = {});

struct LoopCutOptions {
  Selection group{};  ///< Edges. The ring of quads through each is cut.
  int cuts = 1;
  /// Where the middle of the cuts lies, above 0 and below 1, from the lower-numbered point of the
  /// ring's first selected edge.
  float position = 0.5F;
  std::string new_group{};  ///< An edge group of the new loops.

  KILN_API void describe(OptionList& list);
};

/// Runs new loops of edges across rings of quads. Returns the new points and primitives.
KILN_API Made loop_cut(Detail& detail, const LoopCutOptions& options = {});

}  // namespace kiln
