#pragma once

// The geometry of sorting, in view space: which of two convex pieces hides the other.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/clip.hpp"
#include "base/view.hpp"
#include "cards/deck.hpp"

namespace kiln::impl {

struct Plane {
  double height(const Vec3d& position) const { return normal.dot(position) - offset; }

  Vec3d normal;  ///< Of unit length, toward the viewer.
  double offset;
  double tolerance;  ///< What the rounding of its corners can move it by.
};

/// A convex, planar part of a card: all of it, one of its triangles, or a piece of either.
struct Facet {
  bool is_cut() const { return children != no_slot; }

  Plane plane;
  double slack;  ///< On screen, an overlap no deeper than this is only a touch.
  std::uint32_t card;
  std::uint32_t triangle;  ///< `no_slot` if it is, or comes from, the whole polygon.
  std::uint32_t first;     ///< Its outline, among the corners.
  std::uint32_t size;      ///< 0 if it covers nothing: it is edge-on, empty or behind the eye.
  std::uint32_t parent;
  std::uint32_t cutter;    ///< The facet whose plane cut this one.
  std::uint32_t children;  ///< The piece in front of that plane; the piece behind is the next.
};

enum class Relation : std::uint8_t { apart, behind, in_front, coplanar, crossing };

/// Facet i is card i, or its first triangle. Other triangles and pieces come after. It keeps its
/// buffers.
class Facets {
 public:
  struct ProjectedCorner {
    Vec3d position;
    Vec2d screen;
  };
  /// Room for one thread to clip in.
  using Scratch = std::array<std::vector<Vec3d>, 2>;

  void build(const Deck& deck, const View& view, std::optional<float> tolerance);

  std::size_t size() const { return facets_.size(); }
  const Facet& operator[](std::size_t facet) const { return facets_[facet]; }
  const View& view() const { return *view_; }
  /// A little shrunk, so that those that only touch are apart. It is empty far outside any frame.
  Box2 screen_bounds(std::uint32_t facet) const;

  /// Where the first lies relative to the second, over the part of the screen that they share.
  Relation relate(std::uint32_t first, std::uint32_t second, Scratch& scratch) const;
  /// The shared screen area over which a is behind b, and that over which it is in front.
  Vec2d shared_areas(std::uint32_t a, std::uint32_t b, Scratch& scratch) const;

  /// Cuts a facet in two by another's plane. Returns false if it lies to one side.
  bool cut(std::uint32_t facet, std::uint32_t cutter);
  /// Takes back the latest cut.
  void uncut();

  /// Cuts down a polygon in a facet's plane as the facet was cut from its card. An element's
  /// `position` is in view space.
  template <class Element, class Mix>
  void trim(std::uint32_t facet, std::vector<Element>& polygon, std::vector<Element>& spare,
            const Mix& mix) const {
    const std::uint32_t parent = facets_[facet].parent;
    if (parent == no_slot) return;
    trim(parent, polygon, spare, mix);
    const Plane& plane = facets_[facets_[parent].cutter].plane;
    spare.clear();
    clip_polygon(
        polygon, facet == facets_[parent].children ? 1 : -1,
        plane.tolerance + facets_[parent].plane.tolerance,
        [&](const Element& each) { return plane.height(each.position); }, mix,
        [&](const Element& each) { spare.push_back(each); });
    polygon.assign(spare.begin(), spare.end());
  }

 private:
  std::span<const ProjectedCorner> outline(const Facet& facet) const {
    return {corners_.data() + facet.first, facet.size};
  }
  ProjectedCorner project(const Vec3d& position) const;
  bool shape(Facet& facet, std::span<const std::uint32_t> vertices,
             std::span<const Vec3> positions);
  /// Leaves, in `scratch[0]`, the part of a that is behind or in front of b.
  void clip_to_shadow(const Facet& a, const Facet& b, Scratch& scratch) const;

  std::optional<View> view_;
  std::optional<float> tolerance_;
  Array<Facet> facets_;
  Array<ProjectedCorner> corners_;
  Array<std::uint32_t> vertices_;
};

}  // namespace kiln::impl
