#pragma once

#include <kiln/ops/bevel.hpp>

#include "geo/edit.hpp"
#include "ops/bevel/fans.hpp"

namespace kiln::impl::bevelling {

struct FacePlan {
  Edit edit;
  std::size_t old_faces =
      0;  ///< So many primitives stand for `fans.faces`; strips and patches follow.
};

FacePlan plan_faces(const Store& store, const Fans& fans, const BevelOptions& options);

}  // namespace kiln::impl::bevelling
