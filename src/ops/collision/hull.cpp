#include "collide/hull.hpp"

#include <kiln/ops/collide.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/edit_builder.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "ops/topology/replace_faces.hpp"
#include "ops/topology/slivers.hpp"

namespace kiln {

void HullOptions::describe(OptionList& list) {
  list.group(group, "Points");
  impl::list_new_group(list, new_group);
}

Made hull(Detail& detail, const HullOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected points =
      Selected(store, options.group, Domain::point).where([&](std::uint32_t point) {
        return store.positions()[point].allFinite();
      });
  if (points.empty()) return {};
  std::vector<Vec3> places(points.size());
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = store.positions()[points[i]];
  const auto faces = convex_hull(places);
  if (faces.empty())
    fail(ErrorCode::invalid_argument, "the points lie in a line, and have no hull");

  // A corner is like any old one on its point, and a face like the primitive of one of its corners.
  EditBuilder builder(store);
  for (const std::vector<std::uint32_t>& face : faces) {
    std::uint32_t source = no_slot;
    for (const std::uint32_t number : face) {
      const std::uint32_t vertex = store.adjacency().first(points[number]);
      builder.add_corner(points[number], vertex == no_slot ? Blended() : Blended{{vertex}});
      if (vertex != no_slot) source = store.vertex_primitives[vertex];
    }
    builder.end_primitive(source);
  }
  return all_or_nothing(store, [&] {
    const Selected old(
        convert(store, points.members(), ElementKind::point, ElementKind::primitive));
    // Rounding makes corners of points that lie along an edge.
    const Made made = without_slivers(
        store, replace_faces(store, std::move(builder.edit), old, options.new_group));
    remove_if_unused(store, points);
    return made;
  });
}

}  // namespace kiln
