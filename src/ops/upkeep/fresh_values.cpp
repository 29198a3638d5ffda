#include "ops/upkeep/fresh_values.hpp"

#include <unordered_map>

#include "geo/attributes/writing.hpp"
#include "ops/surface/normals.hpp"

namespace kiln::impl {

bool has_uvs(const Store& store) {
  const Attribute* uvs = store.find(standard::uv);
  return uvs && holds_reals(uvs->info, 2);
}

bool has_normals(const Store& store) {
  const Attribute* normals = store.find(standard::normal);
  return normals && holds_reals(normals->info, 3);
}

void check_uvs(const Store& store) {
  if (!has_uvs(store)) check_output(store, standard::uv, type_of<Vec2>);
}

namespace {

/// It is added or moved there if need be. Otherwise none of its rows counts as changed yet.
Attribute& reals_on_vertices(Store& store, std::string_view name, int size) {
  const Attribute* own = store.vertices.find(name);
  if (!own || !holds_reals(own->info, size)) output_reals(store, Domain::vertex, name, size);
  return store.vertices.at(name);
}

/// Writable at the corners of some points or primitives.
RealRows corner_rows(Store& store, std::string_view name, int size, const Selected& elements,
                     ElementKind kind) {
  Attribute& attribute = reals_on_vertices(store, name, size);
  const Selected vertices(convert(store, elements.members(), kind, ElementKind::vertex));
  return {attribute.info.type, edit_rows(store.vertices, attribute, vertices)};
}

}  // namespace

RealRows uvs_from(Store& store, std::uint32_t first_vertex) {
  Attribute& uvs = reals_on_vertices(store, standard::uv, 2);
  return RealRows(uvs.info.type, store.vertices.edit(uvs, first_vertex, store.vertices.slots))
      .from(first_vertex);
}

void lay_flat(Store& store, const Selected& faces, const Vec3d& plane_normal) {
  if (faces.empty()) return;
  const auto for_each_corner = [&](const auto& visit) {
    for (const std::uint32_t face : faces) {
      const Vec3d normal = (store.area_vector(face).dot(plane_normal) < 0 ? -1 : 1) * plane_normal;
      const Corners run = store.corners[face];
      for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) visit(vertex, normal);
    }
  };
  if (has_normals(store)) {
    const RealRows normals = corner_rows(store, standard::normal, 3, faces, ElementKind::primitive);
    for_each_corner([&](std::uint32_t vertex, const Vec3d& normal) {
      normals.set(vertex, Vec3(normal.cast<float>()));
    });
  }
  if (has_uvs(store)) {
    const RealRows uvs = corner_rows(store, standard::uv, 2, faces, ElementKind::primitive);
    for_each_corner([&](std::uint32_t vertex, const Vec3d& normal) {
      const Vec3d u = normal.unitOrthogonal();
      const Vec3d position = store.vertex_position(vertex).cast<double>();
      uvs.set(vertex, Vec2(Vec2d(u.dot(position), normal.cross(u).dot(position)).cast<float>()));
    });
  }
}

void shade_flat(Store& store, const Selected& faces) {
  if (!has_normals(store)) return;
  const RealRows normals = corner_rows(store, standard::normal, 3, faces, ElementKind::primitive);
  for (const std::uint32_t face : faces) {
    const Vec3 normal = store.area_vector(face).normalized().cast<float>();
    for (std::uint32_t vertex = store.corners[face].first; vertex < store.corners[face].end();
         ++vertex)
      normals.set(vertex, normal);
  }
}

// At each point, an old face shares a normal with those in nearly its own plane, weighted by area.
// A narrow face takes that of the old faces that it leans toward, and only if there are none the
// mean of the narrow ones.
void shade_across(Store& store, const Selected& points, const SlotSet& narrow_faces) {
  if (!has_normals(store)) store.replace_everywhere(split_normals(store, refresh_cusp_degrees));
  const RealRows normals = corner_rows(store, standard::normal, 3, points, ElementKind::point);
  std::unordered_map<std::uint32_t, Vec3d> areas;
  for (const std::uint32_t face : primitives_on(store, points))
    areas[face] = store.corners[face].open ? Vec3d::Zero() : store.area_vector(face);
  struct Neighbour {
    Vec3d area;
    Vec3d normal;
    bool is_narrow;
  };
  std::vector<Neighbour> round;
  for (const std::uint32_t point : points) {
    round.clear();
    store.adjacency().for_each(point, [&](std::uint32_t vertex) {
      const std::uint32_t face = store.vertex_primitives[vertex];
      round.push_back({areas[face], areas[face].normalized(), narrow_faces.contains(face)});
    });
    // Each corner looks at all the faces, so at a huge pole an even share stands for them. The
    // stride is odd, since old and narrow faces may take turns.
    constexpr std::size_t most_faces = 1024;
    const std::size_t stride = chunk_count(round.size(), most_faces) | 1;
    std::size_t corner = 0;
    store.adjacency().for_each(point, [&](std::uint32_t vertex) {
      const Neighbour& own = round[corner++];
      const double least_cosine = own.is_narrow ? 0.1 : std::cos(radians(30));
      Vec3d of_old = Vec3d::Zero();
      Vec3d of_narrow = Vec3d::Zero();
      for (std::size_t i = 0; i < round.size(); i += stride) {
        const Neighbour& other = round[i];
        if (other.normal.dot(own.normal) < least_cosine) continue;
        if (other.is_narrow) {
          of_narrow += other.normal;
        } else {
          of_old += other.area;
        }
      }
      const Vec3d sum = of_old.isZero(0) ? of_narrow : of_old;
      if (!sum.isZero(0)) normals.set(vertex, Vec3(sum.normalized().cast<float>()));
    });
  }
}

void check_normals(const Store& store) {
  if (!has_normals(store)) check_output(store, standard::normal, type_of<Vec3>);
}

void offer_point_normals(Store& cloud, const std::function<Vec3(std::uint32_t)>& normal_at) {
  if (cloud.points.find(standard::normal)) return;
  const RealRows normals = output_reals(cloud, Domain::point, standard::normal, 3);
  cloud.points.parallel_for_each(
      [&](std::uint32_t point) { normals.set(point, normal_at(point)); });
}

}  // namespace kiln::impl
