// The triangles become a set of nodes (voxelise.cpp), which may be grown or shrunk
// (offset_voxels.cpp) and is given a surface (contour.cpp). To blend is to grow by the radius and
// then shrink again.

#include <map>

#include <kiln/solid/solid.hpp>

#include "base/disjoint_sets.hpp"
#include "base/fail.hpp"
#include "base/options.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/select/queries.hpp"
#include "ops/topology/outlines.hpp"
#include "snapshot/triangulator.hpp"
#include "solid/voxels/voxels.hpp"
#include "spatial/places.hpp"

namespace kiln {
namespace impl {
namespace {

struct VoxelGrid {
  Vec3d origin;
  double spacing;
  GridNode size;
};

VoxelGrid grid_for(const Store& store, const Selected& polygons, double area,
                   const VoxelRemeshOptions& options) {
  const Box3d bounds = bounds_of(store, points_of(store, polygons));
  const double growth = std::max(options.offset, 0.0F) + options.blend;
  const double longest = bounds.sizes().maxCoeff() + 2 * growth;
  const double spacing = options.voxel_size ? *options.voxel_size : longest / 100;
  if (!(spacing > 0)) fail(ErrorCode::invalid_argument, "the polygons have no size");

  // A sheet that is thickened has two sides, and its rim is a tube.
  if (growth > 0) area = 2 * area + 2 * pi * growth * (bounds.sizes().sum() + 2 * growth);
  check_face_count(1.5 * area / (spacing * spacing), spacing, "--voxel-size", store.limits);
  // Past this, a float no longer tells places well within a voxel.
  constexpr double most_voxels = 1 << 16;
  if (longest / spacing > most_voxels) {
    fail(ErrorCode::limit_exceeded,
         "the model would be over {} voxels long; --voxel-size {:.2g} would fit", most_voxels,
         1.06 * longest / most_voxels);
  }
  // The fractions keep nodes off the round numbers at which models have their faces.
  const Vec3d margin = (growth / spacing + Eigen::Array3d(2.4871, 2.5173, 2.4619)) * spacing;
  return {bounds.min() - margin, spacing,
          ((bounds.sizes() + 2 * margin) / spacing).array().ceil().cast<int>() + 1};
}

/// The triangles that have an inside, and what closes their holes.
struct Shells {
  std::vector<Corners3> triangles;
  std::vector<Corners3> lids;
};

/// With `spares_sheets`, a connected part whose holes are large beside it is taken to enclose
/// nothing.
Shells shells_of(std::span<const Corners3> triangles, const TriangleMesh& mesh,
                 bool spares_sheets) {
  std::vector<std::uint32_t> open_sides;
  DisjointSets parts(triangles.size());
  for (std::uint32_t side = 0; side < mesh.twins.size(); ++side) {
    if (mesh.twins[side] == no_slot) open_sides.push_back(side);
    if (mesh.twins[side] < side) parts.join(side / 3, mesh.twins[side] / 3);
  }
  const auto end_place = [&](std::size_t end) {
    const std::uint32_t side = end % 2 == 0 ? open_sides[end / 2] : next_side(open_sides[end / 2]);
    return triangles[side / 3][side % 3];
  };
  const Array<std::uint32_t> places = first_at_each_place(2 * open_sides.size(), end_place);
  Links rims;
  for (std::size_t i = 0; i < open_sides.size(); ++i) {
    rims.push_back({places[2 * i + 1], places[2 * i], open_sides[i] / 3});
    for (const std::uint32_t end : {places[2 * i], places[2 * i + 1]})
      parts.join(open_sides[i] / 3, open_sides[end / 2] / 3);
  }
  cancel_opposites(rims);

  const auto area_of = [](const Corners3& own) {
    return polygon_normal(3, [&](std::size_t i) { return own[i]; }).norm();
  };
  std::vector<std::pair<std::uint32_t, Corners3>> lids;
  std::vector<double> spare_area(
      triangles.size());  // By part: a quarter of its own, less its lids'.
  for (const Links& loop : trace_paths(std::move(rims))) {
    Vec3d sum = Vec3d::Zero();
    for (const Link& link : loop) sum += end_place(link.from).cast<double>();
    const Vec3 middle = (sum / static_cast<double>(loop.size())).cast<float>();
    for (const Link& link : loop) {
      lids.push_back({parts.find(link.tag), {end_place(link.from), end_place(link.to), middle}});
      spare_area[lids.back().first] -= area_of(lids.back().second);
    }
  }
  for (std::uint32_t i = 0; i < triangles.size(); ++i)
    spare_area[parts.find(i)] += area_of(triangles[i]) / 4;

  Shells shells;
  const auto is_solid = [&](std::uint32_t part) { return !spares_sheets || spare_area[part] > 0; };
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    if (is_solid(parts.find(i))) shells.triangles.push_back(triangles[i]);
  }
  for (const auto& [part, lid] : lids) {
    if (is_solid(part)) shells.lids.push_back(lid);
  }
  return shells;
}

std::vector<Corners3> triangles_of(const NewSurface& surface) {
  std::vector<Corners3> triangles;
  Triangulator triangulator;
  for (const Corners face : surface.faces) {
    const std::uint32_t* points = &surface.corner_points[face.first];
    triangulator.run(
        surface.positions.data(), points, face.count(),
        [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
          triangles.push_back({surface.positions[points[a]], surface.positions[points[b]],
                               surface.positions[points[c]]});
        });
  }
  return triangles;
}

NewSurface remesh_in_grid(const OldSurface& old, const VoxelGrid& grid,
                          const VoxelRemeshOptions& options) {
  std::vector<Corners3> triangles(old.mesh.triangle_count());
  parallel_for(triangles.size(), [&](std::uint32_t i) {
    triangles[i] = old.corners(i);
    for (Vec3& corner : triangles[i])
      corner = ((corner.cast<double>() - grid.origin) / grid.spacing).cast<float>();
  });
  const auto growth =
      static_cast<float>((std::max(options.offset, 0.0F) + options.blend) / grid.spacing);
  const auto shrinkage =
      static_cast<float>((std::max(-options.offset, 0.0F) + options.blend) / grid.spacing);

  Shells shells = shells_of(triangles, old.mesh, options.offset > 0);
  const bool has_holes = !shells.lids.empty();
  VoxelSolid solid = voxelise(shells.triangles, std::move(shells.lids), grid.size,
                              part_of(options.progress, 0, 0.2F));
  if (growth > 0) {
    // What spans the holes grows too.
    if (has_holes)
      std::ranges::copy(triangles_of(contour(solid.piercings, options.sharp)),
                        std::back_inserter(triangles));
    solid = offset_voxels(solid.inside, triangles, growth, grid.size,
                          part_of(options.progress, 0.2F, 0.5F));
  }
  if (shrinkage > 0) {
    // From the outer surface alone, and not the faces that are buried in it.
    triangles = triangles_of(contour(solid.piercings, true));
    solid = offset_voxels(solid.inside, triangles, -shrinkage, grid.size,
                          part_of(options.progress, 0.5F, 0.8F));
  }
  NewSurface surface = contour(solid.piercings, options.sharp);
  for (Vec3& place : surface.positions)
    place = (grid.origin + grid.spacing * place.cast<double>()).cast<float>();
  return surface;
}

}  // namespace
}  // namespace impl

void VoxelRemeshOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list.add(voxel_size, "voxel-size", "S", "A hundredth of the longest side if not given",
           above_zero);
  list.add(offset, "offset", "D", "Grows the solid and thickens sheets; below 0, shrinks it");
  list.add(blend, "blend", "R", "The radius to which joins and hollows are rounded", from_zero);
  list.flag(sharp, "sharp", "Keep edges and corners");
  list_new_group(list, new_group);
}

Made voxel_remesh(Detail& detail, const VoxelRemeshOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected polygons = select_polygons(store, options.group);
  return all_or_nothing(store, [&]() -> Made {
    const OldSurface old(store, polygons);
    if (old.mesh.triangle_count() == 0) return {};
    const VoxelGrid grid = grid_for(store, polygons, old.mesh.area, options);
    const NewSurface surface = remesh_in_grid(old, grid, options);
    if (surface.faces.empty())
      fail(ErrorCode::invalid_argument,
           "nothing is as thick as a voxel; lower --voxel-size, or thicken it with an --offset "
           "of that much");
    return resurface(store, polygons, old, surface, options.new_group,
                     part_of(options.progress, 0.8F, 1));
  });
}

}  // namespace kiln
