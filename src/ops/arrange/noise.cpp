#include "base/noise.hpp"

#include <array>

#include <kiln/ops/deform.hpp>

#include "base/options.hpp"
#include "base/platform.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/select/queries.hpp"
#include "ops/surface/normals.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl {
namespace {

constexpr std::size_t noise_lanes = 256;
using NoiseLanes = std::array<float, noise_lanes>;

KILN_VECTORISED
void add_octave(const std::array<NoiseLanes, 3>& KILN_RESTRICT places, float frequency,
                float amplitude, std::uint32_t seed, NoiseLanes& KILN_RESTRICT heights) {
  for (std::size_t i = 0; i < noise_lanes; ++i) {
    heights[i] += amplitude * gradient_noise({places[0][i] * frequency, places[1][i] * frequency,
                                              places[2][i] * frequency},
                                             seed);
  }
}

}  // namespace
}  // namespace impl

void NoiseOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Points");
  list.add(amplitude, "amplitude", "D", "The greatest move");
  list.add(frequency, "frequency", "F", "Features in a unit of length", above_zero);
  list.add(octaves, "octaves", "N", "Layers, each twice as fine", {.range = {1, 16}});
  list.add(roughness, "roughness", "R", "The strength of each layer beside the last", zero_to_one);
  list.add(direction, "direction", "X,Y,Z", "Along the normals if not given", a_direction);
  list_seed(list, seed);
}

void noise(Detail& detail, const NoiseOptions& options) {
  using namespace impl;
  check_options(options);
  const Vec3 direction = unit_vector(options.direction.value_or(Vec3::UnitY())).cast<float>();
  Store& store = store_of(detail);
  const Selected points(store, options.group, Domain::point);
  std::optional<PointNormals> normals;
  if (!options.direction) normals.emplace(store, points);
  const auto direction_at = [&](std::uint32_t i) -> const Vec3& {
    return normals ? (*normals)[i] : direction;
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
  surface_changed(store, Change::moved, points);
}

}  // namespace kiln
