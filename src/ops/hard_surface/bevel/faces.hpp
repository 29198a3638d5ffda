#pragma once

#include <kiln/ops/bevel.hpp>

#include "geo/edit/edit.hpp"
#include "ops/hard_surface/bevel/fans.hpp"

namespace kiln::impl::bevelling {

struct FacePlan {
  Edit edit;
  /// So many of its primitives stand for `fans.faces`. Strips and patches follow.
  std::size_t old_faces = 0;
};

FacePlan plan_faces(const Store& store, const Fans& fans, const BevelOptions& options);

}  // namespace kiln::impl::bevelling
