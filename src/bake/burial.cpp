#include "bake/burial.hpp"

#include <algorithm>
#include <numbers>

namespace kiln::impl {

bool Burial::is_in_solid(const Site& site, int shells, std::vector<Crossing>& crossings) const {
  constexpr std::array rises{0.97F,  0.002F, 0.5F,   0.002F, 0.8F,   0.002F, 0.25F,
                             0.002F, 0.65F,  0.002F, 0.12F,  0.002F, 0.4F,   0.002F};
  const Vec3 side = site.face.unitOrthogonal();
  std::size_t sure = 0;
  for (std::size_t i = 0; i < rises.size(); ++i) {
    const auto angle = static_cast<float>(2 * pi * std::numbers::phi * static_cast<double>(i + 1));
    const Vec3 level = std::cos(angle) * side + std::sin(angle) * site.face.cross(side);
    scene_.all_crossings(
        {site.origin, rises[i] * site.face + std::sqrt(1 - rises[i] * rises[i]) * level},
        crossings);
    // A floor that runs through a solid is entered and never left, which hides the solid from the
    // plain count. But a room in a shell looks like that in every direction, and is not buried.
    sort_crossings(site.origin, crossings);
    int depth = 0;
    if (std::ranges::any_of(crossings, [&](const Crossing& each) {
          return (depth += each.is_exit ? 1 : -1) > shells;
        })) {
      ++sure;
    } else if (pieces_left(crossings) <= shells) {
      return false;
    }
  }
  return sure >= 3;
}

int Burial::pieces_left(std::vector<Crossing>& crossings) const {
  const auto piece = [&](const Crossing& each) {
    return std::pair(each.part, pieces_.of(each.triangle, each.part));
  };
  std::ranges::sort(crossings, {}, piece);
  int left = 0;
  int depth = 0;
  for (std::size_t i = 0; i < crossings.size(); ++i) {
    depth += crossings[i].is_exit ? 1 : -1;
    const bool is_last =
        i + 1 == crossings.size() || piece(crossings[i + 1]) != piece(crossings[i]);
    if (is_last && std::exchange(depth, 0) > 0) ++left;
  }
  return left;
}

bool Burial::is_under_ground(const Site& site, std::vector<Crossing>& crossings) const {
  const auto corners = scene_.corners(site.triangle);
  const auto [low, high] = std::minmax({corners[0].y(), corners[1].y(), corners[2].y()});
  const float reach = std::max(2 * (high - low), scene_.snapshot().bounds().sizes().y() / 8);
  if (!scene_.is_blocked({site.origin, Vec3::UnitY(), 0, reach})) return false;

  // A closed solid on the way is entered and left, so only open sheets count.
  const auto sheets_left = [&](const Vec3& direction) {
    scene_.all_crossings({site.origin, direction}, crossings);
    return 2 * std::ranges::count_if(crossings, &Crossing::is_exit) - std::ssize(crossings);
  };
  constexpr int ring = 7;
  for (int i = 0; i < ring; ++i) {
    const double angle = 2 * pi * (i + 0.3) / ring;
    if (sheets_left(Vec3d(std::cos(angle), 0.4, std::sin(angle)).normalized().cast<float>()) <= 0)
      return false;
  }
  return sheets_left(-Vec3::UnitY()) >= 0;
}

}  // namespace kiln::impl
