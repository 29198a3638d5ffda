#pragma once

#include <array>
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
  std::array<bool, 2> poles{};  ///< Whether the first and the last line of points are one point.
  std::function<Sample(std::uint32_t row, std::uint32_t column)> sample;
};

/// Makes the faces, with point normals and vertex UVs that have seams where the lattice wraps.
Detail build_lattice(const Lattice& lattice, const Limits& limits);

/// Throws `limit_exceeded` unless a lattice of this size is allowed.
void check_lattice_size(int rows, int columns, const Limits& limits);

}  // namespace kiln::impl
