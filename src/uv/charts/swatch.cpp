#include "uv/charts/swatch.hpp"

#include "base/disjoint_sets.hpp"

namespace kiln::impl {
namespace {

void find_wedges(Swatch& swatch) {
  const TriangleMesh& mesh = swatch.cloth.mesh;
  const auto sides = static_cast<std::uint32_t>(3 * swatch.sources.size());
  const auto corner_of = [&](std::uint32_t mesh_side) -> std::uint32_t& {
    return swatch.cloth.vertex_numbers[mesh.vertices[mesh_side]];
  };
  for (std::uint32_t side = 0; side < sides; ++side) corner_of(swatch.mesh_side(side)) = side;

  DisjointSets joined(sides);
  for (std::uint32_t side = 0; side < sides; ++side) {
    const std::uint32_t own = swatch.mesh_side(side);
    if (mesh.twins[own] != no_slot)
      joined.join(corner_of(own), corner_of(next_side(mesh.twins[own])));
  }
  std::vector<std::uint32_t> wedges(sides, no_slot);
  swatch.triangles.resize(swatch.sources.size());
  for (std::uint32_t side = 0; side < sides; ++side) {
    std::uint32_t& wedge = wedges[joined.find(corner_of(swatch.mesh_side(side)))];
    if (wedge == no_slot) {
      wedge = static_cast<std::uint32_t>(swatch.places.size());
      swatch.places.push_back(mesh.position(swatch.mesh_side(side)));
    }
    swatch.triangles[side / 3][side % 3] = wedge;
  }
}

/// A wedge is a fan of corners, so at most one open side leaves it.
void trace_loops(Swatch& swatch) {
  std::vector<std::uint32_t> leaving(swatch.wedge_count(), no_slot);
  for (std::uint32_t side = 0; side < 3 * swatch.triangles.size(); ++side) {
    if (swatch.cloth.mesh.twins[swatch.mesh_side(side)] == no_slot)
      leaving[swatch.start_of(side)] = side;
  }
  swatch.wedge_loops.assign(swatch.wedge_count(), no_slot);
  for (std::uint32_t first = 0; first < leaving.size(); ++first) {
    if (leaving[first] == no_slot || !swatch.is_inner(first)) continue;
    std::vector<std::uint32_t>& loop = swatch.loops.emplace_back();
    for (std::uint32_t wedge = first; swatch.is_inner(wedge); wedge = swatch.end_of(loop.back())) {
      KILN_ASSERT(leaving[wedge] != no_slot);
      swatch.wedge_loops[wedge] = static_cast<std::uint32_t>(swatch.loops.size() - 1);
      loop.push_back(leaving[wedge]);
    }
  }
}

}  // namespace

Swatch::Swatch(Cloth& whole, const FaceList& own_faces) : cloth(whole), faces(own_faces) {
  double surface = 0;
  for (const std::uint32_t face : faces) {
    cloth.mesh.for_each_triangle(face, [&](std::uint32_t triangle) {
      cloth.triangle_numbers[triangle] = static_cast<std::uint32_t>(sources.size());
      sources.push_back(triangle);
    });
    facing += cloth.fronts[face];
    surface += cloth.areas[face];
    area += cloth.areas[face] * cloth.densities[face] * cloth.densities[face];
    has_one_density = has_one_density && cloth.densities[face] == cloth.densities[faces[0]];
  }
  if (surface > 0) facing /= surface;
  find_wedges(*this);
  trace_loops(*this);
}

// By Euler's formula: with each loop capped, it would be a sphere.
bool Swatch::is_planar_in_kind() const {
  std::size_t open_sides = 0;
  for (const auto& loop : loops) open_sides += loop.size();
  const std::size_t edges = (3 * triangles.size() + open_sides) / 2;
  return !loops.empty() && wedge_count() + triangles.size() + loops.size() == edges + 2;
}

}  // namespace kiln::impl
