#include <array>

#include <kiln/shapes/shapes.hpp>

#include "shapes/lattice.hpp"

namespace kiln {

Detail box(const BoxOptions& options) {
  for (const float side : options.size) impl::require_positive(side, "size");
  Detail detail(options.limits);
  detail.add_attribute<Vec3>(Domain::vertex, "N");
  detail.add_attribute<Vec2>(Domain::vertex, "uv");

  // Bit i of a point's number says on which side of axis i it is.
  std::array<PointId, 8> points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto side = [&](int axis) { return (i >> axis & 1) != 0 ? 0.5F : -0.5F; };
    points[i] = detail.add_point(Vec3(side(0), side(1), side(2)).cwiseProduct(options.size));
  }

  // Each face starts at its bottom left as seen from outside: -X, +X, -Y, +Y, -Z, +Z.
  constexpr std::array<std::array<int, 4>, 6> faces{
      {{0, 4, 6, 2}, {5, 1, 3, 7}, {0, 1, 5, 4}, {6, 7, 3, 2}, {1, 0, 2, 3}, {4, 5, 7, 6}}};
  const std::array uvs{Vec2(0, 0), Vec2(1, 0), Vec2(1, 1), Vec2(0, 1)};
  for (int face = 0; face < 6; ++face) {
    const auto [a, b, c, d] = faces[face];
    const auto corners =
        detail.vertices(detail.add_polygon({points[a], points[b], points[c], points[d]}));
    Vec3 normal = Vec3::Zero();
    normal[face / 2] = face % 2 == 0 ? -1 : 1;
    for (std::size_t i = 0; i < 4; ++i) {
      detail.set(corners[i], "N", normal);
      detail.set(corners[i], "uv", uvs[i]);
    }
  }
  return detail;
}

}  // namespace kiln
