#pragma once

#include "geo/select/selected.hpp"
#include "spatial/triangle_sides.hpp"

namespace kiln::impl {

/// Some polygons as the triangles that they compile to, with the twin of each side.
///
/// Twins are found by position, so a surface is whole even where a file has split its points. An
/// edge with more than two polygons, or two that run the same way, has none.
class TriangleMesh {
 public:
  /// Polylines are left out. The Store outlives it.
  TriangleMesh(const Store& store, const Selected& selection);

  std::size_t face_count() const { return primitives.size(); }
  std::size_t triangle_count() const { return faces.size(); }
  std::uint32_t face_of(std::uint32_t side) const { return faces[side / 3]; }

  /// Where a side starts, on a copy of the surface that has an area of 1.
  Vec3d position(std::uint32_t side) const {
    const Vec3& own = store_.vertex_position(vertices[side]);
    return own.allFinite() ? Vec3d((own.cast<double>() - origin_) * (1 / unit)) : Vec3d::Zero();
  }
  Vec3d along(std::uint32_t side) const { return position(next_side(side)) - position(side); }
  /// A triangle's normal times its area.
  Vec3d area_vector(std::uint32_t triangle) const {
    return polygon_normal(
               3, [&](auto i) { return position(3 * triangle + static_cast<std::uint32_t>(i)); }) /
           2;
  }
  /// False for a diagonal, which lies inside its polygon.
  bool is_edge(std::uint32_t side) const { return is_edge_[side] != 0; }

  template <class Visit>
  void for_each_triangle(std::uint32_t face, const Visit& visit) const {
    for (std::uint32_t i = first_triangles[face]; i < first_triangles[face + 1]; ++i) visit(i);
  }
  /// Calls `visit(side, other)` for each edge that joins a face to another.
  template <class Visit>
  void for_each_neighbour(std::uint32_t face, const Visit& visit) const {
    const std::uint32_t end = 3 * first_triangles[face + 1];
    for (std::uint32_t side = 3 * first_triangles[face]; side < end; ++side) {
      if (twins[side] != no_slot && face_of(twins[side]) != face) visit(side, face_of(twins[side]));
    }
  }

  void join(std::uint32_t side, std::uint32_t twin) {
    twins[side] = twin;
    twins[twin] = side;
  }
  /// Parts an edge from its twin.
  void cut(std::uint32_t side) {
    KILN_ASSERT(is_edge(side) && twins[side] != no_slot);
    twins[twins[side]] = no_slot;
    twins[side] = no_slot;
  }

  Array<std::uint32_t> primitives;       ///< By face.
  Array<std::uint32_t> first_triangles;  ///< By face, with one more.
  Array<std::uint32_t> faces;            ///< By triangle.
  Array<std::uint32_t> vertices;         ///< By side: the slot that it starts from.
  Array<std::uint32_t> twins;            ///< By side, or `no_slot`.
  double area = 0;                       ///< In the model.
  double unit = 1;                       ///< The model's length that is 1 here.

 private:
  void triangulate();
  void find_unit();
  void find_twins();
  void pair_off(std::span<std::uint32_t> sides);

  const Store& store_;
  Vec3d origin_ = Vec3d::Zero();
  Array<std::uint8_t> is_edge_;
};

}  // namespace kiln::impl
