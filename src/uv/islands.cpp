#include "uv/islands.hpp"

#include "base/disjoint_sets.hpp"
#include "spatial/predicates.hpp"

namespace kiln::impl {

Islands::Islands(const Store& store, const Selected& primitives, std::string_view attribute)
    : uvs(read_uvs(store, attribute)), mesh(store, primitives), numbers(mesh.face_count()) {
  DisjointSets joined(mesh.face_count());
  for (std::uint32_t face = 0; face < mesh.face_count(); ++face) {
    mesh.for_each_neighbour(face, [&](std::uint32_t side, std::uint32_t other) {
      if (other < face && !is_seam(side)) joined.join(face, other);
    });
  }
  for (std::uint32_t face = 0; face < mesh.face_count(); ++face) {
    const std::uint32_t first = joined.find(face);
    numbers[face] = first == face ? static_cast<std::uint32_t>(count++) : numbers[first];
  }
}

double Islands::area(std::uint32_t triangle) const {
  const auto [a, b, c] = corners(triangle);
  return signed_area(a, b, c) / 2;
}

}  // namespace kiln::impl
