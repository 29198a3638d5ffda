// The cuts that follow one path along edges.

#include "uv/charts/cuts.hpp"
#include "uv/charts/shortest_paths.hpp"

namespace kiln::impl {
namespace {

/// Cuts from the nearest of some wedges to any loop but `own_loop`.
bool cut_to_border(const Swatch& swatch, std::span<const std::uint32_t> starts,
                   std::uint32_t own_loop) {
  // The sides that can be cut are listed by the wedge that they leave.
  std::vector<std::uint32_t> firsts(swatch.wedge_count(), no_slot);
  std::vector<std::uint32_t> nexts(3 * swatch.triangles.size());
  TriangleMesh& mesh = swatch.cloth.mesh;
  for (std::uint32_t side = 0; side < nexts.size(); ++side) {
    if (mesh.is_edge(swatch.mesh_side(side)) && mesh.twins[swatch.mesh_side(side)] != no_slot)
      nexts[side] = std::exchange(firsts[swatch.start_of(side)], side);
  }
  const auto for_each_step = [&](std::uint32_t wedge, const auto& step) {
    for (std::uint32_t side = firsts[wedge]; side != no_slot; side = nexts[side])
      step(swatch.end_of(side), swatch.cloth.costs[swatch.mesh_side(side)], side);
  };
  const auto is_goal = [&](std::uint32_t wedge) {
    return !swatch.is_inner(wedge) && swatch.wedge_loops[wedge] != own_loop;
  };
  const ShortestPaths paths(swatch.wedge_count(), starts, for_each_step, is_goal);
  if (!is_goal(paths.order.back())) return false;

  for (std::uint32_t side = paths.labels[paths.order.back()]; side != no_slot;
       side = paths.labels[swatch.start_of(side)])
    mesh.cut(swatch.mesh_side(side));
  return true;
}

}  // namespace

bool cut_dart(const Swatch& swatch, std::uint32_t wedge) {
  return wedge != no_slot && swatch.is_inner(wedge) && cut_to_border(swatch, {&wedge, 1}, no_slot);
}

bool cut_between_loops(const Swatch& swatch, std::uint32_t loop) {
  std::vector<std::uint32_t> starts(swatch.loops[loop].size());
  std::ranges::transform(swatch.loops[loop], starts.begin(),
                         [&](std::uint32_t side) { return swatch.start_of(side); });
  return cut_to_border(swatch, starts, loop);
}

void cut_round(const Swatch& swatch, std::uint32_t face) {
  TriangleMesh& mesh = swatch.cloth.mesh;
  mesh.for_each_neighbour(face,
                          [&](std::uint32_t side, std::uint32_t /*other*/) { mesh.cut(side); });
}

}  // namespace kiln::impl
