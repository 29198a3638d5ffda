#pragma once

// Generators of one polygon or polyline. They throw `invalid_argument` for a size or count out of
// range, and `limit_exceeded`.

#include <vector>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/detail.hpp>

namespace kiln {

struct CircleOptions {
  float radius = 0.5F;
  int segments = 32;
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A polygon in the XZ plane that faces up, with `N` and `uv`.
KILN_API Detail circle(const CircleOptions& options = {});

struct ArcOptions {
  float radius = 0.5F;
  float start_degrees = 0;  ///< From +X, counter-clockwise as seen from above.
  float end_degrees = 180;
  int segments = 16;
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A polyline in the XZ plane.
KILN_API Detail arc(const ArcOptions& options = {});

struct LineOptions {
  Vec3 from = Vec3::Zero();
  Vec3 to = Vec3::UnitY();
  int segments = 1;
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

KILN_API Detail line(const LineOptions& options = {});

struct HelixOptions {
  float radius = 0.5F;
  float height = 1;
  float turns = 3;  ///< Counter-clockwise as seen from above if positive.
  int segments = 96;
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A polyline that starts on +X and rises round the Y axis.
KILN_API Detail helix(const HelixOptions& options = {});

struct OutlineOptions {
  std::vector<Vec3> points{};
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// One primitive through the points, with no attribute but `P`.
KILN_API Detail polygon(const OutlineOptions& options);
KILN_API Detail polyline(const OutlineOptions& options);

}  // namespace kiln
