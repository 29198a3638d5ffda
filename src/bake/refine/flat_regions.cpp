// A region grows from its largest triangle. Each neighbour is tested against that seed, and not
// against the triangle beside it, so that a gentle curve never passes for flat.

#include "bake/refine/flat_regions.hpp"

#include <algorithm>
#include <numeric>

#include "base/random.hpp"
#include "geo/attributes/numbers.hpp"

namespace kiln::impl {
namespace {

/// New corners search their region for their sources, and gain little from a larger one.
constexpr std::size_t most_in_a_region = 64;

/// For each slot, a hash of the groups that it is in.
std::vector<std::uint64_t> group_prints(const Table& table) {
  std::vector<std::uint64_t> prints(table.slots);
  std::uint64_t number = 0;
  for (const auto& entry : table.groups) {
    const std::uint64_t print = mix_bits(++number);
    entry.second.members->for_each([&](std::uint32_t slot) { prints[slot] += print; });
  }
  return prints;
}

bool have_same_row(const Attribute& attribute, std::uint32_t a, std::uint32_t b) {
  const Column& column = attribute.values;
  return std::memcmp(column.row(a), column.row(b), column.stride()) == 0;
}

class RegionFinder {
 public:
  explicit RegionFinder(const Surface& surface)
      : surface_(surface),
        store_(store_of(surface.detail)),
        packed_(surface.packed()),
        edges_(surface),
        primitive_groups_(group_prints(store_.primitives)),
        vertex_groups_(group_prints(store_.vertices)),
        is_baked_(surface.indices.size() / 3),
        is_taken_(is_baked_.size()) {
    for (const std::uint32_t triangle : surface.triangles) is_baked_[triangle] = true;
  }

  std::vector<CoplanarRegion> run() {
    std::vector<std::pair<double, std::uint32_t>> by_size;
    by_size.reserve(is_baked_.size());
    for (std::uint32_t triangle = 0; triangle < is_baked_.size(); ++triangle)
      by_size.emplace_back(is_baked_[triangle] ? -surface_.area_vector(triangle).norm() : 0,
                           triangle);
    std::ranges::sort(by_size);
    std::vector<CoplanarRegion> regions;
    for (const auto& entry : by_size) {
      if (!is_taken_[entry.second]) regions.push_back(grow_from(entry.second));
    }
    return regions;
  }

 private:
  Vec3d position(std::size_t side) const {
    return surface_.scene.snapshot().positions()[surface_.indices[side]].cast<double>();
  }
  std::uint32_t place(std::size_t side) const { return surface_.places[surface_.indices[side]]; }
  std::uint32_t vertex(std::size_t side) const {
    return packed_.triangle_vertices[side / 3][side % 3];
  }

  CoplanarRegion::Kind kind_of(std::size_t triangle) const {
    using Kind = CoplanarRegion::Kind;
    if (is_baked_[triangle]) return Kind::baked;
    for (std::size_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      if (place(side) == place(next_side(side)) || !is_traceable(position(side).cast<float>()))
        return Kind::frozen;
    }
    return surface_.area_vector(triangle).isZero(0) ? Kind::degenerate : Kind::unbaked;
  }

  CoplanarRegion grow_from(std::uint32_t seed) {
    CoplanarRegion region{kind_of(seed), position(3 * std::size_t{seed}), {}, 0, {seed}};
    is_taken_[seed] = true;
    region.axes.setZero();
    if (region.kind > CoplanarRegion::Kind::unbaked) return region;
    const Vec3d normal = surface_.area_vector(seed).normalized();
    const Vec3d across = normal.unitOrthogonal() / std::sqrt(surface_.area);
    region.axes << across.transpose(), normal.cross(across).transpose();

    double area = 0;
    Eigen::AlignedBox2d bounds;
    for (std::size_t i = 0; i < region.triangles.size(); ++i) {
      const std::size_t triangle = region.triangles[i];
      area += surface_.area_vector(triangle).norm() / surface_.area;
      for (std::size_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
        bounds.extend(region.flat(position(side)));
        const std::span<const std::uint32_t> sides = edges_.sides_of(edges_.edge_of(side));
        if (sides.size() != 2 || region.triangles.size() == most_in_a_region) continue;
        const std::uint32_t twin = sides[sides[0] == side ? 1 : 0];
        if (place(twin) == place(side) || !can_join(region, twin / 3)) continue;
        is_taken_[twin / 3] = true;
        region.triangles.push_back(twin / 3);
      }
    }
    region.fatness = static_cast<float>(2 * area / bounds.diagonal().squaredNorm());
    return region;
  }

  bool can_join(const CoplanarRegion& region, std::size_t triangle) const {
    const std::size_t seed = region.triangles[0];
    if (is_taken_[triangle] || !is_baked_[triangle] || !is_baked_[seed]) return false;
    if (surface_.area_vector(triangle).dot(surface_.area_vector(seed)) <= 0) return false;
    if (!have_same_values(packed_.triangles.primitives[seed],
                          packed_.triangles.primitives[triangle]))
      return false;
    for (std::size_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      if (!continues(region, side) || leaves_seam_inside(region, side)) return false;
    }
    return true;
  }

  bool have_same_values(std::uint32_t primitive, std::uint32_t other) const {
    return primitive_groups_[primitive] == primitive_groups_[other] &&
           std::ranges::all_of(store_.primitives.attributes, [&](const Attribute& attribute) {
             return have_same_row(attribute, primitive, other);
           });
  }

  /// Whether a corner has the position and the values that the seed's would have there.
  bool continues(const CoplanarRegion& region, std::size_t side) const {
    const std::size_t first = 3 * std::size_t{region.triangles[0]};
    Eigen::Matrix2d seed;
    seed << region.flat(position(first + 1)), region.flat(position(first + 2));
    const Vec2d along = seed.inverse() * region.flat(position(side));
    const Vec3d weights(1 - along.sum(), along.x(), along.y());
    // Rounding at the seed's corners grows with the distance from them.
    const double rounding = 0x1p-21 * std::min(weights.cwiseAbs().sum(), 32.0);

    const auto is_linear = [&](const Attribute& attribute) {
      const auto row = [&](std::size_t each) {
        return store_.row_of(vertex(each), attribute.info.domain);
      };
      if (!is_real(attribute.info.type.storage))
        return std::ranges::all_of(std::array{first, first + 1, first + 2}, [&](std::size_t each) {
          return have_same_row(attribute, row(each), row(side));
        });
      double miss = 0;
      double size = 0;
      for (int i = 0; i < attribute.info.type.size; ++i) {
        const Vec3d known = Vec3d::NullaryExpr(
            [&](Eigen::Index corner) { return read_number(attribute, row(first + corner), i); });
        const double own = read_number(attribute, row(side), i);
        miss += std::abs(known.dot(weights) - own);
        size += std::max(known.cwiseAbs().maxCoeff(), std::abs(own));
      }
      // Normals and the like come of longer sums than positions do.
      return miss <= (attribute.info.name == standard::position ? 1 : 32) * rounding * size;
    };
    return vertex_groups_[vertex(side)] == vertex_groups_[vertex(first)] &&
           std::ranges::all_of(store_.points.attributes, is_linear) &&
           std::ranges::all_of(store_.vertices.attributes, is_linear);
  }

  /// Whether the region has another point at a corner's place, or has come round to the far side of
  /// an edge that more triangles share.
  bool leaves_seam_inside(const CoplanarRegion& region, std::size_t side) const {
    const std::uint32_t edge = edges_.edge_of(side);
    const std::uint32_t point = store_.vertex_points[vertex(side)];
    for (const std::size_t member : region.triangles) {
      for (std::size_t other = 3 * member; other < 3 * member + 3; ++other) {
        if (place(other) == place(side) && store_.vertex_points[vertex(other)] != point)
          return true;
        const bool is_plain = edges_.sides_of(edge).size() == 2 && place(other) != place(side);
        if (edges_.edge_of(other) == edge && !is_plain) return true;
      }
    }
    return false;
  }

  const Surface& surface_;
  const Store& store_;
  const Packed& packed_;
  TriangleEdges edges_;
  std::vector<std::uint64_t> primitive_groups_;
  std::vector<std::uint64_t> vertex_groups_;
  std::vector<bool> is_baked_;
  std::vector<bool> is_taken_;
};

}  // namespace

std::vector<CoplanarRegion> find_flat_regions(const Surface& surface) {
  return RegionFinder(surface).run();
}

}  // namespace kiln::impl
