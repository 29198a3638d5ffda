#pragma once

// Filtering among sites, wherever they lie: in the cells of triangles, or in texels.

#include <span>
#include <vector>

#include "spatial/point_tree.hpp"

namespace kiln::impl {

struct FilterSite {
  Vec3 place;
  Vec3 normal;
  float spacing;  ///< Of the sites round it. With 0, it is nobody's neighbour.
};

/// The sites near one site, and a plane of best fit through any values that they have.
class Neighbourhood {
 public:
  struct Member {
    std::uint32_t site;
    float weight;  ///< It falls with distance. They add up to 1.
    Vec3 terms;    ///< 1, and its place in the tangent plane.
  };
  /// Times a member's terms, it gives the fitted value there.
  using Plane = Eigen::Matrix<float, 4, 3>;

  /// Sets the weights from the terms, which lie within the unit disc, and the inverse from both.
  void weigh_members();

  template <class ValueOf>
  Plane fit(const ValueOf& value_of) const {
    Plane sum = Plane::Zero();
    for (const Member& member : members)
      sum += value_of(member.site) * (member.weight * member.terms).transpose();
    return sum * inverse;
  }
  /// How much of a member's value is in the fitted one at the middle.
  float influence(const Member& member) const {
    return member.weight * inverse.row(0).dot(member.terms);
  }

  std::vector<Member> members;  ///< The site itself is among them.
  Eigen::Matrix3f inverse;      ///< Of the normal equations.
};

/// Finds the sites that lie near one another, in about one plane, and face the same way.
class SiteTree {
 public:
  explicit SiteTree(Array<FilterSite> sites);

  std::size_t size() const { return sites_.size(); }
  bool has(std::size_t site) const { return sites_[site].spacing > 0; }
  /// The nearest that is like a site, which may be nobody's neighbour itself; or `no_slot`.
  std::uint32_t nearest(std::uint32_t site, float reach) const;
  void find(std::uint32_t site, std::size_t count, Neighbourhood& found) const;

 private:
  Array<FilterSite> sites_;
  PointTree tree_;
};

struct Noisy {
  Vec4 value;
  float variance;  ///< Of its largest channel.
};

/// One site's value with less noise. `values` are by the numbers that the members have.
Noisy filtered(const Neighbourhood& near, const Noisy& own, std::span<const Noisy> values);

/// Takes the noise out of values that are never negative, and leaves the detail that is really
/// there.
/// Each layer has a value for each site, and is filtered by itself.
std::vector<Array<Noisy>> filter_sites(const SiteTree& sites,
                                       const std::vector<Array<Noisy>>& layers);

}  // namespace kiln::impl
