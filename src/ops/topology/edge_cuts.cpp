#include "ops/topology/edge_cuts.hpp"

#include "geo/store/edges.hpp"

namespace kiln::impl {

std::pair<std::uint32_t, std::uint32_t> EdgeCuts::ends_of(std::uint32_t edge) const {
  const std::uint32_t start = store_.vertex_points[edge];
  const std::uint32_t end = edge_end(store_, edge);
  return std::minmax(start, end);
}

void EdgeCuts::add(std::uint32_t edge, float t, const Vec3& position) {
  const auto [low, high] = ends_of(edge);
  if (store_.vertex_points[edge] != low) t = 1 - t;
  auto& list = cuts_[{low, high}];
  const std::pair cut(t, builder_.add_point(position, {{low, 1 - t}, {high, t}}));
  list.insert(std::ranges::upper_bound(list, cut), cut);
}

std::vector<EdgeCuts::Stop> EdgeCuts::along(std::uint32_t edge) const {
  std::vector<Stop> corners{{store_.vertex_points[edge], {{edge}}}};
  const auto found = cuts_.find(ends_of(edge));
  if (found == cuts_.end()) return corners;
  // Blending from the same end on both sides gives the same bits, and so makes no seam.
  const bool is_forward = store_.vertex_points[edge] == found->first.first;
  std::array ends{edge, store_.corners_around(edge).next(edge)};
  if (!is_forward) std::swap(ends[0], ends[1]);
  for (const auto& [t, point] : found->second)
    corners.push_back({point, {{ends[0], 1 - t}, {ends[1], t}}, is_forward ? t : 1 - t});
  if (!is_forward) std::reverse(corners.begin() + 1, corners.end());
  return corners;
}

void EdgeCuts::mend_neighbours() {
  SlotSet neighbours;
  for (const auto& [ends, list] : cuts_) {
    for_each_edge_between(store_, ends.first, ends.second, [&](std::uint32_t edge) {
      neighbours.set(store_.vertex_primitives[edge], true);
    });
  }
  for (const std::uint32_t done : builder_.edit.removed_primitives) neighbours.set(done, false);
  neighbours.for_each([&](std::uint32_t primitive) {
    const Corners run = store_.corners[primitive];
    for (std::uint32_t edge = run.first; edge < run.end(); ++edge) {
      for (const Stop& corner : along(edge)) builder_.add_corner(corner.point, corner.sources);
    }
    builder_.end_primitive(primitive, run.open);
    builder_.edit.removed_primitives.push_back(primitive);
  });
}

}  // namespace kiln::impl
