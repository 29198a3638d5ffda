#include "collide/hull.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include <kiln/geo/handles.hpp>

#include "base/geometry.hpp"
#include "spatial/predicates.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl {
namespace {

/// Of equals, the last in the order of their coordinates, which is sure to be a corner.
template <class Score>
std::uint32_t best_of(std::span<const Vec3> points, std::span<const std::uint32_t> numbers,
                      const Score& score) {
  return std::ranges::max(numbers, {}, [&](std::uint32_t i) {
    return std::tuple(score(points[i]), points[i].x(), points[i].y(), points[i].z());
  });
}

class Quickhull {
 public:
  /// The last point of the simplex is behind the triangle of the first three.
  Quickhull(std::span<const Vec3> points, std::span<const std::uint32_t> all,
            const std::array<std::uint32_t, 4>& simplex)
      : points_(points) {
    const auto [a, b, c, d] = simplex;
    for (const auto& corners : {std::array{a, b, c}, {b, a, d}, {c, b, d}, {a, c, d}})
      add_face(corners);
    share_out(all, 0);
    for (std::uint32_t face = 0; face < faces_.size(); ++face) {
      if (!faces_[face].outside.empty()) extend(face);
    }
  }

  std::vector<std::vector<std::uint32_t>> faces() const {
    std::vector<std::vector<std::uint32_t>> kept;
    for (const Face& face : faces_) {
      if (face.is_alive) kept.emplace_back(face.corners.begin(), face.corners.end());
    }
    return kept;
  }

 private:
  struct Face {
    std::array<std::uint32_t, 3> corners;
    std::vector<std::uint32_t> outside;
    bool is_alive = true;
  };

  static std::uint64_t edge_key(std::uint32_t from, std::uint32_t to) {
    return std::uint64_t{from} << 32 | to;
  }

  double height(std::size_t face, const Vec3& place) const {
    const auto [a, b, c] = faces_[face].corners;
    return signed_volume(points_[a], points_[b], points_[c], place);
  }

  void add_face(const std::array<std::uint32_t, 3>& corners) {
    for (std::size_t i = 0; i < 3; ++i)
      owners_[edge_key(corners[i], corners[(i + 1) % 3])] =
          static_cast<std::uint32_t>(faces_.size());
    faces_.push_back({corners});
  }

  void share_out(std::span<const std::uint32_t> numbers, std::size_t first_face) {
    for (const std::uint32_t point : numbers) {
      std::size_t face = first_face;
      while (face < faces_.size() && height(face, points_[point]) <= 0) ++face;
      if (face < faces_.size()) faces_[face].outside.push_back(point);
    }
  }

  /// Replaces all that the farthest point over a face can see by a cone to that point.
  void extend(std::uint32_t start) {
    const std::uint32_t apex = best_of(points_, faces_[start].outside,
                                       [&](const Vec3& place) { return height(start, place); });
    std::vector<std::uint32_t> seen{start};
    std::vector<std::array<std::uint32_t, 3>> cone;
    std::vector<std::uint32_t> orphans;
    faces_[start].is_alive = false;
    for (std::size_t next = 0; next < seen.size(); ++next) {
      Face& face = faces_[seen[next]];
      const std::vector<std::uint32_t> outside = std::exchange(face.outside, {});
      orphans.insert(orphans.end(), outside.begin(), outside.end());
      for (std::size_t i = 0; i < 3; ++i) {
        const std::uint32_t from = face.corners[i];
        const std::uint32_t to = face.corners[(i + 1) % 3];
        const std::uint32_t neighbour = owners_.at(edge_key(to, from));
        if (!faces_[neighbour].is_alive) continue;
        if (height(neighbour, points_[apex]) > 0) {
          faces_[neighbour].is_alive = false;
          seen.push_back(neighbour);
        } else {
          cone.push_back({from, to, apex});
        }
      }
    }
    const std::size_t first = faces_.size();
    for (const auto& corners : cone) add_face(corners);
    share_out(orphans, first);
  }

  std::span<const Vec3> points_;
  std::vector<Face> faces_;
  std::unordered_map<std::uint64_t, std::uint32_t> owners_;
};

}  // namespace

std::vector<std::uint32_t> convex_outline(std::span<const Vec2> points) {
  std::vector<std::uint32_t> sorted(points.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, {},
                    [&](std::uint32_t i) { return std::tuple(points[i].x(), points[i].y(), i); });
  std::vector<std::uint32_t> outline;
  for (int half = 0; half < 2 && !sorted.empty(); ++half) {
    const std::size_t kept = outline.size();
    for (const std::uint32_t point : sorted) {
      while (outline.size() > kept + 1 && signed_area(points[outline[outline.size() - 2]],
                                                      points[outline.back()], points[point]) <= 0)
        outline.pop_back();
      outline.push_back(point);
    }
    outline.pop_back();
    std::ranges::reverse(sorted);
  }
  return outline;
}

std::vector<std::vector<std::uint32_t>> convex_hull(std::span<const Vec3> points) {
  if (points.empty()) return {};
  std::vector<std::uint32_t> all(points.size());
  std::iota(all.begin(), all.end(), 0);
  const std::uint32_t a = best_of(points, all, [](const Vec3&) { return 0; });
  const auto from_a = [&](const Vec3& place) -> Vec3d {
    return place.cast<double>() - points[a].cast<double>();
  };
  std::uint32_t b =
      best_of(points, all, [&](const Vec3& place) { return from_a(place).squaredNorm(); });
  std::uint32_t c = best_of(points, all, [&](const Vec3& place) {
    return from_a(place).cross(from_a(points[b])).squaredNorm();
  });
  if (!has_area({points[a], points[b], points[c]})) return {};
  const auto volume = [&](const Vec3& place) {
    return signed_volume(points[a], points[b], points[c], place);
  };
  const std::uint32_t d =
      best_of(points, all, [&](const Vec3& place) { return std::abs(volume(place)); });
  if (volume(points[d]) > 0) std::swap(b, c);
  if (volume(points[d]) != 0) return Quickhull(points, all, {a, b, c, d}).faces();

  const auto [u, v] = plane_axes(from_a(points[b]).cross(from_a(points[c])));
  std::vector<Vec2> flat(points.size());
  for (std::size_t i = 0; i < flat.size(); ++i) flat[i] = {points[i][u], points[i][v]};
  return {convex_outline(flat)};
}

}  // namespace kiln::impl
