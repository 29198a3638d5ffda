#include <kiln/ops/model.hpp>

#include "base/options.hpp"
#include "geo/edit/edit_builder.hpp"
#include "geo/select/queries.hpp"
#include "ops/topology/bridge_holes.hpp"
#include "ops/topology/replace_faces.hpp"
#include "spatial/predicates.hpp"

namespace kiln {
namespace impl {
namespace {

struct Loop {
  std::uint32_t primitive;
  Corners run;  // Without a polyline's repeated last corner.
  Vec3d area;
  Eigen::AlignedBox3d bounds;
  bool is_hole = false;
  std::vector<const Loop*> holes;
};

Loop loop_of(const Store& store, std::uint32_t primitive) {
  Loop loop{primitive, store.corners[primitive], store.area_vector(primitive)};
  if (loop.run.open) {
    if (loop.run.count() < 4 ||
        store.vertex_position(loop.run.first) != store.vertex_position(loop.run.end() - 1)) {
      fail(ErrorCode::invalid_argument, "polyline {} is not closed: it must end where it starts",
           primitive);
    }
    loop.run = Corners::make(loop.run.first, loop.run.count() - 1);
  }
  require_finite(loop.area, "an outline's area");
  for (const std::uint32_t point : store.points_of(primitive))
    loop.bounds.extend(store.positions()[point].cast<double>());
  return loop;
}

/// A loop as seen down the axis nearest to a normal, from the side that the normal points to.
Ring seen_along(const Store& store, const Loop& loop, const Vec3d& normal) {
  const auto [u, v] = plane_axes(normal);
  Ring ring;
  for (std::uint32_t vertex = loop.run.first; vertex < loop.run.end(); ++vertex) {
    ring.push_back({{store.vertex_position(vertex)[u], store.vertex_position(vertex)[v]}, vertex});
  }
  return ring;
}

bool encloses(const Store& store, const Loop& outer, const Loop& inner) {
  const double slack = 1e-4 * outer.bounds.diagonal().norm() + 1e-6 * outer.bounds.center().norm();
  if (outer.bounds.exteriorDistance(inner.bounds.min()) > slack ||
      outer.bounds.exteriorDistance(inner.bounds.max()) > slack)
    return false;
  const Vec3d normal = outer.area.normalized();
  for (const std::uint32_t point : store.points_of(inner.primitive)) {
    if (std::abs(normal.dot(
            (store.positions()[point] - store.vertex_position(outer.run.first)).cast<double>())) >
        slack)
      return false;
  }
  const Ring ring = seen_along(store, outer, normal);
  const Ring tested = seen_along(store, inner, normal);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    const Vec2 middle = (tested[i].place + tested[(i + 1) % tested.size()].place) / 2;
    for (const Vec2& place : {tested[i].place, middle}) {
      if (const std::optional<bool> answer = surrounds(ring, place)) return *answer;
    }
  }
  return false;
}

/// Each loop's parent is the smallest that encloses it.
void nest(const Store& store, std::vector<Loop>& loops) {
  std::vector<Loop*> by_size;
  by_size.reserve(loops.size());
  for (Loop& loop : loops) by_size.push_back(&loop);
  std::stable_sort(by_size.begin(), by_size.end(),
                   [](const Loop* a, const Loop* b) { return a->area.norm() > b->area.norm(); });
  for (std::size_t i = 0; i < by_size.size(); ++i) {
    for (std::size_t j = i; j-- > 0;) {
      if (!encloses(store, *by_size[j], *by_size[i])) continue;
      by_size[i]->is_hole = !by_size[j]->is_hole;
      if (by_size[i]->is_hole) by_size[j]->holes.push_back(by_size[i]);
      break;
    }
  }
}

}  // namespace
}  // namespace impl

void FillOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "The outlines");
  list_new_group(list, new_group);
}

Made fill(Detail& detail, const FillOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected outlines(store, options.group, Domain::primitive);
  std::vector<Loop> loops;
  for (const std::uint32_t outline : outlines) loops.push_back(loop_of(store, outline));
  nest(store, loops);

  EditBuilder builder(store);
  for (const Loop& loop : loops) {
    if (loop.is_hole) continue;
    std::vector<Ring> holes;
    for (const Loop* hole : loop.holes) {
      holes.push_back(seen_along(store, *hole, loop.area));
      if (hole->area.dot(loop.area) > 0) std::ranges::reverse(holes.back());
    }
    for (const std::uint32_t vertex :
         bridge_holes(seen_along(store, loop, loop.area), std::move(holes)))
      builder.add_corner(vertex);
    builder.end_primitive(loop.primitive);
  }
  return replace_faces(store, std::move(builder.edit), outlines, options.new_group);
}

}  // namespace kiln
