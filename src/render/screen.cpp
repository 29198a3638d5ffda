#include "render/screen.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

/// Shapes are cut off this many frames from the centre, which keeps fixed-point products in range.
constexpr double guard_band = 2;
constexpr double line_width_pixels = 1.5;

}  // namespace

Screen::Screen(const Snapshot& snapshot, const View& view, int width, int height)
    : view_(view),
      triangles_(snapshot.indices()),
      lines_(snapshot.line_indices()),
      triangle_count_(snapshot.triangle_count()),
      half_size_(Vec2d(width, height) * samples_a_side / 2),
      positions_(snapshot.vertex_count()) {
  const auto world = snapshot.positions();
  parallel_for(world.size(), [&](std::uint32_t i) { positions_[i] = view.to_view(world[i]); });
}

std::array<std::uint32_t, 3> Screen::vertices(std::size_t shape) const {
  if (is_triangle(shape)) {
    return {triangles_[3 * shape], triangles_[3 * shape + 1], triangles_[3 * shape + 2]};
  }
  const std::size_t first = 2 * (shape - triangle_count_);
  return {lines_[first], lines_[first + 1], lines_[first + 1]};
}

void Screen::clip(ClipPolygon& polygon) const {
  for (int plane = 0; plane < 5; ++plane) {
    const auto inside = [&](const ClipCorner& corner) {
      const Vec3d& p = corner.position;
      if (plane == 0) return p.z() - view_.near;
      const int axis = (plane - 1) / 2;
      const double reach =
          guard_band * view_.half_frame[axis] * (view_.is_orthographic ? 1 : p.z());
      return reach + (plane % 2 == 0 ? p[axis] : -p[axis]);
    };
    const auto corners = std::span(polygon.corners).first(polygon.size);
    if (std::ranges::all_of(corners, [&](const ClipCorner& c) { return inside(c) >= 0; })) continue;

    ClipPolygon kept;
    const auto keep = [&](const ClipCorner& corner) {
      if (kept.size < kept.corners.size()) kept.corners[kept.size++] = corner;
    };
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const ClipCorner* in = &corners[i];
      const ClipCorner* out = &corners[(i + 1) % corners.size()];
      if (inside(*in) >= 0) keep(*in);
      if ((inside(*in) >= 0) == (inside(*out) >= 0)) continue;
      // Always from the inner end, so that both triangles on an edge cut it at the same place.
      if (inside(*in) < 0) std::swap(in, out);
      const double t = inside(*in) / (inside(*in) - inside(*out));
      keep({in->position + t * (out->position - in->position),
            in->weights + t * (out->weights - in->weights)});
    }
    polygon = kept;
  }
}

ScreenCorner Screen::to_screen(const ClipCorner& corner) const {
  const Vec3d& p = corner.position;
  const double inverse_w = view_.is_orthographic ? 1 : 1 / std::max(p.z(), view_.near);
  const auto place = [&](int axis, double sign) {
    const double across =
        std::clamp(p[axis] * inverse_w / view_.half_frame[axis], -guard_band, guard_band);
    return std::llrint(((1 + sign * across) * half_size_[axis] - 0.5) * substeps);
  };
  return {place(0, 1), place(1, -1), inverse_w, view_.is_orthographic ? -p.z() : inverse_w,
          corner.weights.cast<float>()};
}

/// A strip along the segment, drawn a little toward the eye so that it shows on a surface.
ScreenPolygon Screen::widen(const ClipPolygon& segment) const {
  const auto corners = std::span(segment.corners).first(segment.size);
  const auto [from, to] =
      std::ranges::minmax_element(corners, {}, [](const ClipCorner& c) { return c.weights[1]; });
  std::array ends{to_screen(*from), to_screen(*to)};
  const Vec2d along = Vec2d(ends[1].x - ends[0].x, ends[1].y - ends[0].y).normalized() *
                      (line_width_pixels * samples_a_side * substeps / 2);
  const double pixel = 2 * samples_a_side * view_.half_frame.y() / (2 * half_size_.y());

  ScreenPolygon strip;
  for (const auto& [end, side] : {std::pair(0, 1), {1, 1}, {1, -1}, {0, -1}}) {
    ScreenCorner& corner = strip.corners[strip.size++] = ends[end];
    corner.x += std::llrint(side * along.y());
    corner.y -= std::llrint(side * along.x());
    corner.nearness += 3 * pixel * corner.inverse_w;
  }
  return strip;
}

ScreenPolygon Screen::project(std::size_t shape) const {
  ClipPolygon polygon;
  polygon.size = is_triangle(shape) ? 3 : 2;
  const auto ids = vertices(shape);
  for (std::size_t i = 0; i < polygon.size; ++i) {
    if (!positions_[ids[i]].allFinite()) return {};
    polygon.corners[i] = {positions_[ids[i]], Vec3d::Unit(static_cast<Eigen::Index>(i))};
  }
  clip(polygon);
  if (!is_triangle(shape) && polygon.size > 0) return widen(polygon);

  ScreenPolygon result;
  for (; result.size < polygon.size; ++result.size) {
    result.corners[result.size] = to_screen(polygon.corners[result.size]);
  }
  return result;
}

}  // namespace kiln::impl
