#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <kiln/geo/detail.hpp>

#include "base/geometry.hpp"

namespace kiln::impl {

/// Rows and columns of faces over the UV square. Columns advance with u and rows with v, and the
/// front is the side from which v is a left turn from u.
struct Lattice {
  struct Sample {
    Vec3d position;
    Vec3d normal;
  };

  int rows;
  int columns;
  bool wraps_rows = false;
  bool wraps_columns = false;
  bool has_poles = false;  ///< The first and last line of points are one point each.
  std::function<Sample(std::uint32_t row, std::uint32_t column)> sample;
};

/// Makes the faces, with point normals and vertex UVs that have seams where the lattice wraps.
Detail build_lattice(const Lattice& lattice, const Limits& limits);

/// The cosine and sine at each of `steps + 1` even steps through `turns` of a circle, exact at the
/// quarter turns.
std::vector<Vec2d> circle_steps(int steps, double turns = 1);

/// Throws `limit_exceeded` unless a lattice of this size is allowed.
void check_lattice_size(int rows, int columns, const Limits& limits);

/// Throws `invalid_argument` unless the value is finite and above 0.
void require_positive(float value, std::string_view option);

}  // namespace kiln::impl
