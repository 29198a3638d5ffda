#include <kiln/ops/groups.hpp>

#include "base/options.hpp"
#include "base/text.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/surface/normals.hpp"

namespace kiln {
namespace impl {
namespace {

Vec3d centre_of(const Store& store, ElementKind kind, std::uint32_t slot) {
  const auto at = [&](std::uint32_t point) -> Vec3d {
    return store.positions()[point].cast<double>();
  };
  if (kind == ElementKind::point) return at(slot);
  if (kind == ElementKind::vertex) return at(store.vertex_points[slot]);
  if (kind == ElementKind::edge)
    return (at(store.vertex_points[slot]) + at(edge_end(store, slot))) / 2;
  Vec3d sum = Vec3d::Zero();
  for (const std::uint32_t point : store.points_of(slot)) sum += at(point);
  return sum / store.corners[slot].count();
}

Selected those_facing(const Store& store, const Selected& elements, const GroupOptions& options) {
  const Vec3d direction = unit_vector(*options.normal);
  const double least = std::cos(radians(options.spread_degrees)) - 1e-6;
  const auto passes = [&](const Vec3& normal) {
    return !normal.isZero(0) && normal.cast<double>().normalized().dot(direction) >= least;
  };
  if (options.kind == ElementKind::point) {
    const PointNormals normals(store, elements);
    return elements.where(
        [&](std::uint32_t point) { return passes(normals[elements.index_of(point)]); });
  }
  const FaceNormals faces(
      store, Selected(convert(store, elements.members(), options.kind, ElementKind::primitive)));
  return elements.where([&](std::uint32_t slot) {
    return passes(
        faces.normal(options.kind == ElementKind::primitive ? store.corners[slot].first : slot));
  });
}

Selected those_at_edges(const Store& store, const Selected& elements, const GroupOptions& options) {
  const Selected all(all_of(store.primitives));
  const FaceNormals faces(store, all);
  const Selected edges = Selected(all_of(store.vertices)).where([&](std::uint32_t edge) {
    if (store.corners_around(edge).open) return false;
    if (options.border && twins_of(store, edge).count == 0) return true;
    if (!options.edge_angle_degrees) return false;
    bool is_sharp = false;
    for_each_twin(store, edge, [&](std::uint32_t twin) {
      is_sharp = is_sharp || faces.differ(edge, twin, *options.edge_angle_degrees);
    });
    return is_sharp;
  });
  const SlotSet reached = convert(store, edges.members(), ElementKind::edge, options.kind);
  return elements.where([&](std::uint32_t slot) { return reached.contains(slot); });
}

struct NamedGroup {
  ElementKind kind;
  SlotSet members;
};

NamedGroup find_group(const Store& store, const std::string& name) {
  for (const Table* table : {&store.primitives, &store.points, &store.vertices}) {
    if (!table->groups.contains(name)) continue;
    const Group& group = table->group(name);
    return {group.role == Role::edge ? ElementKind::edge : kind_of(table->domain), *group.members};
  }
  fail(ErrorCode::not_found, "there is no group '{}'", excerpt(name));
}

void set_group(Store& store, const std::string& name, ElementKind kind, const SlotSet& members) {
  if (name.empty()) fail(ErrorCode::invalid_argument, "a group needs a name");
  name_group(store.table(domain_of(kind)), name, convert(store, members, kind, kind),
             kind == ElementKind::edge ? Role::edge : Role::none);
}

/// The elements of a kind that have any of the points.
SlotSet touching(const Store& store, const SlotSet& points, ElementKind kind) {
  SlotSet vertices = convert(store, points, ElementKind::point, ElementKind::vertex);
  if (kind == ElementKind::edge) {
    SlotSet(vertices).for_each([&](std::uint32_t vertex) {
      const std::uint32_t arriving = store.corners_around(vertex).previous(vertex);
      if (arriving != no_slot) vertices.set(arriving, true);
    });
  }
  return convert(store, vertices, ElementKind::vertex, kind);
}

SlotSet grown(const Store& store, SlotSet members, ElementKind kind, int steps) {
  const ElementKind through = kind == ElementKind::primitive ? kind : ElementKind::edge;
  for (std::size_t before = no_slot; steps-- > 0 && members.size() != before;) {
    before = members.size();
    SlotSet near = touching(store, convert(store, members, kind, ElementKind::point), through);
    if (kind != through)
      near = convert(store, convert(store, near, through, ElementKind::point), ElementKind::point,
                     kind);
    members.unite(near);
  }
  return members;
}

}  // namespace
}  // namespace impl

void GroupOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "The elements to choose among");
  list.add(name, "name", "NAME", "The group", required);
  list.choice(kind, "kind", {"point", "vertex", "primitive", "edge"}, "The kind of element");
  list.add(box_min, "box-min", "X,Y,Z", "Only those whose centre is beyond this",
           {.range = {-unlimited, unlimited}});
  list.add(box_max, "box-max", "X,Y,Z", "Only those whose centre is short of this",
           {.range = {-unlimited, unlimited}});
  list.add(normal, "normal", "X,Y,Z", "Only those that face this way", a_direction);
  list.add(spread_degrees, "spread", "DEGREES", "How far off the normal they may face", up_to_180);
  list.add(edge_angle_degrees, "edge-angle", "DEGREES", "Only at edges sharper than this",
           up_to_180);
  list.flag(border, "border", "Only at open edges");
  list.require(!name.empty(), "a group needs a name");
}

std::size_t make_group(Detail& detail, const GroupOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  Selected elements(store, options.group, options.kind);
  if (options.box_min || options.box_max) {
    const Box3 box(options.box_min.value_or(Vec3::Constant(-unlimited)),
                   options.box_max.value_or(Vec3::Constant(unlimited)));
    elements = elements.where([&](std::uint32_t slot) {
      return box.contains(centre_of(store, options.kind, slot).cast<float>());
    });
  }
  if (options.normal) elements = those_facing(store, elements, options);
  if (options.edge_angle_degrees || options.border)
    elements = those_at_edges(store, elements, options);
  set_group(store, options.name, options.kind, elements.members());
  return store.table(domain_of(options.kind)).group(options.name).members->size();
}

void GrowGroupOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(name, "name", "NAME", "The group", required);
  list.add(steps, "steps", "N", "Rings of elements", from_zero);
}

void grow_group(Detail& detail, const GrowGroupOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const auto [kind, members] = find_group(store, options.name);
  set_group(store, options.name, kind, grown(store, members, kind, options.steps));
}

void shrink_group(Detail& detail, const GrowGroupOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  auto [kind, members] = find_group(store, options.name);
  SlotSet outside = match_pattern(store, "*", kind);
  outside.subtract(convert(store, members, kind, kind));
  members.subtract(grown(store, outside, kind, options.steps));
  set_group(store, options.name, kind, members);
}

void DeleteGroupOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(name, "name", "NAME", "May have wildcards", required);
}

void delete_group(Detail& detail, const DeleteGroupOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  if (options.name.find_first_of("*?") == std::string::npos) find_group(store, options.name);
  for (Table* table : {&store.points, &store.vertices, &store.primitives}) {
    std::erase_if(table->groups,
                  [&](const auto& group) { return matches_wildcards(group.first, options.name); });
  }
}

void PromoteGroupOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(name, "name", "NAME", "The group", required);
  list.choice(to, "to", {"point", "vertex", "primitive", "edge"}, "The new kind");
  list.flag(touching, "touching", "Take elements with any point in the group, not only all");
  list.add(new_name, "new-name", "NAME", "Keep the original, and give the result this name");
}

void promote_group(Detail& detail, const PromoteGroupOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const auto [kind, members] = find_group(store, options.name);
  const SlotSet points = convert(store, members, kind, ElementKind::point);
  SlotSet result = convert(store, members, kind, options.to);
  if (options.touching) result = touching(store, points, options.to);
  if (options.new_name.empty()) detail.remove_group(domain_of(kind), options.name);
  set_group(store, options.new_name.empty() ? options.name : options.new_name, options.to, result);
}

}  // namespace kiln
