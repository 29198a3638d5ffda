#include "bake/refine/work_mesh.hpp"

#include <algorithm>

#include "base/assert.hpp"

namespace kiln::impl {

WorkMesh::WorkMesh(const Surface& surface, const Samples& samples, Array<Vec4> node_values)
    : regions(find_flat_regions(surface)),
      faces(surface.indices.size() / 3),
      values(std::move(node_values)) {
  for (const Vec3& position : surface.scene.snapshot().positions())
    vertices.push_back({position.cast<double>()});
  for (std::uint32_t region = 0; region < regions.size(); ++region) {
    for (const std::uint32_t triangle : regions[region].triangles) {
      Face& face = faces[triangle];
      face = {surface.vertices_of(triangle), surface.nodes_of(triangle), region, triangle};
      for (std::uint32_t& vertex : face.vertices) {
        vertex = surface.places[vertex];
        vertices[vertex].faces.push_back(triangle);
      }
    }
  }

  spots.resize(samples.all.size());
  parallel_for(samples.triangle_count(), [&](std::uint32_t i) {
    Face& face = faces[surface.triangles[i]];
    const std::array<Vec2d, 3> corners = flat_corners(face);
    for (std::uint32_t number = samples.firsts[i]; number < samples.firsts[i + 1]; ++number) {
      const Sample& sample = samples.all[number];
      const Vec2d place = corners[0] + sample.place.x() * (corners[1] - corners[0]) +
                          sample.place.y() * (corners[2] - corners[0]);
      spots[number] = {sample.value, sample.value, place.cast<float>(), sample.area, sample.noise};
      face.spots.push_back(number);
    }
  });
}

std::uint32_t WorkMesh::twin_of(const Face& face, std::size_t corner) const {
  const std::uint32_t from = face.vertices[corner];
  const std::uint32_t to = face.vertices[(corner + 1) % 3];
  // The end with fewer faces keeps the middle of a large fan from being searched each time.
  const std::uint32_t end = vertices[from].faces.size() < vertices[to].faces.size() ? from : to;
  for (const std::uint32_t number : vertices[end].faces) {
    const Face& other = faces[number];
    const std::size_t start = other.corner_at(to);
    if (other.region == face.region && start < 3 && other.vertices[(start + 1) % 3] == from)
      return number;
  }
  return no_slot;
}

std::vector<std::uint32_t> WorkMesh::faces_on_edge(std::uint32_t face, std::size_t corner) const {
  if (const std::uint32_t twin = twin_of(faces[face], corner); twin != no_slot) return {face, twin};
  const std::uint32_t from = faces[face].vertices[corner];
  const std::uint32_t to = faces[face].vertices[(corner + 1) % 3];
  const std::uint32_t end = vertices[from].faces.size() < vertices[to].faces.size() ? from : to;
  std::vector<std::uint32_t> found;
  for (const std::uint32_t number : vertices[end].faces) {
    const Face& other = faces[number];
    const std::size_t a = other.corner_at(from);
    const std::size_t b = other.corner_at(to);
    if (a == 3 || b == 3) continue;
    // The back of a two-sided sheet may have an inner edge just there, which is its own affair.
    if (twin_of(other, b == (a + 1) % 3 ? a : b) == no_slot) found.push_back(number);
  }
  return found;
}

std::array<Vec2d, 3> WorkMesh::flat_corners(const Face& face, const Centre* centre) const {
  const CoplanarRegion& region = regions[face.region];
  return {region.flat(centre ? centre->position : vertices[face.vertices[0]].position),
          region.flat(vertices[face.vertices[1]].position),
          region.flat(vertices[face.vertices[2]].position)};
}

void WorkMesh::commit(Change change) {
  ++commits;
  added_faces += change.growth();
  for (const std::uint32_t number : change.removed) {
    KILN_ASSERT(faces[number].is_alive());
    for (const std::uint32_t vertex : faces[number].vertices)
      std::erase(vertices[vertex].faces, number);
    faces[number] = {.region = no_slot, .made_at = commits};
    dead_faces.push_back(number);
  }

  if (change.centre) {
    Centre& centre = *change.centre;
    if (centre.vertex == no_slot) {
      centre.vertex = static_cast<std::uint32_t>(vertices.size());
      vertices.push_back({centre.position, true, centre.line});
      for (std::size_t i = 0; i < centre.values.size(); ++i)
        centre.nodes.push_back(static_cast<std::uint32_t>(values.size() + i));
      values.resize(values.size() + centre.values.size());
    }
    vertices[centre.vertex].position = centre.position;
    for (std::size_t i = 0; i < centre.values.size(); ++i)
      values[centre.nodes[i]] = centre.values[i];
    for (Face& face : change.added) {
      face.vertices[0] = centre.vertex;
      face.nodes[0] = centre.nodes[face.nodes[0]];
    }
  }

  for (Face& face : change.added) {
    if (dead_faces.empty()) {
      dead_faces.push_back(static_cast<std::uint32_t>(faces.size()));
      faces.emplace_back();
    }
    const std::uint32_t number = dead_faces.back();
    dead_faces.pop_back();
    for (const std::uint32_t vertex : face.vertices) vertices[vertex].faces.push_back(number);
    face.made_at = commits;
    faces[number] = std::move(face);
  }
}

void WorkMesh::refit(const FitTerms& terms) {
  Array<Triangle> nodes(faces.size());
  Samples samples{{0}, Array<Sample>(spots.size())};
  for (const Face& face : faces)
    samples.firsts.push_back(samples.firsts.back() + static_cast<std::uint32_t>(face.spots.size()));
  KILN_ASSERT(samples.firsts.back() == spots.size());
  parallel_for(faces.size(), [&](std::uint32_t number) {
    const Face& face = faces[number];
    nodes[number] = face.nodes;
    if (face.spots.empty()) return;
    const Weigher weigher(flat_corners(face));
    std::uint32_t next = samples.firsts[number];
    for (const std::uint32_t each : face.spots) {
      const Spot& spot = spots[each];
      samples.all[next++] = {spot.value, weigher.within(spot.place).tail<2>(), spot.area, 0};
    }
  });
  fit_values(nodes, samples, terms, values);
}

}  // namespace kiln::impl
