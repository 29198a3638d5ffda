// Levels of detail: simplified copies of each named object.

#include <map>

#include <kiln/ops/arrange.hpp>
#include <kiln/ops/game.hpp>

#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/extractor.hpp"
#include "geo/select/queries.hpp"
#include "ops/surface/simplify/simplify_options.hpp"

namespace kiln {
namespace impl {
namespace {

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
  if (options.triangles) {
    const double now =
        corner_starts(store, polygons).back() - 2.0 * static_cast<double>(polygons.size());
    each.ratio = static_cast<float>(std::min(*options.triangles / std::max(now, 1.0), 1.0));
  }

  std::vector<SimplifyResult> results(options.levels);
  all_or_nothing(store, [&] {
    name_level(store, polygons, 0);
    const Store original = store;
    // Each name by itself, or the objects that give way easily would pay for those that do not.
    const std::vector<Selected> objects =
        split_by(original.primitives.at(standard::name), polygons);
    const Extractor extractor(original);
    std::vector<SlotSet> added(options.levels);
    Meter meter(options.progress, options.levels * polygons.size());
    // Every level starts from the original, so that errors do not add up.
    for (int level = 1; level <= options.levels; ++level) {
      SimplifyResult& total = results[level - 1];
      for (const Selected& object : objects) {
        const Selected points = points_of(original, object);
        Detail copy;
        store_of(copy) = extractor.extract(points, object);
        each.keep_borders =
            options.keep_borders || primitives_on(original, points).size() > object.size();
        const SimplifyResult own = simplify(copy, each);
        total = {total.wanted + own.wanted, total.triangles + own.triangles,
                 std::max(total.error, own.error)};
        for (const PrimitiveId face : merge(detail, copy).primitives)
          added[level - 1].set(face.slot, true);
        meter.advance(object.size());
      }
      each.ratio = std::max(each.ratio * options.ratio, std::numeric_limits<float>::min());
    }
    // Last, since a part that gained a name would need its own copy of all the names.
    for (int level = 1; level <= options.levels; ++level)
      name_level(store, Selected(std::move(added[level - 1])), level);
  });
  return results;
}

}  // namespace kiln
