#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "geo/select/selected.hpp"
#include "ray/scene.hpp"
#include "snapshot/packed.hpp"
#include "snapshot/weld.hpp"
#include "spatial/triangle_sides.hpp"

namespace kiln::impl {

/// A Detail made ready to bake: its triangles in a Scene, and the nodes that will hold values.
///
/// A node is a render vertex that stands for all those with its position and normal. So values are
/// continuous across a UV seam, even one where the points are split, and free across a hard edge.
struct Surface {
  /// Throws `type_mismatch` if `N` is not a Vec3.
  Surface(const Detail& source, const Selected& primitives, const SceneOptions& options);

  const Packed& packed() const { return Packed::of(scene.snapshot()); }
  Triangle vertices_of(std::size_t triangle) const {
    return {indices[3 * triangle], indices[3 * triangle + 1], indices[3 * triangle + 2]};
  }
  Triangle nodes_of(std::size_t triangle) const {
    const Triangle vertices = vertices_of(triangle);
    return {nodes[vertices[0]], nodes[vertices[1]], nodes[vertices[2]]};
  }
  /// The triangle's normal times its area.
  Vec3d area_vector(std::size_t triangle) const;
  /// An attribute of the Detail at a place on a triangle; components that it lacks are 0.
  Vec4 interpolate(const Attribute& attribute, std::size_t triangle, const Vec3& weights) const;

  const Detail& detail;
  bool has_normals;  ///< Without `N`, `normals` are smooth ones.
  Scene scene;       ///< Without the Detail's instances.
  double scale = 1;  ///< The length in the world of one of its units, on average.
  Affine first_placement = Affine::Identity();
  std::span<const std::uint32_t> indices;
  Array<std::uint32_t> triangles;  ///< Those to bake, which all have an area.
  double area = 0;                 ///< Of those.

  // By render vertex:
  std::span<const Vec3> normals;
  Array<std::uint32_t> places;
  Array<std::uint32_t> nodes;
  std::vector<bool> is_baked;

  Weld weld;  ///< From the Detail's corners to render vertices.
};

/// For each render vertex, the first at its position.
Array<std::uint32_t> places_of(const Snapshot& snapshot);

/// The texture coordinates that each set has, or null.
using UvSets = std::array<const Attribute*, most_uv_sets>;
UvSets uv_sets_in(const Store& store);

/// An attribute of up to four numbers, blended from three corners.
Vec4 blend_corners(const Store& store, const Attribute& attribute, const Triangle& vertices,
                   const Vec3& weights);

/// The edges of a Surface's triangles, as pairs of places.
class TriangleEdges {
 public:
  explicit TriangleEdges(const Surface& surface);

  std::size_t size() const { return starts_.size() - 1; }
  std::uint32_t edge_of(std::size_t side) const { return edges_[side]; }
  std::span<const std::uint32_t> sides_of(std::uint32_t edge) const {
    return std::span(sides_).subspan(starts_[edge], starts_[edge + 1] - starts_[edge]);
  }

 private:
  Array<std::uint32_t> edges_;
  Array<std::uint32_t> sides_;
  Array<std::uint32_t> starts_;
};

}  // namespace kiln::impl
