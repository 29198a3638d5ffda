#pragma once

#include <kiln/ops/bevel.hpp>

#include "geo/edit.hpp"
#include "ops/bevel/fans.hpp"

namespace kiln::impl::bevelling {

/// The edit that makes a bevel. Its first primitives take the places of `fans.faces`, and the rest
/// are strips and patches.
Edit plan_faces(const Store& store, const Fans& fans, const BevelOptions& options);

}  // namespace kiln::impl::bevelling
