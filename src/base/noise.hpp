#pragma once

#include <cstdint>

#include "base/float3.hpp"

namespace kiln::impl {

/// Gradient noise from -1 to 1, after Perlin (2002), with features about one unit across. It has no
/// tables and no branches, so that a loop over it vectorises.
inline float gradient_noise(Float3 p, std::uint32_t seed) {
  struct Along {
    std::uint32_t hash;
    std::uint32_t step;
    float offset;
    float fade;
  };
  const auto split = [](float x, std::uint32_t step) {
    const float low = x > -1e9F ? x : -1e9F;
    const float bounded = low < 1e9F ? low : 1e9F;
    const auto whole = static_cast<std::int32_t>(bounded);
    const std::int32_t cell = whole - (static_cast<float>(whole) > bounded ? 1 : 0);
    const float t = bounded - static_cast<float>(cell);
    return Along{static_cast<std::uint32_t>(cell) * step, step, t,
                 t * t * t * (t * (t * 6 - 15) + 10)};
  };
  // Noise is zero on its lattice, which the shift keeps away from the round numbers that models
  // use.
  const Along x = split(p.x + 0.371F, 0x9E3779B1);
  const Along y = split(p.y + 0.613F, 0x85EBCA77);
  const Along z = split(p.z + 0.229F, 0xC2B2AE3D);
  const auto slope = [&](std::uint32_t i, std::uint32_t j, std::uint32_t k) {
    std::uint32_t bits =
        ((x.hash + i * x.step) ^ (y.hash + j * y.step) ^ (z.hash + k * z.step)) + seed * 0x27D4EB2F;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6D;
    bits = (bits ^ bits >> 13) * 0x297A2D39;
    const auto part = [&](int shift) {
      return static_cast<float>(static_cast<std::int32_t>(bits >> shift & 255)) - 127.5F;
    };
    return part(24) * (x.offset - static_cast<float>(i)) +
           part(16) * (y.offset - static_cast<float>(j)) +
           part(8) * (z.offset - static_cast<float>(k));
  };
  const auto mix = [](float a, float b, float t) { return a + t * (b - a); };
  const auto row = [&](std::uint32_t j, std::uint32_t k) {
    return mix(slope(0, j, k), slope(1, j, k), x.fade);
  };
  const float value =
      mix(mix(row(0, 0), row(1, 0), y.fade), mix(row(0, 1), row(1, 1), y.fade), z.fade) * 0.0115F;
  const float high = value < 1 ? value : 1;
  return high > -1 ? high : -1;
}

}  // namespace kiln::impl
