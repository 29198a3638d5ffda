// A polygon mesh curves only at its edges: each holds half its length times its bend of mean
// curvature (Cohen-Steiner and Morvan, "Restricted Delaunay Triangulations and Normal Cycle",
// 2003). What is left to choose is the area to spread that over.

#include <algorithm>

#include "bake/bake_options.hpp"
#include "bake/bend_tree.hpp"
#include "bake/connected_pieces.hpp"
#include "bake/run_bake.hpp"
#include "base/fail.hpp"

namespace kiln {
namespace impl {
namespace {

Vec3d start_of(const Surface& surface, std::size_t side) {
  return surface.scene.positions()[surface.indices[side]].cast<double>();
}

/// The side that runs the other way on the same points or, across a split seam, the same places.
std::uint32_t opposite_side(const Surface& surface, std::span<const std::uint32_t> sides,
                            std::uint32_t side) {
  constexpr std::size_t most_searched = 16;
  const auto point = [&](std::size_t at) { return surface.weld.points()[surface.indices[at]]; };
  const auto place = [&](std::size_t at) { return surface.places[surface.indices[at]]; };
  for (const std::uint32_t other : sides.first(std::min(sides.size(), most_searched))) {
    const bool is_joined =
        point(other) == point(next_side(side)) && point(next_side(other)) == point(side);
    if (place(other) != place(side) && (is_joined || sides.size() == 2)) return other;
  }
  return no_slot;
}

/// For each side of each triangle, the angle by which the surface turns away there.
std::vector<float> bends_of(const Surface& surface, const TriangleEdges& edges) {
  std::vector<float> bends(surface.indices.size());
  parallel_for(bends.size(), [&](std::uint32_t side) {
    const std::uint32_t other = opposite_side(surface, edges.sides_of(edges.edge_of(side)), side);
    if (other == no_slot) return;
    const Vec3d here = surface.area_vector(side / 3).normalized();
    const Vec3d there = surface.area_vector(other / 3).normalized();
    const Vec3d along = (start_of(surface, next_side(side)) - start_of(surface, side)).normalized();
    const double sine = here.cross(there).dot(along);
    // Faces that lie back to back turn neither way.
    if (std::abs(sine) > 1e-6) bends[side] = static_cast<float>(std::atan2(sine, here.dot(there)));
  });
  return bends;
}

/// Over each point's own cell: the mixed Voronoi area of Meyer, Desbrun, Schröder and Barr (2003).
Tracer between_points(const Surface& surface) {
  const std::vector<float> bends = bends_of(surface, TriangleEdges(surface));
  std::vector<Vec2d> sums(surface.places.size(), Vec2d::Zero());  // Curvature and area.
  for (std::size_t side = 0; side < bends.size(); ++side) {
    const double area = surface.area_vector(side / 3).norm();
    if (!std::isnormal(area)) continue;
    const Vec3d a = start_of(surface, side);
    const Vec3d b = start_of(surface, next_side(side));
    const Vec3d c = start_of(surface, next_side(next_side(side)));
    const Vec3d cosines((b - a).dot(c - a), (a - b).dot(c - b), (a - c).dot(b - c));
    double share =
        ((b - a).squaredNorm() * cosines[2] + (c - a).squaredNorm() * cosines[1]) / (16 * area);
    if (cosines.minCoeff() < 0) share = cosines[0] < 0 ? area / 2 : area / 4;
    const double curving = bends[side] * (b - a).norm() / 8;
    sums[surface.places[surface.indices[side]]] += Vec2d(curving, share);
    sums[surface.places[surface.indices[next_side(side)]]].x() += curving;
  }
  return [&surface, sums = std::move(sums)](const Site& site,
                                            TraceScratch&) -> std::optional<Reading> {
    if (site.triangle == no_slot) return std::nullopt;
    double value = 0;
    for (int i = 0; i < 3; ++i) {
      const Vec2d& sum = sums[surface.places[surface.vertices_of(site.triangle)[i]]];
      value += site.weights[i] * sum.x() / sum.y();
    }
    return Reading{{static_cast<float>(value), 0, 0, 0}};
  };
}

/// The bent edges of each connected piece.
std::vector<BendTree> bend_trees(const Surface& surface, const ConnectedPieces& pieces,
                                 float radius) {
  const TriangleEdges edges(surface);
  const std::vector<float> bends = bends_of(surface, edges);
  std::vector<std::vector<BentEdge>> by_piece(pieces.bounds().size());
  for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
    double bend = 0;
    for (const std::uint32_t side : edges.sides_of(edge)) bend += bends[side];
    if (bend == 0) continue;
    const std::uint32_t side = edges.sides_of(edge)[0];
    by_piece[pieces.of(side / 3)].push_back({start_of(surface, side).cast<float>(),
                                             start_of(surface, next_side(side)).cast<float>(),
                                             bend / 4});
  }
  std::vector<BendTree> trees;
  trees.reserve(by_piece.size());
  for (std::vector<BentEdge>& own : by_piece) trees.emplace_back(std::move(own), radius);
  return trees;
}

/// Over a ball, with a weight that fades to its rim, and on the site's own piece of the mesh.
Tracer within_radius(const Surface& surface, float radius) {
  const auto pieces = std::make_shared<ConnectedPieces>(surface);
  return [radius, pieces, trees = bend_trees(surface, *pieces, radius)](
             const Site& site, TraceScratch&) -> std::optional<Reading> {
    if (site.triangle == no_slot) return std::nullopt;
    const double sum = trees[pieces->of(site.triangle)].sum_round(site.origin.cast<double>());
    return Reading{{static_cast<float>(sum / (pi / 2 * radius)), 0, 0, 0}};
  };
}

}  // namespace
}  // namespace impl

BakeResult bake_curvature(Detail& detail, const BakeOptions& options) {
  using namespace impl;
  const bool has_radius = std::isfinite(options.distance);
  check_curvature_options(options);
  const auto prepare = [&](const Surface& surface, std::size_t /*rays*/) {
    return has_radius ? within_radius(surface, static_cast<float>(options.distance / surface.scale))
                      : between_points(surface);
  };
  return run_bake(detail, {"curvature", {Quantity::Kind::curvature, 1}, prepare}, options);
}

}  // namespace kiln
