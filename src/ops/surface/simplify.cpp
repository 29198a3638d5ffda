#include <algorithm>
#include <map>

#include <meshoptimizer.h>

#include <kiln/ops/arrange.hpp>
#include <kiln/ops/game.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/combine.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"
#include "snapshot/triangulator.hpp"
#include "snapshot/weld.hpp"

namespace kiln {
namespace impl {
namespace {

std::vector<const Attribute*> seam_attributes(const Store& store, const SimplifyOptions& options) {
  for (const std::string& name : options.ignore) store.at(name);
  std::vector<const Attribute*> seams;
  for (const Attribute& attribute : store.vertices.attributes) {
    if (attribute.info.role != Role::edge &&
        meaning_of(attribute.info.name).upkeep != Upkeep::follows_triangles)
      seams.push_back(&attribute);
  }
  for (const std::string& name : options.keep) store.primitives.at(name);
  for (const Attribute& attribute : store.primitives.attributes) {
    if (attribute.info.type.storage == Storage::string ||
        meaning_of(attribute.info.name).holds_borders ||
        std::ranges::count(options.keep, attribute.info.name) > 0)
      seams.push_back(&attribute);
  }
  std::erase_if(seams, [&](const Attribute* each) {
    return std::ranges::count(options.ignore, each->info.name) > 0;
  });
  return seams;
}

/// Fills in a new triangle's sources: the old polygon that has most of its render vertices, and
/// that polygon's corners where it has them.
void trace_triangle(const Store& store, const Weld& weld, const Selected& polygons,
                    const std::uint32_t* indices, std::uint32_t triangle, Edit& edit) {
  constexpr std::size_t most_each = 24;  // Keeps the triangles round a huge fan linear.
  struct Candidate {
    std::uint32_t corner, vertex, polygon;
  };
  std::array<Candidate, 3 * most_each> candidates;
  auto* end = candidates.data();
  for (std::uint32_t corner = 0; corner < 3; ++corner) {
    const std::uint32_t point = weld.points()[indices[corner]];
    edit.vertex_points[3 * triangle + corner] = point;
    edit.vertices.sources[3 * triangle + corner] = weld.vertices()[indices[corner]];
    std::uint32_t vertex = store.adjacency().first(point);
    for (std::size_t i = 0; i < most_each && vertex != no_slot;
         ++i, vertex = store.adjacency().next(vertex)) {
      const std::uint32_t polygon = store.vertex_primitives[vertex];
      if (weld.render_vertex(vertex, point) == indices[corner] && polygons.contains(polygon))
        *end++ = {corner, vertex, polygon};
    }
  }
  const std::span found(candidates.data(), end);
  const auto best = std::ranges::max_element(found, {}, [&](const Candidate& each) {
    return std::ranges::count(found, each.polygon, &Candidate::polygon);
  });
  const std::uint32_t source =
      found.empty() ? store.vertex_primitives[weld.vertices()[indices[0]]] : best->polygon;
  for (const Candidate& each : found) {
    if (each.polygon == source) edit.vertices.sources[3 * triangle + each.corner] = each.vertex;
  }
  edit.primitives.sources[triangle] = source;
  edit.corners[triangle] = Corners::make(std::size_t{3} * triangle, 3);
}

template <class Options>
void list_simplify_options(OptionList& list, Options& options) {
  list.group(options.group, "Polygons");
  list.add(options.ratio, "ratio", "R", "The share of the triangles to keep, at each level",
           {.range = Range::above(0, 1)});
  list.add(options.max_error, "max-error", "E",
           "How far the surface may move, as a share of its size", from_zero);
  list.flag(options.keep_borders, "keep-borders", "Leave open edges as they are");
  list.add(options.ignore, "ignore", "NAME",
           "An attribute whose seams need not be kept; may be given again",
           {.is_repeatable = true});
  list.add(options.keep, "keep", "NAME",
           "A primitive attribute whose borders must stay; may be given again",
           {.is_repeatable = true});
}

void name_level(Store& store, const Selected& polygons, int level) {
  auto* levels = output_rows<std::int32_t>(store, Domain::primitive, standard::lod);
  for (const std::uint32_t polygon : polygons) levels[polygon] = level;
  Attribute& names =
      output_attribute(store, Domain::primitive, standard::name, type_of<std::string>);
  auto* numbers = reinterpret_cast<std::int32_t*>(names.values.change(0, 0));
  std::map<std::int32_t, std::int32_t> renamed;
  for (const std::uint32_t polygon : polygons) {
    const auto [entry, is_new] = renamed.try_emplace(numbers[polygon]);
    if (is_new) {
      std::string old = names.strings->texts()[entry->first];
      if (old.ends_with("_LOD0")) old.resize(old.size() - 5);
      entry->second = names.intern(fmt::format("{}_LOD{}", old.empty() ? "mesh" : old, level));
    }
    numbers[polygon] = entry->second;
  }
}

}  // namespace
}  // namespace impl

void SimplifyOptions::describe(OptionList& list) {
  using namespace impl;
  list_simplify_options(list, *this);
}

SimplifyResult simplify(Detail& detail, const SimplifyOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected polygons = select_polygons(store, options.group);
  Weld weld;
  weld.run(store, seam_attributes(store, options));
  if (polygons.empty()) return {};

  Array<Vec3> positions(weld.size());
  parallel_for(weld.size(),
               [&](std::uint32_t i) { positions[i] = store.positions()[weld.points()[i]]; });
  for (const Vec3& position : positions) require_finite(position, "a position");
  Array<std::uint32_t> indices;
  Triangulator triangulator;
  for (const std::uint32_t polygon : polygons) {
    triangulator.run(store, store.corners[polygon], [&](const Triangle& vertices) {
      for (const std::uint32_t vertex : vertices)
        indices.push_back(weld.render_vertex(vertex, store.vertex_points[vertex]));
    });
  }

  report(options.progress, 0);
  const bool keeps_borders =
      options.keep_borders || polygons.size() < store.primitives.live - store.polylines;
  const auto wanted =
      static_cast<std::size_t>(std::ceil(static_cast<double>(indices.size()) / 3 * options.ratio));
  SimplifyResult result{wanted};
  result.triangles =
      meshopt_simplify(indices.data(), indices.data(), indices.size(), positions.data()->data(),
                       positions.size(), sizeof(Vec3), 3 * wanted, options.max_error,
                       keeps_borders ? meshopt_SimplifyLockBorder : 0, &result.error) /
      3;

  report(options.progress, 0.9F);
  Edit edit;
  edit.resize_primitives(result.triangles, 3 * result.triangles);
  parallel_for(result.triangles, [&](std::uint32_t triangle) {
    trace_triangle(store, weld, polygons, &indices[std::size_t{3} * triangle], triangle, edit);
  });
  edit.removed_primitives = polygons.slots();
  const Selected points = points_of(store, polygons);
  apply(store, edit);
  // The shape is much as it was, so what follows it is still right, unless its seams were given up.
  surface_changed(store, Change::retriangulated, points, [&](std::string_view name) {
    return meaning_of(name).upkeep == Upkeep::follows_shape &&
           std::ranges::count(options.ignore, name) == 0;
  });
  remove_if_unused(store, points);
  return result;
}

void LodOptions::describe(OptionList& list) {
  using namespace impl;
  list_simplify_options(list, *this);
  list.add(levels, "levels", "N", "How many to add", {.range = {1, 16}});
}

std::vector<SimplifyResult> add_lods(Detail& detail, const LodOptions& options) {
  using namespace impl;
  check_options(options);
  SimplifyOptions each{.ratio = options.ratio,
                       .max_error = options.max_error,
                       .keep_borders = options.keep_borders,
                       .ignore = options.ignore,
                       .keep = options.keep};
  Store& store = store_of(detail);
  const Selected polygons = select_polygons(store, options.group);
  if (const Attribute* levels = store.primitives.find(standard::lod)) {
    expect_type(levels->info, type_of<std::int32_t>);
    if (std::ranges::any_of(polygons, [&](std::uint32_t polygon) {
          return levels->data<std::int32_t>()[polygon] > 0;
        }))
      fail(ErrorCode::invalid_argument,
           "there are levels of detail already; delete '@lod>0' to make them again");
  }
  std::vector<SimplifyResult> results(options.levels);
  all_or_nothing(store, [&] {
    name_level(store, polygons, 0);
    const Store original = store;
    // Each name by itself, or the objects that give way easily would pay for those that do not.
    const std::vector<Selected> objects =
        split_by(original.primitives.at(standard::name), polygons);
    Meter meter(options.progress, options.levels * polygons.size());
    // Every level starts from the original, so that errors do not add up.
    for (int level = 1; level <= options.levels; ++level) {
      SimplifyResult& total = results[level - 1];
      for (const Selected& object : objects) {
        const Selected points = points_of(original, object);
        Detail copy;
        store_of(copy) = extract(original, points, object);
        each.keep_borders =
            options.keep_borders || primitives_on(original, points).size() > object.size();
        const SimplifyResult own = simplify(copy, each);
        total = {total.wanted + own.wanted, total.triangles + own.triangles,
                 std::max(total.error, own.error)};
        name_level(store_of(copy), Selected(all_of(store_of(copy).primitives)), level);
        merge(detail, copy);
        meter.advance(object.size());
      }
      each.ratio = std::max(each.ratio * options.ratio, std::numeric_limits<float>::min());
    }
  });
  return results;
}

}  // namespace kiln
