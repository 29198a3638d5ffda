#pragma once

#include <cstdint>

namespace kiln {

/// The slot of no element.
inline constexpr std::uint32_t no_slot = 0xFFFFFFFF;

}  // namespace kiln
