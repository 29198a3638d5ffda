#include <kiln/bake/ambient_occlusion.hpp>
#include <kiln/snapshot/compile.hpp>

#include "bake/hemisphere.hpp"
#include "bake/sites.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "geo/store.hpp"
#include "ops/normals.hpp"
#include "ray/scene.hpp"
#include "snapshot/weld.hpp"

namespace kiln {
namespace impl {
namespace {

/// For each render vertex, the share of its rays that get away.
Array<float> trace_openness(const Scene& scene, const Weld& weld, const BakeAoOptions& options) {
  const Array<Site> sites = vertex_sites(scene);
  const auto samples = static_cast<std::size_t>(options.samples);
  const Hemisphere hemisphere(samples);
  Array<float> openness(sites.size());
  Meter meter(options.progress, sites.size());
  const std::size_t grain = chunk_count(32'768, samples);
  parallel_chunks(sites.size(), grain, [&](std::uint32_t begin, std::uint32_t end) {
    Hemisphere::Scratch scratch;
    for (std::uint32_t i = begin; i < end; ++i) {
      // Turning the pattern from point to point trades banding for fine noise.
      const float turn = random_unit(0, weld.points()[i]);
      const std::size_t occluded =
          is_traceable(sites[i].origin)
              ? scene.count_occluded(sites[i].origin,
                                     hemisphere.orient(sites[i].normal, turn, scratch),
                                     options.distance)
              : 0;
      openness[i] = static_cast<float>(samples - occluded) / static_cast<float>(samples);
    }
    meter.advance(end - begin);
  });
  meter.finish();
  return openness;
}

Attribute grey_colours(const Store& store, const Weld& weld, const Array<float>& values,
                       Domain domain) {
  const Table& table = store.table(domain);
  Attribute result(domain, "Cd", type_of<Vec3>);
  Vec3* colours = result.overwrite<Vec3>(table.slots, table.capacity);
  table.parallel_for_each([&](std::uint32_t slot) {
    float value = 1;
    if (domain == Domain::vertex) {
      value = values[weld.render_vertex(slot, store.vertex_points[slot])];
    } else if (weld.first_of(slot) < weld.first_of(slot + 1)) {
      value = values[weld.first_of(slot)];
    }
    colours[slot] = Vec3::Constant(value);
  });
  return result;
}

}  // namespace
}  // namespace impl

BakeResult bake_ao(Detail& detail, const BakeAoOptions& options) {
  using namespace impl;
  require(options.samples >= 1 && options.samples <= 1 << 20, "samples", "1 to 1048576",
          options.samples);
  require(options.distance > 0, "distance", "above 0", options.distance);

  std::optional<Detail> with_normals;
  if (!detail.find_attribute("N")) {
    Store& copy = store_of(with_normals.emplace(detail));
    copy.points.put(smooth_normals(copy));
  }
  const Detail& source = with_normals ? *with_normals : detail;
  const Attribute* normals = &store_of(source).at("N");
  expect_type(normals->info, type_of<Vec3>);
  const bool can_split =
      normals->info.domain == Domain::vertex || normals->info.domain == Domain::primitive;
  const Domain domain = can_split ? Domain::vertex : Domain::point;

  // The same weld as the compile's, kept to lead from each corner to its render vertex.
  Weld weld;
  weld.run(store_of(source), {&normals, 1});
  const Scene scene(compile(source, {.attributes = {{"N"}}}), false, options.progress);
  const Array<float> openness = trace_openness(scene, weld, options);
  Store& store = store_of(detail);
  store.replace_everywhere(grey_colours(store, weld, openness, domain));
  return {domain};
}

}  // namespace kiln
