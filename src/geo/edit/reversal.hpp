#pragma once

#include <cstdint>
#include <span>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// `Detail::reverse` for each, as one edit, so that the faces round a pole do not each pay for all.
void reverse_primitives(Store& store, std::span<const std::uint32_t> primitives);

}  // namespace kiln::impl
