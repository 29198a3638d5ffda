#include <kiln/uv/uv.hpp>

#include "base/options.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "uv/islands.hpp"
#include "uv/packing/packer.hpp"

namespace kiln {
namespace impl {
namespace {

/// The areas of one island.
struct Spread {
  double in_layout = 0;
  double on_surface = 0;
};

std::vector<Spread> spreads_of(const Islands& islands) {
  std::vector<Spread> spreads(islands.count);
  for (std::uint32_t triangle = 0; triangle < islands.mesh.triangle_count(); ++triangle) {
    Spread& own = spreads[islands.island_of(triangle)];
    own.in_layout += std::abs(islands.area(triangle));
    own.on_surface += islands.mesh.area_vector(triangle).norm();
  }
  return spreads;
}

/// With each triangle taken counter-clockwise, what is left of their sides winds round all that an
/// island covers, even where it is mirrored or folded.
std::vector<Silhouette> silhouettes_of(const Islands& islands, std::span<const double> scales) {
  std::vector<std::vector<Segment>> segments(islands.count);
  const auto is_mirrored = [&](std::uint32_t side) { return islands.area(side / 3) < 0; };
  for (std::uint32_t side = 0; side < islands.mesh.vertices.size(); ++side) {
    if (!islands.is_border(side) && is_mirrored(side) == is_mirrored(islands.mesh.twins[side]))
      continue;
    const std::uint32_t island = islands.island_of(side / 3);
    Segment segment{scales[island] * complex_of(islands.uv(side)),
                    scales[island] * complex_of(islands.uv(next_side(side)))};
    if (is_mirrored(side)) std::swap(segment[0], segment[1]);
    segments[island].push_back(segment);
  }
  // A closed surface that lies on one line or point has no such sides, so it gives all of them.
  const std::vector<std::vector<Segment>> found = segments;
  for (std::uint32_t side = 0; side < islands.mesh.vertices.size(); ++side) {
    const std::uint32_t island = islands.island_of(side / 3);
    if (found[island].empty()) {
      segments[island].push_back({scales[island] * complex_of(islands.uv(side)),
                                  scales[island] * complex_of(islands.uv(next_side(side)))});
    }
  }
  std::vector<Silhouette> silhouettes(islands.count);
  parallel_for(silhouettes.size(),
               [&](std::uint32_t i) { silhouettes[i] = Silhouette(std::move(segments[i])); });
  return silhouettes;
}

}  // namespace
}  // namespace impl

void PackUvOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list_page(list, attribute, size, padding);
  list.choice(turn, "turn", {"any", "quarters", "none"}, "How charts may be turned");
  list.flag(even, "even", "Give all charts one density");
  list.add(texels_per_unit, "texels-per-unit", "D",
           "A density to give all charts, on as many pages as it takes", above_zero);
}

UvResult pack_uv(Detail& detail, const PackUvOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  report(options.progress, 0);
  Islands islands(store, Selected(store, options.group, Domain::primitive), options.attribute);
  const TriangleMesh& mesh = islands.mesh;
  if (islands.count == 0) return {};

  // The scales bring the islands to the size of the surface: each its own, or all together.
  const std::vector<Spread> spreads = spreads_of(islands);
  double in_layout = 0;
  for (const Spread& each : spreads) in_layout += each.in_layout;
  std::vector<double> scales(islands.count, in_layout > 0 ? 1 / std::sqrt(in_layout) : 1);
  for (std::size_t i = 0; i < scales.size() && (options.even || options.texels_per_unit); ++i) {
    if (spreads[i].in_layout > 0)
      scales[i] = std::sqrt(spreads[i].on_surface / spreads[i].in_layout);
  }

  PackingTerms terms{options.size, options.padding, options.turn};
  if (options.texels_per_unit) terms.scale = *options.texels_per_unit * mesh.unit / options.size;
  const std::vector<Silhouette> silhouettes = silhouettes_of(islands, scales);
  const Packing packing = pack_silhouettes(silhouettes, terms, options.progress);

  Array<Vec2> uvs(store.vertices.slots);
  parallel_for(mesh.face_count(), [&](std::uint32_t face) {
    const std::uint32_t island = islands.numbers[face];
    const Corners run = store.corners[mesh.primitives[face]];
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex)
      uvs[vertex] =
          rounded_uv(packing.poses[island](scales[island] * complex_of(islands.uvs[vertex])));
  });
  report(options.progress, 1);
  return all_or_nothing(store, [&] {
    write_uvs(store, mesh, options.attribute, uvs);
    return UvResult{
        .charts = islands.count,
        .pages = static_cast<std::size_t>(packing.pages),
        .coverage = static_cast<float>(packing.coverage(silhouettes)),
        .texels_per_unit = static_cast<float>(packing.scale * options.size / mesh.unit)};
  });
}

}  // namespace kiln
