#pragma once

#include <functional>

#include "uv/charts/swatch.hpp"
#include "uv/packing/silhouette.hpp"

namespace kiln::impl {

/// A piece of the surface that lies flat, and covers no place twice.
struct Chart {
  FaceList faces;
  std::vector<Triangle> triangles;  ///< Of places in the layout, face by face.
  Layout layout;
  Silhouette silhouette;
  double load = 0;  ///< Its stretch, as a share of what it may have.
  bool is_misshapen = false;
};

/// A Chart, or else the cut that the Swatch needs, which must be made while the Swatch lasts.
struct Finding {
  std::optional<Chart> chart{};
  std::function<void()> cut{};
};

/// Without `may_dart`, the cut is one that divides the Swatch.
Finding examine(const Swatch& swatch, const UnwrapOptions& options, bool may_dart);

}  // namespace kiln::impl
