#include "cards/facets.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

using ScreenOutline = std::span<const Facets::ProjectedCorner>;

double cross_of(const Vec2d& a, const Vec2d& b) {
  return a.x() * b.y() - a.y() * b.x();
}

Vec3d place_between(const Vec3d& a, const Vec3d& b, double t) {
  return a + t * (b - a);
}

/// Whether all of b is outside one of a's edges.
bool has_parting_edge(ScreenOutline a, ScreenOutline b, double slack) {
  const Vec2d* from = &a.back().screen;
  for (const Facets::ProjectedCorner& corner : a) {
    const Vec2d edge = corner.screen - *from;
    double deepest = 0;
    for (const Facets::ProjectedCorner& other : b)
      deepest = std::max(deepest, cross_of(edge, other.screen - *from));
    if (deepest <= slack * edge.lpNorm<1>()) return true;
    from = &corner.screen;
  }
  return false;
}

struct Heights {
  void add(double height) {
    low = std::min(low, height);
    high = std::max(high, height);
  }

  double low = unlimited;
  double high = -unlimited;
};

Heights heights_over(const Plane& plane, ScreenOutline outline) {
  Heights heights;
  for (const Facets::ProjectedCorner& corner : outline) heights.add(plane.height(corner.position));
  return heights;
}

}  // namespace

Facets::ProjectedCorner Facets::project(const Vec3d& position) const {
  return {position, position.head<2>() *
                        (view_->is_orthographic ? 1 : 1 / std::max(position.z(), view_->near))};
}

/// Returns false if the polygon is not convex and planar.
bool Facets::shape(Facet& facet, std::span<const std::uint32_t> vertices,
                   std::span<const Vec3> positions) {
  const View& view = *view_;
  const std::size_t count = vertices.size();
  ProjectedCorner* own = &corners_[facet.first];
  Box3 bounds;
  for (std::size_t i = 0; i < count; ++i) {
    bounds.extend(positions[vertices[i]]);
    own[i].position = view.to_view(positions[vertices[i]]);
  }
  const Vec3d area = polygon_normal(count, [&](std::size_t i) { return own[i].position; });
  const double size = bounds.sizes().maxCoeff();
  const double length = area.norm();
  if (!(length > 1e-12 * size * size) || !std::isfinite(length)) return count == 3;

  Plane& plane = facet.plane;
  plane.normal = area / length;
  plane.offset = plane.normal.dot(own[0].position);
  plane.tolerance = plane_tolerance(view.axes.transpose() * plane.normal, bounds);
  // Both cards of a pair bring half. Less than a double's own rounding would cut cards for ever.
  if (tolerance_)
    plane.tolerance =
        std::max(*tolerance_ / 2.0, 1e-4 * plane.tolerance + 1e-13 * own[0].position.norm());
  if (count > 3) {
    const Heights heights = heights_over(plane, {own, count});
    if (heights.high - heights.low > std::max(1e-4 * size, plane.tolerance)) return false;
    plane.tolerance = std::max(plane.tolerance, heights.high - heights.low);
    // It is convex if it always turns one way, and sweeps round its first corner only once.
    for (std::size_t before = count - 2, at = count - 1, after = 0; after < count;
         before = std::exchange(at, after++)) {
      const Vec3d& here = own[at].position;
      const Vec3d out = own[after].position - here;
      if ((here - own[before].position).cross(out).dot(plane.normal) <= 1e-12 * size * size)
        return false;
      if (count > 4 && (here - own[0].position).cross(out).dot(plane.normal) < -1e-12 * size * size)
        return false;
    }
  }

  const double reach = view.is_orthographic ? 1 : own[0].position.norm() + size;
  const double facing = view.is_orthographic ? -plane.normal.z() : -plane.offset;
  if (std::abs(facing) <= 1e-7 * reach) return true;
  if (facing < 0) plane = {-plane.normal, -plane.offset, plane.tolerance};
  // View space is left-handed, so a normal toward the viewer means clockwise on screen.
  if (facing > 0) std::reverse(own, own + count);
  facet.slack = 0x1p-21 * (size + bounds.min().cwiseAbs().maxCoeff()) / reach;

  facet.size = static_cast<std::uint32_t>(count);
  const auto depth = [&](const ProjectedCorner& corner) { return corner.position.z() - view.near; };
  if (std::any_of(own, own + count,
                  [&](const ProjectedCorner& corner) { return depth(corner) < 0; })) {
    ProjectedCorner* kept = own + count + 1;
    facet.first += facet.size + 1;
    facet.size = 0;
    clip_polygon(
        ScreenOutline(own, count), 1, 0, depth,
        [](const ProjectedCorner& a, const ProjectedCorner& b, double t) {
          return ProjectedCorner{place_between(a.position, b.position, t), Vec2d::Zero()};
        },
        [&](const ProjectedCorner& corner) {
          if (facet.size <= count) kept[facet.size++].position = corner.position;
        });
    own = kept;
    if (facet.size < 3) facet.size = 0;
  }
  for (ProjectedCorner& corner : std::span(own, facet.size)) corner = project(corner.position);
  return true;
}

void Facets::build(const Deck& deck, const View& view, std::optional<float> tolerance) {
  view_ = view;
  tolerance_ = tolerance;
  // An outline has room for one more corner, twice over: before the near plane cuts it, and after.
  const auto room = [](std::uint32_t corners) { return 2 * (corners + 1); };
  const auto cards = deck.cards();
  resize_for_overwrite(facets_, cards.size());
  std::size_t total = 0;
  for (std::uint32_t card = 0; card < cards.size(); ++card) {
    facets_[card] = {{Vec3d::Zero(), 0, 0},
                     0,
                     card,
                     no_slot,
                     static_cast<std::uint32_t>(total),
                     0,
                     no_slot,
                     no_slot,
                     no_slot};
    total += room(cards[card].corner_count());
  }
  resize_for_overwrite(corners_, total);
  resize_for_overwrite(vertices_, total / 2);
  parallel_chunks(cards.size(), 512, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t card = begin; card < end; ++card) {
      Facet& facet = facets_[card];
      std::uint32_t* vertices = &vertices_[facet.first / 2];
      deck.corners_of(cards[card], vertices);
      if (!shape(facet, {vertices, cards[card].corner_count()}, deck.positions()))
        facet.triangle = cards[card].first_triangle;
    }
  });

  for (std::uint32_t card = 0; card < cards.size(); ++card) {
    if (facets_[card].triangle == no_slot) continue;
    for (std::uint32_t i = 0; i < cards[card].triangle_count; ++i) {
      const std::uint32_t triangle = cards[card].first_triangle + i;
      Facet facet{{Vec3d::Zero(), 0, 0},
                  0,
                  card,
                  triangle,
                  static_cast<std::uint32_t>(corners_.size()),
                  0,
                  no_slot,
                  no_slot,
                  no_slot};
      corners_.resize(corners_.size() + room(3));
      shape(facet, std::span(deck.packed().triangles.indices).subspan(3 * std::size_t{triangle}, 3),
            deck.positions());
      (i == 0 ? facets_[card] : facets_.emplace_back()) = facet;
    }
  }
}

Box2 Facets::screen_bounds(std::uint32_t facet) const {
  Eigen::AlignedBox2d bounds;
  for (const ProjectedCorner& corner : outline(facets_[facet])) bounds.extend(corner.screen);
  // Beside the eye, cards project without bound. No frame reaches 80 degrees out, or 4 times its
  // height.
  const Vec2d reach =
      Vec2d::Constant(view_->is_orthographic ? 1e30 : std::max(5.7, 4 * view_->half_frame.y()));
  bounds.clamp({-reach, reach});
  if (bounds.isEmpty()) return {};
  const Vec2d slack = Vec2d::Constant(facets_[facet].slack / 2);
  return {(bounds.min() + slack).cast<float>(), (bounds.max() - slack).cast<float>()};
}

void Facets::clip_to_shadow(const Facet& a, const Facet& b, Scratch& scratch) const {
  auto& [region, spare] = scratch;
  region.clear();
  for (const ProjectedCorner& corner : outline(a)) region.push_back(corner.position);
  const Vec2d* from = &outline(b).back().screen;
  for (const ProjectedCorner& corner : outline(b)) {
    const Vec2d edge = corner.screen - *from;
    const auto inside = [&](const Vec3d& place) {
      return cross_of(edge, place.head<2>() - *from * (view_->is_orthographic ? 1 : place.z()));
    };
    spare.clear();
    clip_polygon(region, 1, 0, inside, place_between,
                 [&kept = spare](const Vec3d& place) { kept.push_back(place); });
    region.assign(spare.begin(), spare.end());
    from = &corner.screen;
  }
}

Relation Facets::relate(std::uint32_t first, std::uint32_t second, Scratch& scratch) const {
  const Facet& a = facets_[first];
  const Facet& b = facets_[second];
  const double slack = a.slack + b.slack;
  if (a.size == 0 || b.size == 0 || has_parting_edge(outline(a), outline(b), slack) ||
      has_parting_edge(outline(b), outline(a), slack))
    return Relation::apart;

  const double tolerance = a.plane.tolerance + b.plane.tolerance;
  const bool are_parallel = a.plane.normal.dot(b.plane.normal) > 0.9999;
  const Relation tie = are_parallel ? Relation::coplanar : Relation::apart;
  // Far from its card a plane is unsure, which matters only if the other is nearly parallel.
  const double margin = are_parallel ? tolerance : -tolerance;
  const Heights of_a = heights_over(b.plane, outline(a));
  if (of_a.low >= -tolerance && of_a.high <= tolerance) return tie;
  if (of_a.low >= margin) return Relation::in_front;
  if (of_a.high <= -margin) return Relation::behind;
  const Heights of_b = heights_over(a.plane, outline(b));
  if (of_b.low >= -tolerance && of_b.high <= tolerance) return tie;
  if (of_b.low >= margin) return Relation::behind;
  if (of_b.high <= -margin) return Relation::in_front;

  clip_to_shadow(a, b, scratch);
  Heights shared;
  for (const Vec3d& place : scratch[0]) shared.add(b.plane.height(place));
  if (shared.low < -tolerance)
    return shared.high > tolerance ? Relation::crossing : Relation::behind;
  return shared.high > tolerance ? Relation::in_front : tie;
}

Vec2d Facets::shared_areas(std::uint32_t a, std::uint32_t b, Scratch& scratch) const {
  clip_to_shadow(facets_[a], facets_[b], scratch);
  const auto area = [&](double side) {
    std::vector<Vec3d>& part = scratch[1];
    part.clear();
    clip_polygon(
        scratch[0], side, 0, [&](const Vec3d& place) { return facets_[b].plane.height(place); },
        place_between, [&](const Vec3d& place) { part.push_back(place); });
    double sum = 0;
    for (std::size_t i = 2; i < part.size(); ++i) {
      const Vec2d origin = project(part[0]).screen;
      sum += cross_of(project(part[i - 1]).screen - origin, project(part[i]).screen - origin);
    }
    return std::abs(sum) / 2;
  };
  return {area(-1), area(1)};
}

bool Facets::cut(std::uint32_t facet, std::uint32_t cutter) {
  const Facet whole = facets_[facet];
  const Plane plane = facets_[cutter].plane;
  const double tolerance = plane.tolerance + whole.plane.tolerance;
  const Heights heights = heights_over(plane, outline(whole));
  if (heights.low >= -tolerance || heights.high <= tolerance) return false;

  facets_[facet].cutter = cutter;
  facets_[facet].children = static_cast<std::uint32_t>(facets_.size());
  for (const double side : {1.0, -1.0}) {
    Facet& piece = facets_.emplace_back(whole);
    piece.parent = facet;
    piece.first = static_cast<std::uint32_t>(corners_.size());
    piece.size = 0;
    corners_.resize(corners_.size() + 2 * std::size_t{whole.size});
    clip_polygon(
        outline(whole), side, tolerance,
        [&](const ProjectedCorner& corner) { return plane.height(corner.position); },
        [&](const ProjectedCorner& a, const ProjectedCorner& b, double t) {
          return project(place_between(a.position, b.position, t));
        },
        [&](const ProjectedCorner& corner) { corners_[piece.first + piece.size++] = corner; });
    corners_.resize(piece.first + piece.size);
  }
  return true;
}

void Facets::uncut() {
  const Facet& piece = facets_[facets_.size() - 2];
  facets_[piece.parent].children = no_slot;
  corners_.resize(piece.first);
  facets_.resize(facets_.size() - 2);
}

}  // namespace kiln::impl
