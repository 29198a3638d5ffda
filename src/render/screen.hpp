#pragma once

// Projection and clipping: from a Snapshot's shapes to triangles on the grid of samples.

#include <array>
#include <cstdint>
#include <span>

#include <kiln/snapshot/snapshot.hpp>

#include "base/array.hpp"
#include "base/view.hpp"

namespace kiln::impl {

/// Samples along each side of a pixel.
inline constexpr int samples_a_side = 3;
/// Screen positions are fixed-point, with this many steps from one sample to the next.
inline constexpr std::int64_t substeps = 256;

struct ScreenCorner {
  std::int64_t x;  ///< Rightward; sample i is at `i * substeps`.
  std::int64_t y;  ///< Downward.
  double inverse_w;
  double nearness;  ///< Greater is nearer, and linear across the screen.
  Vec3 weights;     ///< Of the shape's three render vertices.
};

/// What is left of a shape after clipping: a convex polygon, or nothing.
struct ScreenPolygon {
  std::array<ScreenCorner, 8> corners;
  std::size_t size = 0;
};

/// Shapes are numbered triangles first, then polyline segments.
class Screen {
 public:
  Screen(const Snapshot& snapshot, const View& view, int width, int height);

  std::size_t shape_count() const { return triangle_count_ + lines_.size() / 2; }
  bool is_triangle(std::size_t shape) const { return shape < triangle_count_; }
  /// A segment's third vertex is its second again.
  std::array<std::uint32_t, 3> vertices(std::size_t shape) const;
  const Vec3d& view_position(std::uint32_t vertex) const { return positions_[vertex]; }

  ScreenPolygon project(std::size_t shape) const;

 private:
  struct ClipCorner {
    Vec3d position = Vec3d::Zero();
    Vec3d weights = Vec3d::Zero();
  };
  struct ClipPolygon {
    std::array<ClipCorner, 8> corners;
    std::size_t size = 0;
  };

  void clip(ClipPolygon& polygon) const;
  ScreenCorner to_screen(const ClipCorner& corner) const;
  ScreenPolygon widen(const ClipPolygon& segment) const;

  const View& view_;
  std::span<const std::uint32_t> triangles_;
  std::span<const std::uint32_t> lines_;
  std::size_t triangle_count_;
  Vec2d half_size_;  // In samples.
  Array<Vec3d> positions_;
};

}  // namespace kiln::impl
