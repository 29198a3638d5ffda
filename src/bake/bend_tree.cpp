// The weight 1 - d^2 is a polynomial, so a cluster of edges that lies wholly in the ball is summed
// exactly by three moments. Only clusters that the ball's rim cuts are opened, and not the smallest
// of those, in which the weight is all but 0.

#include "bake/bend_tree.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::impl {
namespace {

/// In radii. A cluster on the rim that is no wider counts whole or not at all, by its centre.
constexpr double finest_cluster = 1.0 / 16;

/// The integral of 1 - d^2 along the part of a segment that is in the unit ball.
double weight_in_ball(const Vec3d& from, const Vec3d& to) {
  const double length = (to - from).norm();
  const double from_squared = from.squaredNorm();
  const double to_squared = to.squaredNorm();
  const bool is_all_in = from_squared <= 1 && to_squared <= 1;
  if (is_all_in) return length * (1 - (from_squared + from.dot(to) + to_squared) * (1.0 / 3));

  const double start = from.dot(to - from) / length;
  const double peak = 1 - (from_squared - start * start);
  if (!(peak > 0)) return 0;
  const auto integral = [&, half = std::sqrt(peak)](double place) {
    const double t = std::clamp(place, -half, half);
    return peak * t - t * t * t / 3;
  };
  return integral(start + length) - integral(start);
}

}  // namespace

BendTree::BendTree(std::vector<BentEdge> edges, double radius)
    : edges_(std::move(edges)), radius_(radius) {
  if (!edges_.empty()) build(0, static_cast<std::uint32_t>(edges_.size()));
}

void BendTree::build(std::uint32_t first, std::uint32_t count) {
  const std::span<BentEdge> edges = std::span(edges_).subspan(first, count);
  Node node{first, count};
  Eigen::AlignedBox3d bounds;
  for (const BentEdge& edge : edges)
    bounds.extend(edge.from.cast<double>()).extend(edge.to.cast<double>());
  node.centre = bounds.center();
  for (const BentEdge& edge : edges) {
    const Vec3d from = (edge.from.cast<double>() - node.centre) / radius_;
    const Vec3d to = (edge.to.cast<double>() - node.centre) / radius_;
    node.reach = std::max({node.reach, from.norm(), to.norm()});
    const double mass = edge.bend * (to - from).norm();
    node.mass += mass;
    node.moment += mass * (from + to) / 2;
    node.second_moment += mass * (from.squaredNorm() + from.dot(to) + to.squaredNorm()) / 3;
  }
  const std::size_t number = nodes_.size();
  nodes_.push_back(node);
  constexpr std::uint32_t leaf_size = 4;
  if (count > leaf_size) {
    Eigen::Index axis = 0;
    bounds.sizes().maxCoeff(&axis);
    const std::uint32_t half = count / 2;
    std::ranges::nth_element(edges, edges.begin() + half, {}, [&](const BentEdge& edge) {
      return double{edge.from[axis]} + edge.to[axis];
    });
    build(first, half);
    build(first + half, count - half);
  }
  nodes_[number].end = static_cast<std::uint32_t>(nodes_.size());
}

double BendTree::sum_round(const Vec3d& place) const {
  const double scale = 1 / radius_;
  double sum = 0;
  for (std::uint32_t number = 0; number < nodes_.size();) {
    const Node& node = nodes_[number];
    const Vec3d offset = scale * (place - node.centre);
    const double squared = offset.squaredNorm();
    const bool is_outside = !(squared < (1 + node.reach) * (1 + node.reach));
    const bool is_inside = node.reach < 1 && squared <= (1 - node.reach) * (1 - node.reach);
    const bool is_leaf = node.end == number + 1;
    const bool is_fine = 2 * node.reach <= finest_cluster && !is_leaf;

    if (is_outside || is_inside || is_fine) {
      if (squared < 1)
        sum += node.mass * (1 - squared) + 2 * offset.dot(node.moment) - node.second_moment;
      number = node.end;
      continue;
    }
    // The rim cuts it. The next node is its first child, if it has any.
    ++number;
    if (!is_leaf) continue;
    for (const BentEdge& edge : std::span(edges_).subspan(node.first, node.count)) {
      sum += edge.bend * weight_in_ball(scale * (edge.from.cast<double>() - place),
                                        scale * (edge.to.cast<double>() - place));
    }
  }
  return sum;
}

}  // namespace kiln::impl
