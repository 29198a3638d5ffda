#include "ops/topology/triangle_mesh.hpp"

#include <numeric>

#include "snapshot/triangulator.hpp"
#include "spatial/places.hpp"

namespace kiln::impl {

TriangleMesh::TriangleMesh(const Store& store, const Selected& selection)
    : first_triangles{0}, store_(store) {
  for (const std::uint32_t primitive : selection) {
    if (store.corners[primitive].open) continue;
    primitives.push_back(primitive);
    first_triangles.push_back(first_triangles.back() + store.corners[primitive].count() - 2);
  }
  triangulate();
  find_unit();
  find_twins();
}

void TriangleMesh::triangulate() {
  faces.resize(first_triangles.back());
  vertices.resize(3 * faces.size());
  is_edge_.resize(vertices.size());
  parallel_chunks(face_count(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    Triangulator triangulator;
    for (std::uint32_t face = begin; face < end; ++face) {
      const Corners run = store_.corners[primitives[face]];
      std::size_t triangle = first_triangles[face];
      triangulator.run(store_, run, [&](const Triangle& corners) {
        for (std::size_t i = 0; i < 3; ++i) {
          vertices[3 * triangle + i] = corners[i];
          is_edge_[3 * triangle + i] = run.next(corners[i]) == corners[(i + 1) % 3] ? 1 : 0;
        }
        faces[triangle++] = face;
      });
    }
  });
}

void TriangleMesh::find_unit() {
  if (!vertices.empty()) origin_ = position(0);
  const auto area_of = [&](std::uint32_t begin, std::uint32_t end) {
    double sum = 0;
    for (std::uint32_t triangle = begin; triangle < end; ++triangle)
      sum += area_vector(triangle).norm();
    return sum;
  };
  area = parallel_reduce(triangle_count(), 0.0, area_of, std::plus());
  if (area > 0) unit = std::sqrt(area);
}

/// Sorts the sides into bundles that run between the same two places.
void TriangleMesh::find_twins() {
  const Array<std::uint32_t> places = first_at_each_place(store_.points.slots, [&](std::size_t i) {
    return store_.points.is_alive(static_cast<std::uint32_t>(i)) ? store_.positions()[i]
                                                                 : Vec3(Vec3::Zero());
  });
  const auto ends_of = [&](std::uint32_t side) -> std::pair<std::uint32_t, std::uint32_t> {
    return std::minmax(places[store_.vertex_points[vertices[side]]],
                       places[store_.vertex_points[vertices[next_side(side)]]]);
  };

  // First by the lower place, in linear time.
  std::vector<std::uint32_t> starts(places.size() + 2);
  for (std::uint32_t side = 0; side < vertices.size(); ++side) ++starts[ends_of(side).first + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Array<std::uint32_t> sides(vertices.size());
  for (std::uint32_t side = 0; side < vertices.size(); ++side)
    sides[starts[ends_of(side).first + 1]++] = side;

  twins.assign(vertices.size(), no_slot);
  parallel_for(places.size(), [&](std::uint32_t place) {
    std::span own = std::span(sides).subspan(starts[place], starts[place + 1] - starts[place]);
    std::ranges::sort(own, {}, ends_of);
    while (!own.empty()) {
      std::size_t count = 1;
      while (count < own.size() && ends_of(own[count]) == ends_of(own[0])) ++count;
      pair_off(own.first(count));
      own = own.subspan(count);
    }
  });
}

void TriangleMesh::pair_off(std::span<std::uint32_t> sides) {
  // Case 1: two edges run opposite ways between two places, whatever their points.
  if (sides.size() == 2 && is_edge(sides[0]) && is_edge(sides[1])) {
    const Vec3d way = along(sides[0]);
    if (!way.isZero(0) && way == -along(sides[1])) return join(sides[0], sides[1]);
  }

  // Case 2: diagonals go by their vertices, and the edges of solids that touch by their points.
  const auto start_of = [&](std::uint32_t side, bool by_point) {
    return by_point ? store_.vertex_points[vertices[side]] : vertices[side];
  };
  const auto key_of = [&](std::uint32_t side) {
    const std::uint32_t from = start_of(side, is_edge(side));
    const std::uint32_t to = start_of(next_side(side), is_edge(side));
    return std::tuple(is_edge(side), std::min(from, to), std::max(from, to));
  };
  std::ranges::sort(sides, {}, key_of);
  for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
    const std::uint32_t side = sides[first];
    while (end < sides.size() && key_of(sides[end]) == key_of(side)) ++end;
    if (end - first != 2) continue;
    const std::uint32_t other = sides[first + 1];
    if (start_of(side, is_edge(side)) != start_of(other, is_edge(side))) join(side, other);
  }
}

}  // namespace kiln::impl
