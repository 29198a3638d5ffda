// Oriented boxes and the test of separating axes, after Gottschalk, Lin and Manocha, "OBBTree"
// (1996). Nodes are split at the median of one coordinate of one end of the triangles' longest
// edges, which parts slivers by their length and direction as well as by where they are.
//
// No box can part triangles that meet at a pole. But two of those intrude only if the far edge of
// one meets the other, so a node that lies all round one pole has a second box, of its far edges.

#include "spatial/sliver_tree.hpp"

#include <numeric>

namespace kiln::impl {
namespace {

/// Of the largest coordinate: thousands of times what a sum of a few doubles can round.
constexpr double box_slack = 1e-12;

/// It lies along the line between two corners that are far apart, and is flat if the corners are.
TurnedBox turned_box_round(std::span<const Vec3d> corners) {
  const auto farthest = [&](const auto& distance) -> Vec3d {
    return std::ranges::max(corners, {}, distance);
  };
  const Vec3d start = farthest([&](const Vec3d& p) { return (p - corners[0]).squaredNorm(); });
  const Vec3d end = farthest([&](const Vec3d& p) { return (p - start).squaredNorm(); });
  TurnedBox box;
  if (start != end) {
    const Vec3d along = (end - start).normalized();
    const Vec3d side =
        farthest([&](const Vec3d& p) { return along.cross(p - start).squaredNorm(); });
    // The second product makes it square to the line, however short the first is.
    Vec3d across = along.cross(along.cross(side - start).normalized());
    across = across.norm() > 0.5 ? across.normalized() : along.unitOrthogonal();
    box.axes << along.transpose(), across.transpose(), along.cross(across).transpose();
  }
  Eigen::AlignedBox3d range;
  for (const Vec3d& corner : corners) range.extend(box.axes * corner);
  box.centre = range.center();
  box.half_sizes = range.sizes().array() / 2 + box_slack * (start.norm() + (end - start).norm());
  return box;
}

/// The ends of the longest edge, the lower first.
std::array<Vec3, 2> spine_of(const Corners3& triangle) {
  const auto length = [&](std::size_t i) {
    return (triangle[(i + 1) % 3].cast<double>() - triangle[i].cast<double>()).squaredNorm();
  };
  const std::size_t longest = std::ranges::max(std::array{0U, 1U, 2U}, {}, length);
  const Vec3& a = triangle[longest];
  const Vec3& b = triangle[(longest + 1) % 3];
  return std::ranges::lexicographical_compare(a, b) ? std::array{a, b} : std::array{b, a};
}

}  // namespace

double TurnedBox::squared_gap(const Vec3d& place) const {
  const Vec3d gaps = (axes * place - centre).cwiseAbs() - half_sizes;
  return (1 - box_slack) * gaps.cwiseMax(0.0).squaredNorm();
}

bool TurnedBox::touches(const Corners3& triangle) const {
  Eigen::Matrix3d corners;  // In columns, as the box sees them.
  for (int i = 0; i < 3; ++i) corners.col(i) = axes * triangle[i].cast<double>() - centre;
  const Vec3d reach = half_sizes.array() + box_slack * corners.cwiseAbs().maxCoeff();
  const auto separates = [&](const Vec3d& direction) {
    const Vec3d heights = corners.transpose() * direction;
    const double radius = reach.dot(direction.cwiseAbs());
    return heights.minCoeff() > radius || heights.maxCoeff() < -radius;
  };
  const auto edge = [&](int i) -> Vec3d { return corners.col((i + 1) % 3) - corners.col(i); };

  for (int axis = 0; axis < 3; ++axis) {
    if (separates(Vec3d::Unit(axis))) return false;
  }
  for (int i = 0; i < 3; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      if (separates(edge(i).cross(Vec3d::Unit(axis)))) return false;
    }
  }
  return !separates(edge(0).cross(edge(1)));
}

bool SliverTree::Node::may_intrude(const Corners3& triangle) const {
  for (std::size_t i = 0; pole && i < 3; ++i) {
    if (triangle[i] != *pole) continue;
    const Vec3& from = triangle[(i + 1) % 3];
    const Vec3& to = triangle[(i + 2) % 3];
    return box.touches({from, to, to}) || rim.touches(triangle);
  }
  return box.touches(triangle);
}

SliverTree::SliverTree(std::span<const Corners3> triangles) : items_(triangles.size()) {
  std::iota(items_.begin(), items_.end(), 0);
  if (!triangles.empty()) build(triangles, 0, static_cast<std::uint32_t>(triangles.size()));
}

std::uint32_t SliverTree::build(std::span<const Corners3> triangles, std::uint32_t first,
                                std::uint32_t count) {
  const std::span<std::uint32_t> items = std::span(items_).subspan(first, count);
  Node node{first, count};
  std::vector<Vec3d> corners;
  for (const std::uint32_t item : items) {
    for (const Vec3& corner : triangles[item]) corners.emplace_back(corner.cast<double>());
  }
  node.box = turned_box_round(corners);
  for (const Vec3& corner : triangles[items[0]]) {
    const auto has_it = [&](std::uint32_t item) {
      return std::ranges::count(triangles[item], corner) == 1;
    };
    if (std::ranges::all_of(items, has_it)) node.pole = corner;
  }
  if (node.pole) {
    std::erase(corners, Vec3d(node.pole->cast<double>()));
    node.rim = turned_box_round(corners);
  }
  const auto number = static_cast<std::uint32_t>(nodes_.size());
  nodes_.push_back(node);
  constexpr std::uint32_t leaf_size = 4;
  if (count <= leaf_size) return number;

  std::array<Eigen::AlignedBox3d, 2> ends;
  for (const std::uint32_t item : items) {
    const std::array<Vec3, 2> spine = spine_of(triangles[item]);
    for (std::size_t i = 0; i < 2; ++i) ends[i].extend(spine[i].cast<double>());
  }
  const std::size_t end = ends[0].sizes().maxCoeff() >= ends[1].sizes().maxCoeff() ? 0 : 1;
  Eigen::Index axis = 0;
  ends[end].sizes().maxCoeff(&axis);
  const std::uint32_t half = count / 2;
  std::ranges::nth_element(items, items.begin() + half, {}, [&](std::uint32_t item) {
    const std::array<Vec3, 2> spine = spine_of(triangles[item]);
    return spine[end][axis];
  });
  const std::array children{build(triangles, first, half),
                            build(triangles, first + half, count - half)};
  nodes_[number].children = children;
  return number;
}

}  // namespace kiln::impl
