#pragma once

// Laying a surface out for textures; docs/textures.md explains. Each operator runs in parallel,
// gives the same bytes at any thread count, and changes nothing if it fails or is cancelled. They
// write texture coordinates to vertices, and leave points and polygons as they are.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

struct UnwrapOptions {
  Selection group{};  ///< Polygons. They get the whole square, and the others keep what they have.
  std::string attribute = "uv";
  int size = 1024;  ///< Of the texture, in texels.
  int padding = 2;  ///< The fewest texels between two charts. Half of it is left at the edges.
  /// No chart's mean stretch, of area or of angles, is more than this. Most have far less.
  float max_stretch = 1.12F;
  Selection seams{};        ///< Edges that must be cut; none if it is not set.
  bool only_seams = false;  ///< Cut no others, unless a chart would fold or overlap.
  std::string density{};    ///< A number, by which each face's texels per unit are multiplied.
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

struct UvResult {
  std::size_t charts = 0;
  std::size_t pages = 0;
  float coverage = 0;  ///< The share of the pages that polygons cover.
  float texels_per_unit = 0;
  std::size_t forced_cuts = 0;  ///< Those that had to be made despite `only_seams`.
  std::size_t misshapen = 0;    ///< Polygons that cross themselves, and were laid out as circles.
};

/// Cuts the polygons into charts, flattens those, and packs them into the square from 0 to 1. No
/// triangle is flipped and none overlap. Throws `invalid_argument` if the charts are too many for
/// the size, or the density is not above 0; `not_found`; or `type_mismatch`.
KILN_API UvResult unwrap(Detail& detail, const UnwrapOptions& options = {});

enum class ChartTurn : std::uint8_t {
  any,  ///< To any angle, but a chart with a square outline ends square to the axes.
  quarters,
  none,
};

struct PackUvOptions {
  Selection group{};  ///< Polygons.
  std::string attribute = "uv";
  int size = 1024;  ///< As for `unwrap`, as is the next.
  int padding = 2;
  ChartTurn turn = ChartTurn::any;
  bool even = false;  ///< Give all charts one density. Else they keep their sizes to each other.
  /// Set, each chart gets this density, on as many pages as that takes. Page i is the square that
  /// starts at (i % 10, i / 10), as UDIM tile 1001 + i does.
  std::optional<float> texels_per_unit{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Packs the charts that there are, by their shapes. It never cuts, bends or mirrors one. Throws as
/// `unwrap` does, and `invalid_argument` if a chart is larger than a page.
KILN_API UvResult pack_uv(Detail& detail, const PackUvOptions& options = {});

/// A stretch is a mean that is weighted by area, and 1 is perfect.
struct UvSummary {
  std::size_t charts = 0;
  double coverage = 0;  ///< The area of the triangles, where the square from 0 to 1 has 1.
  /// A triangle's share of the layout over its share of the surface, or the inverse if greater.
  double area_stretch = 1;
  double angle_stretch = 1;  ///< How much more a triangle is stretched one way than the other.
  double seam_length = 0;    ///< On the surface, without its own borders.
  std::size_t flipped = 0;   ///< Triangles that are mirrored.
  double overlap = 0;        ///< The share of what is covered that is covered twice, by sampling.
};

/// Measures one set of texture coordinates on the Detail's own polygons. Throws `not_found` or
/// `type_mismatch`.
KILN_API UvSummary summarise_uv(const Detail& detail, const std::string& attribute = "uv");

}  // namespace kiln
