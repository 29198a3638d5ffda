#pragma once

#include <vector>

#include "uv/plane_map.hpp"

namespace kiln::impl {

using Segment = std::array<Complex, 2>;

/// What the packer knows of a chart.
struct Silhouette {
  Silhouette() = default;
  /// The segments wind counter-clockwise round all that it covers, in any order. If any are given
  /// as `straight`, most of those are kept square to the axes.
  explicit Silhouette(std::vector<Segment> own_segments, std::span<const Segment> straight = {});

  /// What it leaves empty of its box.
  double gaps() const { return size.real() * size.imag() - area; }

  std::vector<Segment> segments;
  double area = 0;
  double perimeter = 0;
  /// The turn that puts its straight edges along the axes, or else gives it the smallest box.
  Complex upright = 1;
  Complex size;            ///< Of its box, once it is upright.
  bool is_square = false;  ///< It has such edges, and should keep them so.
};

/// The lowest and highest corners of the box round segments that have been multiplied by `turn`.
Segment bounds_of(std::span<const Segment> segments, Complex turn);

}  // namespace kiln::impl
