#include "uv/charts/cloth.hpp"

#include <kiln/ops/normals.hpp>

#include "base/disjoint_sets.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "snapshot/stream_values.hpp"
#include "uv/plane_map.hpp"

namespace kiln::impl {
namespace {

void measure_faces(Cloth& cloth) {
  const TriangleMesh& mesh = cloth.mesh;
  parallel_for(mesh.face_count(), [&](std::uint32_t face) {
    Vec3d normal = Vec3d::Zero();
    Vec3d sum = Vec3d::Zero();
    double area = 0;
    double corners = 0;
    mesh.for_each_triangle(face, [&](std::uint32_t triangle) {
      const Vec3d own = mesh.area_vector(triangle);
      normal += own;
      area += own.norm();
      for (std::uint32_t i = 0; i < 3; ++i) sum += mesh.position(3 * triangle + i);
      corners += 3;
    });
    cloth.centres[face] = sum / corners;
    cloth.normals[face] = normal.normalized();
    cloth.fronts[face] = normal;
    cloth.areas[face] = area;
  });
}

void read_densities(const Store& store, const std::string& name, Cloth& cloth) {
  if (name.empty()) return;
  const Channel channel(store, Domain::primitive, name);
  double area = 0;
  for (std::size_t face = 0; face < cloth.densities.size(); ++face) {
    const double density = cloth.densities[face] = channel[cloth.mesh.primitives[face]];
    if (!(density >= 1e-6 && density <= 1e6)) {
      fail(ErrorCode::invalid_argument,
           "a density must be from 1e-6 to 1e6, and '{}' is {} on primitive {}", excerpt(name),
           density, cloth.mesh.primitives[face]);
    }
    area += cloth.areas[face] * density * density;
  }
  if (area == 0) return;
  for (double& density : cloth.densities) density /= std::sqrt(area);
}

/// How the surface turns at an edge.
struct Fold {
  float angle = 0;  // Negative in a hollow.
  bool splits_normals = false;
};

Array<Fold> find_folds(const Store& store, const Cloth& cloth) {
  const TriangleMesh& mesh = cloth.mesh;
  const Attribute* normals = store.find(standard::normal);
  if (normals && !holds_reals(normals->info, 3)) normals = nullptr;
  const auto normal_at = [&](std::uint32_t side) {
    const std::uint32_t row = store.row_of(mesh.vertices[side], normals->info.domain);
    return reals_of<3>(normals->values.row(row), normals->info.type.storage);
  };
  const auto differ = [&](std::uint32_t a, std::uint32_t b) {
    return !normal_at(a).isApprox(normal_at(b), 0.01F);
  };

  Array<Fold> folds(mesh.vertices.size());
  parallel_for(mesh.face_count(), [&](std::uint32_t face) {
    mesh.for_each_neighbour(face, [&](std::uint32_t side, std::uint32_t other) {
      const std::uint32_t twin = mesh.twins[side];
      if (twin < side) return;
      const Vec3d axis = cloth.normals[face].cross(cloth.normals[other]);
      const double cosine = cloth.normals[face].dot(cloth.normals[other]);
      const bool has_no_area = cloth.areas[face] == 0 || cloth.areas[other] == 0;
      const double angle = has_no_area ? 0 : std::atan2(axis.norm(), cosine);
      folds[side] = folds[twin] = {
          static_cast<float>(axis.dot(mesh.along(side)) < 0 ? -angle : angle),
          normals && (differ(side, next_side(twin)) || differ(twin, next_side(side)))};
    });
  });
  return folds;
}

/// A seam shows less at a sharp edge, less still in a hollow, and not at all where the shading
/// breaks anyway.
void price_edges(std::span<const Fold> folds, Cloth& cloth) {
  parallel_for(folds.size(), [&](std::uint32_t side) {
    const Fold& fold = folds[side];
    const double hiding = fold.angle < 0 ? -2 * fold.angle : fold.angle / 2;
    const double length = cloth.mesh.along(side).norm() + 1e-9;
    cloth.costs[side] = static_cast<float>(length / (1 + hiding) / (fold.splits_normals ? 4 : 1) *
                                           tie_breaker(std::min(side, cloth.mesh.twins[side])));
  });
}

void cut_given_seams(const Store& store, const Selection& given, TriangleMesh& mesh) {
  if (Selected::is_unset(given)) return;
  const Selected seams(store, given, ElementKind::edge);
  for (std::uint32_t side = 0; side < mesh.twins.size(); ++side) {
    if (mesh.is_edge(side) && mesh.twins[side] != no_slot && seams.contains(mesh.vertices[side]))
      mesh.cut(side);
  }
}

/// Visits each edge that still joins two faces, once.
template <class Visit>
void for_each_joint(const TriangleMesh& mesh, const Visit& visit) {
  for (std::uint32_t face = 0; face < mesh.face_count(); ++face) {
    mesh.for_each_neighbour(face, [&](std::uint32_t side, std::uint32_t other) {
      if (face < other) visit(side, face, other);
    });
  }
}

/// The largest sets of faces that lie in one plane.
struct FlatRegions {
  struct Region {
    double area = 0;
    std::size_t triangles = 0;
  };
  /// A lone triangle is flat by chance.
  bool is_meant(std::uint32_t face) const { return all[numbers[face]].triangles > 1; }

  std::vector<Region> all;
  std::vector<std::uint32_t> numbers;  // By face.
};

/// Each grows from a seed, and is held to its normal so that it cannot curl.
FlatRegions find_flat_regions(const Cloth& cloth) {
  const TriangleMesh& mesh = cloth.mesh;
  FlatRegions flats{{}, std::vector(mesh.face_count(), no_slot)};
  const double level = std::cos(radians(0.1));
  FaceList reached;
  for (std::uint32_t seed = 0; seed < mesh.face_count(); ++seed) {
    if (flats.numbers[seed] != no_slot) continue;
    flats.numbers[seed] = static_cast<std::uint32_t>(flats.all.size());
    FlatRegions::Region& region = flats.all.emplace_back();
    reached.assign(1, seed);
    while (!reached.empty()) {
      const std::uint32_t face = reached.back();
      reached.pop_back();
      if (cloth.fronts[face].norm() > level * cloth.areas[face])
        region.triangles += mesh.first_triangles[face + 1] - mesh.first_triangles[face];
      region.area += cloth.areas[face];
      mesh.for_each_neighbour(face, [&](std::uint32_t /*side*/, std::uint32_t other) {
        if (flats.numbers[other] != no_slot ||
            cloth.normals[other].dot(cloth.normals[seed]) < level)
          return;
        flats.numbers[other] = flats.numbers[seed];
        reached.push_back(other);
      });
    }
  }
  return flats;
}

/// A normal map cannot cross an edge where the shading breaks, so that is cut unless it is a mere
/// facet of a curved surface. Other sharp edges are cut where they fence a region off and one side
/// is flat. That takes a box apart, and leaves the creases of a coarse scan.
void cut_hard_edges(std::span<const Fold> folds, const FlatRegions& flats, Cloth& cloth) {
  // Half a degree keeps the sides of a hexagon from being decided by rounding.
  const double sharp = radians(NormalsOptions().cusp_degrees + 0.5);
  const auto is_sharp = [&](std::uint32_t side) { return std::abs(folds[side].angle) >= sharp; };
  std::vector<bool> has_home(cloth.mesh.face_count());
  for (std::uint32_t face = 0; face < has_home.size(); ++face)
    has_home[face] = cloth.areas[face] > 0;

  DisjointSets regions(cloth.mesh.face_count());
  for_each_joint(cloth.mesh, [&](std::uint32_t side, std::uint32_t face, std::uint32_t other) {
    if (!is_sharp(side) && has_home[face] && has_home[other]) regions.join(face, other);
  });
  // A face with no area goes with one neighbour, and so makes no gap in a fence.
  for_each_joint(cloth.mesh, [&](std::uint32_t /*side*/, std::uint32_t face, std::uint32_t other) {
    if (has_home[face] == has_home[other]) return;
    regions.join(face, other);
    has_home[face] = has_home[other] = true;
  });

  for_each_joint(cloth.mesh, [&](std::uint32_t side, std::uint32_t face, std::uint32_t other) {
    const bool has_flat_side = flats.is_meant(face) || flats.is_meant(other);
    const bool is_chamfer = has_flat_side && std::abs(folds[side].angle) > sharp / 2;
    const bool is_hard = folds[side].splits_normals && (is_sharp(side) || is_chamfer);
    const bool is_fence = regions.find(face) != regions.find(other) && has_flat_side;
    const bool is_jump = stretch_of(cloth.densities[face] / cloth.densities[other]) > 1.19;
    if (is_hard || is_fence || is_jump) cloth.mesh.cut(side);
  });
}

void find_panels(const FlatRegions& flats, Cloth& cloth) {
  std::vector<double> largest_beside(flats.all.size());
  for_each_joint(cloth.mesh, [&](std::uint32_t /*side*/, std::uint32_t face, std::uint32_t other) {
    const std::uint32_t a = flats.numbers[face];
    const std::uint32_t b = flats.numbers[other];
    if (a == b) return;
    largest_beside[a] = std::max(largest_beside[a], flats.all[b].area);
    largest_beside[b] = std::max(largest_beside[b], flats.all[a].area);
  });

  for (const FaceList& piece : cloth.first_pieces) {
    double piece_area = 0;
    for (const std::uint32_t face : piece) piece_area += cloth.areas[face];
    for (const std::uint32_t face : piece) {
      const std::uint32_t region = flats.numbers[face];
      const double area = flats.all[region].area;
      // About three times and a hundredth, but off the round numbers that models are drawn in.
      const bool stands_out = area > 2.9 * largest_beside[region] && area > piece_area / 97;
      if (stands_out && flats.is_meant(face)) cloth.panels[face] = region;
    }
  }
}

}  // namespace

Cloth::Cloth(const Store& store, TriangleMesh& uncut, const UnwrapOptions& options)
    : mesh(uncut),
      costs(mesh.vertices.size()),
      centres(mesh.face_count()),
      normals(mesh.face_count()),
      fronts(mesh.face_count()),
      areas(mesh.face_count()),
      densities(mesh.face_count(), 1),
      panels(mesh.face_count(), no_slot),
      face_numbers(mesh.face_count()),
      triangle_numbers(mesh.triangle_count()),
      vertex_numbers(store.vertices.slots),
      side_room(mesh.vertices.size()) {
  measure_faces(*this);
  read_densities(store, options.density, *this);
  const Array<Fold> folds = find_folds(store, *this);
  price_edges(folds, *this);
  cut_given_seams(store, options.seams, mesh);
  const FlatRegions flats = find_flat_regions(*this);
  if (!options.only_seams) cut_hard_edges(folds, flats, *this);

  FaceList all(mesh.face_count());
  std::iota(all.begin(), all.end(), 0);
  first_pieces = pieces_of(all);
  if (!options.only_seams) find_panels(flats, *this);
}

std::vector<FaceList> Cloth::pieces_of(std::span<const std::uint32_t> faces) {
  for (const std::uint32_t face : faces) face_numbers[face] = no_slot;
  std::uint32_t count = 0;
  FaceList reached;
  const auto reach = [&](std::uint32_t /*side*/, std::uint32_t face) {
    if (face_numbers[face] != no_slot) return;
    face_numbers[face] = count;
    reached.push_back(face);
  };
  for (const std::uint32_t seed : faces) {
    if (face_numbers[seed] != no_slot) continue;
    reach(0, seed);
    while (!reached.empty()) {
      const std::uint32_t face = reached.back();
      reached.pop_back();
      mesh.for_each_neighbour(face, reach);
    }
    ++count;
  }
  std::vector<FaceList> pieces(count);
  for (const std::uint32_t face : faces) pieces[face_numbers[face]].push_back(face);
  return pieces;
}

}  // namespace kiln::impl
