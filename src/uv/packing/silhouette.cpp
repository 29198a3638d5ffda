#include "uv/packing/silhouette.hpp"

#include <algorithm>

namespace kiln::impl {
namespace {

struct Grain {
  Complex direction = 1;
  double length = 0;  // Of the segments that run along it or square to it.
};

Grain strongest_grain(std::span<const Segment> segments) {
  // Four times its angle is the same for the four ways that are square to each other.
  std::vector<std::pair<double, Grain>> ways;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Complex way = segments[i][1] - segments[i][0];
    if (length_of(way) == 0) continue;
    const Complex unit = way / length_of(way);
    const double angle = std::arg(unit * unit * unit * unit);
    const Grain grain{unit, length_of(way) * tie_breaker(i)};
    ways.emplace_back(angle, grain);
    ways.emplace_back(angle + 2 * pi, grain);
  }
  std::ranges::sort(ways, {}, [](const auto& way) { return way.first; });

  // A window slides over them, and the longest segment in the fullest one gives the direction.
  constexpr double window = 4 * radians(0.3);
  std::span<const std::pair<double, Grain>> fullest;
  double most = 0;
  double sum = 0;
  for (std::size_t first = 0, last = 0; last < ways.size(); ++last) {
    sum += ways[last].second.length;
    for (; ways[last].first - ways[first].first > window; ++first) sum -= ways[first].second.length;
    if (sum <= most) continue;
    most = sum;
    fullest = std::span(ways).subspan(first, last + 1 - first);
  }
  if (fullest.empty()) return {};
  const auto length = [](const auto& way) { return way.second.length; };
  return {std::ranges::max(fullest, {}, length).second.direction, most};
}

Complex turn_for_smallest_box(std::span<const Segment> segments) {
  constexpr int tries = 24;
  std::pair best(std::numeric_limits<double>::infinity(), 0);
  const auto turn_of = [](int i) { return std::polar(1.0, pi / 2 * i / tries); };
  for (int i = 0; i < tries; ++i) {
    const auto [low, high] = bounds_of(segments, turn_of(i));
    best = std::min(best, {(high - low).real() * (high - low).imag() * tie_breaker(i), i});
  }
  return turn_of(best.second);
}

}  // namespace

Silhouette::Silhouette(std::vector<Segment> own_segments, std::span<const Segment> straight)
    : segments(std::move(own_segments)) {
  for (const auto& [from, to] : segments) {
    area += cross(from - segments[0][0], to - segments[0][0]) / 2;
    perimeter += length_of(to - from);
  }
  const Grain grain = strongest_grain(straight.empty() ? segments : straight);
  is_square = !straight.empty() || grain.length > 0.4 * perimeter;
  upright = is_square ? std::conj(grain.direction) : turn_for_smallest_box(segments);
  const auto [low, high] = bounds_of(segments, upright);
  size = high - low;
}

Segment bounds_of(std::span<const Segment> segments, Complex turn) {
  Eigen::AlignedBox2d box;
  for (const Segment& segment : segments) {
    const Complex place = segment[0] * turn;
    box.extend(Vec2d(place.real(), place.imag()));
  }
  return {Complex(box.min().x(), box.min().y()), Complex(box.max().x(), box.max().y())};
}

}  // namespace kiln::impl
