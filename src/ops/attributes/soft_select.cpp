#include <algorithm>
#include <queue>
#include <unordered_map>

#include <kiln/ops/edges.hpp>

#include "base/options.hpp"
#include "geo/select/queries.hpp"
#include "spatial/box_tree.hpp"

namespace kiln {
namespace impl {
namespace {

/// Points and their distances.
using Reached = std::vector<std::pair<std::uint32_t, float>>;

/// Dijkstra's search, in which each point hands on its nearest seed, not the length of its path.
Reached reach_along_edges(const Store& store, const Selected& seeds, float radius) {
  using Visit = std::tuple<float, std::uint32_t, std::uint32_t>;  // Distance, point, seed.
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> waiting;
  std::unordered_map<std::uint32_t, float> distances;
  const auto offer = [&](std::uint32_t point, std::uint32_t seed) {
    const float distance = (store.positions()[point] - store.positions()[seed]).stableNorm();
    if (!(distance < radius)) return;
    const auto [known, is_new] = distances.try_emplace(point, distance);
    if (is_new || distance < known->second) waiting.emplace(known->second = distance, point, seed);
  };
  for (const std::uint32_t seed : seeds) offer(seed, seed);
  while (!waiting.empty()) {
    const Visit visit = waiting.top();
    waiting.pop();
    if (std::get<0>(visit) > distances[std::get<1>(visit)]) continue;
    store.adjacency().for_each(std::get<1>(visit), [&](std::uint32_t vertex) {
      const Corners run = store.corners_around(vertex);
      for (const std::uint32_t other : {run.next(vertex), run.previous(vertex)}) {
        if (other != no_slot) offer(store.vertex_points[other], std::get<2>(visit));
      }
    });
  }
  Reached reached(distances.begin(), distances.end());
  std::ranges::sort(reached);
  return reached;
}

Reached reach_through_space(const Store& store, const Selected& seeds, float radius) {
  std::vector<Box3> places;
  for (const std::uint32_t seed : seeds) {
    if (store.positions()[seed].allFinite()) places.emplace_back(store.positions()[seed]);
  }
  const BoxTree tree(places);
  Array<float> distances(store.points.slots);
  store.points.parallel_for_each([&](std::uint32_t point) {
    const Vec3& own = store.positions()[point];
    float& nearest = distances[point] = seeds.contains(point) ? 0 : radius;
    tree.find(Box3(own.array() - nearest, own.array() + nearest), [&](std::uint32_t item) {
      nearest = std::min(nearest, (places[item].min() - own).stableNorm());
      return nearest == 0;
    });
  });
  Reached reached;
  store.points.for_each([&](std::uint32_t point) {
    if (distances[point] < radius) reached.emplace_back(point, distances[point]);
  });
  return reached;
}

}  // namespace
}  // namespace impl

void SoftSelectOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "The points that get the full weight");
  list.add(radius, "radius", "R", "Where the weight has fallen to 0", above_zero);
}

std::vector<WeightedPoint> soft_select(const Detail& detail, const SoftSelectOptions& options) {
  using namespace impl;
  check_options(options);
  const Store& store = store_of(detail);
  const Selected seeds(store, options.group, Domain::point);
  std::vector<WeightedPoint> points;
  for (const auto& [point, distance] :
       (options.connected ? reach_along_edges : reach_through_space)(store, seeds,
                                                                     options.radius)) {
    const float depth = 1 - distance / options.radius;
    points.push_back({store.point_id(point), depth * depth * (3 - 2 * depth)});
  }
  return points;
}

}  // namespace kiln
