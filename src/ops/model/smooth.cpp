#include <kiln/ops/model.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl {
namespace {

/// Appends a point's neighbours, or none if it is on a border or ends a polyline.
void add_neighbours(const Store& store, std::uint32_t point,
                    std::vector<std::uint32_t>& neighbours) {
  const auto first = static_cast<std::ptrdiff_t>(neighbours.size());
  bool is_held = false;
  store.adjacency().for_each(point, [&](std::uint32_t vertex) {
    const Corners run = store.corners_around(vertex);
    for (const std::uint32_t other : {run.next(vertex), run.previous(vertex)}) {
      is_held = is_held || other == no_slot;
      if (other != no_slot)
        neighbours.insert(neighbours.end(), run.open ? 2 : 1, store.vertex_points[other]);
    }
  });
  // A neighbour that only one polygon leads to is across an open edge.
  std::sort(neighbours.begin() + first, neighbours.end());
  for (auto each = neighbours.begin() + first; each != neighbours.end();) {
    const auto next = std::upper_bound(each, neighbours.end(), *each);
    is_held = is_held || next - each == 1;
    each = next;
  }
  neighbours.erase(is_held ? neighbours.begin() + first
                           : std::unique(neighbours.begin() + first, neighbours.end()),
                   neighbours.end());
}

}  // namespace
}  // namespace impl

void SmoothOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Points");
  list.add(iterations, "iterations", "N", "Steps", from_zero);
  list.add(strength, "strength", "S", "Of each step", zero_to_one);
  list.flag(keep_volume, "keep-volume", "Undo most of the shrinking");
}

void smooth(Detail& detail, const SmoothOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected points(store, options.group, Domain::point);
  std::vector<std::uint32_t> neighbours;
  std::vector<std::size_t> starts{0};
  Array<Vec3> now;
  for (const std::uint32_t point : points) {
    add_neighbours(store, point, neighbours);
    starts.push_back(neighbours.size());
    now.push_back(store.positions()[point]);
  }
  // The work is done on a copy of the points and of the fixed ones round them, so it can be
  // cancelled.
  for (std::uint32_t& neighbour : neighbours) {
    if (!points.contains(neighbour)) now.push_back(store.positions()[neighbour]);
    neighbour = points.contains(neighbour) ? points.index_of(neighbour)
                                           : static_cast<std::uint32_t>(now.size() - 1);
  }
  Array<Vec3> next = now;
  const auto relax = [&](float rate) {
    parallel_for(points.size(), [&](std::uint32_t i) {
      Vec3 pull = Vec3::Zero();
      for (std::size_t k = starts[i]; k < starts[i + 1]; ++k) pull += now[neighbours[k]] - now[i];
      next[i] =
          now[i] +
          pull * (rate / static_cast<float>(std::max<std::size_t>(starts[i + 1] - starts[i], 1)));
    });
    now.swap(next);
  };
  Meter meter(options.progress, options.iterations);
  // Taubin's pair of steps is stable only up to about this rate.
  const float rate = options.keep_volume ? std::min(options.strength, 0.65F) : options.strength;
  for (int i = 0; i < options.iterations && !points.empty(); ++i) {
    relax(rate);
    if (options.keep_volume) relax(-rate / (1 - 0.1F * rate));
    meter.advance(1);
  }
  Vec3* positions = edit_positions(store, points);
  parallel_for(points.size(), [&](std::uint32_t i) { positions[points[i]] = now[i]; });
  surface_changed(store, Change::moved, points);
}

}  // namespace kiln
