#include "ops/upkeep/fresh_values.hpp"

#include <unordered_map>

#include "geo/attributes/writing.hpp"
#include "ops/surface/normals.hpp"

namespace kiln::impl {

bool has_uvs(const Store& store) {
  return store.has(standard::uv, type_of<Vec2>);
}

void check_uvs(const Store& store) {
  check_output(store, standard::uv, type_of<Vec2>);
}

Vec2* uvs_from(Store& store, std::uint32_t first_vertex) {
  return output_rows<Vec2>(store, Domain::vertex, standard::uv) + first_vertex;
}

void lay_flat(Store& store, const Selected& faces, const Vec3d& plane_normal) {
  if (faces.empty()) return;
  Vec3* normals = store.has(standard::normal, type_of<Vec3>)
                      ? output_rows<Vec3>(store, Domain::vertex, standard::normal)
                      : nullptr;
  Vec2* uvs = has_uvs(store) ? uvs_from(store, 0) : nullptr;
  for (const std::uint32_t face : faces) {
    const Vec3d normal = (store.area_vector(face).dot(plane_normal) < 0 ? -1 : 1) * plane_normal;
    const Vec3d u = normal.unitOrthogonal();
    for (std::uint32_t vertex = store.corners[face].first; vertex < store.corners[face].end();
         ++vertex) {
      const Vec3d position = store.vertex_position(vertex).cast<double>();
      if (normals) normals[vertex] = normal.cast<float>();
      if (uvs) uvs[vertex] = Vec2d(u.dot(position), normal.cross(u).dot(position)).cast<float>();
    }
  }
}

// At each point, an old face shares a normal with those in nearly its own plane, weighted by area.
// A narrow face takes that of the old faces that it leans toward, and only if there are none the
// mean of the narrow ones.
void shade_across(Store& store, const Selected& points, const SlotSet& narrow_faces) {
  if (!store.has(standard::normal, type_of<Vec3>))
    store.replace_everywhere(split_normals(store, refresh_cusp_degrees));
  Vec3* normals = output_rows<Vec3>(store, Domain::vertex, standard::normal);
  std::unordered_map<std::uint32_t, Vec3d> areas;
  for (const std::uint32_t face : primitives_on(store, points))
    areas[face] = store.corners[face].open ? Vec3d::Zero() : store.area_vector(face);
  for (const std::uint32_t point : points) {
    store.adjacency().for_each(point, [&](std::uint32_t vertex) {
      const std::uint32_t own = store.vertex_primitives[vertex];
      const double least_cosine = narrow_faces.contains(own) ? 0.1 : std::cos(radians(30));
      Vec3d of_old = Vec3d::Zero();
      Vec3d of_narrow = Vec3d::Zero();
      store.adjacency().for_each(point, [&](std::uint32_t other) {
        const std::uint32_t face = store.vertex_primitives[other];
        if (areas[face].normalized().dot(areas[own].normalized()) < least_cosine) return;
        if (narrow_faces.contains(face)) {
          of_narrow += areas[face].normalized();
        } else {
          of_old += areas[face];
        }
      });
      const Vec3d sum = of_old.isZero(0) ? of_narrow : of_old;
      if (!sum.isZero(0)) normals[vertex] = sum.normalized().cast<float>();
    });
  }
}

void check_normals(const Store& store) {
  check_output(store, standard::normal, type_of<Vec3>);
}

void offer_point_normals(Store& cloud, const std::function<Vec3(std::uint32_t)>& normal_at) {
  if (cloud.points.find(standard::normal)) return;
  Vec3* normals = output_rows<Vec3>(cloud, Domain::point, standard::normal);
  cloud.points.parallel_for_each([&](std::uint32_t point) { normals[point] = normal_at(point); });
}

}  // namespace kiln::impl
