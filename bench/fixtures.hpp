#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <kiln/geo/detail.hpp>

#include "rows.hpp"

namespace kiln::bench {

/// How many times larger than usual every scene is. It is set before any is made.
int& scale();
/// The side of a scene that has that many times the elements.
int scaled(int side, int dimensions = 2);

/// A new torus of 1000 x 1000 quads with point normals and corner UVs, and no adjacency yet.
Detail torus_1m();

/// The same as plain arrays, for peers.
struct FlatMesh {
  std::vector<Vec3> positions;
  std::vector<Vec3> normals;
  std::vector<Vec2> uvs;
  std::vector<std::array<std::uint32_t, 4>> quads;
};
const FlatMesh& flat_torus_1m();

/// The sum of the sizes of all components, which stands for a list of values in any order.
template <class Vectors>
double magnitude_of(const Vectors& vectors) {
  double sum = 0;
  for (const auto& vector : vectors) sum += vector.template cast<double>().cwiseAbs().sum();
  return sum;
}

/// Its count of points and primitives, and the magnitude of its positions.
Outcome outcome_of(const Detail& mesh);

/// Half of the quads' numbers, in random order.
const std::vector<std::uint32_t>& random_half();

/// A stand-in for a scan, made here so that anyone can run it: a closed surface of 100,352
/// triangles with lumps at three scales.
Detail lumpy_scan();

/// The scan with no attribute but `P`, or a copy of that which is turned and moved to cross it.
Detail boolean_input(bool is_second);

/// A ball that takes a small bite out of torus1M.
Detail small_cutter();

/// Two hundred balls that each take a bite out of the first `boolean_input`.
std::vector<Detail> chain_of_cutters();

double resident_bytes();

/// What torus1M adds to resident memory, in bytes a quad.
double bytes_per_quad(bool with_adjacency);

}  // namespace kiln::bench
