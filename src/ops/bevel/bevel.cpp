#include "geo/edges.hpp"
#include "geo/merge_points.hpp"
#include "ops/bevel/faces.hpp"
#include "ops/normals.hpp"
#include "ops/support.hpp"

namespace kiln {
namespace impl::bevelling {
namespace {

Selected sharp_edges(const Store& store, const Selected& edges, float degrees) {
  const Selected joins = edges.where([&](std::uint32_t edge) {
    return opposite_edge(store, edge) != no_slot &&
           store.vertex_primitives[opposite_edge(store, edge)] != store.vertex_primitives[edge];
  });
  const FaceNormals normals(
      store, Selected(convert(store, joins.members(), ElementKind::edge, ElementKind::primitive)));
  return joins.where([&](std::uint32_t edge) {
    return degrees == 0 || normals.differ(edge, opposite_edge(store, edge), degrees);
  });
}

Fans choose_fans(const Store& store, const BevelOptions& options) {
  const Selected chosen(store, options.group,
                        options.at_points ? ElementKind::point : ElementKind::edge);
  const float degrees = options.angle_degrees.value_or(Selected::is_unset(options.group) ? 30 : 0);
  if (!options.at_points)
    return fans_for_edges(store, sharp_edges(store, chosen, degrees), options.width);
  if (degrees == 0) return fans_for_points(store, chosen, options.width);
  const SlotSet leaving = convert(store, chosen.members(), ElementKind::point, ElementKind::vertex);
  const Selected sharp = sharp_edges(
      store, Selected(convert(store, leaving, ElementKind::vertex, ElementKind::edge)), degrees);
  const SlotSet ends = convert(store, sharp.members(), ElementKind::edge, ElementKind::point);
  return fans_for_points(store,
                         chosen.where([&](std::uint32_t point) { return ends.contains(point); }),
                         options.width);
}

/// At each point, an old face shares a normal with those in nearly its own plane, by area. A bevel
/// takes the one of the old faces that it leans toward, and only if there are none the bevels'
/// mean.
void weigh_normals(Store& store, const Selected& points, const SlotSet& bevels) {
  if (!store.has("N", type_of<Vec3>))
    store.replace_everywhere(split_normals(store, refresh_cusp_degrees));
  Vec3* normals = output_rows<Vec3>(store, Domain::vertex, "N");
  std::unordered_map<std::uint32_t, Vec3d> areas;
  for (const std::uint32_t face : primitives_on(store, points))
    areas[face] = store.corners[face].open ? Vec3d::Zero() : store.area_vector(face);
  for (const std::uint32_t point : points) {
    store.adjacency().for_each(point, [&](std::uint32_t vertex) {
      const std::uint32_t own = store.vertex_primitives[vertex];
      const double least_cosine = bevels.contains(own) ? 0.1 : std::cos(radians(30));
      Vec3d old_faces = Vec3d::Zero();
      Vec3d new_faces = Vec3d::Zero();
      store.adjacency().for_each(point, [&](std::uint32_t other) {
        const std::uint32_t face = store.vertex_primitives[other];
        if (areas[face].normalized().dot(areas[own].normalized()) < least_cosine) return;
        bevels.contains(face) ? new_faces += areas[face].normalized() : old_faces += areas[face];
      });
      const Vec3d sum = old_faces.isZero(0) ? new_faces : old_faces;
      if (!sum.isZero(0)) normals[vertex] = sum.normalized().cast<float>();
    });
  }
}

}  // namespace
}  // namespace impl::bevelling

Made bevel(Detail& detail, const BevelOptions& options) {
  using namespace impl;
  using namespace bevelling;
  require_positive(options.width, "width");
  require(options.segments >= 1 && options.segments <= 64, "segments", "1 to 64", options.segments);
  require(options.roundness >= 0 && options.roundness <= 1, "roundness", "0 to 1",
          options.roundness);
  const float angle = options.angle_degrees.value_or(0);
  require(angle >= 0 && angle <= 180, "angle", "0 to 180", angle);
  Store& store = store_of(detail);
  if (options.weighted_normals) check_output(store, "N", type_of<Vec3>);

  Fans fans = choose_fans(store, options);
  std::size_t vertex_count = store.vertices.slots;
  const auto segments = static_cast<std::size_t>(options.segments);
  for (const Fan& fan : fans.all) {
    for (const Spoke& spoke : fan.spokes) require_finite(spoke.direction, "a position");
    const std::size_t profiles = options.at_points ? fan.corners.size() : fan.bevelled_count();
    vertex_count += profiles * segments * (profiles > 2 ? segments : 2);
  }
  check_slot_count(store.limits, Domain::vertex, vertex_count);
  report(options.progress, 0.15F);
  clamp_widths(store, fans);

  const Selected old_points = points_of(store, fans.faces);
  const auto [edit, old_faces] = plan_faces(store, fans, options);
  const Added added = apply(store, edit);
  remove_if_unused(store, old_points);
  const Made made{added.points, {added.primitives[old_faces], added.primitives.size() - old_faces}};
  SlotSet reshaped = points_of(store, Selected(slots_of(made.primitives))).members();
  reshaped.unite(slots_of(made.points));
  const Selected points(std::move(reshaped));
  options.weighted_normals ? weigh_normals(store, points, slots_of(made.primitives))
                           : refresh_normals(store, points);
  name_group(store.primitives, options.new_group, slots_of(made.primitives));
  return made;
}

}  // namespace kiln
