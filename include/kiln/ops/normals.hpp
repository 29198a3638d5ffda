#pragma once

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/detail.hpp>

namespace kiln {

struct NormalsOptions {
  /// An edge whose faces differ by more than this stays hard. 0 to 180; 180 smooths everything.
  float cusp_degrees = 60;

  KILN_API void describe(OptionList& list);
};

struct NormalsResult {
  Domain domain;  ///< Where `N` went: on points if no point is split, else on vertices.
};

/// Replaces `N`, in every domain, by the mean of the normals of the faces that meet smoothly at
/// each corner, weighted by their angles there (Thürmer and Wüthrich, 1998), so that it does not
/// depend on how flat faces are divided. Every normal has unit length: where no face gives one, as
/// on an unused point, it is +Y. Takes linear time, in parallel.
KILN_API NormalsResult compute_normals(Detail& detail, const NormalsOptions& options = {});

}  // namespace kiln
