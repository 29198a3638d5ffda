#include <algorithm>

#include <kiln/ops/collide.hpp>
#include <kiln/shapes/shapes.hpp>

#include "base/options.hpp"
#include "collide/convex.hpp"
#include "collide/hull.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/edit_builder.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "ops/collision/decompose.hpp"
#include "ops/collision/named_pieces.hpp"
#include "ops/topology/loose_triangles.hpp"
#include "ops/topology/slivers.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl {
namespace {

struct ConvexMesh {
  std::vector<Vec3> points;
  std::vector<std::vector<std::uint32_t>> faces;
};

ConvexMesh box_mesh(const Convex3& box) {
  ConvexMesh mesh{
      {}, {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};
  for (const Vec3d& corner : box.corners) mesh.points.emplace_back(corner.cast<float>());
  return mesh;
}

/// The hull of two balls, each just so large that its flat faces clear the true one.
ConvexMesh capsule_mesh(const Capsule& capsule) {
  static const std::vector<Vec3> ball = [] {
    const Detail coarse = sphere({.radius = 1, .rows = 8, .columns = 16});
    const Store& store = store_of(coarse);
    double nearest = 1;
    store.primitives.for_each([&](std::uint32_t face) {
      nearest =
          std::min(nearest, store.area_vector(face).normalized().dot(
                                store.vertex_position(store.corners[face].first).cast<double>()));
    });
    std::vector<Vec3> points(coarse.positions().begin(), coarse.positions().end());
    for (Vec3& point : points) point /= static_cast<float>(nearest * 0.9999);
    return points;
  }();
  const Vec3 axis = unit_or(capsule.to - capsule.from, Vec3::UnitY());
  const Vec3 side = axis.unitOrthogonal();
  ConvexMesh mesh;
  for (const Vec3& point : ball) {
    const Vec3 offset =
        capsule.radius * (point.x() * side + point.y() * axis + point.z() * side.cross(axis));
    if (point.y() > -0.01F) mesh.points.emplace_back(capsule.to + offset);
    if (point.y() < 0.01F) mesh.points.emplace_back(capsule.from + offset);
  }
  mesh.faces = convex_hull(mesh.points);
  return mesh;
}

ConvexMesh collider_round(std::vector<Vec3> points, ColliderShape shape) {
  std::erase_if(points, [](const Vec3& point) { return !point.allFinite(); });
  if (points.empty()) return {};
  if (shape == ColliderShape::hull) return {points, convex_hull(points)};
  if (shape == ColliderShape::box) return box_mesh(Convex3(fit_box(points)));
  if (shape == ColliderShape::capsule) return capsule_mesh(fit_capsule(points));
  if (shape == ColliderShape::sphere) {
    const Sphere ball = fit_sphere(points);
    return capsule_mesh({ball.centre, ball.centre, ball.radius});
  }
  Box3 box;
  for (const Vec3& point : points) box.extend(point);
  return box_mesh(Convex3(box));
}

std::vector<ConvexMesh> colliders_of(const Store& store, const NamedPiece& piece,
                                     const FitCollidersOptions& options) {
  std::vector<ConvexMesh> meshes;
  if (options.shape == ColliderShape::hulls) {
    for (std::vector<Vec3>& corners : convex_pieces(corners_of(store, piece.primitives), options))
      meshes.push_back(collider_round(std::move(corners), ColliderShape::hull));
    std::erase_if(meshes, [](const ConvexMesh& mesh) { return mesh.faces.empty(); });
    return meshes;
  }
  SlotSet used;
  for (const std::uint32_t primitive : piece.primitives) {
    for (const std::uint32_t point : store.points_of(primitive)) used.set(point, true);
  }
  std::vector<Vec3> points;
  used.for_each([&](std::uint32_t point) { points.push_back(store.positions()[point]); });
  return {collider_round(std::move(points), options.shape)};
}

/// All of it is like one old primitive.
void add_collider(const Store& store, const ConvexMesh& mesh, std::uint32_t source,
                  EditBuilder& builder) {
  const std::uint32_t corner = store.corners[source].first;
  std::vector<std::uint32_t> slots(mesh.points.size(), no_slot);
  for (const std::vector<std::uint32_t>& face : mesh.faces) {
    for (const std::uint32_t point : face) {
      if (slots[point] == no_slot)
        slots[point] = builder.add_point(mesh.points[point], {{store.vertex_points[corner]}});
      builder.add_corner(slots[point], {{corner}});
    }
    builder.end_primitive(source);
  }
}

}  // namespace
}  // namespace impl

void FitCollidersOptions::describe(OptionList& list) {
  list.group(group, "Primitives");
  list.choice(shape, "shape", {"box", "aligned-box", "sphere", "capsule", "hull", "hulls"},
              "The kind of shape; 'hulls' follow the hollows");
  list.add(max_hulls, "max-hulls", "N", "For hulls: of each piece", {.range = {1, 1024}});
  list.add(max_vertices, "max-vertices", "N", "For hulls: of each", {.range = {8, 255}});
  list.add(prefix, "prefix", "TEXT", "For the front of each name, such as UCX_");
  list.add(suffix, "suffix", "TEXT", "For its end, such as -convcolonly");
}

void fit_colliders(Detail& detail, const FitCollidersOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const std::vector<NamedPiece> pieces = named_pieces(
      store, options.group,
      options.shape == ColliderShape::hulls ? Joining::by_position : Joining::by_points);
  std::vector<std::vector<ConvexMesh>> meshes(pieces.size());
  Meter meter(options.progress, pieces.size());
  parallel_tasks(pieces.size(), [&](std::size_t i) {
    meshes[i] = colliders_of(store, pieces[i], options);
    meter.advance(1);
  });
  meter.finish();

  EditBuilder builder(store);
  SlotSet replaced;
  std::vector<std::pair<std::string, std::size_t>> labels;  // Each name, and where its faces end.
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    for (std::size_t k = 0; k < meshes[i].size(); ++k) {
      add_collider(store, meshes[i][k], pieces[i].primitives[0], builder);
      const std::string number =
          options.shape == ColliderShape::hulls ? fmt::format("_{:02}", k) : "";
      labels.emplace_back(options.prefix + pieces[i].name + number + options.suffix,
                          builder.edit.corners.size());
    }
    for (const std::uint32_t primitive : pieces[i].primitives) replaced.set(primitive, true);
  }
  all_or_nothing(store, [&] {
    const Selected old(std::move(replaced));
    const Selected old_points = points_of(store, old);
    builder.edit.removed_primitives = old.slots();
    const Added added = apply(store, builder.edit);
    remove_if_unused(store, old_points);
    surface_changed(store, Change::reshaped, Selected(slots_of(added.points)));
    if (const Attribute* names = store.find(standard::name);
        names && names->info.type != type_of<std::string>)
      return;
    Attribute& names =
        output_attribute(store, Domain::primitive, standard::name, type_of<std::string>);
    auto* rows = reinterpret_cast<std::int32_t*>(names.values.change(0, 0));
    std::size_t face = 0;
    for (const auto& [label, end] : labels) {
      for (const std::int32_t name = names.intern(label); face < end; ++face)
        rows[added.primitives[face].slot] = name;
    }
    // Cuts leave corners that are all but in a line.
    if (options.shape == ColliderShape::hulls)
      without_slivers(store, {added.points, added.primitives});
  });
}

}  // namespace kiln
