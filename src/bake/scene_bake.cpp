#include "bake/scene_bake.hpp"

#include <algorithm>
#include <map>

#include <kiln/snapshot/compile.hpp>

#include "bake/range_finder.hpp"
#include "bake/texels/texel_baker.hpp"
#include "base/fail.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/scene/instances.hpp"
#include "geo/scene/scene_selection.hpp"
#include "geo/scene/set_aside.hpp"
#include "geo/select/queries.hpp"
#include "ops/scene/packing.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t usual_added_triangles = 20'000;

std::size_t count_triangles(const Store& store) {
  std::size_t count = 0;
  store.primitives.for_each([&](std::uint32_t primitive) {
    if (!store.corners[primitive].open) count += store.corners[primitive].count() - 2;
  });
  return count;
}

std::size_t spare_triangles(const BakeOptions& options, std::size_t present) {
  if (!options.max_triangles) return usual_added_triangles;
  const auto most = static_cast<std::size_t>(*options.max_triangles);
  return most - std::min(present, most);
}

double area_where_placed(const BakeJob& job) {
  const Store& store = store_of(*job.original);
  double area = 0;
  for (const std::uint32_t primitive : job.primitives)
    area += store.area_vector(primitive).norm() / 2;
  area *= std::pow(std::abs(job.placements[0].linear().determinant()), 2.0 / 3);
  return std::isfinite(area) ? area : 0;
}

/// Those with something to bake, in the order of their first placements. Half of the samples and
/// triangles are shared out evenly, and half by area.
std::list<BakeJob> list_jobs(const Detail& root, const SceneSelection& selection) {
  std::list<BakeJob> jobs;
  jobs.push_back({&root, selection.primitives_of(root), {Affine::Identity()}});
  std::map<const Detail*, BakeJob*> known;
  for_each_placement(root, [&](const Placing& each) {
    const Affine3 rounded(each.to_world.cast<float>());  // As the World has it.
    if (each.prototype.primitive_count() == 0 || !is_invertible(rounded)) return;
    BakeJob*& job = known[&each.prototype];
    if (!job)
      job =
          &jobs.emplace_back(BakeJob{&each.prototype, selection.primitives_of(each.prototype), {}});
    job->placements.emplace_back(rounded.affine().cast<double>());
  });
  jobs.remove_if([](const BakeJob& job) { return job.primitives.empty(); });

  double total = 0;
  for (BakeJob& job : jobs) total += job.share = area_where_placed(job);
  const double even = 1.0 / static_cast<double>(std::max<std::size_t>(jobs.size(), 1));
  for (BakeJob& job : jobs) job.share = total > 0 ? (even + job.share / total) / 2 : even;
  return jobs;
}

/// One job's part of the result.
struct BakedJob {
  BakeJob& job;
  Detail detail;
  std::optional<Baker> baker{};
};

}  // namespace

SceneBake::SceneBake(Detail root, const Bake& bake, const BakeOptions& options, bool sees_instances)
    : root_(std::move(root)),
      bake_(bake),
      options_(options),
      // A Surface's own Scene has no texture coordinates, and so cannot have holes.
      is_scene_(sees_instances &&
                (has_instances(store_of(root_)) || (bake.gather && has_cut_outs(root_)))),
      occluders_(occluders_for(root_, bake, options)) {
  std::size_t present = count_triangles(store_of(root_));
  if (!is_scene_) {
    jobs_.push_back(
        {&root_, Selected(store_of(root_), options.group, Domain::primitive), {}, 1, root_});
    spare_triangles_ = spare_triangles(options, present);
    return;
  }

  scene_.emplace(bake.gather ? compile(root_) : Snapshot(),
                 SceneOptions{.others = occluders_,
                              .filter = options.filter,
                              .progress = part_of(options.progress, 0, 0),
                              .cuts_out = true});
  if (bake.gather) world_.emplace(*scene_);
  if (options.instances == InstanceBake::unique) make_instances_unique(root_);
  jobs_ = list_jobs(root_, SceneSelection(root_, options.group));
  for (BakeJob& job : jobs_) {
    job.detail = *job.original;
    job.instances = take_instances(store_of(job.detail), instance_points(store_of(job.detail)));
  }
  for (const NamedPrototype& each : placed_prototypes(root_))
    present += count_triangles(store_of(*each.detail));
  spare_triangles_ = spare_triangles(options, present);
}

const Scene& SceneBake::scene() const {
  return scene_ ? *scene_ : jobs_.front().subject->surface.scene;
}

void SceneBake::open(BakeJob& job, std::size_t spare, const Progress& progress) {
  job.subject = std::make_shared<Subject>(job.detail, job.primitives, bake_, options_,
                                          BakeStage{.occluders = occluders_,
                                                    .world = world_ ? &*world_ : nullptr,
                                                    .placements = job.placements,
                                                    .sibling = scene_ ? &*scene_ : nullptr,
                                                    .share = job.share,
                                                    .spare_triangles = spare},
                                          part_of(progress, 0, 0));
}

void SceneBake::start_jobs() {
  for (BakeJob& job : jobs_) {
    Baker::check_target(job.detail, bake_, options_);
    open(job, static_cast<std::size_t>(job.share * static_cast<double>(spare_triangles_)),
         options_.progress);
    job.sampler.emplace(*job.subject, Pace::progressive);
  }
}

void SceneBake::fit(BakeJob& job, Baker& baker, std::size_t spare, const Progress& progress) {
  const auto rays = static_cast<std::size_t>(options_.samples);
  if (job.sampler) {
    job.sampler->read_blank_sites(part_of(progress, 0, 0));
    constexpr std::size_t most_rays_at_a_point = 128;
    return baker.fit(job.subject, job.sampler->samples(), std::min(rays, most_rays_at_a_point),
                     progress);
  }

  open(job, spare, progress);
  std::optional<Samples> samples;
  const float sampled = options_.fit == Fit::points ? 0 : options_.refine > 0 ? 0.6F : 0.9F;
  if (options_.fit == Fit::surface) {
    Sampler sampler(*job.subject, Pace::at_once);
    sampler.run(part_of(progress, 0, sampled));
    samples = sampler.samples();
    // On a huge mesh the fit needs that memory, and the tree is seldom needed again.
    constexpr std::size_t huge = 1 << 21;
    if (samples->triangle_count() > huge) job.subject->surface.scene.drop_tree();
  }
  baker.fit(std::move(job.subject), std::move(samples), rays, part_of(progress, sampled, 1));
}

BakeResult SceneBake::write(Detail& baked) {
  BakeResult total;
  RangeFinder ranges(bake_, options_);
  std::map<const Detail*, Detail> versions;
  const auto finish = [&](BakedJob& part) {
    part.baker->write(ranges.range_for(part.baker->bounds()));
    const BakeResult own = part.baker->result;
    total = {std::max(total.domain, own.domain), own.range,
             total.added_triangles + own.added_triangles,
             total.is_out_of_triangles || own.is_out_of_triangles};
    part.baker.reset();
    keep_version(part.job, std::move(part.detail), versions);
  };

  std::list<BakedJob> parts;
  std::size_t spare = spare_triangles_;
  double done = 0;
  for (BakeJob& job : jobs_) {
    BakedJob& part = parts.emplace_back(BakedJob{job, job.detail});
    // What one does not spend is left for those after it.
    const double part_of_rest = std::min(1.0, job.share / std::max(1 - done, job.share) + 1e-9);
    const double end = std::min(1.0, done + job.share);
    Baker& baker = part.baker.emplace(part.detail, bake_, options_);
    fit(job, baker, static_cast<std::size_t>(part_of_rest * static_cast<double>(spare)),
        part_of(options_.progress, static_cast<float>(done), static_cast<float>(end)));
    done = end;
    spare -= std::min(spare, baker.result.added_triangles);
    ranges.add(baker.bounds(), baker.values());
    if (!ranges.depends_on_values(baker.bounds())) finish(part);  // Which frees its Scene.
  }
  for (BakedJob& part : parts) {
    if (part.baker) finish(part);
  }
  assemble(std::move(versions), baked);
  return total;
}

BakeResult SceneBake::write_textures(Detail& baked) {
  const TextureSlot slot(bake_, options_);
  std::list<TexelBaker> bakers;
  double texels = 0;
  for (BakeJob& job : jobs_) {
    if (slot.is_normal_map()) prepare_for_normal_map(job.detail, options_.texture.uv);
    open(job, 0, options_.progress);
    const Atlas& atlas = bakers.emplace_back(*job.subject, slot).atlas();
    texels += static_cast<double>(atlas.canvases.size()) * atlas.size * atlas.size;
  }
  const auto side = static_cast<double>(root_.limits().image_side);
  if (texels > side * side) {
    fail(ErrorCode::limit_exceeded,
         "the bake's images would have {} texels, past the limit of {} by {}; lower --texture",
         texels, side, side);
  }

  const auto stage = [&](float from, float to, std::size_t i) {
    return nth_part_of(options_.progress, i, bakers.size(), from, to);
  };
  RangeFinder ranges(bake_, options_);
  std::size_t number = 0;
  for (TexelBaker& baker : bakers) baker.sample(ranges, stage(0, 0.95F, number++));

  BakeResult result{.range = ranges.range_for(Bounds::unit)};
  std::map<const Detail*, Detail> versions;
  auto baker = bakers.begin();
  for (const BakeJob& job : jobs_) {
    Detail detail = job.detail;
    baker++->write(result.range, detail, stage(0.95F, 1, versions.size()));
    keep_version(job, std::move(detail), versions);
  }
  result.texture = report_of(bakers, options_);
  assemble(std::move(versions), baked);
  return result;
}

void SceneBake::keep_version(const BakeJob& job, Detail detail,
                             std::map<const Detail*, Detail>& versions) const {
  if (is_scene_) put_back_instances(store_of(detail), Store(job.instances));
  versions.emplace(job.original, std::move(detail));
}

void SceneBake::assemble(std::map<const Detail*, Detail> versions, Detail& baked) const {
  report(options_.progress, 1);  // The last chance to cancel.
  auto own = versions.extract(&root_);
  Detail whole = root_;
  if (own) whole = std::move(own.mapped());
  if (is_scene_) replace_prototypes(whole, std::move(versions));
  store_of(baked) = std::move(store_of(whole));
}

}  // namespace kiln::impl
