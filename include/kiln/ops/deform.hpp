#pragma once

// Operators that move points and leave the topology alone. Normals follow the surface.

#include <cstdint>
#include <optional>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

enum class Axis : std::uint8_t { x, y, z };

struct NoiseOptions {
  Selection group{};  ///< Points.
  float amplitude = 0.1F;
  float frequency = 2;
  int octaves = 1;         ///< 1 to 16, each at twice the frequency of the last.
  float roughness = 0.5F;  ///< The share of its amplitude that each octave leaves the next.
  std::uint32_t seed = 0;
  std::optional<Vec3> direction{};  ///< Unset, it is the point's `N`, or else its smooth normal.

  KILN_API void describe(OptionList& list);
};

/// Displaces by fractal gradient noise, by no more than about the amplitude.
KILN_API void noise(Detail& detail, const NoiseOptions& options = {});

// The next three work over the selection's extent along an axis, from its low end, about the line
// through the middle of its bounds.

struct TwistOptions {
  Selection group{};  ///< Points.
  float degrees = 90;
  Axis axis = Axis::y;

  KILN_API void describe(OptionList& list);
};

/// Turns each cross-section about the line, by the whole angle at the high end.
KILN_API void twist(Detail& detail, const TwistOptions& options = {});

struct BendOptions {
  Selection group{};  ///< Points.
  float degrees = 90;
  Axis axis = Axis::y;
  Axis toward = Axis::x;

  KILN_API void describe(OptionList& list);
};

/// Bends the middle line into an arc of the same length.
KILN_API void bend(Detail& detail, const BendOptions& options = {});

struct TaperOptions {
  Selection group{};   ///< Points.
  float scale = 0.5F;  ///< Of the cross-section at the high end; at least 0.
  Axis axis = Axis::y;

  KILN_API void describe(OptionList& list);
};

/// Scales each cross-section, evenly from 1 at the low end.
KILN_API void taper(Detail& detail, const TaperOptions& options = {});

}  // namespace kiln
