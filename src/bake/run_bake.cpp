#include "bake/run_bake.hpp"

#include <algorithm>

#include <kiln/shapes/shapes.hpp>
#include <kiln/snapshot/compile.hpp>

#include "bake/fit.hpp"
#include "bake/refine.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/select/queries.hpp"

namespace kiln::impl {
namespace {

constexpr int most_rounds = 24;
constexpr std::size_t usual_added_triangles = 20'000;

/// So wide that less than a thousandth of any site's rays get past it.
Instance ground_under(const Store& store, float height) {
  const Eigen::AlignedBox3d bounds = bounds_of(store, Selected(all_of(store.points)));
  const double size = bounds.diagonal().norm() + std::abs(bounds.center().y() - height);
  const auto width = static_cast<float>(size > 0 ? 2000 * size : 1);
  Detail plane = grid({.size = {width, width}, .rows = 1, .columns = 1});
  plane.add_attribute<Vec3>(Domain::detail, standard::colour,
                            {.default_value = Vec3::Constant(0.3F)});
  const Vec3 centre = bounds.center().cast<float>();
  return {compile(plane), Affine3(Eigen::Translation3f(centre.x(), height, centre.z()))};
}

/// Traces at each node that is baked and has no value yet.
void trace_points(const Surface& surface, const Bake& bake, const BakeOptions& options,
                  Array<Vec4>& values, const Progress& progress) {
  Array<std::uint32_t> vertices;
  std::vector<bool> is_listed(values.size());
  for (std::uint32_t vertex = 0; vertex < values.size(); ++vertex) {
    const std::uint32_t node = surface.nodes[vertex];
    if (!surface.is_baked[vertex] || is_listed[node] || !Samples::is_dropped(values[node]))
      continue;
    is_listed[node] = true;
    vertices.push_back(vertex);
  }
  if (vertices.empty()) return;
  const auto rays = static_cast<std::size_t>(options.samples);
  const Tracer tracer = bake.prepare(surface, rays);
  const Array<Site> sites = vertex_sites(surface.scene);
  Meter meter(progress, vertices.size());
  parallel_chunks(vertices.size(), sites_a_task(rays), [&](std::uint32_t begin, std::uint32_t end) {
    TraceScratch scratch;
    for (const std::uint32_t vertex : std::span(vertices).subspan(begin, end - begin)) {
      if (!is_traceable(sites[vertex].origin)) continue;
      if (const auto value = tracer(sites[vertex], scratch); value && value->allFinite())
        values[surface.nodes[vertex]] = *value;
    }
    meter.advance(end - begin);
  });
}

/// From 0 up, or either side of 0, as far as all but the most extreme twentieth of the values go.
Vec2 natural_range(std::span<const Vec4> values, bool is_signed) {
  std::vector<float> sizes;
  for (const Vec4& value : values) {
    if (!Samples::is_dropped(value)) sizes.push_back(std::abs(value.x()));
  }
  sizes.push_back(0);
  std::ranges::sort(sizes);
  float most = sizes[sizes.size() * 19 / 20];
  if (most == 0) most = sizes.back() > 0 ? sizes.back() : 1;
  return {is_signed ? -most : 0, most};
}

class Baker {
 public:
  Baker(Detail& detail, const Bake& bake, const BakeOptions& options)
      : detail_(detail),
        store_(store_of(detail)),
        bake_(bake),
        options_(options),
        target_(store_, options.attribute.empty() ? bake.usual_attribute : options.attribute,
                bake.quantity, options.combine),
        primitives_(store_, options.group, Domain::primitive) {
    if (!bake.gathers_light) return;
    others_ = options.occluders;
    if (options.ground) others_.push_back(ground_under(store_, *options.ground));
  }

  BakeResult run() {
    std::optional<Samples> samples;
    float done = 0;
    for (int round = 0;; ++round) {
      // How many rounds refining will take is not known, so each has a share of what is left.
      const float end = options_.refine > 0 ? done + (0.9F - done) / 6 : 0.9F;
      const Progress progress = part_of(options_.progress, done, end);
      done = end;
      const Surface surface(
          detail_, primitives_,
          {others_, bake_.gathers_light ? options_.filter : std::nullopt, progress});
      Array<Vec4> values(surface.nodes.size(), Vec4::Constant(std::nanf("")));
      if (options_.fit == Fit::points) {
        trace_points(surface, bake_, options_, values, progress);
        return finish(surface, values);
      }

      const auto rays =
          static_cast<std::size_t>(std::max(options_.samples / 2, std::min(options_.samples, 16)));
      samples = Samples(surface, options_.refine > 0 ? 8 : 1, samples ? &*samples : nullptr);
      const ConnectedPieces pieces(surface);
      samples->trace(surface, pieces, bake_.prepare(surface, rays), rays,
                     bake_.gathers_light ? options_.ground : std::nullopt, progress);
      values = fit_surface(surface, *samples, bake_.quantity.size, options_.smoothness);
      if (options_.refine > 0 && round < most_rounds && refine(surface, pieces, *samples, values))
        continue;
      // Polylines, and pieces that are deeply buried, have only their points to go by.
      trace_points(surface, bake_, options_, values, part_of(options_.progress, done, 1));
      return finish(surface, values);
    }
  }

 private:
  /// Returns whether anything was split.
  bool refine(const Surface& surface, const ConnectedPieces& pieces, const Samples& samples,
              std::span<const Vec4> values) {
    if (result_.is_out_of_triangles) return false;
    std::vector<float> errors = fit_errors(surface, samples, values, bake_.gathers_light);
    if (bake_.gathers_light)
      flag_small_neighbours(surface, pieces, samples, 2 * options_.refine, errors);
    const std::size_t count = surface.scene.snapshot().triangle_count();
    const std::size_t most = options_.max_triangles
                                 ? static_cast<std::size_t>(*options_.max_triangles)
                                 : count - result_.added_triangles + usual_added_triangles;
    const auto [edit, is_out] =
        plan_refinement(surface, errors, options_.refine, most - std::min(count, most));
    result_.is_out_of_triangles = is_out;
    if (edit.corners.empty()) return false;

    std::size_t replaced = 0;
    SlotSet baked = primitives_.members();
    for (const std::uint32_t old : edit.removed_primitives) {
      replaced += store_.corners[old].count() - 2;
      baked.set(old, false);
    }
    const Added added = apply(store_, edit);
    for (std::size_t i = 0; i < added.primitives.size(); ++i)
      baked.set(added.primitives[i].slot, primitives_.contains(edit.primitives.sources[i]));
    primitives_ = Selected(std::move(baked));
    result_.added_triangles += edit.corners.size() - replaced;
    return true;
  }

  BakeResult finish(const Surface& surface, Array<Vec4>& values) {
    if (bake_.quantity.kind == Quantity::Kind::direction) {
      parallel_for(values.size(), [&](std::uint32_t node) {
        if (!Samples::is_dropped(values[node]))
          values[node].head<3>() =
              unit_or(values[node].head<3>(), unit_or(surface.normals[node], Vec3::UnitY()));
      });
    }
    fit_into_range(values);
    report(options_.progress, 1);  // The last chance to cancel.
    write(surface, values);
    return result_;
  }

  void fit_into_range(Array<Vec4>& values) {
    result_.range = options_.range;
    if (!result_.range && target_.is_colour()) {
      if (bake_.quantity.kind == Quantity::Kind::direction) result_.range = Vec2(-1, 1);
      if (bake_.quantity.kind == Quantity::Kind::length)
        result_.range = natural_range(values, false);
      if (bake_.quantity.kind == Quantity::Kind::curvature)
        result_.range = natural_range(values, true);
    }
    if (!result_.range) return;
    const Vec2 range = *result_.range;
    parallel_for(values.size(), [&](std::uint32_t node) {
      if (!Samples::is_dropped(values[node]))
        values[node] = ((values[node].array() - range[0]) / (range[1] - range[0])).max(0).min(1);
    });
  }

  void write(const Surface& surface, std::span<const Vec4> values) {
    const auto is_split = [](const Attribute* attribute) {
      return attribute && (attribute->info.domain == Domain::vertex ||
                           attribute->info.domain == Domain::primitive);
    };
    bool keeps_some = !target_.overwrites();
    for (std::size_t vertex = 0; vertex < values.size() && !keeps_some; ++vertex)
      keeps_some = Samples::is_dropped(values[surface.nodes[vertex]]);
    const bool needs_vertices = is_split(store_.find(standard::normal)) ||
                                primitives_.size() < store_.primitives.live ||
                                (keeps_some && is_split(store_.find(target_.name())));
    const Domain domain = result_.domain = needs_vertices ? Domain::vertex : Domain::point;

    std::byte* rows = target_.open(store_, domain, 0, store_.table(domain).slots);
    const auto put = [&](std::uint32_t row, std::uint32_t render_vertex) {
      const Vec4& value = values[surface.nodes[render_vertex]];
      if (!Samples::is_dropped(value)) target_.write(rows, row, value);
    };
    if (domain == Domain::point) {
      parallel_for(values.size(), [&](std::uint32_t i) { put(surface.weld.points()[i], i); });
      return;
    }
    primitives_.parallel_for_each([&](std::uint32_t primitive) {
      const Corners run = store_.corners[primitive];
      for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex)
        put(vertex, surface.weld.render_vertex(vertex, store_.vertex_points[vertex]));
    });
  }

  Detail& detail_;
  Store& store_;
  const Bake& bake_;
  const BakeOptions& options_;
  Target target_;
  Selected primitives_;
  std::vector<Instance> others_;
  BakeResult result_;
};

}  // namespace

HeldSelection::HeldSelection(Store& store, const Selection& selection) : store_(store) {
  while (store.primitives.groups.contains(name_)) name_ += '_';
  name_group(store.primitives, name_, Selected(store, selection, Domain::primitive).members());
}

BakeResult run_bake(Detail& detail, const Bake& bake, const BakeOptions& options) {
  check_options(options);
  return all_or_nothing(store_of(detail), [&] { return Baker(detail, bake, options).run(); });
}

}  // namespace kiln::impl
