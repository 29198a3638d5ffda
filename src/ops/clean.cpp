// Removing elements: on request, or because they are degenerate.

#include <unordered_set>

#include <kiln/ops/tidy.hpp>

#include "geo/merge_points.hpp"
#include "ops/support.hpp"
#include "snapshot/triangulator.hpp"

namespace kiln {

using namespace impl;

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

/// The same for primitives on the same points in the same order, wherever a polygon starts.
std::u32string signature(const Store& store, std::uint32_t primitive) {
  const auto points = store.points_of(primitive);
  std::u32string key(points.begin(), points.end());
  if (store.corners[primitive].open) return key + char32_t{no_slot};
  std::rotate(key.begin(), std::ranges::min_element(key), key.end());
  return key;
}

}  // namespace

Counts clean(Detail& detail, const CleanOptions& options) {
  Store& store = store_of(detail);
  const Counts before{store.points.live, store.vertices.live, store.primitives.live};
  const Selected primitives(store, options.group, Domain::primitive);
  const Selected points = points_with(store, primitives, options.group);
  drop_repeated_corners(store, primitives);
  Triangulator triangulator;
  std::unordered_set<std::u32string> seen;
  remove_primitives(store, primitives.where([&](std::uint32_t slot) {
    if (!store.primitives.is_alive(slot)) return false;
    const bool is_finite = std::ranges::all_of(store.points_of(slot), [&](std::uint32_t point) {
      return store.positions()[point].allFinite();
    });
    return !is_finite ||
           (!store.corners[slot].open && !has_area(store, store.corners[slot], triangulator)) ||
           !seen.insert(signature(store, slot)).second;
  }));
  if (!options.keep_points) remove_if_unused(store, points);
  return {before.points - store.points.live, before.vertices - store.vertices.live,
          before.primitives - store.primitives.live};
}

void delete_elements(Detail& detail, const DeleteOptions& options) {
  if (options.domain == Domain::detail)
    fail(ErrorCode::invalid_argument, "the detail cannot be deleted");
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
