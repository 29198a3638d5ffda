// Each value is drawn toward a plane that is fitted to its neighbours, by as much of their scatter
// about that plane as their known noise explains (Lee, "Digital Image Enhancement and Noise
// Filtering by Use of Local Statistics", 1980). A plane, unlike a mean, keeps gradients up to an
// edge.
//
// No value is ever rejected as an outlier. A firefly brings its own large variance, which smooths
// all round it fully, so its energy is shared out and none is lost.

#include "bake/sampling/site_filter.hpp"

#include <algorithm>

#include <Eigen/LU>

#include "bake/nearest_few.hpp"
#include "base/assert.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t most_neighbours = 20;

PointTree tree_of_sites(std::span<const FilterSite> sites) {
  Array<PointTree::Item> items;
  for (std::uint32_t i = 0; i < sites.size(); ++i) {
    if (sites[i].spacing > 0) items.push_back({sites[i].place, i});
  }
  return PointTree(std::move(items));
}

/// Whether they face the same way, in about one plane.
bool are_alike(const FilterSite& own, const FilterSite& other, float squared_distance) {
  const float height = own.normal.dot(other.place - own.place);
  return own.normal.dot(other.normal) > 0.85F && height * height <= squared_distance / 8;
}

}  // namespace

Noisy filtered(const Neighbourhood& near, const Noisy& own, std::span<const Noisy> values) {
  const auto is_exact = [&](const Neighbourhood::Member& member) {
    return values[member.site].variance == 0;
  };
  if (std::ranges::all_of(near.members, is_exact)) return own;

  const Neighbourhood::Plane plane = near.fit([&](std::uint32_t i) { return values[i].value; });
  float scatter = 0;
  float noise = 0;
  float noise_left = 0;
  Eigen::AlignedBox4f range;
  for (const Neighbourhood::Member& member : near.members) {
    const Noisy& each = values[member.site];
    const float influence = near.influence(member);
    scatter += member.weight * (each.value - plane * member.terms).cwiseAbs2().maxCoeff();
    noise += member.weight * each.variance;
    noise_left += influence * influence * each.variance;
    range.extend(each.value);
  }

  // The variances are rough, so a little more scatter than they explain is still put down to noise.
  const float blend = scatter > 1.5F * noise ? 1.5F * noise / scatter : 1;
  const Vec4 smooth = plane.col(0).cwiseMax(range.min()).cwiseMin(range.max());
  return {own.value + blend * (smooth - own.value),
          blend * blend * noise_left + (1 - blend) * (1 - blend) * noise};
}

void Neighbourhood::weigh_members() {
  float total = 0;
  for (Member& member : members) total += member.weight = 2 - member.terms.squaredNorm();
  // A little damping levels the plane across sites that lie in a row.
  Eigen::Matrix3f moments = Vec3(0, 0.002F, 0.002F).asDiagonal();
  for (Member& member : members) {
    member.weight /= total;
    moments += member.weight * member.terms * member.terms.transpose();
  }
  inverse = moments.inverse();
}

SiteTree::SiteTree(Array<FilterSite> sites)
    : sites_(std::move(sites)), tree_(tree_of_sites(sites_)) {}

std::uint32_t SiteTree::nearest(std::uint32_t site, float reach) const {
  std::pair best(reach * reach, no_slot);
  tree_.find_nearest(sites_[site].place, best.first,
                     [&](std::uint32_t other, float squared_distance) {
                       if (are_alike(sites_[site], sites_[other], squared_distance))
                         best = std::min(best, {squared_distance, other});
                       return best.first;
                     });
  return best.second;
}

void SiteTree::find(std::uint32_t site, std::size_t count, Neighbourhood& found) const {
  KILN_ASSERT(has(site) && count <= most_neighbours);
  const FilterSite& own = sites_[site];
  const float squared_reach = own.spacing * own.spacing * static_cast<float>(count);

  NearestFew<most_neighbours> few(count, squared_reach);
  few.add(site, 0);
  tree_.find_nearest(own.place, squared_reach, [&](std::uint32_t other, float squared_distance) {
    if (other != site && are_alike(own, sites_[other], squared_distance))
      few.add(other, squared_distance);
    return few.squared_limit();
  });
  const auto nearest = few.all();
  const std::size_t size = nearest.size();

  const float radius =
      1.15F * std::max(std::sqrt(nearest.back().squared_distance), own.spacing / 2);
  const Vec3 across = own.normal.unitOrthogonal() / radius;
  const Vec3 up = own.normal.cross(across);
  found.members.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    const Vec3 offset = sites_[nearest[i].number].place - own.place;
    const Vec3 terms(1, across.dot(offset), up.dot(offset));
    found.members[i] = {nearest[i].number, 0, terms};
  }
  found.weigh_members();
}

std::vector<Array<Noisy>> filter_sites(const SiteTree& sites,
                                       const std::vector<Array<Noisy>>& layers) {
  std::vector<Array<Noisy>> results = layers;
  parallel_chunks(sites.size(), 512, [&](std::uint32_t begin, std::uint32_t end) {
    Neighbourhood near;
    for (std::uint32_t site = begin; site < end; ++site) {
      if (!sites.has(site)) continue;
      sites.find(site, most_neighbours, near);
      for (std::size_t i = 0; i < layers.size(); ++i)
        results[i][site] = filtered(near, layers[i][site], layers[i]);
    }
  });
  return results;
}

}  // namespace kiln::impl
