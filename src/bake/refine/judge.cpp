#include "bake/refine/judge.hpp"

#include <algorithm>

namespace kiln::impl {
namespace {

/// A triangle's height over its length is at least this, or about half of it where nothing else
/// helps.
constexpr double needle = 1.0 / 22;
/// A smooth error that is this far below the tolerance on average still shows as a band.
constexpr float tolerance_over_mean_error = 12;
/// The filter spreads the noise of each site over about this many.
constexpr float sites_with_one_noise = 24;
/// A sample may miss by this many times its noise before that counts.
constexpr float noise_margin = 2.5F;
/// Where errors are well below the tolerance, this makes fat triangles the cheapest.
constexpr float price_of_edges = 1e-3F;

Vec3d squared_sides(const std::array<Vec2d, 3>& corners) {
  return Vec3d::NullaryExpr(
      [&](Eigen::Index i) { return (corners[(i + 1) % 3] - corners[i]).squaredNorm(); });
}

double fatness_of(const std::array<Vec2d, 3>& corners) {
  return twice_the_area(corners) / squared_sides(corners).maxCoeff();
}

}  // namespace

Judge::CornerValues Judge::values_of(const Face& face, const WorkMesh::Centre* centre) const {
  CornerValues values;
  values << (centre ? centre->values[face.nodes[0]] : mesh_.values[face.nodes[0]]),
      mesh_.values[face.nodes[1]], mesh_.values[face.nodes[2]];
  return values;
}

std::uint32_t Judge::score(Face& face, const WorkMesh::Centre* centre) const {
  const std::array<Vec2d, 3> corners = mesh_.flat_corners(face, centre);
  face.excess = 0;
  face.cost = 0;
  face.luck = 0;
  if (mesh_.regions[face.region].kind > CoplanarRegion::Kind::unbaked) return no_slot;
  face.cost =
      price_of_edges * tolerance_ * tolerance_ * static_cast<float>(squared_sides(corners).sum());
  const CornerValues values = values_of(face, centre);
  if (mesh_.regions[face.region].kind != CoplanarRegion::Kind::baked || values.hasNaN())
    return no_slot;

  const Weigher weigher(corners);
  float area = 0;
  float seen_area = 0;
  float error = 0;
  float peak_error = 0;
  float noise = 0;
  float worst_miss = -unlimited;
  std::uint32_t worst = no_slot;
  for (const std::uint32_t number : face.spots) {
    const WorkMesh::Spot& spot = mesh_.spots[number];
    area += spot.area;
    if (is_missing(spot.value)) continue;
    const Vec4 misses = spot.shown - display_.shown(values * weigher(spot.place));
    const float miss = misses.cwiseAbs().maxCoeff();
    seen_area += spot.area;
    error += spot.area * misses.squaredNorm();
    peak_error += spot.area * miss * miss;
    noise += spot.area * spot.noise * spot.noise;
    if (miss - noise_margin * spot.noise > worst_miss) {
      worst_miss = miss - noise_margin * spot.noise;
      worst = number;
    }
  }

  // A face with few samples could be wrong unseen, by as much as its corners differ.
  const auto count = static_cast<float>(face.spots.size());
  const Vec4 spread =
      display_.shown(values.rowwise().maxCoeff()) - display_.shown(values.rowwise().minCoeff());
  const float doubt = spread.squaredNorm() / (8 * (1 + count) * (1 + count));
  face.cost +=
      static_cast<float>(twice_the_area(corners)) / 2 * ((area > 0 ? error / area : 0) + doubt);
  if (seen_area > 0 && count >= 3) {
    // A new vertex can follow the noise of one such group of sites, in each of three channels.
    face.luck = static_cast<float>(twice_the_area(corners)) / 2 * 3 * noise / area *
                std::min(1.0F, sites_with_one_noise / count);
    const float mean_error = std::sqrt(std::max(0.0F, peak_error - noise / 2) / seen_area);
    face.excess = std::max(worst_miss, tolerance_over_mean_error * mean_error) / tolerance_;
  }
  return worst;
}

bool Judge::try_out(Change& change, float leeway) const {
  if (!has_good_shapes(change, leeway)) return false;
  hand_out_spots(change);
  if (change.centre) fit_centre(change);
  change.gain = 0;
  for (const std::uint32_t number : change.removed) change.gain += mesh_.faces[number].cost;
  for (Face& face : change.added) {
    score(face, change.centre ? &*change.centre : nullptr);
    change.gain -= face.cost;
  }
  return std::isfinite(change.gain);
}

bool Judge::has_good_shapes(const Change& change, float leeway) const {
  return std::ranges::all_of(change.added, [&](const Face& face) {
    const CoplanarRegion& region = mesh_.regions[face.region];
    if (region.kind > CoplanarRegion::Kind::unbaked)
      return region.kind == CoplanarRegion::Kind::degenerate;
    const double fatness =
        fatness_of(mesh_.flat_corners(face, change.centre ? &*change.centre : nullptr));
    // A region that is itself a thin strip cannot be divided into anything fatter.
    if (fatness >= std::min(needle, region.fatness / 5.0) && fatness > 0) return true;
    return fatness > 0x1p-20 && std::ranges::any_of(change.removed, [&](std::uint32_t number) {
             const Face& old = mesh_.faces[number];
             const double before = fatness_of(mesh_.flat_corners(old));
             // A needle that refining has made never gets thinner still.
             const bool may_worsen = old.original != no_slot || before >= needle;
             return old.region == face.region && fatness >= (may_worsen ? leeway : 1) * before;
           });
  });
}

void Judge::hand_out_spots(Change& change) const {
  std::vector<Weigher> weighers;
  weighers.reserve(change.added.size());
  for (Face& face : change.added) {
    weighers.emplace_back(mesh_.flat_corners(face, change.centre ? &*change.centre : nullptr));
    face.spots.reserve(32);
  }
  for (const std::uint32_t number : change.removed) {
    const Face& old = mesh_.faces[number];
    std::size_t home = 0;  // The search for each starts where the last one went.
    for (const std::uint32_t spot : old.spots) {
      float deepest = -unlimited;
      const std::size_t start = home;
      for (std::size_t tried = 0; tried < weighers.size() && deepest < 0; ++tried) {
        const std::size_t i =
            start + tried - (start + tried < weighers.size() ? 0 : weighers.size());
        if (change.added[i].region != old.region) continue;
        const float depth = weighers[i](mesh_.spots[spot].place).minCoeff();
        if (depth > deepest) std::tie(deepest, home) = std::pair(depth, i);
      }
      change.added[home].spots.push_back(spot);
    }
  }
}

/// One step of what `fit_values` does, with all other nodes held.
void Judge::fit_centre(Change& change) const {
  WorkMesh::Centre& centre = *change.centre;
  for (std::uint32_t node = 0; node < centre.values.size(); ++node) {
    Vec4 pull = Vec4::Zero();
    float stiffness = 0;
    Eigen::AlignedBox4f range;
    for (const Face& face : change.added) {
      const CornerValues values = values_of(face, &centre);
      if (face.nodes[0] != node || values.hasNaN()) continue;
      const Weigher weigher(mesh_.flat_corners(face, &centre));
      for (const std::uint32_t number : face.spots) {
        const WorkMesh::Spot& spot = mesh_.spots[number];
        if (is_missing(spot.value)) continue;
        const Vec3 weights = weigher(spot.place);
        const Vec4 fitted = values * weights;
        const float weight = spot.area * weights[0] * display_.weight(fitted, spot.value);
        pull += weight * (spot.value - fitted);
        stiffness += weight * weights[0];
        range.extend(spot.value);
      }
    }
    if (!std::isnormal(stiffness)) continue;
    Vec4& value = centre.values[node];
    value = (value + pull / stiffness).cwiseMax(range.min()).cwiseMin(range.max());
  }
}

// Moving a vertex by d changes the fitted value at a place by -w (g . d), where w is the vertex's
// weight there and g the face's gradient. That makes a Gauss-Newton step in the directions that it
// may go.
Vec3d Judge::step_for(std::uint32_t vertex) const {
  const WorkMesh::Vertex& own = mesh_.vertices[vertex];
  const Eigen::Matrix<double, 2, 3>& axes = mesh_.regions[mesh_.faces[own.faces[0]].region].axes;
  Eigen::Matrix<double, 3, 2> ways = axes.transpose() / axes.row(0).squaredNorm();
  if (own.line[0] != no_slot)
    ways << mesh_.vertices[own.line[1]].position - mesh_.vertices[own.line[0]].position,
        Vec3d::Zero();

  Eigen::Matrix2d curvature = Eigen::Matrix2d::Zero();
  Vec2d downhill = Vec2d::Zero();
  for (const std::uint32_t number : own.faces) {
    const Face& face = mesh_.faces[number];
    const CornerValues values = values_of(face, nullptr);
    if (face.spots.empty() || values.hasNaN()) continue;
    const Weigher weigher(mesh_.flat_corners(face));
    const auto corner = static_cast<Eigen::Index>(face.corner_at(vertex));
    const Eigen::Matrix<float, 4, 2> gradient =
        (values.rightCols<2>().colwise() - values.col(0)) * weigher.gradients() *
        (mesh_.regions[face.region].axes * ways).cast<float>();
    Vec4 pull = Vec4::Zero();
    Vec4 stiffness = Vec4::Zero();
    for (const std::uint32_t each : face.spots) {
      const WorkMesh::Spot& spot = mesh_.spots[each];
      if (is_missing(spot.value)) continue;
      const Vec3 weights = weigher(spot.place);
      const Vec4 fitted = values * weights;
      const Vec4 effect = -weights[corner] * display_.slope(fitted);
      pull += spot.area * effect.cwiseProduct(spot.shown - display_.shown(fitted));
      stiffness += spot.area * effect.cwiseAbs2();
    }
    curvature += (gradient.transpose() * stiffness.asDiagonal() * gradient).cast<double>();
    downhill += (gradient.transpose() * pull).cast<double>();
  }
  if (!std::isnormal(curvature.trace())) return Vec3d::Zero();
  // Damping keeps it from running off along a shadow's edge, where any place is as good.
  curvature.diagonal().array() += curvature.trace() / 200;
  return ways * (curvature.inverse() * downhill);
}

}  // namespace kiln::impl
