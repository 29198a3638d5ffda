// Ambient occlusion and bent normals.

#include <numeric>

#include "bake/measures.hpp"

namespace kiln {
namespace impl {
namespace {

/// Casts a site's rays, and leaves how open each one is in `scratch.weights`.
Directions trace_sky(const Scene& scene, const Hemisphere& hemisphere, const Site& site,
                     const BakeOptions& options, TraceScratch& scratch) {
  const Directions directions = hemisphere.around(site.face, site.key, scratch.directions);
  scratch.weights.resize(directions.size());
  if (options.falloff == 0) {
    scene.mark_open(site.origin, directions, options.distance, scratch.weights.data());
    return directions;
  }
  scratch.crossings.resize(directions.size());
  scene.first_crossings(site.origin, directions, options.distance, scratch.crossings.data());
  std::ranges::transform(scratch.crossings, scratch.weights.begin(), [&](const Crossing& hit) {
    return hit ? 1 - std::pow(std::max(0.0F, 1 - hit.distance / options.distance), options.falloff)
               : 1;
  });
  return directions;
}

/// The y of the steepest of those rays that left the scene.
float steepest_escape(const Directions& directions, const BakeOptions& options,
                      std::span<const float> open) {
  float steepest = -unlimited;
  if (std::isfinite(options.distance)) return steepest;
  for (std::size_t i = 0; i < directions.size(); ++i)
    steepest = std::max(steepest, open[i] > 0 ? directions.y[i] : -unlimited);
  return steepest;
}

Reading ao_reading(const Directions& directions, const BakeOptions& options,
                   std::span<const float> open) {
  const Vec4 value(std::reduce(open.begin(), open.end()) / static_cast<float>(open.size()), 0, 0,
                   0);
  return {.value = value,
          .soft = value,
          .soft_variance = variance_of_mean(open.size(), [&](std::size_t i) { return open[i]; }),
          .steepest_escape = steepest_escape(directions, options, open)};
}

// A few rays from one site go all ways, and share little of their path through a deep tree. On a
// huge mesh, rays that go one way from sites nearby share most of it, and are about twice as fast.
constexpr std::size_t fewest_sites_for_rows = 1 << 20;
constexpr std::size_t most_rays_for_rows = 64;
/// Sites that are this far apart in a row have the same directions, and those between have others.
constexpr std::size_t row_period = 8;

void trace_row(const Scene& scene, const Hemisphere& hemisphere, const BakeOptions& options,
               std::span<const Site> sites, std::span<std::optional<Reading>> readings) {
  constexpr std::size_t width = 16;
  std::array<Hemisphere::Scratch, width> rooms;
  std::array<Vec3, width> origins;
  std::array<Directions, width> directions;
  std::array<float, width * most_rays_for_rows> open;
  for (std::size_t block = 0; block < sites.size(); block += width * row_period) {
    const std::size_t end = std::min(sites.size(), block + width * row_period);
    const float turn = sites[block].turn();
    for (std::size_t set = 0; set < row_period && block + set < end; ++set) {
      const std::size_t count = chunk_count(end - block - set, row_period);
      const auto number = [&](std::size_t i) { return block + set + i * row_period; };
      for (std::size_t i = 0; i < count; ++i) {
        origins[i] = sites[number(i)].origin;
        directions[i] = hemisphere.orient(sites[number(i)].face, turn, rooms[i], set);
      }
      scene.mark_open(std::span(origins).first(count), directions, options.distance, open.data());
      const std::size_t rays = directions[0].size();
      for (std::size_t i = 0; i < count; ++i)
        readings[number(i)] =
            ao_reading(directions[i], options, std::span(open).subspan(i * rays, rays));
    }
  }
}

}  // namespace

Bake ao_measure(const BakeOptions& options) {
  const auto prepare = [&options](World& world, const RayBudget& rays) -> Tracer {
    return [&, hemisphere = Hemisphere::varied(rays.count)](const Site& site,
                                                            TraceScratch& scratch) {
      const Directions directions = trace_sky(world.scene(), hemisphere, site, options, scratch);
      return ao_reading(directions, options, scratch.weights);
    };
  };
  const auto prepare_rows = [&options](World& world, const RayBudget& rays) -> RowTracer {
    if (!rays.has_fixed_rows || rays.sites < fewest_sites_for_rows ||
        rays.count > most_rays_for_rows || options.falloff != 0)
      return {};
    return [&, hemisphere = Hemisphere::varied(rays.count, row_period)](auto sites, auto readings,
                                                                        TraceScratch& /*scratch*/) {
      trace_row(world.scene(), hemisphere, options, sites, readings);
    };
  };
  return {.usual_attribute = standard::colour,
          .quantity = {Quantity::Kind::colour, 1},
          .gather = prepare,
          .gather_rows = prepare_rows,
          .usual_slot = "occlusion",
          .is_noisy = true};
}

}  // namespace impl

BakeResult bake_ao(Detail& detail, const BakeOptions& options) {
  return impl::run_bake(detail, impl::ao_measure(options), options);
}

BakeResult bake_bent_normals(Detail& detail, const BakeOptions& options) {
  using namespace impl;
  const auto prepare = [&](World& world, const RayBudget& rays) -> Tracer {
    return [&, hemisphere = Hemisphere::varied(rays.count)](const Site& site,
                                                            TraceScratch& scratch) {
      const Directions directions = trace_sky(world.scene(), hemisphere, site, options, scratch);
      Vec3 open = Vec3::Zero();
      Vec3 all = Vec3::Zero();
      for (std::size_t i = 0; i < directions.size(); ++i) {
        open += scratch.weights[i] * directions[i];
        all += directions[i];
      }
      // Only the bend is added, so an open site has just its shading normal.
      const Vec3 bend = unit_or(open, all.normalized()) - all.normalized();
      Vec4 value = Vec4::Zero();
      value.head<3>() = unit_or(site.normal + bend, site.normal);
      return Reading{.value = value,
                     .steepest_escape = steepest_escape(directions, options, scratch.weights)};
    };
  };
  return run_bake(detail, {"bent_normal", {Quantity::Kind::direction, 3}, {}, prepare}, options);
}

}  // namespace kiln
