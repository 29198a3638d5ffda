#pragma once

#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "geo/select/selected.hpp"
#include "snapshot/triangulator.hpp"
#include "spatial/places.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl::csg {

/// A checksum of a polygon's edges. Each adds a determinant of hashes of its two ends, which
/// changes sign with its direction, so an edge and its opposite cancel. Sums wrap round. Polygons
/// whose sums add up to 0 have no open edge, but for a chance of about one in 2^60.
template <class Position>
std::uint64_t imbalance_of(std::size_t corners, const Position& position) {
  const auto hashes = [&](std::size_t i) {
    const auto [x, y, z] = place_bits(position(i));
    const std::uint64_t first = mix_bits(mix_bits(std::uint64_t{x} << 32 | y) + z + 1);
    return std::pair(first ^ first >> 31, mix_bits(first));
  };
  std::uint64_t sum = 0;
  auto from = hashes(corners - 1);
  for (std::size_t i = 0; i < corners; ++i) {
    const auto to = hashes(i);
    sum += from.first * to.second - to.first * from.second;
    from = to;
  }
  return sum;
}

/// A triangle of a polygon.
struct Facet {
  bool operator<(const Facet& other) const {
    return std::tie(face, vertices) < std::tie(other.face, other.vertices);
  }

  std::uint32_t face;
  Triangle vertices;
};

/// Polygons that points connect.
struct Shell {
  bool is_open() const { return imbalance != 0; }
  /// Whether it is thinner than its coordinates can tell, and so has no inside or outside.
  bool is_flat() const {
    return std::abs(volume) <=
           area * 0x1p-23 * bounds.min().cwiseAbs().cwiseMax(bounds.max().cwiseAbs()).maxCoeff();
  }

  int input = 0;  ///< 0 for the first, 1 for the second.
  Box3 bounds;
  double area = 0;
  double volume = 0;  ///< Negative for a cavity.
  std::uint64_t imbalance = 0;
};

/// The polygons of both inputs, which are in one Store.
struct Operands {
  /// The second input has the primitive slots from `second` on. Throws `invalid_argument` for a
  /// position that is not finite.
  ///
  /// With `whole`, the first input is only some faces of a closed solid that has those bounds
  /// and faces outward. They count as one closed shell.
  Operands(const Store& both, std::uint32_t second, const std::optional<Box3>& whole = {});

  int input_of(std::uint32_t face) const { return face < second_start ? 0 : 1; }
  const Shell& shell_of(std::uint32_t face) const { return shells[shell_numbers[face]]; }
  Corners3 corners_of(const Facet& facet) const {
    return {store.vertex_position(facet.vertices[0]), store.vertex_position(facet.vertices[1]),
            store.vertex_position(facet.vertices[2])};
  }

  bool is_closed(int input) const;
  /// Says how many edges keep an input from being closed, and where one is.
  std::string describe_opening(int input) const;

  const Store& store;
  std::uint32_t second_start;
  Selected faces;
  std::vector<Shell> shells;
  std::optional<Box3> whole_bounds;
  std::uint64_t rim_imbalance = 0;  ///< That of the faces, if they are not the whole solid.
  // By primitive slot.
  Array<Box3> boxes;
  Array<std::uint64_t> imbalances;
  Array<std::uint32_t> shell_numbers;
};

}  // namespace kiln::impl::csg
