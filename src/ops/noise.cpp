#include "base/noise.hpp"

#include <array>

#include <kiln/ops/deform.hpp>

#include "base/simd.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln {
namespace impl {
namespace {

constexpr std::size_t noise_lanes = 256;
using NoiseLanes = std::array<float, noise_lanes>;

KILN_VECTORISED
void add_octave(const std::array<NoiseLanes, 3>& __restrict places, float frequency,
                float amplitude, std::uint32_t seed, NoiseLanes& __restrict heights) {
  for (std::size_t i = 0; i < noise_lanes; ++i) {
    heights[i] += amplitude * gradient_noise({places[0][i] * frequency, places[1][i] * frequency,
                                              places[2][i] * frequency},
                                             seed);
  }
}

}  // namespace
}  // namespace impl

void noise(Detail& detail, const NoiseOptions& options) {
  using namespace impl;
  require_finite(options.amplitude, "amplitude");
  require_positive(options.frequency, "frequency");
  require(options.octaves >= 1 && options.octaves <= 16, "octaves", "1 to 16", options.octaves);
  require(options.roughness >= 0 && options.roughness <= 1, "roughness", "0 to 1",
          options.roughness);
  const Vec3 direction =
      direction_of(options.direction.value_or(Vec3::UnitY()), "direction").cast<float>();
  Store& store = store_of(detail);
  const Selected points(store, options.group, Domain::point);
  const Attribute* own = store.points.find("N");
  const bool has_normals = own && own->info.type == type_of<Vec3>;
  const Array<Vec3> smooth =
      options.direction || has_normals ? Array<Vec3>() : point_normals(store, points);
  const auto direction_at = [&](std::uint32_t i) -> const Vec3& {
    if (options.direction) return direction;
    return has_normals ? own->data<Vec3>()[points[i]] : smooth[i];
  };
  float total = 0;
  for (int octave = 0; octave < options.octaves; ++octave) total = 1 + total * options.roughness;

  Vec3* positions = edit_positions(store, points);
  parallel_chunks(points.size(), noise_lanes, [&](std::uint32_t begin, std::uint32_t end) {
    std::array<NoiseLanes, 3> places{};
    NoiseLanes heights{};
    for (std::uint32_t i = begin; i < end; ++i) {
      for (int axis = 0; axis < 3; ++axis) places[axis][i - begin] = positions[points[i]][axis];
    }
    float amplitude = options.amplitude / total;
    for (int octave = 0; octave < options.octaves; ++octave, amplitude *= options.roughness) {
      add_octave(places, std::ldexp(options.frequency, octave), amplitude,
                 options.seed * 16 + octave, heights);
    }
    for (std::uint32_t i = begin; i < end; ++i)
      positions[points[i]] += heights[i - begin] * direction_at(i);
  });
  refresh_normals_around(store, points);
}

}  // namespace kiln
