#include <kiln/bake/transfer.hpp>

#include "ops/normals.hpp"
#include "ops/support.hpp"
#include "ray/scene.hpp"
#include "snapshot/packed.hpp"

namespace kiln {
namespace impl {
namespace {

struct Landing {
  Vec3 position;
  Vec3 normal;
};

std::optional<Landing> land(const Scene& scene, const Vec3& start, const Vec3& direction,
                            const ProjectOptions& options) {
  const Vec3 origin = start - scene.shift();
  if (!is_traceable(origin)) return std::nullopt;
  // Starting a hair back lets a point that is already on the surface find it.
  const float slack = 0x1p-20F * std::max(start.cwiseAbs().maxCoeff(),
                                          scene.snapshot().bounds().sizes().maxCoeff());
  const float back = std::isfinite(slack) && is_traceable(origin - slack * direction) ? slack : 0;
  Crossing hit =
      scene.first_crossing({origin - back * direction, direction, 0, options.distance + back});
  if (options.both_ways) {
    if (const Crossing behind =
            scene.first_crossing({origin, -direction, 0, hit ? hit.distance : options.distance}))
      hit = behind;
  }
  if (!hit) return std::nullopt;
  const auto corners = scene.corners(hit.triangle);
  const Vec3d normal = polygon_normal(3, [&](std::size_t i) { return corners[i]; }).normalized();
  // Along the ray to the triangle's plane, so that a point that drops keeps its x and z.
  const Vec3d along = direction.cast<double>();
  const double distance =
      normal.dot(corners[0].cast<double>() - origin.cast<double>()) / normal.dot(along);
  if (!std::isfinite(distance)) return std::nullopt;
  return Landing{(start.cast<double>() + (distance - options.offset) * along).cast<float>(),
                 normal.cast<float>()};
}

}  // namespace
}  // namespace impl

ProjectResult project(Detail& detail, const Detail& surface, const ProjectOptions& options) {
  using namespace impl;
  const Vec3 direction = direction_of(options.direction, "direction").cast<float>();
  require(options.distance > 0, "distance", "above 0", options.distance);
  require_finite(options.offset, "offset");
  Store& store = store_of(detail);
  if (options.align) check_output(store, "N", type_of<Vec3>);
  const Selected points(store, options.group, Domain::point);
  const Scene scene(compile_positions(surface), {.progress = options.progress});

  std::vector<std::optional<Landing>> landings(points.size());
  Meter meter(options.progress, points.size());
  parallel_chunks(points.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t i = begin; i < end; ++i)
      landings[i] = land(scene, store.positions()[points[i]], direction, options);
    meter.advance(end - begin);
  });
  meter.finish();

  ProjectResult result;
  SlotSet landed;
  Vec3* normals = options.align ? output_rows<Vec3>(store, Domain::point, "N") : nullptr;
  Vec3* positions = edit_positions(store, points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!landings[i]) {
      result.missed.push_back(store.point_id(points[i]));
      continue;
    }
    landed.set(points[i], true);
    positions[points[i]] = landings[i]->position;
    if (normals) normals[points[i]] = landings[i]->normal;
  }
  if (!options.align) refresh_normals_around(store, Selected(landed));
  name_group(store.points, options.new_group, std::move(landed));
  return result;
}

}  // namespace kiln
