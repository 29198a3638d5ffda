// Rays and bakes. In the first row, both sides trace the same rays through the same Embree scene.

#include <atomic>

#include <kiln/kiln.hpp>

#include "bake/hemisphere.hpp"
#include "bake/sites.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "fixtures.hpp"
#include "ray/scene.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

template <class CountOccluded>
void trace_scan(Trial& trial, const CountOccluded& count_occluded) {
  static const impl::Scene scene(compile(lumpy_scan()));
  static const impl::Array<impl::Site> sites = vertex_sites(scene);
  const impl::Hemisphere hemisphere(256);
  std::atomic<std::size_t> total = 0;
  trial.time([&] {
    impl::parallel_chunks(sites.size(), 128, [&](std::uint32_t begin, std::uint32_t end) {
      impl::Hemisphere::Scratch scratch;
      for (std::uint32_t i = begin; i < end; ++i) {
        total +=
            count_occluded(scene, sites[i].origin,
                           hemisphere.orient(sites[i].normal, impl::random_unit(0, i), scratch));
      }
    });
  });
  trial.gave(sites.size(), static_cast<double>(total));
}

const KilnSide ao_rays("ao_rays", [](Trial& trial) {
  trace_scan(trial,
             [](const impl::Scene& scene, const Vec3& origin, const impl::Directions& directions) {
               std::array<float, 256> open;
               scene.mark_open(origin, directions, unlimited, open.data());
               return static_cast<std::size_t>(std::ranges::count(open, 0.0F));
             });
});

const PeerSide ao_rays_peer("ao_rays", [](Trial& trial) {
  trace_scan(trial,
             [](const impl::Scene& scene, const Vec3& origin, const impl::Directions& directions) {
               std::size_t occluded = 0;
               for (std::size_t i = 0; i < directions.x.size(); ++i) {
                 RTCRay ray{origin.x(),
                            origin.y(),
                            origin.z(),
                            0,
                            directions.x[i],
                            directions.y[i],
                            directions.z[i],
                            0,
                            unlimited,
                            ~0U,
                            0,
                            0};
                 impl::embree::occluded(scene.handle(), ray);
                 occluded += ray.tfar < 0 ? 1 : 0;
               }
               return occluded;
             });
});

/// The count is of rays, and the measure is the mean over the points.
void bake_scan(Trial& trial, Fit fit, int samples = 256) {
  static const Detail scan = lumpy_scan();
  Detail mesh = scan;
  trial.time([&] { bake_ao(mesh, {.samples = samples, .fit = fit}); });
  trial.gave(mesh.point_count() * samples,
             mesh.read_matrix<float>(Domain::point, "Cd").col(0).cast<double>().mean());
}

// Cycles casts 256 rays from each of a point's six corners. Kiln would share one set between them,
// so it is asked for six times as many.
const KilnSide ao_bake("ao_bake", [](Trial& trial) { bake_scan(trial, Fit::points, 6 * 256); });
const KilnSide surface_fit("surface_fit", [](Trial& trial) { bake_scan(trial, Fit::surface); });
const PeerSide surface_fit_peer("surface_fit", [](Trial& trial) { bake_scan(trial, Fit::points); });

}  // namespace
}  // namespace kiln::bench
