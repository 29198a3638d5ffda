#include <algorithm>
#include <cmath>
#include <numeric>

#include <kiln/ray/raycaster.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "base/parallel.hpp"
#include "ray/closest_point.hpp"
#include "ray/hit_test.hpp"
#include "ray/scenes.hpp"

namespace kiln {

using impl::HitTest;
using impl::LocalRay;
using impl::Scene;
using impl::SceneAt;
using impl::Scenes;

namespace {

impl::PreciseRay checked(const Ray& ray) {
  const Vec3 direction = impl::unit_or(ray.direction, Vec3::Zero());
  if (direction.isZero(0)) {
    impl::fail(ErrorCode::invalid_argument, "a ray's direction must be finite and not zero");
  }
  impl::require(ray.min_distance >= 0, "min_distance", "at least 0", ray.min_distance);
  impl::require(ray.max_distance >= 0, "max_distance", "at least 0", ray.max_distance);
  impl::require(ray.min_alpha >= 0 && ray.min_alpha <= 1, "min_alpha", "0 to 1", ray.min_alpha);
  return {ray.origin.cast<double>(), direction,  ray.min_distance,
          ray.max_distance,          ray.filter, ray.min_alpha};
}

/// For two hits at one distance: whether their triangles meet at a point and are crossed the same
/// way.
bool is_same_crossing(const Scenes& scenes, const Ray& ray, const Hit& a, const Hit& b) {
  if (a.placement != b.placement) return false;
  if ((a.normal.dot(ray.direction) > 0) != (b.normal.dot(ray.direction) > 0)) return false;
  const auto points_of = [&](const Hit& hit) {
    const Snapshot& snapshot =
        scenes.scene_of(hit).snapshot(hit.placement ? *hit.placement + 1 : 0);
    const auto point = [&](std::size_t i) {
      return snapshot.point_of(snapshot.indices()[3 * hit.triangle + i]);
    };
    return std::array{point(0), point(1), point(2)};
  };
  const std::array<PointId, 3> first = points_of(a);
  return std::ranges::find_first_of(first, points_of(b)) != first.end();
}

/// The chunks of a LiveMesh lie all over memory, so it pays to ask one after another. Returns the
/// numbers of the queries in that order, or nothing where their own will do.
template <class Query>
std::vector<std::uint32_t> order_of(const Scenes& scenes, std::span<const Query> queries) {
  if (!scenes.chunks() || queries.size() < scenes.chunks()->snapshots().size()) return {};
  std::vector<std::uint32_t> regions(queries.size());
  impl::parallel_for(queries.size(),
                     [&](std::uint32_t i) { regions[i] = scenes.region_of(queries[i]); });
  std::vector<std::uint32_t> starts(scenes.chunks()->snapshots().size() + 1);
  for (const std::uint32_t region : regions) ++starts[region];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  std::vector<std::uint32_t> order(queries.size());
  for (std::uint32_t i = 0; i < queries.size(); ++i) order[starts[regions[i]]++] = i;
  return order;
}

template <class Answer, class Query, class Ask>
std::vector<Answer> ask_all(const Raycaster& raycaster, std::span<const Query> queries,
                            const Ask& ask) {
  const std::vector<std::uint32_t> order = order_of(Scenes(raycaster), queries);
  std::vector<Answer> answers(queries.size());
  impl::parallel_chunks(queries.size(), 256, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t turn = begin; turn < end; ++turn) {
      const std::uint32_t i = order.empty() ? turn : order[turn];
      answers[i] = ask(queries[i]);
    }
  });
  return answers;
}

}  // namespace

Raycaster::Raycaster(Snapshot snapshot, const Progress& progress)
    : scene_(
          std::make_shared<Scene>(std::move(snapshot), impl::SceneOptions{.progress = progress})) {}

void Raycaster::update(Snapshot snapshot, const Progress& progress) {
  chunks_.reset();
  if (&impl::Packed::of(snapshot) == &impl::Packed::of(scene_->snapshot())) return;
  // Taking a reference orders our writes after the reads of a copy that has just gone.
  if (std::shared_ptr(scene_).use_count() == 2 && scene_->follow(snapshot)) return;
  scene_ = std::make_shared<Scene>(
      std::move(snapshot),
      impl::SceneOptions{.progress = progress, .follows_edits = true, .earlier = scene_.get()});
}

const Snapshot& Raycaster::snapshot() const {
  return scene_->snapshot();
}

std::optional<Hit> Raycaster::first_hit(const Ray& ray) const {
  return Scenes(*this).first_hit(checked(ray));
}

bool Raycaster::any_hit(const Ray& ray) const {
  if (ray.filter || ray.min_alpha != 0) return first_hit(ray).has_value();
  bool is_blocked = false;
  Scenes(*this).along(checked(ray), [&](const SceneAt& at, const LocalRay& local) {
    is_blocked = at.scene.is_blocked(local);
    return is_blocked ? -1 : local.far;
  });
  return is_blocked;
}

std::vector<Hit> Raycaster::all_hits(const Ray& ray) const {
  const Scenes scenes(*this);
  std::vector<impl::Crossing> found;
  std::vector<Hit> hits;
  scenes.along(checked(ray), [&](const SceneAt& at, const LocalRay& local) {
    const HitTest test(at.scene, ray.filter, ray.min_alpha);
    at.scene.all_crossings(local, found);
    for (const impl::Crossing& each : found) {
      if (test.accepts(each)) hits.push_back(make_hit(at, each));
    }
    return local.far;
  });
  std::ranges::sort(hits, {}, [](const Hit& hit) {
    return std::tuple(hit.distance, hit.placement, hit.chunk, hit.triangle);
  });
  const float reach = (ray.origin - scenes.shift()).cwiseAbs().maxCoeff();
  std::vector<Hit> crossings;
  for (const Hit& hit : hits) {
    auto earlier = crossings.rbegin();
    const auto is_near = [&] {
      return earlier != crossings.rend() &&
             hit.distance - earlier->distance <= 1e-5F * (hit.distance + reach);
    };
    while (is_near() && !is_same_crossing(scenes, ray, *earlier, hit)) ++earlier;
    if (!is_near()) crossings.push_back(hit);
  }
  return crossings;
}

std::optional<Hit> Raycaster::closest_point(const Vec3& position, float max_distance,
                                            const std::optional<Filter>& filter) const {
  impl::require(max_distance >= 0, "max_distance", "at least 0", max_distance);
  std::optional<Hit> nearest;
  Scenes(*this).around(position, max_distance,
                       [&](const SceneAt& at, const Vec3& local, double radius) {
                         const HitTest test(at.scene, filter);
                         const auto found = impl::find_closest(at.scene, local, radius, &test);
                         if (!found) return radius;
                         nearest = make_hit(at, found->part, found->triangle, found->weights,
                                            static_cast<float>(found->distance));
                         return found->distance;
                       });
  return nearest;
}

std::vector<std::optional<Hit>> Raycaster::first_hit(std::span<const Ray> rays) const {
  return ask_all<std::optional<Hit>>(*this, rays, [&](const Ray& ray) { return first_hit(ray); });
}

std::vector<bool> Raycaster::any_hit(std::span<const Ray> rays) const {
  const auto answers =
      ask_all<std::uint8_t>(*this, rays, [&](const Ray& ray) { return any_hit(ray); });
  return {answers.begin(), answers.end()};
}

std::vector<std::vector<Hit>> Raycaster::all_hits(std::span<const Ray> rays) const {
  return ask_all<std::vector<Hit>>(*this, rays, [&](const Ray& ray) { return all_hits(ray); });
}

std::vector<std::optional<Hit>> Raycaster::closest_point(
    std::span<const Vec3> positions, float max_distance,
    const std::optional<Filter>& filter) const {
  return ask_all<std::optional<Hit>>(*this, positions, [&](const Vec3& position) {
    return closest_point(position, max_distance, filter);
  });
}

}  // namespace kiln
