#include <kiln/uv/uv.hpp>

#include "base/scan.hpp"
#include "geo/select/queries.hpp"
#include "uv/islands.hpp"

namespace kiln {
namespace impl {
namespace {

/// Counts the layers at the centres of a grid over the layout.
double share_covered_twice(const Islands& islands) {
  const auto triangles = static_cast<std::uint32_t>(islands.mesh.triangle_count());
  Eigen::AlignedBox2d bounds;
  double heights = 0;
  for (std::uint32_t triangle = 0; triangle < triangles; ++triangle) {
    Eigen::AlignedBox2d own;
    for (const Vec2& uv : islands.corners(triangle)) own.extend(uv.cast<double>());
    bounds.extend(own);
    heights += own.sizes().y();
  }
  if (bounds.isEmpty() || bounds.volume() == 0) return 0;
  // Where very many triangles lie on each other, a coarser grid tells as much.
  constexpr double most_rows = 2e7;
  const auto side =
      static_cast<int>(std::clamp(most_rows * bounds.sizes().y() / heights, 16.0, 1024.0));

  std::vector<std::vector<int>> steps(side, std::vector<int>(side + 1));  // In the count of layers.
  for (std::uint32_t triangle = 0; triangle < triangles; ++triangle) {
    std::array<Vec2d, 3> corners;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Vec2d offset = islands.uv(3 * triangle + i).cast<double>() - bounds.min();
      corners[i] = side * offset.cwiseQuotient(bounds.sizes());
    }
    scan_triangle(corners, {{0, 0}, {side, side}}, [&](int y, int begin, int end) {
      ++steps[y][begin];
      --steps[y][end];
    });
  }
  double once = 0;
  double twice = 0;
  for (const std::vector<int>& row : steps) {
    int layers = 0;
    for (const int step : row) {
      layers += step;
      once += layers > 0 ? 1 : 0;
      twice += layers > 1 ? 1 : 0;
    }
  }
  return once > 0 ? twice / once : 0;
}

/// Over the triangles that have an area both on the surface and in the layout.
void measure_stretch(const Islands& islands, UvSummary& summary) {
  const TriangleMesh& mesh = islands.mesh;
  double total = 0;
  double areas = 0;
  double angles = 0;
  for (std::uint32_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const double area = mesh.area_vector(triangle).norm();
    const double share = std::abs(islands.area(triangle)) / summary.coverage;
    if (!(area > 0 && share > 0)) continue;
    const std::uint32_t side = 3 * triangle;
    const auto [a, b, c] = islands.corners(triangle);
    const PlaneMap map =
        FlatTriangle({mesh.position(side), mesh.position(side + 1), mesh.position(side + 2)})
            .map_to({complex_of(a), complex_of(b), complex_of(c)});
    total += area;
    areas += area * stretch_of(share / area);
    angles += area * std::min(map.angle_stretch(), 1e6);
  }
  if (total == 0) return;
  summary.area_stretch = areas / total;
  summary.angle_stretch = angles / total;
}

}  // namespace
}  // namespace impl

UvSummary summarise_uv(const Detail& detail, const std::string& attribute) {
  using namespace impl;
  const Store& store = store_of(detail);
  const Islands islands(store, Selected(all_of(store.primitives)), attribute);
  const TriangleMesh& mesh = islands.mesh;
  UvSummary summary{.charts = islands.count, .overlap = share_covered_twice(islands)};
  for (std::uint32_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const double area = islands.area(triangle);
    summary.coverage += std::abs(area);
    if (area < 0) ++summary.flipped;
  }
  for (std::uint32_t side = 0; side < mesh.vertices.size(); ++side) {
    if (side < mesh.twins[side] && islands.is_seam(side))
      summary.seam_length += mesh.along(side).norm() * mesh.unit;
  }
  measure_stretch(islands, summary);
  return summary;
}

}  // namespace kiln
