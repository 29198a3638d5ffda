#include <kiln/ops/cut.hpp>

#include "base/options.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "ops/hard_surface/plane_cut.hpp"
#include "ops/upkeep/fresh_values.hpp"

namespace kiln {
namespace impl {
namespace {

/// Gives the side below the plane its own copy of each point that both sides use.
void part_sides(Store& store, const PlaneCut& cut) {
  const Selected above = points_of(store, Selected(cut.primitives_on_side(0)));
  std::map<std::uint32_t, std::uint32_t> copies;
  Edit edit;
  cut.primitives_on_side(1).for_each([&](std::uint32_t primitive) {
    const Corners run = store.corners[primitive];
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      const std::uint32_t point = store.vertex_points[vertex];
      if (!above.contains(point)) continue;
      const auto [copy, is_new] =
          copies.try_emplace(point, store.points.slots + edit.points.size());
      if (is_new) edit.points.sources.push_back(point);
      edit.rewired.emplace_back(vertex, copy->second);
    }
  });
  apply(store, edit);
}

void add_caps(const Store& store, const Links& border, EditBuilder& builder) {
  std::map<std::uint32_t, std::uint32_t> vertices;
  for (const Link& link : border) vertices.emplace(link.from, link.tag);
  for (const Outline& outline : simple_polygons(
           trace_outlines(border), [&](std::uint32_t point) { return store.positions()[point]; })) {
    for (const std::uint32_t point : outline) builder.add_corner(point, {{vertices[point]}});
    builder.end_primitive(store.vertex_primitives[vertices[outline[0]]]);
  }
}

Made clip_store(Store& store, const ClipOptions& options) {
  const Selected primitives(store, options.group, Domain::primitive);
  const Selected points = points_with(store, primitives, options.group);
  const PlaneCut cut(store, primitives, options.origin, options.normal);
  const std::array keeps{options.keep != ClipKeep::below, options.keep != ClipKeep::above};
  if (options.cap && keeps[0] && keeps[1]) part_sides(store, cut);

  std::array sides{cut.primitives_on_side(0), cut.primitives_on_side(1)};
  Made made;
  if (options.cap) {
    EditBuilder builder(store);
    if (keeps[0]) add_caps(store, cut.border_of(0, true), builder);
    const std::size_t above = builder.edit.corners.size();
    if (keeps[1]) add_caps(store, cut.border_of(1, true), builder);
    made.primitives = apply(store, builder.edit).primitives;
    for (std::size_t i = 0; i < made.primitives.size(); ++i)
      sides[i < above ? 0 : 1].set(made.primitives[i].slot, true);
    lay_flat(store, Selected(slots_of(made.primitives)), cut.normal());
  }
  name_group(store.primitives, options.above_group, sides[0]);
  name_group(store.primitives, options.below_group, sides[1]);
  name_group(store.primitives, options.cap_group, slots_of(made.primitives));
  if (keeps[0] && keeps[1]) return made;

  const Selected doomed(sides[keeps[0] ? 1 : 0]);
  SlotSet loosened = points_of(store, doomed).members();
  for (const std::uint32_t point : points) {
    if (cut.sign_at(point) == (keeps[0] ? -1 : 1)) loosened.set(point, true);
  }
  remove_primitives(store, doomed);
  remove_if_unused(store, Selected(std::move(loosened)));
  return made;
}

Made slice_store(Store& store, const SliceOptions& options) {
  const PlaneCut cut(store, select_polygons(store, options.group), options.origin, options.normal);
  EditBuilder builder(store);
  for (const Links& path : trace_paths(cut.border_of(1, false))) {
    for (const Link& link : path) builder.add_corner(link.tag);
    const std::uint32_t last = path.back().tag;
    builder.add_corner(store.corners_around(last).previous(last));
    builder.end_primitive(store.vertex_primitives[last], true);
  }
  SlotSet both = cut.primitives_on_side(0);
  both.unite(cut.primitives_on_side(1));
  const Selected polygons(std::move(both));
  const Selected points = points_of(store, polygons);
  builder.edit.removed_primitives = polygons.slots();
  const Added added = apply(store, builder.edit);
  remove_if_unused(store, points);
  name_group(store.primitives, options.new_group, slots_of(added.primitives));
  return {{}, added.primitives};
}

}  // namespace
}  // namespace impl

void ClipOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Primitives");
  list.add(normal, "normal", "X,Y,Z", "It points to the side that is above", a_direction);
  list.add(origin, "origin", "X,Y,Z", "A place on the plane");
  list.choice(keep, "keep", {"above", "below", "both"}, "The side to keep");
  list.flag(cap, "cap", "Close the cut with flat faces");
  list.add(above_group, "above-group", "NAME", "A group for what is above");
  list.add(below_group, "below-group", "NAME", "A group for what is below");
  list.add(cap_group, "cap-group", "NAME", "A group for the caps");
}

Made clip(Detail& detail, const ClipOptions& options) {
  check_options(options);
  impl::Store& store = impl::store_of(detail);
  return impl::all_or_nothing(store, [&] { return impl::clip_store(store, options); });
}

void SliceOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list.add(normal, "normal", "X,Y,Z", "Of the plane", a_direction);
  list.add(origin, "origin", "X,Y,Z", "A place on the plane");
  list_new_group(list, new_group);
}

Made slice(Detail& detail, const SliceOptions& options) {
  check_options(options);
  impl::Store& store = impl::store_of(detail);
  return impl::all_or_nothing(store, [&] { return impl::slice_store(store, options); });
}

}  // namespace kiln
