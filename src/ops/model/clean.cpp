// Removing elements: on request, or because they are degenerate.

#include <string>

#include <kiln/ops/tidy.hpp>

#include "base/options.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "snapshot/triangulator.hpp"

namespace kiln {
namespace impl {
namespace {

/// Whether some triangle of the polygon is higher than rounding could make it.
bool has_area(const Store& store, Corners run, Triangulator& triangulator) {
  bool found = false;
  triangulator.run(store, run, [&](const Triangle& triangle) {
    const auto corner = [&](std::size_t i) -> Vec3d {
      return store.vertex_position(triangle[i]).cast<double>();
    };
    const Vec3d area = polygon_normal(3, corner);
    const Vec3d along =
        (corner(1) - corner(0)).cwiseAbs().cwiseMax((corner(2) - corner(0)).cwiseAbs());
    const Vec3d noise = rounding_noise / 2 * (corner(0).cwiseAbs() + along);
    for (int axis = 0; axis < 3; ++axis) {
      const int u = (axis + 1) % 3;
      const int v = (axis + 2) % 3;
      found = found || std::abs(area[axis]) > along[u] * noise[v] + along[v] * noise[u];
    }
  });
  return found;
}

/// A primitive's points without repeats in a row, and for a polygon, from the lowest.
void find_signature(const Store& store, std::uint32_t primitive, std::u32string& key) {
  const auto points = store.points_of(primitive);
  key.assign(points.begin(), points.end());
  key.erase(std::unique(key.begin(), key.end()), key.end());
  if (store.corners[primitive].open) return key.push_back(no_slot);
  if (key.size() > 1 && key.front() == key.back()) key.pop_back();
  std::rotate(key.begin(), std::ranges::min_element(key), key.end());
}

/// Those that are not finite, have no area, or repeat an earlier one.
SlotSet find_useless(const Store& store, const Selected& primitives, const Progress& progress) {
  Array<std::uint8_t> is_useless(primitives.size());
  Array<std::pair<std::size_t, std::uint32_t>> hashes(primitives.size());
  Meter meter(progress, primitives.size());
  parallel_chunks(primitives.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    Triangulator triangulator;
    std::u32string key;
    for (std::uint32_t i = begin; i < end; ++i) {
      const Corners run = store.corners[primitives[i]];
      const bool is_finite = std::ranges::all_of(
          store.points_of(primitives[i]),
          [&](std::uint32_t point) { return store.positions()[point].allFinite(); });
      is_useless[i] = !is_finite || (!run.open && !has_area(store, run, triangulator)) ? 1 : 0;
      find_signature(store, primitives[i], key);
      hashes[i] = {std::hash<std::u32string>()(key), i};
    }
    meter.advance(end - begin);
  });
  std::ranges::sort(hashes);
  std::array<std::u32string, 2> keys;
  for (std::size_t i = 1, first = 0; i < hashes.size(); ++i) {
    if (hashes[i].first != hashes[first].first) first = i;
    if (first == i) continue;
    find_signature(store, primitives[hashes[first].second], keys[0]);
    find_signature(store, primitives[hashes[i].second], keys[1]);
    if (keys[0] == keys[1]) is_useless[hashes[i].second] = 1;
  }
  SlotSet useless;
  for (std::size_t i = 0; i < primitives.size(); ++i)
    useless.set(primitives[i], is_useless[i] != 0);
  return useless;
}

}  // namespace
}  // namespace impl

void CleanOptions::describe(OptionList& list) {
  list.group(group, "Primitives");
  list.flag(keep_points, "keep-points", "Keep unused points");
}

Counts clean(Detail& detail, const CleanOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Counts before{store.points.live, store.vertices.live, store.primitives.live};
  const Selected primitives(store, options.group, Domain::primitive);
  const Selected points = points_with(store, primitives, options.group);
  const Selected useless(find_useless(store, primitives, options.progress));
  remove_primitives(store, useless);
  drop_repeated_corners(
      store, primitives.where([&](std::uint32_t slot) { return !useless.contains(slot); }));
  if (!options.keep_points) remove_if_unused(store, points);
  return {before.points - store.points.live, before.vertices - store.vertices.live,
          before.primitives - store.primitives.live};
}

void DeleteOptions::describe(OptionList& list) {
  list.group(group, "Elements of the domain");
  list.choice(domain, "domain", {"point", "vertex", "primitive"}, "The kind of element");
  list.flag(keep_points, "keep-points", "Keep the points that are left unused");
}

void delete_elements(Detail& detail, const DeleteOptions& options) {
  using namespace impl;
  check_options(options);
  if (options.domain == Domain::point) return detail.remove(select_points(detail, options.group));
  if (options.domain == Domain::vertex)
    return detail.remove(select_vertices(detail, options.group));
  Store& store = store_of(detail);
  const Selected primitives(store, options.group, Domain::primitive);
  const Selected points = options.keep_points ? Selected() : points_of(store, primitives);
  remove_primitives(store, primitives);
  remove_if_unused(store, points);
}

}  // namespace kiln
