#include <algorithm>

#include <meshoptimizer.h>

#include <kiln/ops/game.hpp>
#include <kiln/snapshot/compile.hpp>

#include "base/options.hpp"
#include "cards/render_state.hpp"
#include "geo/edit/combine.hpp"
#include "snapshot/packed.hpp"

namespace kiln {
namespace impl {
namespace {

/// For each triangle, its place in meshoptimizer's order. That library moves triangles and does not
/// say where, so they are matched up again by sorting both lists.
Array<std::uint32_t> cache_ranks(const Snapshot& snapshot) {
  const auto before = snapshot.indices();
  Array<std::uint32_t> after(before.size());
  meshopt_optimizeVertexCache(after.data(), before.data(), before.size(), snapshot.vertex_count());
  const auto sorted = [&](std::span<const std::uint32_t> indices) {
    Array<std::array<std::uint32_t, 4>> entries(snapshot.triangle_count());
    parallel_for(entries.size(), [&](std::uint32_t i) {
      const std::uint32_t* own = &indices[std::size_t{3} * i];
      entries[i] = {own[0], own[1], own[2], i};
    });
    std::ranges::sort(entries);
    return entries;
  };
  const auto from = sorted(before);
  const auto to = sorted(after);
  Array<std::uint32_t> ranks(from.size());
  parallel_for(ranks.size(), [&](std::uint32_t i) { ranks[from[i][3]] = to[i][3]; });
  return ranks;
}

}  // namespace
}  // namespace impl

void OptimiseOrderOptions::describe(OptionList& /*list*/) {}

SlotMap optimise_order(Detail& detail, const OptimiseOrderOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Snapshot snapshot = compile(detail);
  report(options.progress, 0);
  const Array<std::uint32_t> ranks = cache_ranks(snapshot);
  report(options.progress, 0.8F);

  // Material, then the first of its triangles to be drawn. Polylines come last.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> keys(store.primitives.slots,
                                                            {no_slot, no_slot});
  const Packed& packed = Packed::of(snapshot);
  std::uint32_t material = 0;
  for (const DrawRange& range : snapshot.ranges()) {
    const auto found = store.materials->find(range.material);
    const bool is_clear = found != store.materials->end() && found->second.alpha < 1;
    for (std::size_t i = range.first_index / 3; i < (range.first_index + range.index_count) / 3;
         ++i) {
      const std::uint32_t primitive = packed.triangles.primitives[i];
      // What is seen through looks different in another order.
      const bool keeps_order =
          is_clear || render_state_of(packed.settings, primitive).blend != Blend::off;
      keys[primitive] = std::min(keys[primitive], {material, keeps_order ? no_slot : ranks[i]});
    }
    ++material;
  }
  Array<std::uint32_t> primitives = Selected(all_of(store.primitives)).release();
  std::stable_sort(primitives.begin(), primitives.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });

  Array<std::uint32_t> points;
  std::vector<bool> is_placed(store.points.slots);
  const auto place = [&](std::uint32_t point) {
    if (!is_placed[point]) points.push_back(point);
    is_placed[point] = true;
  };
  for (const std::uint32_t primitive : primitives)
    std::ranges::for_each(store.points_of(primitive), place);
  store.points.for_each(place);
  return repack(store, std::move(points), std::move(primitives));
}

}  // namespace kiln
