#include <chrono>

#include <kiln/bake/progressive.hpp>

#include "bake/fingerprints.hpp"
#include "bake/measures.hpp"
#include "bake/scene_bake.hpp"
#include "base/fail.hpp"
#include "spatial/box_tree.hpp"

namespace kiln {

struct ProgressiveBake::State {
  State(const Detail& detail, std::optional<Lighting> light, BakeOptions how)
      : lighting(std::move(light)),
        options(std::move(how)),
        bake(lighting ? impl::light_measure(*lighting) : impl::ao_measure(options)),
        scene(checked(detail), bake, options) {
    scene.start_jobs();
  }

  const Detail& checked(const Detail& detail) const {
    check_options(options);
    if (lighting) check_options(*lighting);
    if (options.fit != Fit::surface)
      impl::fail(ErrorCode::invalid_argument, "a progressive bake needs the surface fit");
    if (options.texture.size || options.source)
      impl::fail(ErrorCode::invalid_argument,
                 "a progressive bake takes neither a texture nor a source");
    return detail;
  }

  static float replace(std::unique_ptr<State>& state, const Detail& detail,
                       std::optional<Lighting> light) {
    auto next = std::make_unique<State>(detail, std::move(light), state->options);
    const float stale = next->inherit(*state);
    state = std::move(next);
    return stale;
  }
  float inherit(const State& earlier);

  std::optional<Lighting> lighting;
  BakeOptions options;
  impl::Bake bake;
  impl::SceneBake scene;
  std::size_t turn = 0;  // Jobs take turns.
};

/// Takes over the samples of the surface that an earlier State had too.
inline float ProgressiveBake::State::inherit(const State& earlier) {
  using namespace impl;
  if (scene.jobs().empty()) return 0;
  if (earlier.scene.jobs().empty()) return 1;

  // Light can bounce anywhere, and a change to the holes in a texture leaves no trace in the shape.
  const bool is_all_stale =
      lighting || has_cut_outs(scene.root()) || has_cut_outs(earlier.scene.root());
  const std::vector<Box3> changes =
      is_all_stale ? std::vector<Box3>() : changed_regions(earlier.scene.scene(), scene.scene());
  const BoxTree tree(changes);

  std::size_t stale = 0;
  std::size_t all = 0;
  for (BakeJob& job : scene.jobs()) {
    const bool is_root = job.original == &scene.root();
    const auto before = std::ranges::find(
        earlier.scene.jobs(), is_root ? &earlier.scene.root() : job.original, &BakeJob::original);
    const auto is_stale = [&](const Site& site, const Sample& sample) {
      if (is_all_stale || changes.empty()) return is_all_stale;
      // A prototype's samples are of all its placements, and what buried a site may be far from it.
      if (!is_root || is_missing(sample.value) || !std::isfinite(options.distance)) return true;
      const Vec3 place = site.origin + before->subject->surface.scene.shift();
      return tree.find(
          {place.array() - options.distance, place.array() + options.distance},
          [&](std::uint32_t i) { return changes[i].exteriorDistance(place) <= options.distance; });
    };
    stale += before == earlier.scene.jobs().end()
                 ? job.sampler->site_count()
                 : job.sampler->inherit(*before->sampler, is_stale);
    all += job.sampler->site_count();
  }
  return all > 0 ? static_cast<float>(stale) / static_cast<float>(all) : 0;
}

inline ProgressiveBake::ProgressiveBake(std::unique_ptr<State> state) : state_(std::move(state)) {}
ProgressiveBake::ProgressiveBake(ProgressiveBake&& other) noexcept = default;
ProgressiveBake& ProgressiveBake::operator=(ProgressiveBake&& other) noexcept = default;
ProgressiveBake::~ProgressiveBake() = default;

ProgressiveBake ProgressiveBake::ao(const Detail& detail, const BakeOptions& options) {
  return ProgressiveBake(std::make_unique<State>(detail, std::nullopt, options));
}

ProgressiveBake ProgressiveBake::light(const Detail& detail, const Lighting& lighting,
                                       const BakeOptions& options) {
  return ProgressiveBake(std::make_unique<State>(detail, lighting, options));
}

bool ProgressiveBake::improve(double seconds) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const std::size_t rays_a_turn = 16'384 * impl::thread_count();
  std::vector<impl::Sampler*> samplers;
  for (impl::BakeJob& job : state_->scene.jobs()) samplers.push_back(&*job.sampler);
  const Progress progress = impl::part_of(state_->options.progress, 0, 0);
  for (std::size_t finished = 0; finished < samplers.size();) {
    const bool has_worked =
        samplers[state_->turn++ % samplers.size()]->advance(rays_a_turn, progress);
    finished = has_worked ? 0 : finished + 1;
    if (has_worked && !(std::chrono::duration<double>(Clock::now() - start).count() < seconds))
      return true;
  }
  return false;
}

Detail ProgressiveBake::result() {
  Detail baked;
  state_->scene.write(baked);
  return baked;
}

float ProgressiveBake::update(const Detail& detail) {
  return State::replace(state_, detail, state_->lighting);
}

float ProgressiveBake::update(const Detail& detail, const Lighting& lighting) {
  if (!state_->lighting) impl::fail(ErrorCode::invalid_argument, "a bake of AO has no lighting");
  return State::replace(state_, detail, lighting);
}

}  // namespace kiln
