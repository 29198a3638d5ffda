#pragma once

#include <cstdint>

namespace kiln::impl {

/// A number in [0, 1) that depends only on the seed, the element and a stream, never on the order
/// of work. The mix is SplitMix64's (Steele, Lea and Flood, 2014).
constexpr float random_unit(std::uint32_t seed, std::uint32_t element, std::uint32_t stream = 0) {
  std::uint64_t bits = ((std::uint64_t{seed} << 32 | element) + 1) * 0x9E3779B97F4A7C15 +
                       stream * 0xD1B54A32D192ED03;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return static_cast<float>(bits >> 40) * 0x1p-24F;
}

}  // namespace kiln::impl
