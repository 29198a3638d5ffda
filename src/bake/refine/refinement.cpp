// Writes a refined mesh down as an Edit. Each new corner takes its values from the old triangle, or
// the old edge, on which it lies.

#include <map>

#include "bake/refine/refine.hpp"
#include "base/assert.hpp"
#include "geo/edit/edit_builder.hpp"

namespace kiln::impl {
namespace {

class RefinementWriter {
 public:
  RefinementWriter(const WorkMesh& mesh, const Surface& surface)
      : mesh_(mesh),
        surface_(surface),
        store_(store_of(surface.detail)),
        packed_(surface.packed()),
        builder_(store_) {}

  Refinement run() && {
    const auto& owners = packed_.triangles.primitives;
    std::vector<bool> is_kept(owners.size());
    for (const WorkMesh::Face& face : mesh_.faces) {
      if (face.original != no_slot) is_kept[face.original] = true;
    }
    std::vector<bool> is_replaced(store_.primitives.slots);
    for (std::size_t triangle = 0; triangle < owners.size(); ++triangle) {
      if (is_kept[triangle] || is_replaced[owners[triangle]]) continue;
      is_replaced[owners[triangle]] = true;
      builder_.edit.removed_primitives.push_back(owners[triangle]);
    }

    // In the order of the triangles that they come from, which keeps neighbours together.
    std::vector<std::pair<std::uint32_t, const WorkMesh::Face*>> faces;
    for (const WorkMesh::Face& face : mesh_.faces) {
      if (face.is_alive() && (face.original == no_slot || is_replaced[owners[face.original]]))
        faces.emplace_back(source_of(face), &face);
    }
    std::ranges::sort(faces);
    for (const auto& [source, face] : faces) {
      for (std::size_t corner = 0; corner < 3; ++corner) {
        if (face->original != no_slot) {
          builder_.add_corner(packed_.triangle_vertices[source][corner]);
        } else {
          add_corner(mesh_.regions[face->region], source, face->vertices[corner]);
        }
        values_.push_back(mesh_.values[face->nodes[corner]]);
      }
      builder_.end_primitive(owners[source]);
    }
    return {std::move(builder_.edit), std::move(values_)};
  }

 private:
  /// The region's triangle in which a position lies, with its corners' weights there.
  std::pair<std::uint32_t, Vec3> locate(const CoplanarRegion& region, const Vec3d& position) const {
    std::pair<std::uint32_t, Vec3> best(region.triangles[0], Vec3::UnitX());
    float deepest = -unlimited;
    for (const std::uint32_t triangle : region.triangles) {
      std::array<Vec2d, 3> corners;
      for (std::size_t i = 0; i < 3; ++i)
        corners[i] =
            region.axes * (mesh_.vertices[surface_.vertices_of(triangle)[i]].position - position);
      const Weigher weigher(corners);
      const float depth = weigher(Vec2::Zero()).minCoeff();
      if (weigher.gradients().isZero(0) || depth <= deepest) continue;
      deepest = depth;
      best = {triangle, weigher.within(Vec2::Zero())};
    }
    return best;
  }

  std::uint32_t source_of(const WorkMesh::Face& face) const {
    if (face.original != no_slot) return face.original;
    Vec3d middle = Vec3d::Zero();
    for (const std::uint32_t vertex : face.vertices) middle += mesh_.vertices[vertex].position / 3;
    return locate(mesh_.regions[face.region], middle).first;
  }

  /// A vertex of the Detail at one of the region's places; that of the given triangle if it has
  /// one.
  std::uint32_t old_corner(const CoplanarRegion& region, std::uint32_t first,
                           std::uint32_t place) const {
    std::uint32_t found = no_slot;
    for (const std::uint32_t triangle : region.triangles) {
      for (std::size_t i = 0; i < 3; ++i) {
        const bool is_there = surface_.places[surface_.vertices_of(triangle)[i]] == place;
        if (is_there && (found == no_slot || triangle == first))
          found = packed_.triangle_vertices[triangle][i];
      }
    }
    KILN_ASSERT(found != no_slot);
    return found;
  }

  void add_corner(const CoplanarRegion& region, std::uint32_t source, std::uint32_t vertex) {
    const WorkMesh::Vertex& own = mesh_.vertices[vertex];
    if (!own.is_new) return builder_.add_corner(old_corner(region, source, vertex));

    // Faces whose points were apart along an edge keep new points of their own there.
    Triangle key{vertex, no_slot, no_slot};
    Blended sources;
    if (own.line[0] != no_slot) {
      const std::uint32_t from = old_corner(region, source, own.line[0]);
      const std::uint32_t to = old_corner(region, source, own.line[1]);
      const Vec3d& start = mesh_.vertices[own.line[0]].position;
      const auto share = static_cast<float>((own.position - start).norm() /
                                            (mesh_.vertices[own.line[1]].position - start).norm());
      sources = {{from, 1 - share}, {to, share}};
      key = {vertex, store_.vertex_points[from], store_.vertex_points[to]};
    } else {
      const auto [triangle, weights] = locate(region, own.position);
      const Triangle& corners = packed_.triangle_vertices[triangle];
      sources = {{corners[0], weights[0]}, {corners[1], weights[1]}, {corners[2], weights[2]}};
    }
    const auto [entry, is_new] = points_.try_emplace(key);
    if (is_new) entry->second = builder_.add_point_like(own.position.cast<float>(), sources);
    builder_.add_corner(entry->second, sources);
  }

  const WorkMesh& mesh_;
  const Surface& surface_;
  const Store& store_;
  const Packed& packed_;
  EditBuilder builder_;
  Array<Vec4> values_;
  std::map<Triangle, std::uint32_t> points_;
};

}  // namespace

Refinement refinement_of(const WorkMesh& mesh, const Surface& surface) {
  return RefinementWriter(mesh, surface).run();
}

}  // namespace kiln::impl
