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
  std::optional<RingInterior> interior;  // Made when it is first asked.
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

/// How far out of a loop's plane and bounds another may be, and still lie in it.
double slack_of(const Loop& loop) {
  return 1e-4 * loop.bounds.diagonal().norm() + 1e-6 * loop.bounds.center().norm();
}

bool encloses(const Store& store, Loop& outer, const Loop& inner) {
  const double slack = slack_of(outer);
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
  if (!outer.interior) outer.interior.emplace(seen_along(store, outer, normal));
  const Ring tested = seen_along(store, inner, normal);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    const Vec2 middle = (tested[i].place + tested[(i + 1) % tested.size()].place) / 2;
    for (const Vec2& place : {tested[i].place, middle}) {
      if (const std::optional<bool> answer = outer.interior->contains(place)) return *answer;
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
  constexpr float largest_float = std::numeric_limits<float>::max();
  std::vector<Box3> reaches;
  reaches.reserve(by_size.size());
  for (const Loop* loop : by_size) {
    const double slack = 2 * slack_of(*loop);  // The rest is for rounding to floats.
    const Eigen::AlignedBox3d reach(loop->bounds.min().array() - slack,
                                    loop->bounds.max().array() + slack);
    reaches.push_back(reach.cast<float>().intersection(
        Box3(Vec3::Constant(-largest_float), Vec3::Constant(largest_float))));
  }
  const BoxTree tree(reaches);

  const auto parent_of = [&](std::size_t i) -> Loop* {
    const Loop& inner = *by_size[i];
    // Loops that lie one inside the next need no search, which would find them all.
    if (encloses(store, *by_size[i - 1], inner)) return by_size[i - 1];
    const Box3 bounds = inner.bounds.cast<float>();
    std::vector<std::uint32_t> larger;
    tree.find(Box3(bounds.min()), [&](std::uint32_t j) {
      if (j + 1 < i && reaches[j].contains(bounds)) larger.push_back(j);
      return false;
    });
    std::ranges::sort(larger, std::greater());
    for (const std::uint32_t j : larger) {
      if (encloses(store, *by_size[j], inner)) return by_size[j];
    }
    return nullptr;
  };
  for (std::size_t i = 1; i < by_size.size(); ++i) {
    Loop* parent = parent_of(i);
    if (!parent || parent->is_hole) continue;
    by_size[i]->is_hole = true;
    parent->holes.push_back(by_size[i]);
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
