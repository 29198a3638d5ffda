#include "bake/baker.hpp"

#include <algorithm>

#include "bake/refine/refine.hpp"

namespace kiln::impl {
namespace {

Target target_of(const Detail& detail, const Bake& bake, const BakeOptions& options) {
  return {store_of(detail), options.attribute.empty() ? bake.usual_attribute : options.attribute,
          bake.quantity, options.combine};
}

}  // namespace

Baker::Baker(Detail& detail, const Bake& bake, const BakeOptions& options)
    : detail_(detail), store_(store_of(detail)), target_(target_of(detail, bake, options)) {}

void Baker::check_target(const Detail& detail, const Bake& bake, const BakeOptions& options) {
  target_of(detail, bake, options);
}

void Baker::fit(std::shared_ptr<Subject> subject, std::optional<Samples> samples, std::size_t rays,
                const Progress& progress) {
  subject_ = std::move(subject);
  const BakeOptions& options = subject_->options;
  const Quantity quantity = subject_->bake.quantity;
  values_.assign(subject_->surface.nodes.size(), missing_value());
  const float fitted = samples ? 0.8F : 0;
  if (samples) {
    const Surface& surface = subject_->surface;
    const FitTerms terms{quantity.size, options.smoothness, subject_->display,
                         subject_->display.is_curved() ? 5 : 2};
    Array<Triangle> nodes(surface.triangles.size());
    parallel_for(nodes.size(),
                 [&](std::uint32_t i) { nodes[i] = surface.nodes_of(surface.triangles[i]); });
    fit_values(nodes, *samples, terms, values_);
    fill_from_neighbours(surface, values_);
    if (options.refine > 0 && !nodes.empty()) refine(*samples, terms, part_of(progress, 0, fitted));
    samples.reset();
  }

  // Polylines, and pieces that are deeply buried, have only their points to go by.
  trace_points(rays, part_of(progress, fitted, 1));
  if (quantity.kind != Quantity::Kind::direction) return;
  parallel_for(values_.size(), [&](std::uint32_t node) {
    if (is_missing(values_[node])) return;
    values_[node].head<3>() =
        unit_or(values_[node].head<3>(), unit_or(subject_->surface.normals[node], Vec3::UnitY()));
  });
}

void Baker::reopen(Selected primitives, const Progress& progress) {
  subject_ = std::make_shared<Subject>(detail_, std::move(primitives), subject_->bake,
                                       subject_->options, subject_->stage, progress);
}

/// Moves on to a Subject of the refined Detail, with the values that refining has found.
void Baker::refine(const Samples& samples, const FitTerms& terms, const Progress& progress) {
  const std::shared_ptr<Subject> before = subject_;
  WorkMesh mesh(before->surface, samples, values_);
  result.is_out_of_triangles =
      refine_mesh(mesh, terms, before->options.refine, before->stage.spare_triangles, progress);
  if (mesh.commits == 0) return;
  result.added_triangles = mesh.added_faces;
  const Refinement refinement = refinement_of(mesh, before->surface);
  const Edit& edit = refinement.edit;

  SlotSet kept = before->primitives.members();
  for (const std::uint32_t old : edit.removed_primitives) kept.set(old, false);
  const Added added = apply(store_, edit);
  SlotSet baked = kept;
  for (std::size_t i = 0; i < added.primitives.size(); ++i)
    baked.set(added.primitives[i].slot, before->primitives.contains(edit.primitives.sources[i]));
  reopen(Selected(std::move(baked)), part_of(progress, 1, 1));

  const auto node_at = [&](const Surface& surface, std::uint32_t vertex) {
    return surface.nodes[surface.weld.render_vertex(vertex, store_.vertex_points[vertex])];
  };
  values_.assign(subject_->surface.nodes.size(), missing_value());
  kept.for_each([&](std::uint32_t primitive) {
    const Corners run = store_.corners[primitive];
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex)
      values_[node_at(subject_->surface, vertex)] = mesh.values[node_at(before->surface, vertex)];
  });
  for (std::uint32_t i = 0; i < refinement.corner_values.size(); ++i) {
    const Vec4& value = refinement.corner_values[i];
    if (!is_missing(value)) values_[node_at(subject_->surface, added.first_vertex + i)] = value;
  }
}

/// Traces at each node that is baked and has no value yet.
void Baker::trace_points(std::size_t rays, const Progress& progress) {
  const Surface& surface = subject_->surface;
  Array<std::uint32_t> vertices;
  std::vector<bool> is_listed(values_.size());
  for (std::uint32_t vertex = 0; vertex < values_.size(); ++vertex) {
    const std::uint32_t node = surface.nodes[vertex];
    if (!surface.is_baked[vertex] || is_listed[node] || !is_missing(values_[node])) continue;
    is_listed[node] = true;
    vertices.push_back(vertex);
  }
  if (vertices.empty()) return;
  if (!surface.scene.handle()) {
    reopen(subject_->primitives, part_of(progress, 0, 0));
    return trace_points(rays, progress);
  }

  const Array<Site> sites = vertex_sites(surface.scene);
  const std::unique_ptr<SiteTracer> tracer =
      subject_->tracer({.count = rays, .sites = vertices.size(), .site_at = [&](std::size_t i) {
                          return sites[vertices[i]];
                        }});
  tracer->prepare(part_of(progress, 0, 0));
  Meter meter(progress, vertices.size());
  parallel_chunks(vertices.size(), sites_a_task(rays), [&](std::uint32_t begin, std::uint32_t end) {
    TraceScratch scratch;
    for (const std::uint32_t vertex : std::span(vertices).subspan(begin, end - begin)) {
      if (!is_traceable(sites[vertex].origin)) continue;
      if (const auto reading = tracer->trace(sites[vertex], 0, scratch))
        values_[surface.nodes[vertex]] = subject_->display.toned(reading->value);
    }
    meter.advance(end - begin);
  });
}

void Baker::write(const std::optional<Vec2>& range) {
  const Surface& surface = subject_->surface;
  result.range = range;
  if (range) {
    parallel_for(values_.size(), [&](std::uint32_t node) {
      if (!is_missing(values_[node])) values_[node] = in_range(values_[node], *range);
    });
  }

  const auto is_split = [](const Attribute* attribute) {
    return attribute && (attribute->info.domain == Domain::vertex ||
                         attribute->info.domain == Domain::primitive);
  };
  bool keeps_some = !target_.overwrites();
  for (std::size_t vertex = 0; vertex < values_.size() && !keeps_some; ++vertex)
    keeps_some = is_missing(values_[surface.nodes[vertex]]);
  const bool needs_vertices = is_split(store_.find(standard::normal)) ||
                              subject_->primitives.size() < store_.primitives.live ||
                              (keeps_some && is_split(store_.find(target_.name())));
  const Domain domain = result.domain = needs_vertices ? Domain::vertex : Domain::point;

  std::byte* rows = target_.open(store_, domain, 0, store_.table(domain).slots);
  const auto put = [&](std::uint32_t row, std::uint32_t render_vertex) {
    const Vec4& value = values_[surface.nodes[render_vertex]];
    if (!is_missing(value)) target_.write(rows, row, value);
  };
  if (domain == Domain::point) {
    parallel_for(values_.size(), [&](std::uint32_t i) { put(surface.weld.points()[i], i); });
    return;
  }
  subject_->primitives.parallel_for_each([&](std::uint32_t primitive) {
    const Corners run = store_.corners[primitive];
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex)
      put(vertex, surface.weld.render_vertex(vertex, store_.vertex_points[vertex]));
  });
}

}  // namespace kiln::impl
