#include "ops/model/flat_region.hpp"

#include <map>

#include "geo/store/edges.hpp"
#include "ops/topology/slivers.hpp"

namespace kiln::impl {
namespace {

/// Where more upright boxes than this hold a place, they are those of slivers.
constexpr std::size_t most_boxes_at_a_place = 256;

Vec3 in_space(const Vec2d& place) {
  return Vec3d(place.x(), place.y(), 0).cast<float>();
}

double cross_of(const Vec2d& a, const Vec2d& b) {
  return a.x() * b.y() - a.y() * b.x();
}

}  // namespace

std::optional<FlatRegion> FlatRegion::of(const Store& store, std::span<const std::uint32_t> faces) {
  Vec3d sum = Vec3d::Zero();
  Box3 bounds;
  Links edges;
  for (const std::uint32_t face : faces) {
    sum += store.area_vector(face);
    for (std::uint32_t vertex = store.corners[face].first; vertex < store.corners[face].end();
         ++vertex) {
      bounds.extend(store.vertex_position(vertex));
      edges.push_back({store.vertex_points[vertex], edge_end(store, vertex), vertex});
    }
  }
  const double precision = precision_of(bounds).maxCoeff();
  if (!(sum.norm() > precision * bounds.diagonal().norm())) return std::nullopt;
  const Vec3d normal = sum.normalized();
  const auto leans = [&](std::uint32_t face) {
    const Vec3d area = store.area_vector(face);
    return area.dot(normal) < std::cos(radians(30)) * area.norm();
  };
  if (std::ranges::any_of(faces, leans)) return std::nullopt;

  FlatRegion region(store, normal, bounds.cast<double>().center());
  region.outline.tolerance = 4 * precision;
  cancel_opposites(edges);
  std::ranges::sort(edges, {}, &Link::tag);
  std::map<std::uint32_t, std::uint32_t> numbers;  // By point.
  const auto number_of = [&](std::uint32_t point) {
    const auto [entry, is_new] = numbers.try_emplace(point, numbers.size());
    if (is_new) {
      region.outline_points.push_back(point);
      region.outline.places.push_back(region.place_of(point));
    }
    return entry->second;
  };
  for (const Link& edge : edges)
    region.outline.edges.push_back({number_of(edge.from), number_of(edge.to), edge.tag});
  return region;
}

Vec2d FlatRegion::place_of(std::uint32_t point) const {
  const Vec3d offset = store_->positions()[point].cast<double>() - origin_;
  return {across_.dot(offset), normal_.cross(across_).dot(offset)};
}

RegionSampler::RegionSampler(const Store& store, const FlatRegion& region,
                             std::span<const std::uint32_t> faces)
    : store_(store), region_(region) {
  std::vector<Box3> boxes;
  Triangulator triangulator;
  for (const std::uint32_t face : faces) {
    triangulator.run(store, store.corners[face], [&](const Triangle& vertices) {
      triangles_.push_back(vertices);
      const auto [a, b, c] = flat_corners(triangles_.size() - 1);
      boxes.push_back(Box3(a).extend(b).extend(c));
    });
  }
  tree_ = BoxTree(boxes);
}

Corners3 RegionSampler::flat_corners(std::size_t triangle) const {
  Corners3 corners;
  for (std::size_t i = 0; i < 3; ++i)
    corners[i] = in_space(region_.place_of(store_.vertex_points[triangles_[triangle][i]]));
  return corners;
}

const SliverTree& RegionSampler::slivers() const {
  if (slivers_) return *slivers_;
  std::vector<Corners3> all(triangles_.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = flat_corners(i);
  return slivers_.emplace(all);
}

Vec3d RegionSampler::weights_in(std::size_t triangle, const Vec2d& place) const {
  std::array<Vec2d, 3> offsets;
  for (std::size_t i = 0; i < 3; ++i)
    offsets[i] = region_.place_of(store_.vertex_points[triangles_[triangle][i]]) - place;
  const Vec3d areas(cross_of(offsets[1], offsets[2]), cross_of(offsets[2], offsets[0]),
                    cross_of(offsets[0], offsets[1]));
  return areas.sum() > 0 ? Vec3d(areas / areas.sum()) : Vec3d::Constant(-unlimited);
}

RegionSampler::Sample RegionSampler::at(const Vec2d& place) const {
  // The best triangle is the one whose least weight is greatest. The search widens until it has
  // one, as it must, since the region has area.
  std::size_t best = 0;
  Vec3d weights = Vec3d::Constant(-unlimited);
  const auto try_triangle = [&](std::uint32_t triangle) {
    const Vec3d own = weights_in(triangle, place);
    if (own.minCoeff() > weights.minCoeff()) {
      best = triangle;
      weights = own;
    }
  };
  for (double reach = region_.outline.tolerance; !weights.allFinite(); reach *= 8) {
    if (!std::isfinite(reach))
      return {store_.vertex_position(triangles_[0][0]).cast<double>(),
              {{triangles_[0][0]}},
              store_.vertex_primitives[triangles_[0][0]]};
    std::size_t tried = 0;
    const bool is_crowded =
        tree_.find({in_space(place.array() - reach), in_space(place.array() + reach)},
                   [&](std::uint32_t triangle) {
                     try_triangle(triangle);
                     return ++tried > most_boxes_at_a_place;
                   });
    if (!is_crowded) continue;
    // Those that were tried are no nearer than any others, so the search starts again.
    weights = Vec3d::Constant(-unlimited);
    slivers().find_nearest({place.x(), place.y(), 0}, reach * reach, [&](std::uint32_t triangle) {
      try_triangle(triangle);
      const bool is_inside = weights.minCoeff() >= 0;
      return is_inside ? -1 : reach * reach;
    });
  }
  const Triangle& vertices = triangles_[best];
  Vec3d position = Vec3d::Zero();
  for (int i = 0; i < 3; ++i)
    position += weights[i] * store_.vertex_position(vertices[i]).cast<double>();
  const Vec3 shares = weights.cast<float>();
  return {position,
          {{vertices[0], shares[0]}, {vertices[1], shares[1]}, {vertices[2], shares[2]}},
          store_.vertex_primitives[vertices[0]]};
}

}  // namespace kiln::impl
