#include "render/tile.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <kiln/base/colour.hpp>

namespace kiln::impl {
namespace {

/// Twice the area that a sample makes with an edge, exact in fixed point.
struct EdgeFunction {
  EdgeFunction(const ScreenCorner& from, const ScreenCorner& to)
      : per_x((from.y - to.y) * substeps),
        per_y((to.x - from.x) * substeps),
        at_origin(from.x * to.y - from.y * to.x),
        // Of two triangles on an edge, exactly one takes the samples that lie on it.
        least(per_x > 0 || (per_x == 0 && per_y > 0) ? 0 : 1) {}

  std::int64_t at(std::int64_t x, std::int64_t y) const {
    return at_origin + x * per_x + y * per_y;
  }

  bool covers(std::int64_t x, std::int64_t y) const { return at(x, y) >= least; }

  /// Narrows a stretch of a row to the samples that it covers.
  void trim(std::int64_t y, std::int64_t& first, std::int64_t& last) const {
    const bool covers_first = covers(first, y);
    const bool covers_last = covers(last, y);
    if (!covers_first && !covers_last) {
      last = first - 1;
    } else if (!covers_first) {
      first = last - (at(last, y) - least) / per_x;
    } else if (!covers_last) {
      last = first + (at(first, y) - least) / -per_x;
    }
  }

  std::int64_t per_x;
  std::int64_t per_y;
  std::int64_t at_origin;
  std::int64_t least;
};

Vec3d as_reals(std::int64_t a, std::int64_t b, std::int64_t c) {
  return Eigen::Matrix<std::int64_t, 3, 1>(a, b, c).cast<double>();
}

/// `lead` is how much nearer the new fragment is.
bool passes(DepthTest test, double lead, double tolerance) {
  const bool is_nearer = lead > tolerance;
  const bool is_farther = lead < -tolerance;
  switch (test) {
    case DepthTest::less: return is_nearer;
    case DepthTest::lequal: return !is_farther;
    case DepthTest::equal: return !is_nearer && !is_farther;
    case DepthTest::gequal: return !is_nearer;
    case DepthTest::greater: return is_farther;
    case DepthTest::notequal: return is_nearer || is_farther;
    default: return test == DepthTest::always;
  }
}

Vec3 blended(Blend blend, const Vec4& fragment, const Vec3& old) {
  const Vec4 source = fragment.cwiseMax(0).cwiseMin(1);
  switch (blend) {
    case Blend::alpha: return source.head<3>() * source.w() + old * (1 - source.w());
    case Blend::premultiplied: return (source.head<3>() + old * (1 - source.w())).cwiseMin(1);
    case Blend::add: return (source.head<3>() + old).cwiseMin(1);
    case Blend::multiply: return source.head<3>().cwiseProduct(old);
    default: return source.head<3>();
  }
}

std::uint8_t encode(float linear) {
  const float bounded = linear > 0 ? std::min(linear, 1.0F) : 0;
  return static_cast<std::uint8_t>(std::lround(255 * linear_to_srgb(bounded)));
}

}  // namespace

Tile::Tile(int column, int row, const Vec3& background)
    : left_(column * side),
      top_(row * side),
      colours_(std::size_t{side} * side, background),
      depths_(std::size_t{side} * side, {-std::numeric_limits<double>::infinity(), 0}) {}

void Tile::draw(const ScreenPolygon& polygon, const ShapeShader& shader) {
  for (std::size_t i = 1; i + 1 < polygon.size; ++i) {
    draw_triangle(polygon.corners[0], polygon.corners[i], polygon.corners[i + 1], polygon, shader);
  }
}

void Tile::draw_triangle(const ScreenCorner& a, ScreenCorner b, ScreenCorner c,
                         const ScreenPolygon& polygon, const ShapeShader& shader) {
  const std::int64_t area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  if (area == 0) return;
  if (area < 0) std::swap(b, c);
  const std::array edges{EdgeFunction(b, c), EdgeFunction(c, a), EdgeFunction(a, b)};
  // A long, thin triangle misses most of the tiles under its box.
  const auto misses_tile = [&](const EdgeFunction& edge) {
    return !edge.covers(edge.per_x > 0 ? left_ + side - 1 : left_,
                        edge.per_y > 0 ? top_ + side - 1 : top_);
  };
  if (std::ranges::any_of(edges, misses_tile)) return;
  // Snapping can take a sliver's samples a little outside it, where its plane runs wild.
  const auto [farthest, nearest] = std::minmax({a.nearness, b.nearness, c.nearness});
  const double spread = nearest - farthest;
  const Vec3d inverse_w(a.inverse_w, b.inverse_w, c.inverse_w);
  Eigen::Matrix3d to_weights;
  to_weights << a.weights.cast<double>(), b.weights.cast<double>(), c.weights.cast<double>();
  to_weights *= inverse_w.asDiagonal();
  const Vec3d per_x = to_weights * as_reals(edges[0].per_x, edges[1].per_x, edges[2].per_x);
  const Vec3d per_y = to_weights * as_reals(edges[0].per_y, edges[1].per_y, edges[2].per_y);
  const Vec3d slopes = (per_x.cwiseAbs2() + per_y.cwiseAbs2()).cwiseSqrt();

  const auto [low_x, high_x] = std::minmax({a.x, b.x, c.x});
  const auto [low_y, high_y] = std::minmax({a.y, b.y, c.y});
  const std::int64_t first_x = std::max<std::int64_t>(left_, sample_after(low_x));
  const std::int64_t last_x = std::min<std::int64_t>(left_ + side - 1, sample_before(high_x));
  const std::int64_t last_y = std::min<std::int64_t>(top_ + side - 1, sample_before(high_y));
  for (std::int64_t y = std::max<std::int64_t>(top_, sample_after(low_y)); y <= last_y; ++y) {
    std::int64_t first = first_x;
    std::int64_t last = last_x;
    constexpr int worth_a_division = 8;
    for (const EdgeFunction& edge : edges) {
      if (last - first >= worth_a_division) edge.trim(y, first, last);
    }
    for (std::int64_t x = first; x <= last; ++x) {
      if (!edges[0].covers(x, y) || !edges[1].covers(x, y) || !edges[2].covers(x, y)) continue;
      const Vec3d areas = as_reals(edges[0].at(x, y), edges[1].at(x, y), edges[2].at(x, y));
      const std::size_t sample = (y - top_) * side + (x - left_);
      const double scale = 1 / inverse_w.dot(areas);
      const Depth depth{
          std::clamp(polygon.nearness.dot(as_reals(x, y, 1)), farthest - spread, nearest + spread),
          polygon.tolerance / (scale * static_cast<double>(std::abs(area)))};
      Depth& old = depths_[sample];
      const RenderState& state = shader.state;
      if (!passes(state.ztest, depth.nearness - old.nearness, depth.tolerance + old.tolerance))
        continue;
      const Vec4 fragment =
          shader.shade((to_weights * areas * scale).cast<float>(), (slopes * scale).cast<float>());
      if (state.alpha_cutoff > 0 && fragment.w() < state.alpha_cutoff) continue;
      if (state.zwrite) old = depth;
      colours_[sample] = blended(state.blend, fragment, colours_[sample]);
    }
  }
}

void Tile::resolve(Image& image) const {
  const int left = left_ / samples_a_side;
  const int top = top_ / samples_a_side;
  for (int y = 0; y < std::min(side_pixels, image.height - top); ++y) {
    for (int x = 0; x < std::min(side_pixels, image.width - left); ++x) {
      Vec3 sum = Vec3::Zero();
      for (int i = 0; i < samples_a_side * samples_a_side; ++i) {
        const int row = y * samples_a_side + i / samples_a_side;
        sum += colours_[row * side + x * samples_a_side + i % samples_a_side].cwiseMin(1);
      }
      sum /= samples_a_side * samples_a_side;
      image.at(left + x, top + y) = {encode(sum.x()), encode(sum.y()), encode(sum.z()), 255};
    }
  }
}

}  // namespace kiln::impl
