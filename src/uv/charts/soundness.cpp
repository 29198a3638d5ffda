#include "uv/charts/soundness.hpp"

#include "spatial/box_sweep.hpp"

namespace kiln::impl {
namespace {

/// How much twice a triangle's area falls short of what a height would give it.
double shortfall(const std::array<Complex, 3>& corners, double height) {
  const Complex first = corners[1] - corners[0];
  const Complex second = corners[2] - corners[0];
  const double longest =
      std::sqrt(std::max({dot(first, first), dot(second, second), std::norm(second - first)}));
  return height * std::max(longest, height) - cross(first, second);
}

/// Moves the corners as little as will add that much.
void swell(const Triangle& triangle, double gain, double height, Layout& layout) {
  const std::array<Complex, 3> corners = corners_in(layout, triangle);
  std::array<Complex, 3> outward;
  double sum = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    outward[i] = Complex(0, 1) * (corners[(i + 2) % 3] - corners[(i + 1) % 3]);
    sum += dot(outward[i], outward[i]);
  }
  const bool is_a_dot = sum < height * height;
  for (std::size_t i = 0; i < 3; ++i) {
    layout[triangle[i]] += is_a_dot ? std::polar(height, 2 * pi * static_cast<double>(i) / 3)
                                    : outward[i] * (gain / sum);
  }
}

double distance_to_segment(Complex point, Complex from, Complex to) {
  const Complex way = to - from;
  const double share =
      way == 0.0 ? 0 : std::clamp(dot(point - from, way) / dot(way, way), 0.0, 1.0);
  return length_of(point - from - share * way);
}

bool come_within(Complex a, Complex b, Complex c, Complex d, double margin) {
  const bool straddle = cross(b - a, c - a) * cross(b - a, d - a) < 0 &&
                        cross(d - c, a - c) * cross(d - c, b - c) < 0;
  const double nearest = std::min({distance_to_segment(a, c, d), distance_to_segment(b, c, d),
                                   distance_to_segment(c, a, b), distance_to_segment(d, a, b)});
  return straddle || nearest < margin;
}

}  // namespace

bool is_finite(const Layout& layout) {
  return std::ranges::all_of(layout, [](Complex place) { return length_of(place) < 1e9; });
}

std::uint32_t fatten(std::span<const Triangle> triangles, Layout& layout, double height) {
  constexpr int most_passes = 40;
  std::uint32_t culprit = no_slot;
  std::vector<int> last_moves(layout.size(), 0);  // By wedge: the pass.
  for (int pass = 0; pass <= most_passes; ++pass) {
    culprit = no_slot;
    for (std::uint32_t i = 0; i < triangles.size(); ++i) {
      const Triangle& own = triangles[i];
      const int moved = std::max({last_moves[own[0]], last_moves[own[1]], last_moves[own[2]]});
      if (moved < pass - 1 || shortfall(corners_in(layout, own), height) <= 0) continue;
      culprit = i;
      if (pass == most_passes) break;
      // Going well past the mark leaves room for the neighbours to push back.
      swell(own, shortfall(corners_in(layout, own), (2 + pass / 4.0) * height), height, layout);
      for (const std::uint32_t wedge : own) last_moves[wedge] = pass;
    }
    if (culprit == no_slot) break;
  }
  return culprit;
}

std::optional<std::array<std::uint32_t, 2>> find_crossing(const Swatch& swatch,
                                                          const Layout& layout, double margin) {
  std::vector<BoxSweep::Item> items;
  for (const auto& loop : swatch.loops) {
    for (const std::uint32_t side : loop) {
      Box2 box(rounded_uv(layout[swatch.start_of(side)]));
      box.extend(rounded_uv(layout[swatch.end_of(side)]));
      const Vec2 slack = Vec2::Constant(static_cast<float>(margin));
      items.push_back({{box.min() - slack, box.max() + slack}, side});
    }
  }
  BoxSweep sweep;
  sweep.deal(items);
  std::optional<std::array<std::uint32_t, 2>> first;
  for (std::size_t strip = 0; strip < sweep.strip_count(); ++strip) {
    sweep.sweep(strip, [&](std::uint32_t a, std::uint32_t b) {
      if (swatch.end_of(a) == swatch.start_of(b) || swatch.end_of(b) == swatch.start_of(a)) return;
      if (!come_within(layout[swatch.start_of(a)], layout[swatch.end_of(a)],
                       layout[swatch.start_of(b)], layout[swatch.end_of(b)], margin))
        return;
      const std::array pair{std::min(a, b) / 3, std::max(a, b) / 3};
      if (!first || pair < *first) first = pair;
    });
  }
  return first;
}

bool has_one_rim(const Swatch& swatch, const Layout& layout) {
  const auto is_rim = [&](const std::vector<std::uint32_t>& loop) {
    const Complex origin = layout[swatch.start_of(loop[0])];
    double area = 0;
    for (const std::uint32_t side : loop)
      area += cross(layout[swatch.start_of(side)] - origin, layout[swatch.end_of(side)] - origin);
    return area > 0;
  };
  return std::ranges::count_if(swatch.loops, is_rim) == 1;
}

}  // namespace kiln::impl
