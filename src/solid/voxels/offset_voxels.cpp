// A distance changes no faster than the place does. So one that is measured in the middle of a
// square of nodes often settles them all, and only the squares that the new surface passes are
// divided.

#include "solid/voxels/voxels.hpp"
#include "spatial/point_tree.hpp"

namespace kiln::impl {
namespace {

/// Finds the way to the nearest of some triangles, by points that are strewn over them a voxel
/// apart.
class NearestTriangle {
 public:
  explicit NearestTriangle(std::span<const Corners3> triangles)
      : triangles_(triangles), tree_(strew(triangles)) {}

  Vec3 way_from(const Vec3& place) const {
    std::pair nearest(unlimited, no_slot);
    tree_.find_nearest(place, unlimited, [&](std::uint32_t triangle, float squared_distance) {
      nearest = std::min(nearest, {squared_distance, triangle});
      return nearest.first;
    });
    std::array<Vec3d, 3> offsets;
    for (std::size_t i = 0; i < 3; ++i)
      offsets[i] = (triangles_[nearest.second][i] - place).cast<double>();
    const Vec3d weights = nearest_weights(offsets);
    return (weights[0] * offsets[0] + weights[1] * offsets[1] + weights[2] * offsets[2])
        .cast<float>();
  }

 private:
  /// In rows that run from the shortest side's two ends toward the far corner.
  static Array<PointTree::Item> strew(std::span<const Corners3> triangles) {
    Array<PointTree::Item> items;
    for (std::uint32_t number = 0; number < triangles.size(); ++number) {
      Corners3 own = triangles[number];
      const auto side = [&](std::size_t i) { return (own[(i + 1) % 3] - own[i]).norm(); };
      while (side(0) > std::min(side(1), side(2))) own = {own[1], own[2], own[0]};
      const int rows = 1 + static_cast<int>(std::max(side(1), side(2)) / 1.5F);
      for (int row = 0; row < rows; ++row) {
        const float rise = (static_cast<float>(row) + 0.4F) / static_cast<float>(rows);
        const Vec3 left = own[0] + rise * (own[2] - own[0]);
        const Vec3 across = (1 - rise) * (own[1] - own[0]);
        const int count = 1 + static_cast<int>(across.norm());
        for (int i = 0; i < count; ++i)
          items.push_back(
              {left + across * ((static_cast<float>(i) + 0.5F) / static_cast<float>(count)),
               number});
      }
    }
    return items;
  }

  std::span<const Corners3> triangles_;
  PointTree tree_;
};

class LayerOffsetter {
 public:
  LayerOffsetter(const VoxelSet& old, const NearestTriangle& nearest, float distance, int z)
      : old_(old), nearest_(nearest), distance_(distance), z_(z) {}

  /// The outermost nodes of the grid stay outside.
  std::vector<VoxelSet::Run> run(const GridNode& size) {
    settle({1, 1}, size.head<2>() - 1);
    std::ranges::sort(found_, {},
                      [](const VoxelSet::Run& each) { return std::pair(each.y, each.begin); });
    std::vector<VoxelSet::Run> runs;
    for (const VoxelSet::Run& each : found_) {
      if (runs.empty() || runs.back().y != each.y || runs.back().end < each.begin)
        runs.push_back(each);
      runs.back().end = each.end;
    }
    return runs;
  }

 private:
  void settle(const Eigen::Array2i& begin, const Eigen::Array2i& end) {
    if ((begin >= end).any()) return;
    const Eigen::Array2i middle = (begin + end) / 2;
    const GridNode node(middle.x(), middle.y(), z_);
    const float radius = (middle - begin).cast<float>().matrix().norm();
    const float beyond = nearest_.way_from(node.cast<float>()).norm() - std::abs(distance_);
    // The nearest point's triangle is not always the nearest triangle.
    constexpr float slack = 0.3F;
    if (radius == 0 || std::abs(beyond) > radius + slack) {
      const bool is_inside = beyond < 0 ? distance_ > 0 : old_.contains(node);
      for (int y = begin.y(); is_inside && y < end.y(); ++y)
        found_.push_back({y, begin.x(), end.x()});
      return;
    }
    settle(begin, middle);
    settle({middle.x(), begin.y()}, {end.x(), middle.y()});
    settle({begin.x(), middle.y()}, {middle.x(), end.y()});
    settle(middle, end);
  }

  const VoxelSet& old_;
  const NearestTriangle& nearest_;
  float distance_;
  int z_;
  std::vector<VoxelSet::Run> found_;
};

}  // namespace

VoxelSolid offset_voxels(const VoxelSet& inside, std::span<const Corners3> triangles,
                         float distance, const GridNode& size, const Progress& progress) {
  VoxelSolid solid{{std::vector<std::vector<VoxelSet::Run>>(size.z())}};
  if (triangles.empty()) return solid;
  const NearestTriangle nearest(triangles);
  Meter meter(progress, size.z());
  parallel_tasks(size.z() - 2, [&](std::size_t i) {
    solid.inside.layers[i + 1] =
        LayerOffsetter(inside, nearest, distance, static_cast<int>(i + 1)).run(size);
    meter.advance(1);
  });

  solid.piercings = edges_out_of(solid.inside);
  parallel_for(solid.piercings.size(), [&](std::uint32_t i) {
    // The new surface is taken to be flat, first as it is seen from the end that is farther from
    // the old one. That may be off another face, so a second look is taken from where it then seems
    // to be.
    Piercing& own = solid.piercings[i];
    const bool is_start_far = own.starts_inside == (distance < 0);
    own.along = is_start_far ? 0 : 1;
    for (int look = 0; look < 3; ++look) {
      const Vec3 way =
          nearest.way_from(own.node.cast<float>().matrix() + own.along * Vec3::Unit(own.axis));
      const float beyond = way.norm() - std::abs(distance);
      own.normal = unit_or(way, own.normal);
      const float closing =
          std::max(is_start_far ? own.normal[own.axis] : -own.normal[own.axis], 0.05F);
      own.along = std::clamp(own.along + (is_start_far ? beyond : -beyond) / closing, 0.0F, 1.0F);
      if (look > 0 && std::abs(beyond) < 0.02F) break;
    }
  });
  return solid;
}

}  // namespace kiln::impl
