#pragma once

#include "uv/charts/examine.hpp"

namespace kiln::impl {

struct Charts {
  std::vector<Chart> all;
  std::size_t cuts = 0;  ///< Beyond those that the Cloth began with.
};

/// Cuts the Cloth until every piece of it is a Chart.
Charts cut_into_charts(Cloth& cloth, const UnwrapOptions& options, const Progress& progress);

}  // namespace kiln::impl
