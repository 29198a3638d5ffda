#include <kiln/ops/arrange.hpp>

#include "base/options.hpp"
#include "base/random.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/edit/combine.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/fresh_values.hpp"
#include "snapshot/triangulator.hpp"
#include "spatial/point_grid.hpp"

namespace kiln {
namespace impl {
namespace {

struct Spot {
  Triangle vertices;
  Vec3 weights;
  Vec3 position;
};

/// Draws places on polygons, in proportion to area times a density that is linear over each
/// triangle.
class SurfaceSampler {
 public:
  SurfaceSampler(const Store& store, const Selected& polygons, const std::string& density)
      : store_(store) {
    if (!density.empty()) density_.emplace(store, Domain::vertex, density);
    Triangulator triangulator;
    double total = 0;
    for (const std::uint32_t polygon : polygons) {
      triangulator.run(store, store.corners[polygon], [&](const Triangle& triangle) {
        const double area = polygon_normal(3, [&](std::size_t i) {
                              return store.vertex_position(triangle[i]);
                            }).norm();
        const double mass = area * densities(triangle).sum();
        if (!(mass > 0 && std::isfinite(mass))) return;
        triangles_.push_back(triangle);
        totals_.push_back(total += mass);
      });
    }
  }

  bool is_bare() const { return triangles_.empty(); }

  Spot draw(std::uint32_t seed, std::uint32_t number) const {
    const auto random = [&](std::uint32_t stream) { return random_unit(seed, number, stream); };
    const double along = (random(0) + random(1) * 0x1p-24) * totals_.back();
    const std::size_t index =
        std::lower_bound(totals_.begin(), totals_.end() - 1, along) - totals_.begin();
    const Triangle& triangle = triangles_[index];

    // A linear density is a mixture of three, each leaning to one corner. Exponentials that are
    // scaled to sum to 1 are uniform over a triangle, and a second one at a corner gives that lean.
    const Vec3d density = densities(triangle);
    const double pick = random(2) * density.sum();
    const auto exponential = [&](std::uint32_t stream) {
      return 1e-30 - std::log(1.0 - random(stream));
    };
    Vec3d weights(exponential(3), exponential(4), exponential(5));
    weights[pick < density[0] ? 0 : pick < density[0] + density[1] ? 1 : 2] += exponential(6);
    weights /= weights.sum();
    Vec3d position = Vec3d::Zero();
    for (int i = 0; i < 3; ++i)
      position += weights[i] * store_.vertex_position(triangle[i]).cast<double>();
    return {triangle, weights.cast<float>(), position.cast<float>()};
  }

 private:
  Vec3d densities(const Triangle& triangle) const {
    if (!density_) return Vec3d::Ones();
    return Vec3d((*density_)[triangle[0]], (*density_)[triangle[1]], (*density_)[triangle[2]])
        .cwiseMax(0);
  }

  const Store& store_;
  std::optional<Channel> density_;
  std::vector<Triangle> triangles_;
  std::vector<double> totals_;
};

Array<Spot> draw_spots(const Store& store, const Selected& polygons,
                       const ScatterOptions& options) {
  const SurfaceSampler sampler(store, polygons, options.density);
  const std::size_t count = sampler.is_bare() ? 0 : options.count;
  Array<Spot> spots;
  if (options.spacing == 0) {
    spots.resize(count);
    parallel_for(count, [&](std::uint32_t i) { spots[i] = sampler.draw(options.seed, i); });
    return spots;
  }
  // Dart throwing, until the surface is so full that a long run of darts all miss.
  constexpr int most_misses = 500;
  PointGrid grid(options.spacing, bounds_of(store, points_of(store, polygons)), count);
  int misses = 0;
  for (std::uint32_t dart = 0; spots.size() < count && misses < most_misses; ++dart) {
    const Spot spot = sampler.draw(options.seed, dart);
    if (grid.find(spot.position) != no_slot) {
      ++misses;
      continue;
    }
    misses = 0;
    grid.insert(spot.position, dart);
    spots.push_back(spot);
  }
  return spots;
}

}  // namespace
}  // namespace impl

void ScatterOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list.add(count, "count", "N", "Points; fewer if the spacing leaves no room", from_zero);
  list.add(density, "density", "ATTRIBUTE", "A number that weights the area");
  list.add(spacing, "spacing", "D", "The least distance between points", from_zero);
  list_seed(list, seed);
  list_new_group(list, new_group);
}

Made scatter(Detail& detail, const ScatterOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  check_slot_count(store.limits, Domain::point, options.count);
  const Array<Spot> spots = draw_spots(store, select_polygons(store, options.group), options);
  const auto origins_in = [&](Domain domain) {
    const std::uint32_t width = domain == Domain::primitive ? 1 : 3;
    Origins origins;
    origins.resize(spots.size(), width);
    parallel_for(origins.sources.size(), [&](std::uint32_t i) {
      origins.sources[i] = store.row_of(spots[i / width].vertices[i % width], domain);
      if (width > 1) origins.weights[i] = spots[i / width].weights[i % width];
    });
    return origins;
  };

  Store cloud = store.without_elements();
  cloud.vertices = Table(Domain::vertex);
  cloud.primitives = Table(Domain::primitive);
  const Added added = apply(cloud, {.points = origins_in(Domain::point)}, &store);
  for (const Domain domain : {Domain::vertex, Domain::primitive}) {
    carry_across(
        store.table(domain), origins_in(domain), cloud.points, 0,
        [&](const AttributeInfo& info) { return store.at(info.name).info.domain == domain; });
  }
  offer_point_normals(cloud, [&](std::uint32_t point) -> Vec3 {
    const auto corner = [&](std::size_t i) {
      return store.vertex_position(spots[point].vertices[i]);
    };
    return polygon_normal(3, corner).normalized().cast<float>();
  });
  name_group(cloud.points, options.new_group, slots_of(added.points));
  store = std::move(cloud);
  return {added.points, {}};
}

}  // namespace kiln
