// A site finds its place on the detailed model along a line through it, whose direction lean.hpp
// gives.
//
// The outermost face on the line that faces the same way is taken, which lets a bolt stand on a
// plate. But where parts are close, as fingers are, that may be the next part. So a hit counts only
// if no other place on the simple model is much nearer to it. With no such hit, the closest place
// is taken.

#include "bake/detailed_model.hpp"

#include <map>

#include <kiln/ops/normals.hpp>

#include "bake/lean.hpp"
#include "bake/subject.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/select/queries.hpp"
#include "ops/scene/packing.hpp"
#include "ops/surface/normals.hpp"
#include "ray/closest_point.hpp"

namespace kiln::impl {
namespace {

Detail ready_to_measure(const Detail& source) {
  Detail model = unpacked(source);
  Store& store = store_of(model);
  if (store.primitives.live == store.polylines)
    fail(ErrorCode::invalid_argument, "the source has no polygons");
  if (!store.find(standard::normal))
    store.replace_everywhere(split_normals(store, NormalsOptions().cusp_degrees));
  return model;
}

std::string_view without_level(std::string_view name) {
  for (const std::string_view ending : {"_low", "_high"}) {
    const std::string_view end = name.substr(name.size() - std::min(name.size(), ending.size()));
    if (std::ranges::equal(end, ending, {}, to_lower))
      return name.substr(0, name.size() - ending.size());
  }
  return name;
}

struct DetailedModel {
  DetailedModel(const Bake& bake, const BakeOptions& options)
      : detail(ready_to_measure(*options.source)),
        occluders(occluders_for(detail, bake, options)),
        subject(detail, Selected(all_of(store_of(detail).primitives)), bake, options,
                {.occluders = occluders}, part_of(options.progress, 0, 0)),
        reach(options.matching.distance.value_or(
            subject.surface.packed().own_bounds.diagonal().norm() / 20)) {
    if (options.matching.by_name) names = names_of(subject.surface, "the source");
  }

  /// By triangle, a number for its name.
  std::vector<std::uint32_t> names_of(const Surface& surface, const char* whose) {
    const PrimitiveText texts(store_of(surface.detail), standard::name);
    if (!texts)
      fail(ErrorCode::not_found, "matching by name needs a primitive 'name', and {} has none",
           whose);
    const auto& owners = surface.packed().triangles.primitives;
    std::vector<std::uint32_t> result(owners.size());
    for (std::size_t i = 0; i < result.size(); ++i) {
      const auto fresh = static_cast<std::uint32_t>(numbers.size());
      result[i] =
          numbers.try_emplace(std::string(without_level(texts[owners[i]])), fresh).first->second;
    }
    return result;
  }

  Detail detail;
  std::vector<Instance> occluders;
  Subject subject;
  float reach;
  std::map<std::string, std::uint32_t> numbers;
  std::vector<std::uint32_t> names;  // Empty unless they must match.
};

/// Takes sites from one simple Surface to the detailed one.
class SiteMatcher {
 public:
  SiteMatcher(const Surface& simple, DetailedModel& model)
      : simple_(simple),
        model_(model),
        scene_(model.subject.surface.scene),
        to_model_(Eigen::Translation3d(-scene_.shift().cast<double>()) * simple.first_placement *
                  Eigen::Translation3d(simple.scene.shift().cast<double>())),
        to_simple_(to_model_.inverse()),
        for_normals_(map_for_normals(to_model_.linear())),
        lean_(simple, static_cast<float>(model.reach / simple.scale)) {
    if (!model.names.empty()) names_ = model.names_of(simple, "the model below");
  }

  std::optional<Site> match(const Site& site, std::vector<Crossing>& crossings) const {
    const Vec3 place = (to_model_ * site.origin.cast<double>()).cast<float>();
    const Vec3 outward = (for_normals_ * lean_.at(site).cast<double>()).normalized().cast<float>();
    const float reach = model_.reach;
    const LocalRay ray{place + reach * outward, -outward, 0, 2 * reach};
    if (!is_traceable(ray.origin)) return std::nullopt;
    const auto site_at = [&](std::uint32_t triangle, const Vec3& weights) -> Site {
      const Vec3 inside = weights.cwiseMax(1e-4F);
      return face_site(model_.subject.surface, triangle, inside / inside.sum(), reach / 100,
                       site.key);
    };
    const auto suits = [&](std::uint32_t triangle, std::uint32_t part) {
      if (part != 0 || (!names_.empty() && names_[site.triangle] != model_.names[triangle]))
        return false;
      return model_.subject.surface.area_vector(triangle).dot(outward.cast<double>()) > 0;
    };
    const auto is_near = [&](const Crossing& hit) {
      return std::abs(reach - hit.distance) < reach / 8;
    };

    // Case 1: the first hit is too near to be another's.
    if (const Crossing hit = scene_.first_crossing(ray);
        hit && is_near(hit) && suits(hit.triangle, hit.part))
      return site_at(hit.triangle, hit.weights());

    // Case 2: the outermost that is its own.
    scene_.all_crossings(ray, crossings);
    std::erase_if(crossings, [&](const Crossing& hit) { return !suits(hit.triangle, hit.part); });
    std::ranges::sort(crossings, {},
                      [](const Crossing& hit) { return std::pair(hit.distance, hit.triangle); });
    for (const Crossing& hit : crossings) {
      if (is_near(hit) || !names_.empty() ||
          is_own(site, ray.origin + hit.distance * ray.direction))
        return site_at(hit.triangle, hit.weights());
    }

    // Case 3: the line passes it by.
    const std::optional<Closest> closest = find_closest(scene_, place, reach);
    if (closest && suits(closest->triangle, closest->part))
      return site_at(closest->triangle, closest->weights.cast<float>());
    return std::nullopt;
  }

  /// Turns what was measured in the world into the simple Surface's own terms.
  void take_back(Quantity::Kind kind, Vec4& value) const {
    if (kind == Quantity::Kind::length) value.x() /= static_cast<float>(simple_.scale);
    if (kind == Quantity::Kind::curvature) value.x() *= static_cast<float>(simple_.scale);
    if (kind == Quantity::Kind::direction)
      value.head<3>() = (to_model_.linear().transpose() * value.head<3>().cast<double>())
                            .normalized()
                            .cast<float>();
  }

 private:
  bool is_own(const Site& site, const Vec3& hit) const {
    const Vec3 place = (to_simple_ * hit.cast<double>()).cast<float>();
    return !is_traceable(place) ||
           !find_closest(simple_.scene, place, 0.4F * (place - site.origin).norm());
  }

  const Surface& simple_;
  const DetailedModel& model_;
  const Scene& scene_;
  Affine to_model_;  // Between the two Scenes' local coordinates.
  Affine to_simple_;
  Eigen::Matrix3d for_normals_;
  Lean lean_;
  std::vector<std::uint32_t> names_;
};

}  // namespace

Bake measured_on_source(const Bake& bake, const BakeOptions& options) {
  Bake matched = bake;
  matched.gather = nullptr;
  matched.gather_rows = nullptr;
  matched.measure = [&bake, &options, model = std::make_shared<DetailedModel>(bake, options)](
                        const Surface& simple, std::size_t rays) -> Tracer {
    const std::vector<Site> sites =
        bake.is_light ? sites_all_over(model->subject.surface) : std::vector<Site>();
    const std::shared_ptr<SiteTracer> tracer = model->subject.tracer(
        {.count = rays, .sites = sites.size(), .site_at = [&](std::size_t i) { return sites[i]; }});
    tracer->prepare(part_of(options.progress, 0, 0));
    return [tracer, kind = bake.quantity.kind,
            matcher = std::make_shared<SiteMatcher>(simple, *model)](
               const Site& site, TraceScratch& scratch) -> std::optional<Reading> {
      if (site.triangle == no_slot) return std::nullopt;
      const std::optional<Site> there = matcher->match(site, scratch.crossings);
      if (!there) {
        ++scratch.misses;
        return std::nullopt;
      }
      std::optional<Reading> reading = tracer->trace(*there, 0, scratch);
      if (reading) matcher->take_back(kind, reading->value);
      return reading;
    };
  };
  return matched;
}

}  // namespace kiln::impl
