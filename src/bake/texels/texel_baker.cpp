// A bake to a texture has the same measure as one to vertices. Its stages are:
//
//   1. The layout is shared out among images (atlas.cpp).
//   2. Each texel is sampled over its area (sample_texels.cpp).
//   3. Noise is filtered out (filter_texels.cpp).
//   4. Buried texels and gutters are filled (gutters.cpp), and seams are stitched (seams.cpp).
//   5. The image goes into a slot of the materials (texture_slot.cpp).

#include "bake/texels/texel_baker.hpp"

#include <kiln/ops/game.hpp>
#include <kiln/ops/normals.hpp>

#include "base/fail.hpp"
#include "geo/select/queries.hpp"
#include "ops/surface/normals.hpp"

namespace kiln::impl {
namespace {

/// MikkTSpace's frame is blended across a triangle and not made square again, so a direction is
/// taken into it by the inverse, and not the transpose.
Vec3 in_tangent_space(const Surface& surface, const Vec4* tangents, const Site& site,
                      const Vec3& direction) {
  const Triangle& corners = surface.packed().triangle_vertices[site.triangle];
  const Triangle vertices = surface.vertices_of(site.triangle);
  Vec4 tangent = Vec4::Zero();
  Vec3 normal = Vec3::Zero();
  for (int i = 0; i < 3; ++i) {
    tangent += site.weights[i] * tangents[corners[i]];
    normal += site.weights[i] * surface.normals[vertices[i]].normalized();
  }
  Eigen::Matrix3f frame;
  frame << tangent.head<3>(), std::copysign(1.0F, tangent.w()) * normal.cross(tangent.head<3>()),
      normal;
  return unit_or(frame.inverse() * direction, Vec3::UnitZ());
}

}  // namespace

TexelBaker::TexelBaker(Subject& subject, const TextureSlot& slot)
    : subject_(subject),
      slot_(slot),
      atlas_(subject.surface, subject.primitives, subject.options.texture) {}

TexelPattern TexelBaker::choose_pattern() const {
  if (const int grid = subject_.bake.texel_grid; grid > 0) return {grid, grid * grid};
  // Fewer than eight rays from a site would not fill a packet. But a lone site is off the texel's
  // middle, which shows as noise wherever the value slopes.
  const int samples = subject_.options.samples;
  if (samples < 4) return {1, 1};
  return {2, samples >= 32 ? 4 : 2};
}

/// It marks the connected pieces on which it reads anything, if it is given any marks.
Tracer TexelBaker::reader(const SiteTracer& tracer, int shells,
                          std::span<std::atomic<bool>> is_seen) {
  const Surface& surface = subject_.surface;
  const Vec4* tangents =
      slot_.is_normal_map() ? store_of(surface.detail).at(standard::tangent).data<Vec4>() : nullptr;
  const ConnectedPieces* pieces = is_seen.empty() ? nullptr : &subject_.pieces();
  return [=, &tracer, &surface](const Site& site, TraceScratch& scratch) {
    std::optional<Reading> reading = tracer.trace(site, shells, scratch);
    if (!reading) return reading;
    if (tangents)
      reading->value.head<3>() =
          in_tangent_space(surface, tangents, site, reading->value.head<3>());
    if (pieces && !is_seen[pieces->of(site.triangle)]) is_seen[pieces->of(site.triangle)] = true;
    return reading;
  };
}

void TexelBaker::sample(RangeFinder& ranges, const Progress& progress) {
  const Bake& bake = subject_.bake;
  const BakeOptions& options = subject_.options;
  const TexelPattern pattern = choose_pattern();
  const double texel_count = std::max(atlas_.area * atlas_.size * atlas_.size, 1024.0);
  const std::vector<Site> sites = bake.is_light && bake.gather
                                      ? sites_all_over(subject_.surface, texel_count)
                                      : std::vector<Site>();
  const std::unique_ptr<SiteTracer> tracer =
      subject_.tracer({.count = chunk_count(options.samples, pattern.sites),
                       .sites = sites.size(),
                       .site_at = [&](std::size_t i) { return sites[i]; }});
  tracer->prepare(part_of(progress, 0, 0));
  const bool heeds_burial = !bake.is_a_copy();
  if (heeds_burial)
    tracer->drop_buried(bake.gather ? options.ground : std::nullopt,
                        options.filter ? nullptr : &subject_.pieces());
  std::vector<std::atomic<bool>> is_seen(heeds_burial ? subject_.pieces().bounds().size() : 0);

  const auto stage = [&](float from, float to, std::size_t canvas) {
    return nth_part_of(progress, canvas, atlas_.canvases.size(), from, to);
  };
  const bool is_filtered = bake.is_noisy && !options.texture.noisy;
  for (const Canvas& canvas : atlas_.canvases) {
    TexelGrid& texels = grids_.emplace_back(atlas_.size);
    if (is_filtered) texels.variances.resize(texels.values.size());
    if (is_filtered && bake.is_light) texels.sharp_parts.resize(texels.values.size());
    tallies += sample_texels(
        atlas_, canvas, pattern, [](std::uint32_t /*triangle*/) { return true; },
        reader(*tracer, 0, is_seen), texels, stage(0, 0.85F, grids_.size() - 1));
    crowded = std::max(crowded, share_crowded(texels));
  }

  // A piece that is buried all over is taken to be seen from within, as a room is in its building.
  const auto is_enclosed = [&](std::uint32_t triangle) {
    const std::uint32_t source = atlas_.sources[triangle];
    return source != no_slot && !is_seen[subject_.pieces().of(source)];
  };
  const auto has_enclosed = [&](std::uint32_t face) {
    return is_enclosed(atlas_.islands.mesh.first_triangles[face]);
  };
  for (std::size_t i = 0; i < grids_.size(); ++i) {
    const Progress own = stage(0.85F, 1, i);
    if (heeds_burial && std::ranges::any_of(atlas_.canvases[i].faces, has_enclosed))
      sample_texels(atlas_, atlas_.canvases[i], pattern, is_enclosed, reader(*tracer, 1, {}),
                    grids_[i], part_of(own, 0, 0.3F));
    if (is_filtered) filter_texels(grids_[i], part_of(own, 0.3F, 1));
    ranges.add(Bounds::unit, grids_[i].values);
  }
}

void TexelBaker::write(const std::optional<Vec2>& range, Detail& detail, const Progress& progress) {
  const bool is_direction = subject_.bake.quantity.kind == Quantity::Kind::direction;
  std::vector<FloatImage> images;
  Meter meter(progress, grids_.size());
  for (const Canvas& canvas : atlas_.canvases) {
    TexelGrid texels = std::move(grids_[images.size()]);
    parallel_for(texels.values.size(), [&](std::uint32_t texel) {
      Vec4& value = texels.values[texel];
      if (is_missing(value)) return;
      if (is_direction) value.head<3>() = unit_or(value.head<3>(), Vec3::UnitZ());
      value = subject_.display.toned(value);
      if (range) value = in_range(value, *range);
    });
    fill_gutters(texels, tallies.missed > 0 ? EmptyIslands::left : EmptyIslands::filled);
    // The two sides of a seam have frames of their own, and so differ by right in a normal map.
    if (!slot_.is_normal_map()) stitch_seams(atlas_, canvas, texels);
    images.push_back(slot_.paint(atlas_, canvas, std::move(texels.values)));
    meter.advance(1);
  }
  slot_.attach(atlas_, std::move(images), detail);
}

TextureResult report_of(const std::list<TexelBaker>& bakers, const BakeOptions& options) {
  TextureResult result;
  Tallies tallies;
  double area = 0;
  double outside = 0;
  for (const TexelBaker& baker : bakers) {
    result.images += baker.atlas().canvases.size();
    tallies += baker.tallies;
    area += baker.atlas().area;
    outside += baker.atlas().area_outside;
    result.unmapped = std::max(result.unmapped, static_cast<float>(baker.atlas().share_unmapped));
    result.crowded = std::max(result.crowded, static_cast<float>(baker.crowded));
  }
  if (result.images == 0) return result;
  if (area == 0)
    fail(ErrorCode::invalid_argument, "'{}' gives the polygons no area; 'unwrap' lays them out",
         options.texture.uv);
  if (options.source && tallies.sites > 0 && tallies.missed == tallies.sites)
    fail(ErrorCode::invalid_argument,
         "the source is nowhere within the distance{}; do the two models lie in one place?",
         options.matching.by_name ? " under the same name" : "");
  result.overlapping = static_cast<float>(tallies.overlapped / std::max(tallies.covered, 1.0));
  result.missed = static_cast<float>(tallies.missed / std::max(tallies.sites, 1.0));
  result.outside = static_cast<float>(outside / area);
  return result;
}

void prepare_for_normal_map(Detail& detail, const std::string& uv) {
  Store& store = store_of(detail);
  if (!store.find(standard::normal)) {
    // A normal map can follow a hard edge only along a seam, so all other edges are smooth.
    const Islands islands(store, Selected(all_of(store.primitives)), uv);
    std::vector<bool> is_on_seam(store.points.slots);
    for (std::uint32_t side = 0; side < islands.mesh.vertices.size(); ++side) {
      if (islands.is_border(side))
        is_on_seam[store.vertex_points[islands.mesh.vertices[side]]] = true;
    }
    const Attribute smooth = smooth_normals(store);
    Attribute normals = split_normals(store, NormalsOptions().cusp_degrees);
    if (normals.info.domain == Domain::vertex) {
      Vec3* rows = store.vertices.edit<Vec3>(normals, 0, store.vertices.slots);
      store.vertices.parallel_for_each([&](std::uint32_t vertex) {
        const std::uint32_t point = store.vertex_points[vertex];
        if (!is_on_seam[point]) rows[vertex] = smooth.data<Vec3>()[point];
      });
    }
    store.replace_everywhere(std::move(normals));
  }
  read_uvs(store, uv);  // Its message says more than that of the tangents.
  compute_tangents(detail, {.uv = uv});
}

}  // namespace kiln::impl
