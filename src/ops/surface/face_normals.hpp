#pragma once

#include <cmath>
#include <cstdint>

#include "geo/select/selected.hpp"

namespace kiln::impl {

inline constexpr float least_squared_sum = 1e-30F;

/// For a sum of unit normals times angles, which cannot overflow.
inline Vec3 unit_normal(const Vec3& sum, const Vec3& fallback = Vec3::UnitY()) {
  const float squared = sum.squaredNorm();
  return squared > least_squared_sum ? Vec3(sum * (1 / std::sqrt(squared))) : fallback;
}

/// The unit normals of some primitives and the angles of their corners, by vertex. Polylines and
/// polygons with no area have zeros. It costs what those primitives do, not the mesh.
class FaceNormals {
 public:
  FaceNormals(const Store& store, Selected primitives);

  const Vec3& normal(std::uint32_t vertex) const { return normals_[face_index(vertex)]; }
  float angle(std::uint32_t vertex) const { return angles_[corner_index(vertex)]; }

  /// Whether the faces of two vertices differ by more than an angle.
  bool differ(std::uint32_t a, std::uint32_t b, float degrees) const {
    return !normal(a).isZero(0) && !normal(b).isZero(0) &&
           normal(a).dot(normal(b)) < least_cosine(degrees);
  }
  /// The slack keeps faces at exactly the angle together, and flat ones at 0.
  static float least_cosine(float degrees) {
    return static_cast<float>(std::cos(radians(degrees))) - 1e-6F;
  }

 private:
  std::uint32_t face_index(std::uint32_t vertex) const {
    const std::uint32_t primitive = store_.vertex_primitives[vertex];
    return is_by_slot_ ? primitive : primitives_.index_of(primitive);
  }
  std::uint32_t corner_index(std::uint32_t vertex) const {
    return is_by_slot_ ? vertex
                       : starts_[face_index(vertex)] + vertex - store_.corners_around(vertex).first;
  }

  const Store& store_;
  Selected primitives_;
  bool is_by_slot_;  // For much of the mesh, whole arrays beat looking each face up.
  Array<std::uint32_t> starts_;
  Array<Vec3> normals_;
  Array<float> angles_;
};

/// Those of some edges that have an opposite, sorted by whether their two faces differ by more than
/// an angle.
struct EdgesByAngle {
  EdgesByAngle(const Store& store, const Selected& edges, float degrees);

  SlotSet sharp;
  SlotSet soft;
};

}  // namespace kiln::impl
