#include <array>
#include <unordered_map>

#include <kiln/shapes/shapes.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "geo/attributes/standard.hpp"
#include "geo/store/store.hpp"

namespace kiln {

void BoxOptions::describe(OptionList& list) {
  list.add(size, "size", "X,Y,Z", "Length along each axis",
           {.range = Range::above(0), .spreads = true});
  list.add(divisions, "divisions", "X,Y,Z", "Quads along each axis",
           {.range = Range::from(1), .spreads = true});
}

Detail box(const BoxOptions& options) {
  check_options(options);
  using BoxNode = Eigen::Vector3i;
  const BoxNode& counts = options.divisions;
  const Eigen::Array3d n = counts.cast<double>();
  const double corners = 8 * (n.x() * n.y() + n.y() * n.z() + n.z() * n.x());
  impl::check_slot_count(options.limits, Domain::vertex,
                         static_cast<std::size_t>(std::min(corners, 1e18)));
  Detail detail(options.limits);
  detail.add_attribute<Vec3>(Domain::vertex, impl::standard::normal);
  detail.add_attribute<Vec2>(Domain::vertex, impl::standard::uv);

  std::unordered_map<std::int64_t, PointId> points;
  const auto point_at = [&](const BoxNode& cell) {
    PointId& point =
        points[(std::int64_t{cell.z()} * (counts.y() + 1) + cell.y()) * (counts.x() + 1) +
               cell.x()];
    if (!point)
      point = detail.add_point(((cell.cast<double>().array() - n / 2) / n).cast<float>() *
                               options.size.array());
    return point;
  };
  // The eight corners come first: bit i of a number says on which side of axis i it is.
  for (int i = 0; i < 8; ++i) point_at(BoxNode(i & 1, i >> 1 & 1, i >> 2).cwiseProduct(counts));

  // The directions of u and v on each side: -X, +X, -Y, +Y, -Z, +Z.
  const BoxNode x = BoxNode::UnitX();
  const BoxNode y = BoxNode::UnitY();
  const BoxNode z = BoxNode::UnitZ();
  const std::array<std::array<BoxNode, 2>, 6> sides{
      {{z, y}, {-z, y}, {x, z}, {x, -z}, {-x, y}, {x, y}}};
  for (const auto& [u, v] : sides) {
    const BoxNode normal = u.cross(v);
    const BoxNode start = (normal - u - v).cwiseMax(0).cwiseProduct(counts);
    const Eigen::Vector2i size(std::abs(u.dot(counts)), std::abs(v.dot(counts)));
    for (int quad = 0; quad < size.prod(); ++quad) {
      std::array<Eigen::Vector2i, 4> steps{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
      std::array<PointId, 4> ring;
      for (std::size_t i = 0; i < 4; ++i) {
        steps[i] += Eigen::Vector2i(quad % size.x(), quad / size.x());
        ring[i] = point_at(start + steps[i].x() * u + steps[i].y() * v);
      }
      const auto vertices = detail.vertices(detail.add_polygon(ring));
      for (std::size_t i = 0; i < 4; ++i) {
        detail.set<Vec3>(vertices[i], impl::standard::normal, normal.cast<float>());
        detail.set<Vec2>(vertices[i], impl::standard::uv,
                         steps[i].cast<float>().cwiseQuotient(size.cast<float>()));
      }
    }
  }
  return detail;
}

}  // namespace kiln
