#include "ops/attributes/nearest.hpp"

#include <kiln/ops/attributes.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "ops/scene/packing.hpp"

namespace kiln {
namespace impl {

NearestFinder::NearestFinder(const Store& store) : store_(store) {
  build(all_of(store.primitives), true);
}

NearestFinder::NearestFinder(const Store& store, const SlotSet& primitives) : store_(store) {
  build(primitives, false);
}

void NearestFinder::build(const SlotSet& primitives, bool with_unused_points) {
  const Store& store = store_;
  std::vector<Box3> boxes;
  const auto add = [&](const Part& part) {
    Box3 box;
    for (const std::uint32_t point : part.points) {
      if (!store.positions()[point].allFinite()) return;
      box.extend(store.positions()[point]);
    }
    parts_.push_back(part);
    boxes.push_back(box);
  };
  const auto add_corners = [&](const Triangle& vertices) {
    add({{store.vertex_points[vertices[0]], store.vertex_points[vertices[1]],
          store.vertex_points[vertices[2]]},
         vertices});
  };
  Triangulator triangulator;
  primitives.for_each([&](std::uint32_t primitive) {
    const Corners run = store.corners[primitive];
    if (!run.open) return triangulator.run(store, run, add_corners);
    for (std::uint32_t vertex = run.first; vertex + 1 < run.end(); ++vertex)
      add_corners({vertex, vertex + 1, vertex + 1});
  });
  store.points.for_each([&](std::uint32_t point) {
    if (with_unused_points && store.adjacency().first(point) == no_slot)
      add({{point, point, point}, {no_slot, no_slot, no_slot}});
  });
  tree_ = BoxTree(boxes);
}

std::optional<NearestFinder::Nearest> NearestFinder::find(const Vec3& place, double limit) const {
  Nearest best{no_slot, Vec3::Zero(), limit};
  if (!place.allFinite()) return std::nullopt;
  tree_.find_nearest(place, limit * limit, [&](std::uint32_t number) {
    std::array<Vec3d, 3> offsets;
    for (std::size_t i = 0; i < 3; ++i)
      offsets[i] =
          store_.positions()[parts_[number].points[i]].cast<double>() - place.cast<double>();
    const Vec3d weights = nearest_weights(offsets);
    const double distance =
        (weights[0] * offsets[0] + weights[1] * offsets[1] + weights[2] * offsets[2]).norm();
    if (std::pair(distance, number) < std::pair(best.distance, best.part))
      best = {number, weights.cast<float>(), distance};
    return best.distance * best.distance;
  });
  return best.part == no_slot ? std::nullopt : std::optional(best);
}

}  // namespace impl

void DistanceOptions::describe(OptionList& list) {
  list.group(group, "Points");
  list.add(name, "name", "NAME", "The point attribute");
  list.add(max_distance, "max-distance", "D",
           "What points that are farther get; unlimited if not given", impl::any_distance);
  list.rule([&] { impl::check_attribute_name(name, Domain::point); });
}

void measure_distance(Detail& detail, const Detail& other, const DistanceOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected points(store, options.group, Domain::point);
  const Detail flat = unpacked(other);
  const NearestFinder finder(store_of(flat));
  if (finder.is_empty()) fail(ErrorCode::invalid_argument, "the other model has no points");
  Array<float> distances(points.size());
  Meter meter(options.progress, points.size());
  parallel_chunks(points.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t i = begin; i < end; ++i) {
      const auto nearest = finder.find(store.positions()[points[i]], options.max_distance);
      distances[i] = nearest ? static_cast<float>(nearest->distance) : options.max_distance;
    }
    meter.advance(end - begin);
  });
  const RealRows rows = output_reals(store, Domain::point, options.name, 1);
  parallel_for(points.size(), [&](std::uint32_t i) {
    rows.set(points[i], Eigen::Matrix<float, 1, 1>(distances[i]));
  });
}

}  // namespace kiln
