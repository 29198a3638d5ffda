#pragma once

// From flat outlines to other outlines and to roofs; docs/solids.md explains. Each changes nothing
// if it fails or is cancelled.

#include <cstdint>
#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/ops/arrange.hpp>

namespace kiln {

enum class OffsetJoin : std::uint8_t { mitre, round, square };

struct OffsetOptions {
  Selection group{};      ///< Primitives.
  float distance = 0.1F;  ///< Below 0, polygons shrink. A polyline gets this on each side.
  OffsetJoin join = OffsetJoin::mitre;
  int segments = 8;  ///< Of a round join, in a quarter turn.
  /// What the outlines are seen along. Unset, it is that of their plane, or +Y if they have none.
  std::optional<Vec3> normal{};
  std::string new_group{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Replaces the primitives by polygons that cover all within a distance of them. Each new corner
/// has the height and the attributes of the nearest old place.
KILN_API Made offset(Detail& detail, const OffsetOptions& options = {});

struct RoofOptions {
  Selection group{};  ///< Flat polygons. Those that share edges have one roof.
  float pitch_degrees = 35;
  Selection gable{};  ///< Edges that rise straight up; none if it is not set.
  float overhang = 0;
  std::optional<float> height{};  ///< At which it is cut flat.
  std::string new_group{};        ///< For the slopes.
  std::string gable_group{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Replaces the polygons by a hip roof on their front, with a flat face for each edge. A solid that
/// was closed stays so. `uv` runs along the eaves and up the slope, in model units. Throws
/// `invalid_argument` for a footprint that is not flat or that crosses itself.
KILN_API Made roof(Detail& detail, const RoofOptions& options = {});

}  // namespace kiln
