#pragma once

#include "uv/packing/silhouette.hpp"

namespace kiln::impl {

/// Takes a chart's own coordinates to others.
struct Pose {
  Complex operator()(Complex place) const { return place * turn + shift; }

  Complex turn;  ///< With the scale.
  Complex shift;
};

/// The cells of a grid that a chart touches, with a margin round it, as runs along the rows.
struct Stencil {
  struct Run {
    int row;
    int begin;
    int end;
  };

  /// `turn` scales to cells. The margin is in cells, along both axes.
  Stencil(const Silhouette& silhouette, Complex turn, double margin);
  /// The same, turned half way round.
  Stencil upside_down() const;

  Pose pose;  ///< Into its own cells.
  int width;
  int height;
  /// Any few in a row are far apart, so that a place where it does not fit is soon found out.
  std::vector<Run> runs;
  double middle = 0;  ///< The mean height of its cells.
};

}  // namespace kiln::impl
