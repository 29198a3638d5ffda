#include "bake/subject.hpp"

#include "base/fail.hpp"

namespace kiln::impl {
namespace {

double mean_scale(std::span<const Affine> placements) {
  double sum = 0;
  for (const Affine& each : placements) sum += std::cbrt(std::abs(each.linear().determinant()));
  return placements.empty() ? 1 : sum / static_cast<double>(placements.size());
}

/// Light spans such a range that it is always fitted as it will be seen. Occlusion is so only where
/// that decides which triangles are split.
Display display_for(const Bake& bake, const BakeOptions& options) {
  const bool is_seen = bake.gather && bake.quantity.kind == Quantity::Kind::colour;
  return bake.is_light || (is_seen && options.refine > 0) ? Display(options, bake.has_tone_curve)
                                                          : Display();
}

SceneOptions scene_options_for(const Bake& bake, const BakeOptions& options, const BakeStage& stage,
                               const Progress& progress) {
  SceneOptions scene{.progress = progress, .earlier = stage.sibling};
  if (bake.gather && !stage.world) {
    scene.others = stage.occluders;
    scene.filter = options.filter;
    scene.cuts_out = true;
  }
  return scene;
}

/// The boxes of the triangles round a pole overlap, so each ray from one is tried on most of them.
void check_poles(const Surface& surface) {
  constexpr std::uint32_t most_triangles = 10'000;
  if (surface.triangles.size() <= most_triangles) return;
  std::vector<std::uint32_t> counts(surface.places.size());
  for (const std::uint32_t triangle : surface.triangles) {
    for (const std::uint32_t vertex : surface.vertices_of(triangle))
      ++counts[surface.places[vertex]];
  }
  if (const std::uint32_t count = std::ranges::max(counts); count > most_triangles) {
    fail(ErrorCode::limit_exceeded,
         "{} triangles meet at one point, which is past the limit of {} for casting rays; "
         "'remesh' first",
         count, most_triangles);
  }
}

}  // namespace

Subject::Subject(const Detail& detail, Selected selected, const Bake& what, const BakeOptions& how,
                 const BakeStage& where, const Progress& progress)
    : primitives(std::move(selected)),
      bake(what),
      options(how),
      stage(where),
      display(display_for(bake, options)),
      surface(detail, primitives, scene_options_for(bake, options, stage, progress)),
      own_(surface) {
  const bool casts_rays = bake.gather || bake.quantity.kind == Quantity::Kind::length;
  if (casts_rays) check_poles(surface);
  surface.scale = mean_scale(stage.placements);
  if (!stage.placements.empty()) surface.first_placement = stage.placements[0];
}

std::unique_ptr<SiteTracer> Subject::tracer(RayBudget work) {
  // A bake that reads the shape works in the prototype's own coordinates.
  return std::make_unique<SiteTracer>(surface, world(),
                                      stage.world ? stage.placements : std::span<const Affine>(),
                                      bake, std::move(work));
}

std::vector<Box3> Subject::neighbours() {
  const Scene& own = surface.scene;
  const Box3 region = own.snapshot().bounds().translated(-own.shift());
  if (!stage.world || stage.placements.size() > 1) return own_.pieces_near(region);
  const Affine to_world = Eigen::Translation3d(-world().scene().shift().cast<double>()) *
                          stage.placements[0] * Eigen::Translation3d(own.shift().cast<double>());
  std::vector<Box3> near = world().pieces_near(region.transformed(Affine3(to_world.cast<float>())));
  const Affine3 back(to_world.inverse().cast<float>());
  for (Box3& piece : near) piece.transform(back);
  return near;
}

}  // namespace kiln::impl
