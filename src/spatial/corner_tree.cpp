#include "spatial/corner_tree.hpp"

#include <cmath>

namespace kiln::impl {

CornerBounds CornerTree::bound(std::span<const Entry> entries) {
  CornerBounds bounds;
  const Vec2d origin = entries[0].point.cast<double>();
  Vec2d mean = Vec2d::Zero();
  Eigen::Matrix2d moments = Eigen::Matrix2d::Zero();
  for (const Entry& entry : entries) {
    const Vec2d p = entry.point.cast<double>() - origin;
    bounds.aligned.extend(entry.point);
    mean += p;
    moments += p * p.transpose();
  }
  moments -= mean * mean.transpose() / static_cast<double>(entries.size());
  const double principal = std::atan2(2 * moments(0, 1), moments(0, 0) - moments(1, 1)) / 2;
  const Eigen::Matrix2d axes = Eigen::Rotation2Dd(principal).toRotationMatrix();

  Eigen::AlignedBox2d turned;
  for (const Entry& entry : entries)
    turned.extend(axes.transpose() * (entry.point.cast<double>() - origin));
  const double slack = 1e-12 * (origin.norm() + turned.diagonal().norm());
  bounds.centre = origin + axes * turned.center();
  bounds.half_length = axes.col(0) * (turned.sizes().x() / 2 + slack);
  bounds.half_width = axes.col(1) * (turned.sizes().y() / 2 + slack);
  return bounds;
}

void CornerTree::build(std::span<const Vec2> points) {
  const auto size = static_cast<std::uint32_t>(points.size());
  entries_.resize(size);
  for (std::uint32_t i = 0; i < size; ++i) entries_[i] = {points[i], i, false};
  const Vec2d zero = Vec2d::Zero();
  nodes_.resize(4 * (std::size_t{size} / leaf_size + 1), {{{}, zero, zero, zero}, 0});
  build(1, 0, size);
  places_.resize(size);
  for (std::uint32_t i = 0; i < size; ++i) places_[entries_[i].corner] = i;
}

void CornerTree::build(std::size_t node, std::uint32_t begin, std::uint32_t end) {
  nodes_[node] = {bound(std::span(entries_).subspan(begin, end - begin)), 0};
  if (end - begin <= leaf_size) return;
  const Vec2d along = nodes_[node].bounds.half_length;
  const auto key = [&](const Entry& entry) { return entry.point.cast<double>().dot(along); };
  const std::uint32_t middle = std::midpoint(begin, end);
  std::nth_element(entries_.begin() + begin, entries_.begin() + middle, entries_.begin() + end,
                   [&](const Entry& a, const Entry& b) { return key(a) < key(b); });
  build(2 * node, begin, middle);
  build(2 * node + 1, middle, end);
}

void CornerTree::set(std::uint32_t corner, bool on) {
  const std::uint32_t place = places_[corner];
  if (entries_[place].on == on) return;
  entries_[place].on = on;
  std::uint32_t begin = 0;
  auto end = static_cast<std::uint32_t>(entries_.size());
  for (std::size_t node = 1;;) {
    nodes_[node].on += on ? 1 : -1;
    if (end - begin <= leaf_size) return;
    const std::uint32_t middle = std::midpoint(begin, end);
    (place < middle ? end : begin) = middle;
    node = 2 * node + (place < middle ? 0 : 1);
  }
}

}  // namespace kiln::impl
