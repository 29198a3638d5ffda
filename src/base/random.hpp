#pragma once

#include <cstdint>

namespace kiln::impl {

/// SplitMix64's mix (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  return (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
}

/// A number in [0, 1) that depends only on the seed, the element and a stream, never on the order
/// of work.
constexpr float random_unit(std::uint32_t seed, std::uint32_t element, std::uint32_t stream = 0) {
  const std::uint64_t key = ((std::uint64_t{seed} << 32 | element) + 1) * 0x9E3779B97F4A7C15 +
                            stream * 0xD1B54A32D192ED03;
  return static_cast<float>(mix_bits(key) >> 40) * 0x1p-24F;
}

}  // namespace kiln::impl
