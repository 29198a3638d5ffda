#pragma once

#include "bake/sampling/samples.hpp"
#include "bake/texels/atlas.hpp"
#include "bake/tracer.hpp"

namespace kiln::impl {

/// One image while it is being baked, row by row from the top.
struct TexelGrid {
  explicit TexelGrid(int side)
      : size(side),
        values(static_cast<std::size_t>(side) * side, missing_value()),
        islands(values.size(), no_slot) {}

  std::size_t at(int x, int y) const { return static_cast<std::size_t>(y) * size + x; }
  bool has(int x, int y) const { return x >= 0 && y >= 0 && x < size && y < size; }

  int size;
  std::vector<Vec4> values;      ///< Missing in a gutter, or where the surface is buried.
  Array<std::uint32_t> islands;  ///< The one that lies there, or `no_slot`.
  // These are empty unless it is to be filtered.
  Array<float> variances;   ///< Of all but the sharp part.
  Array<Vec4> sharp_parts;  ///< Of light, with their variance last.
};

/// How a texel is sampled: at some of the places of a square grid in it.
struct TexelPattern {
  int grid;
  int sites;  ///< All of them, or else 1 or 2 of 4.
};

/// How much of a Canvas was sampled, in the places of that grid.
struct Tallies {
  void operator+=(const Tallies& more) {
    covered += more.covered;
    overlapped += more.overlapped;
    sites += more.sites;
    missed += more.missed;
  }

  double covered = 0;
  double overlapped = 0;
  double sites = 0;
  double missed = 0;  ///< Sites that found nothing on another model.
};

/// Reads the texels of the triangles for which `is_due`, and leaves the others as they are.
Tallies sample_texels(const Atlas& atlas, const Canvas& canvas, TexelPattern pattern,
                      const std::function<bool(std::uint32_t triangle)>& is_due, const Tracer& read,
                      TexelGrid& texels, const Progress& progress);

/// Takes the noise out within each island, and frees what measured it.
void filter_texels(TexelGrid& texels, const Progress& progress);

/// What becomes of an island that has no value at all. A buried one is never seen, and any value
/// will do. One that found nothing to measure stays missing, with its gutter.
enum class EmptyIslands : std::uint8_t { filled, left };

/// Gives each texel that is missing the value of the nearest that is not: first from its own
/// island, and then from any. So a chart's gutter reaches half way to the next, for mipmaps to draw
/// on.
void fill_gutters(TexelGrid& texels, EmptyIslands empty);

/// The share of the texels at the edges of islands that have another island's beside them.
double share_crowded(const TexelGrid& texels);

/// Changes the texels along each seam of a smooth surface as little as will make its two sides read
/// alike.
void stitch_seams(const Atlas& atlas, const Canvas& canvas, TexelGrid& texels);

}  // namespace kiln::impl
