// The bevel. It works point by point, as Blender's does, and in these words:
//
//   fan      the corners round one old point, with a spoke for each edge that leaves it
//   move     an offset by which the point draws back within some of its faces
//   profile  the arc of new points across a bevelled edge, from the move on one side to the other's
//   rim      all the moves and profiles that take a fan's point's place, in order round it
//   strip    the faces along a bevelled edge, between the profiles at its two ends
//   patch    the faces that close a rim, where strips do not meet edge to edge
//
// The stages, each a file:
//
//   fans   finds the fans of the chosen edges or points, and their moves for a width of 1
//   clamp  narrows each fan until no face folds
//   rims   makes the new points, on the curves of rounding.cpp
//   faces  makes the old faces again on those, and the strips and patches between them
//
// They write one Edit, so nothing changes until all have succeeded.

#include "base/options.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/hard_surface/bevel/faces.hpp"
#include "ops/surface/face_normals.hpp"
#include "ops/surface/normals.hpp"
#include "ops/upkeep/fresh_values.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl::bevelling {
namespace {

/// The edges that lie between two different polygons and are sharper than an angle. At 0, that is
/// all of them, flat ones too.
Selected sharp_edges(const Store& store, const Selected& edges, float degrees) {
  const Selected sharp = degrees == 0 ? edges : Selected(EdgesByAngle(store, edges, degrees).sharp);
  return sharp.where([&](std::uint32_t edge) {
    const std::uint32_t twin = opposite_edge(store, edge);
    return twin != no_slot && store.vertex_primitives[twin] != store.vertex_primitives[edge];
  });
}

Fans choose_fans(const Store& store, const BevelOptions& options) {
  const Selected chosen(store, options.group,
                        options.at_points ? ElementKind::point : ElementKind::edge);
  const float degrees = options.angle_degrees.value_or(Selected::is_unset(options.group) ? 30 : 0);
  if (!options.at_points)
    return fans_for_edges(store, sharp_edges(store, chosen, degrees), options.width);
  if (degrees == 0) return fans_for_points(store, chosen, options.width);
  // Only the points at which a sharp edge ends.
  const SlotSet leaving = convert(store, chosen.members(), ElementKind::point, ElementKind::vertex);
  const Selected sharp = sharp_edges(
      store, Selected(convert(store, leaving, ElementKind::vertex, ElementKind::edge)), degrees);
  const SlotSet ends = convert(store, sharp.members(), ElementKind::edge, ElementKind::point);
  return fans_for_points(store,
                         chosen.where([&](std::uint32_t point) { return ends.contains(point); }),
                         options.width);
}

/// Refuses, before any work, positions that are not finite and a result past the limits.
void check_size(const Store& store, const Fans& fans, const BevelOptions& options) {
  const auto segments = static_cast<std::size_t>(options.segments);
  std::size_t vertex_count = store.vertices.slots;
  for (const Fan& fan : fans.all) {
    for (const Spoke& spoke : fan.spokes) require_finite(spoke.direction, "a position");
    const std::size_t profiles = options.at_points ? fan.corners.size() : fan.bevelled_count();
    const bool has_patch = profiles > 2;  // Which grows with the square of the segments.
    vertex_count += profiles * segments * (has_patch ? segments : 2);
  }
  check_slot_count(store.limits, Domain::vertex, vertex_count);
}

}  // namespace
}  // namespace impl::bevelling

void BevelOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Edges, or with --at-points, points");
  list.flag(at_points, "at-points", "Cut off corners, and leave the edges sharp");
  list.add(angle_degrees, "angle", "DEGREES",
           "Only edges sharper than this; 30 without a group, else 0", up_to_180);
  list.add(width, "width", "D", "How far each face draws back, at most", above_zero);
  list.add(segments, "segments", "N", "Faces across the bevel", {.range = {1, 64}});
  list.add(roundness, "roundness", "R", "From a flat chamfer to an arc", zero_to_one);
  list.flag(weighted_normals, "weighted-normals",
            "Keep the old faces flat-shaded, and blend across the bevels");
  list_new_group(list, new_group, "A group for the bevels");
}

Made bevel(Detail& detail, const BevelOptions& options) {
  using namespace impl;
  using namespace bevelling;
  check_options(options);
  Store& store = store_of(detail);
  if (options.weighted_normals) check_normals(store);

  Fans fans = choose_fans(store, options);
  check_size(store, fans, options);
  report(options.progress, 0.15F);
  clamp_widths(store, fans);

  const Selected old_points = points_of(store, fans.faces);
  const auto [edit, old_faces] = plan_faces(store, fans, options);
  const Added added = apply(store, edit);
  remove_if_unused(store, old_points);
  // The old faces come first, made again. Only the strips and patches after them count as new.
  const Made made{added.points, {added.primitives[old_faces], added.primitives.size() - old_faces}};

  SlotSet reshaped = points_of(store, Selected(slots_of(made.primitives))).members();
  reshaped.unite(slots_of(made.points));
  const Selected points(std::move(reshaped));
  if (options.weighted_normals) {
    shade_across(store, points, slots_of(made.primitives));
  } else {
    surface_changed(store, Change::reshaped, points);
  }
  name_group(store.primitives, options.new_group, slots_of(made.primitives));
  return made;
}

}  // namespace kiln
