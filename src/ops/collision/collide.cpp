#include <algorithm>

#include <kiln/ops/collide.hpp>

#include "base/options.hpp"
#include "collide/solid_scene.hpp"
#include "geo/select/queries.hpp"
#include "snapshot/packed.hpp"
#include "spatial/sliver_tree.hpp"

namespace kiln {
namespace impl {
namespace {

SlotSet marked_slots(std::span<const std::uint8_t> marks,
                     const std::function<std::uint32_t(std::uint32_t)>& slot_of) {
  SlotSet slots;
  for (std::uint32_t i = 0; i < marks.size(); ++i) {
    if (marks[i] != 0) slots.set(slot_of(i), true);
  }
  return slots;
}

/// For each face, whether it runs into another. Each pair is tested once, unless both are marked
/// already. The lower of the two does that, if few boxes touch its own. Else it is crowded, and
/// waits to be found by the higher in a tree that is made for slivers.
std::vector<std::uint8_t> mark_intruders(const Solid& solid, const Progress& progress) {
  std::vector<std::uint8_t> marks(solid.size());
  const auto mark = [&](std::uint32_t face) { return std::atomic_ref(marks[face]); };
  const auto test = [&](std::uint32_t lower, std::uint32_t higher) {
    if (lower < higher && (mark(lower) == 0 || mark(higher) == 0) &&
        has_area(solid.corners(higher)) &&
        triangles_intrude(solid.corners(lower), solid.corners(higher)))
      mark(lower) = mark(higher) = 1;
  };

  constexpr std::size_t grain = 512;
  constexpr std::size_t most_neighbours = 128;
  Meter meter(progress, 2 * solid.size());
  const std::vector<std::uint32_t> crowded = parallel_collect<std::uint32_t>(
      solid.size(), grain,
      [&](std::uint32_t begin, std::uint32_t end, std::vector<std::uint32_t>& found) {
        std::vector<std::uint32_t> near;
        for (std::uint32_t face = begin; face < end; ++face) {
          const Corners3& own = solid.corners(face);
          if (!has_area(own)) continue;
          near.clear();
          const bool is_crowded = solid.tree().find(Box3(own[0]).extend(own[1]).extend(own[2]),
                                                    [&](std::uint32_t other) {
                                                      near.push_back(other);
                                                      return near.size() > most_neighbours;
                                                    });
          if (is_crowded) {
            found.push_back(face);
          } else {
            for (const std::uint32_t other : near) test(face, other);
          }
        }
        meter.advance(end - begin);
      });

  std::vector<Corners3> corners(crowded.size());
  for (std::size_t i = 0; i < crowded.size(); ++i) corners[i] = solid.corners(crowded[i]);
  const SliverTree tree(corners);
  parallel_chunks(solid.size(), grain, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t face = begin; face < end; ++face)
      tree.find_intruders(solid.corners(face), [&](std::uint32_t i) { test(crowded[i], face); });
    meter.advance(end - begin);
  });
  meter.finish();
  return marks;
}

}  // namespace
}  // namespace impl

void SelfIntersectionsOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Primitives");
  list_new_group(list, new_group, "The group to make");
}

std::size_t group_self_intersections(Detail& detail, const SelfIntersectionsOptions& options) {
  using namespace impl;
  check_options(options);
  const Snapshot snapshot = compile_own_positions(detail);
  const Selected primitives(store_of(detail), options.group, Domain::primitive);
  const auto& owners = Packed::of(snapshot).triangles.primitives;
  std::vector<std::uint32_t> triangles;
  for (std::uint32_t triangle = 0; triangle < owners.size(); ++triangle) {
    if (primitives.contains(owners[triangle])) triangles.push_back(triangle);
  }
  const Solid solid(snapshot, triangles, false);
  const std::vector<std::uint8_t> marks = mark_intruders(solid, options.progress);
  const SlotSet found =
      marked_slots(marks, [&](std::uint32_t face) { return solid.primitive(face).slot; });
  name_group(store_of(detail).primitives, options.new_group, found);
  return found.size();
}

void GroupInsideOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Points");
  list_new_group(list, new_group, "The group to make");
}

std::size_t group_inside(Detail& detail, const Detail& solid, const GroupInsideOptions& options) {
  using namespace impl;
  check_options(options);
  const SolidScene solids(compile_positions(solid), false);
  const PlacedScene shells(solids);
  if (!solids.has_closed_shell())
    fail(ErrorCode::invalid_argument, "the solid has no closed part, and so no inside");
  Store& store = store_of(detail);
  const Selected points(store, options.group, Domain::point);
  std::vector<std::uint8_t> marks(points.size());
  parallel_chunks(points.size(), 512, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t i = begin; i < end; ++i)
      marks[i] = shells.contains(store.positions()[points[i]]) ? 1 : 0;
  });
  const SlotSet found = marked_slots(marks, [&](std::uint32_t i) { return points[i]; });
  name_group(store.points, options.new_group, found);
  return found.size();
}

}  // namespace kiln
