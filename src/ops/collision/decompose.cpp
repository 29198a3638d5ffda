// Approximate convex decomposition, in three stages:
//
//   1. The model is cut into boxes, on its own axes. The part that leaves most of its hull empty is
//   cut
//      next, by the plane that leaves the least volume of hulls. Large flat faces offer their
//      planes, so a doorway is cut along its jambs.
//   2. That makes several times too many. Parts are joined again, those that waste least first.
//   3. A hull with too many corners is replaced by a box with its corners cut off, which still
//   holds it.

#include "ops/collision/decompose.hpp"

#include <map>

#include <kiln/collide/contact.hpp>

#include "base/parallel.hpp"
#include "collide/hull.hpp"
#include "spatial/polytope.hpp"
#include "spatial/winding_tree.hpp"

namespace kiln::impl {
namespace {

/// A hull with only its own corners.
struct SizedHull {
  SizedHull() = default;
  explicit SizedHull(std::span<const Vec3> points) {
    std::vector<bool> is_corner(points.size());
    for (const std::vector<std::uint32_t>& face : convex_hull(points)) {
      for (const std::uint32_t point : face) is_corner[point] = true;
      const Vec3d area =
          polygon_normal(face.size(), [&](std::size_t i) { return points[face[i]]; });
      volume += area.dot((points[face[0]] - points[0]).cast<double>()) / 6;
      if (!area.isZero(0)) planes.emplace_back(area.normalized(), points[face[0]].cast<double>());
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!is_corner[i]) continue;
      corners.push_back(points[i]);
      bounds.extend(points[i]);
    }
  }

  std::vector<Vec3> corners;
  std::vector<Polytope::Plane> planes;
  Box3 bounds;
  double volume = 0;
};

/// The farthest in each of some directions. Their hull is nearly that of all, and far cheaper.
std::vector<Vec3> extremes_of(std::span<const Vec3> points) {
  constexpr int count = 48;
  using Row = Eigen::Array<float, count, 1>;
  static const std::array<Row, 3> ways = [] {
    std::array<Row, 3> axes;
    for (int i = 0; i < count; ++i) {
      const double rise = (i + 0.5) / count;
      const double turn = 2 * pi * std::numbers::phi * i;
      const Vec3d way(std::sqrt(1 - rise * rise) * std::cos(turn), rise,
                      std::sqrt(1 - rise * rise) * std::sin(turn));
      for (int axis = 0; axis < 3; ++axis) axes[axis][i] = static_cast<float>(way[axis]);
    }
    return axes;
  }();
  if (points.size() <= count) return {points.begin(), points.end()};

  // They are spread as if its box were a cube.
  Box3 bounds;
  for (const Vec3& point : points) bounds.extend(point);
  const Vec3 sizes = bounds.sizes().cwiseMax(bounds.sizes().maxCoeff() / 100 + 1e-30F);
  std::array<Row, 2> farthest{Row::Constant(-unlimited), Row::Constant(-unlimited)};
  std::vector<std::size_t> numbers(std::size_t{2} * count);
  for (std::size_t number = 0; number < points.size(); ++number) {
    const Vec3 place = (points[number] - bounds.center()).cwiseQuotient(sizes);
    const Row heights = place.x() * ways[0] + place.y() * ways[1] + place.z() * ways[2];
    if ((heights - farthest[0]).max(-heights - farthest[1]).maxCoeff() <= 0) continue;
    for (int i = 0; i < 2 * count; ++i) {
      const float height = i < count ? heights[i] : -heights[i - count];
      if (height > farthest[i / count][i % count]) numbers[i] = number;
    }
    farthest = {farthest[0].max(heights), farthest[1].max(-heights)};
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  std::vector<Vec3> extremes(numbers.size());
  std::ranges::transform(numbers, extremes.begin(), [&](std::size_t i) { return points[i]; });
  return extremes;
}

/// What the solid has in one box.
struct Block {
  Box3 box;
  std::vector<Corners3> triangles{};
  SizedHull hull{};
  double gap = 0;  // About the volume between its surface and its hull.
};

class Decomposer {
 public:
  Decomposer(std::vector<Corners3> triangles, std::size_t most_hulls)
      : solid_(triangles), most_hulls_(most_hulls) {
    Block whole{{}, std::move(triangles)};
    for (const Corners3& each : whole.triangles) {
      for (const Vec3& corner : each) whole.box.extend(corner);
    }
    nudge_ = 1e-5F * whole.box.diagonal().norm();
    whole.box = {whole.box.min().array() - 9 * nudge_, whole.box.max().array() + 9 * nudge_};
    measure(whole);
    blocks_.push_back(std::move(whole));
  }

  std::vector<SizedHull> run() {
    for (std::size_t cuts = 0; most_hulls_ > 1 && cuts < 3 * most_hulls_ + 8; ++cuts) {
      const auto worst = std::ranges::max_element(blocks_, {}, &Block::gap);
      if (worst == blocks_.end() || worst->gap <= negligible() / 4) break;
      const Block block = std::move(*worst);
      blocks_.erase(worst);
      split(block);
    }
    return joined();
  }

 private:
  /// Only a surface that is all but closed has an inside. A cup with one wall, or a room, stays
  /// hollow.
  bool is_solid_at(const Vec3d& place) const { return solid_.at(place) > 0.93; }

  double negligible() const {
    double volume = 0;
    for (const Block& block : blocks_) volume += block.hull.volume;
    return volume / 1000;
  }

  /// The corners of the triangles, and those of the box that are in the solid.
  std::vector<Vec3> points_of_block(const Block& block) const {
    std::vector<Vec3> points;
    for (const Corners3& each : block.triangles)
      points.insert(points.end(), each.begin(), each.end());
    for (int i = 0; i < 8; ++i) {
      const Vec3 corner = block.box.corner(static_cast<Box3::CornerType>(i));
      const Vec3 inward =
          (block.box.center() - corner).cwiseSign().cwiseProduct(Vec3(1, 1.3F, 1.7F));
      if (is_solid_at((corner + nudge_ * inward).cast<double>())) points.push_back(corner);
    }
    return points;
  }

  void measure(Block& block) const {
    block.hull = SizedHull(points_of_block(block));
    constexpr std::size_t most_probes = 150;
    const std::size_t stride = chunk_count(block.triangles.size(), most_probes);
    for (std::size_t i = 0; i < block.triangles.size(); i += stride) {
      const Corners3& own = block.triangles[i];
      const Vec3d area = polygon_normal(3, [&](std::size_t k) { return own[k]; }) / 2;
      const Vec3d normal = area.normalized();
      const Vec3d middle = ((own[0] + own[1] + own[2]) / 3).cast<double>();
      // A face that is buried bounds no gap. One with nothing behind it may have a gap on either
      // side.
      const std::array ways{normal, Vec3d(-normal)};
      for (const Vec3d& way : ways) {
        double depth = block.hull.bounds.diagonal().norm();
        for (const Polytope::Plane& plane : block.hull.planes) {
          if (const double closing = plane.normal().dot(way); closing > 1e-6)
            depth = std::min(depth, -plane.signedDistance(middle) / closing);
        }
        if (depth > nudge_ && block.hull.volume > 0 && !is_solid_at(middle + nudge_ * way))
          block.gap += static_cast<double>(stride) * area.norm() * depth;
      }
    }
  }

  /// A triangle that lies in the plane goes with what is behind it.
  Block half_of(const Block& block, int axis, float level, float side) const {
    Block half{block.box};
    (side > 0 ? half.box.min() : half.box.max())[axis] = level;
    std::vector<Vec3> kept;
    for (const Corners3& own : block.triangles) {
      const auto height = [&](const Vec3& place) { return place[axis] - level; };
      const auto [low, high] =
          std::minmax({side * height(own[0]), side * height(own[1]), side * height(own[2])});
      if (high <= nudge_ &&
          (low < -nudge_ || side * (own[1] - own[0]).cross(own[2] - own[0])[axis] > 0))
        continue;
      kept.clear();
      clip_polygon(
          own, side, nudge_, height,
          [](const Vec3& a, const Vec3& b, double t) -> Vec3 {
            return a + static_cast<float>(t) * (b - a);
          },
          [&](const Vec3& place) { kept.push_back(place); });
      for (std::size_t i = 2; i < kept.size(); ++i)
        half.triangles.push_back({kept[0], kept[i - 1], kept[i]});
    }
    return half;
  }

  /// Each is an axis and a level. The middle of the longest side is first.
  std::vector<std::pair<int, float>> planes_to_try(const Block& block) const {
    const Box3& bounds = block.hull.bounds;
    Eigen::Index longest = 0;
    bounds.sizes().maxCoeff(&longest);
    std::vector<std::pair<int, float>> planes;
    for (const float share : {0.5F, 0.28F, 0.72F}) {
      for (int turn = 0; turn < 3; ++turn) {
        const int axis = (static_cast<int>(longest) + turn) % 3;
        if (bounds.sizes()[axis] > 100 * nudge_)
          planes.emplace_back(axis, bounds.min()[axis] + share * bounds.sizes()[axis]);
      }
    }

    std::map<std::pair<int, float>, double> flat_areas;
    for (const Corners3& own : block.triangles) {
      const Vec3 area = (own[1] - own[0]).cross(own[2] - own[0]);
      Eigen::Index axis = 0;
      const bool is_square = area.cwiseAbs().maxCoeff(&axis) > 0.99999F * area.norm();
      const float level = nudge_ / 2 * std::round(own[0][axis] / (nudge_ / 2));
      if (is_square && level > bounds.min()[axis] + 9 * nudge_ &&
          level < bounds.max()[axis] - 9 * nudge_)
        flat_areas[{static_cast<int>(axis), level}] += area.norm();
    }
    constexpr int most_flat = 6;
    for (int i = 0; i < most_flat && !flat_areas.empty(); ++i) {
      const auto largest =
          std::ranges::max_element(flat_areas, {}, [](const auto& entry) { return entry.second; });
      if (largest->second > bounds.sizes().squaredNorm() / 1000)
        planes.insert(planes.begin() + i, largest->first);
      flat_areas.erase(largest);
      if (planes.size() <= static_cast<std::size_t>(i)) break;
    }
    return planes;
  }

  void split(const Block& block) {
    const auto planes = planes_to_try(block);
    if (planes.empty()) return blocks_.push_back({block.box, {}, block.hull});
    // Round a ring, no first cut gains anything. Those that come earlier in the list then win.
    std::vector<double> volumes(planes.size());
    parallel_tasks(planes.size(), [&](std::size_t i) {
      for (const float side : {-1.0F, 1.0F})
        volumes[i] += SizedHull(extremes_of(points_of_block(
                                    half_of(block, planes[i].first, planes[i].second, side))))
                          .volume;
      volumes[i] *= 1 + 0.002 * static_cast<double>(i);
    });
    const auto& best = planes[std::ranges::min_element(volumes) - volumes.begin()];
    std::array<Block, 2> halves;
    parallel_tasks(2, [&](std::size_t i) {
      measure(halves[i] = half_of(block, best.first, best.second, i == 0 ? -1 : 1));
    });
    for (Block& half : halves) {
      if (!half.hull.corners.empty()) blocks_.push_back(std::move(half));
    }
  }

  /// One or more blocks, as stage 2 has them.
  struct Bundle {
    SizedHull hull;
    SizedHull rough;  // Of its extremes.
  };

  static double waste_of_joining(const Bundle& a, const Bundle& b) {
    std::vector<Vec3> points = a.rough.corners;
    points.insert(points.end(), b.rough.corners.begin(), b.rough.corners.end());
    return SizedHull(points).volume - a.rough.volume - b.rough.volume;
  }

  std::vector<SizedHull> joined() const {
    std::map<std::size_t, Bundle> bundles;
    std::multimap<double, std::pair<std::size_t, std::size_t>> offers;
    std::size_t next_number = 0;
    float reach = 100 * nudge_;
    const auto add = [&](SizedHull hull) {
      Bundle fresh{.rough = SizedHull(extremes_of(hull.corners))};
      fresh.hull = std::move(hull);
      std::vector<std::size_t> near;
      for (const auto& [number, other] : bundles) {
        if (other.hull.bounds.exteriorDistance(fresh.hull.bounds) <= reach) near.push_back(number);
      }
      std::vector<double> wastes(near.size());
      parallel_tasks(near.size(), [&](std::size_t i) {
        wastes[i] = waste_of_joining(bundles.at(near[i]), fresh);
      });
      for (std::size_t i = 0; i < near.size(); ++i)
        offers.insert({wastes[i], {near[i], next_number}});
      bundles.emplace(next_number++, std::move(fresh));
    };
    for (const Block& block : blocks_) add(block.hull);

    const double free_waste = negligible();
    while (bundles.size() > most_hulls_ ||
           (!offers.empty() && offers.begin()->first <= free_waste)) {
      if (offers.empty()) {
        // Parts that lie apart must be joined too.
        reach = std::max(4 * reach, 1000 * nudge_) + std::numeric_limits<float>::min();
        for (auto& entry : std::exchange(bundles, {})) add(std::move(entry.second.hull));
        continue;
      }
      const auto [a, b] = offers.extract(offers.begin()).mapped();
      if (!bundles.contains(a) || !bundles.contains(b)) continue;
      std::vector<Vec3> points = bundles.extract(a).mapped().hull.corners;
      std::ranges::copy(bundles.extract(b).mapped().hull.corners, std::back_inserter(points));
      add(SizedHull(points));
    }
    std::vector<SizedHull> hulls;
    hulls.reserve(bundles.size());
    for (auto& entry : bundles) hulls.push_back(std::move(entry.second.hull));
    return hulls;
  }

  WindingTree solid_;
  std::size_t most_hulls_;
  float nudge_;  // Far less than any feature, and more than rounding.
  std::vector<Block> blocks_;
};

/// Those of its flat faces, if many are square to each other. Else those of its smallest box,
/// unless the world's do nearly as well.
Quat own_axes(std::span<const Corners3> triangles, std::span<const Vec3> points,
              const Box3& bounds) {
  std::vector<Vec3d> areas(triangles.size());
  std::ranges::transform(triangles, areas.begin(), [](const Corners3& own) {
    return polygon_normal(3, [&](std::size_t i) { return own[i]; });
  });
  const Vec3d first =
      std::ranges::max(areas, {}, [](const Vec3d& area) { return area.norm(); }).normalized();
  const auto if_square = [&](const Vec3d& area) {
    return std::abs(area.dot(first)) < 1e-4 * area.norm() ? area.norm() : 0;
  };
  const Vec3d second = std::ranges::max(areas, {}, if_square);
  if (if_square(second) > 0) {
    const Eigen::Matrix3d axes = aimed_axes(first, second.normalized());
    double balance = 0;  // Positive if more than a third of the area is square to them.
    for (const Vec3d& area : areas)
      balance +=
          ((axes.transpose() * area).cwiseAbs().maxCoeff() > 0.99999 * area.norm() ? 2 : -1) *
          area.norm();
    if (balance > 0)
      return axes.cwiseAbs().sum() < 3 + 1e-6 ? Quat::Identity() : Quat(axes.cast<float>());
  }
  const OrientedBox box = fit_box(extremes_of(points));
  return box.size.prod() < 0.6F * bounds.volume() ? box.rotation : Quat::Identity();
}

std::vector<Vec3> corners_of_polytope(const Polytope& shape, double tolerance) {
  std::vector<Vec3> corners;
  shape.for_each_corner([&](const Vec3d& corner) {
    const auto is_same = [&](const Vec3& other) {
      return (other.cast<double>() - corner).norm() <= tolerance;
    };
    if (std::ranges::none_of(corners, is_same)) corners.emplace_back(corner.cast<float>());
  });
  return corners;
}

/// It starts as the hull's smallest box. Each cut is by that face of the hull which takes most
/// away.
std::vector<Vec3> with_few_corners(const SizedHull& whole, std::size_t most) {
  if (whole.corners.size() <= most) return whole.corners;
  const Quat turn = fit_box(extremes_of(whole.corners)).rotation;
  std::vector<Vec3> corners = whole.corners;
  for (Vec3& corner : corners) corner = turn.conjugate() * corner;
  SizedHull hull(corners);

  const double tolerance = 1e-6 * (hull.bounds.diagonal().norm() + hull.bounds.center().norm());
  Polytope shape(Box3d(hull.bounds.min().cast<double>().array() - tolerance,
                       hull.bounds.max().cast<double>().array() + tolerance));
  corners = corners_of_polytope(shape, tolerance);
  for (std::size_t tries = 0; tries < most && !hull.planes.empty(); ++tries) {
    const auto gain = [&](const Polytope::Plane& plane) {
      double sum = 0;
      for (const Vec3& corner : corners)
        sum += std::pow(std::max(plane.signedDistance(corner.cast<double>()), 0.0), 2);
      return sum;
    };
    const auto best = std::ranges::max_element(hull.planes, {}, gain);
    Polytope smaller = shape;
    smaller.cut(*best);
    hull.planes.erase(best);
    std::vector<Vec3> more = corners_of_polytope(smaller, tolerance);
    if (more.size() > most && most > 16) break;  // With so many, others would gain little.
    if (more.size() > most) continue;
    corners = std::move(more);
    shape = std::move(smaller);
  }
  for (Vec3& corner : corners) corner = turn * corner;
  return corners;
}

}  // namespace

std::vector<std::vector<Vec3>> convex_pieces(std::vector<Corners3> triangles,
                                             const FitCollidersOptions& options) {
  if (triangles.empty()) return {};
  std::vector<Vec3> points;
  Box3 bounds;
  for (const Corners3& each : triangles) points.insert(points.end(), each.begin(), each.end());
  for (const Vec3& point : points) bounds.extend(point);
  const Quat turn = own_axes(triangles, points, bounds);
  for (Corners3& each : triangles) {
    for (Vec3& corner : each) corner = turn.conjugate() * (corner - bounds.center());
  }

  const std::vector<SizedHull> hulls = Decomposer(std::move(triangles), options.max_hulls).run();
  std::vector<std::vector<Vec3>> pieces(hulls.size());
  parallel_tasks(hulls.size(), [&](std::size_t i) {
    pieces[i] = with_few_corners(hulls[i], options.max_vertices);
    for (Vec3& corner : pieces[i]) corner = turn * corner + bounds.center();
  });
  return pieces;
}

}  // namespace kiln::impl
