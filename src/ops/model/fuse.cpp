// Joining points, and parting them.

#include <kiln/ops/tidy.hpp>

#include "base/options.hpp"
#include "geo/edit/edit.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"
#include "spatial/crowding.hpp"
#include "spatial/places.hpp"
#include "spatial/point_grid.hpp"

namespace kiln {

namespace impl {
namespace {

/// For each of the points, the one that it joins, or itself. That is the first within the distance
/// that has joined no other, so that a chain of near points cannot collapse to one.
///
/// That search has to go in order. But most points to be fused are exact copies, which simply
/// follow the first at their place, and most places have no other near. Both are found in parallel.
Array<std::uint32_t> find_survivors(const Store& store, const Selected& points,
                                    const FuseOptions& options) {
  const auto position = [&](std::size_t i) -> const Vec3& { return store.positions()[points[i]]; };
  const Array<std::uint32_t> firsts = first_at_each_place(points.size(), position);
  const std::vector<std::uint32_t> leaders = parallel_collect<std::uint32_t>(
      points.size(), default_grain,
      [&](std::uint32_t begin, std::uint32_t end, std::vector<std::uint32_t>& found) {
        for (std::uint32_t i = begin; i < end; ++i) {
          if (firsts[i] == i && position(i).allFinite()) found.push_back(i);
        }
      });

  const Eigen::AlignedBox3d bounds = bounds_of(store, points);
  const double distance = options.distance ? *options.distance : 1e-5 * bounds.diagonal().norm();
  Array<Vec3> places(leaders.size());
  Array<std::uint32_t> survivors(points.size());
  parallel_for(leaders.size(), [&](std::uint32_t k) {
    places[k] = position(leaders[k]);
    survivors[leaders[k]] = points[leaders[k]];
  });
  const Array<std::uint8_t> is_crowded = mark_crowded(places, distance, bounds);
  std::vector<std::uint32_t> crowded;
  for (std::size_t k = 0; k < leaders.size(); ++k) {
    if (is_crowded[k] != 0) crowded.push_back(leaders[k]);
  }

  report(options.progress, 0);
  PointGrid grid(distance, bounds, crowded.size());
  for (std::size_t k = 0; k < crowded.size(); ++k) {
    if (k % default_grain == 0)
      report(options.progress, static_cast<float>(k) / static_cast<float>(crowded.size()));
    grid.prefetch(position(crowded[std::min(k + 16, crowded.size() - 1)]));
    const std::uint32_t i = crowded[k];
    if (const std::uint32_t host = grid.find(position(i)); host != no_slot) {
      survivors[i] = host;
    } else {
      grid.insert(position(i), points[i]);
    }
  }
  parallel_for(points.size(), [&](std::uint32_t i) {
    if (!position(i).allFinite()) {
      survivors[i] = points[i];
    } else if (firsts[i] != i) {
      survivors[i] = survivors[firsts[i]];
    }
  });
  return survivors;
}

SlotSet points_that_go(const Selected& points, std::span<const std::uint32_t> survivors) {
  SlotSet doomed;
  SlotSet::Flips words;
  for (std::size_t i = 0; i < points.size();) {
    const std::size_t number = points[i] / 64;
    std::uint64_t bits = 0;
    for (; i < points.size() && points[i] / 64 == number; ++i)
      bits |= std::uint64_t{survivors[i] != points[i]} << points[i] % 64;
    if (bits != 0) words.emplace_back(number, bits);
  }
  doomed.flip(words);
  return doomed;
}

}  // namespace
}  // namespace impl

void FuseOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Points");
  list.add(distance, "distance", "D", "If not given, 1e-5 of the size", from_zero);
  list_new_group(list, new_group, "A group for the points that took in others");
  list.flag(no_seams, "no-seams",
            "Give each point one colour, and smooth point normals across the join");
}

FuseResult fuse(Detail& detail, const FuseOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected points(store, options.group, Domain::point);
  const Array<std::uint32_t> survivors = find_survivors(store, points, options);
  const Selected merged(points_that_go(points, survivors));
  Array<std::uint32_t> targets(points.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {  // With no branch, which would be a coin toss.
    targets[count] = survivors[i];
    count += survivors[i] != points[i] ? 1 : 0;
  }
  targets.resize(count);
  SlotSet hosts;
  if (options.no_seams || !options.new_group.empty()) {
    for (const std::uint32_t host : targets) hosts.set(host, true);
  }

  if (!targets.empty()) prepare_to_weld(detail);
  if (!options.no_seams) keep_seams(store, merged, targets);
  merge_points(store, merged, targets);
  if (options.no_seams && needs_upkeep(store))
    surface_changed(store, Change::welded, Selected(hosts));
  name_group(store.points, options.new_group, std::move(hosts));
  return {targets.size()};
}

void SplitPointsOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Points");
  list_new_group(list, new_group);
}

Made split_points(Detail& detail, const SplitPointsOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Adjacency& adjacency = store.adjacency();
  Edit edit;
  for (const std::uint32_t point : Selected(store, options.group, Domain::point)) {
    adjacency.for_each(point, [&](std::uint32_t vertex) {
      if (adjacency.next(vertex) == no_slot) return;  // The first vertex keeps the point.
      edit.rewired.emplace_back(vertex, store.points.slots + edit.points.size());
      edit.points.sources.push_back(point);
    });
  }
  const Added added = apply(store, edit);
  name_group(store.points, options.new_group, slots_of(added.points));
  return {added.points, {}};
}

}  // namespace kiln
