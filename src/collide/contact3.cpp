#include "base/fail.hpp"
#include "collide/convex.hpp"
#include "collide/separation.hpp"

namespace kiln {
namespace impl {
namespace {

/// Each direction once.
template <class Visit>
void for_each_direction(const Convex3& core, const Visit& visit) {
  for (std::size_t i = 0; i < (core.count == 2 ? 1 : 3); ++i)
    visit(core.count == 8 ? Vec3d(core.axes.col(static_cast<Eigen::Index>(i)))
                          : Vec3d(core.corners[(i + 1) % core.count] - core.corners[i]));
}

template <class Visit>
void for_each_core_edge(const Convex3& core, const Visit& visit) {
  for (std::size_t i = 0; i < core.count; ++i) {
    if (core.count < 8) visit(core.corners[i], core.corners[(i + 1) % core.count]);
    for (std::size_t bit = 1; bit < 8 && core.count == 8; bit *= 2) {
      if ((i & bit) == 0) visit(core.corners[i], core.corners[i | bit]);
    }
  }
}

Vec3d nearest_on_core(const Convex3& core, const Vec3d& place) {
  const auto& at = core.corners;
  if (core.count == 2) return nearest_on_segment(place, at[0], at[1]);
  if (core.count == 8)
    return at[0] + core.axes * (core.axes.transpose() * (place - at[0]))
                                   .cwiseMax(0)
                                   .cwiseMin(core.axes.transpose() * (at[7] - at[0]));
  const Vec3d weights = nearest_weights({at[0] - place, at[1] - place, at[2] - place});
  return at[0] + weights[1] * (at[1] - at[0]) + weights[2] * (at[2] - at[0]);
}

/// Offers the gaps from a segment to another core, times a sign. The nearest is at one of its ends,
/// or to one of that core's edges.
void try_gaps(const Convex3& segment, const Convex3& other, double sign,
              Separation<3>& separation) {
  const Vec3d& from = segment.corners[0];
  const Vec3d& to = segment.corners[1];
  for (const Vec3d& end : {from, to})
    separation.try_gap(sign * (nearest_on_core(other, end) - end));
  if (from == to) return;
  for_each_core_edge(other, [&](const Vec3d& a, const Vec3d& b) {
    const Vec3d across = (to - from).cross(b - a);
    const double along =
        across.isZero(0) ? 0 : (from - a).cross(from - to).dot(across) / across.squaredNorm();
    for (const Vec3d& place : {a, b, Vec3d(a + std::clamp(along, 0.0, 1.0) * (b - a))})
      separation.try_gap(sign * (place - nearest_on_segment(place, from, to)));
  });
}

}  // namespace

Convex3::Convex3(const Shape3& shape) : count(8), axes(Eigen::Matrix3d::Identity()) {
  if (const auto* aligned = std::get_if<Box3>(&shape)) {
    require_at_least(aligned->cast<double>().sizes().minCoeff(), 0, "a box's size");
    for (int i = 0; i < 8; ++i)
      corners[i] = aligned->corner(static_cast<Box3::CornerType>(i)).cast<double>();
  } else if (const auto* box = std::get_if<OrientedBox>(&shape)) {
    require_at_least(box->size.minCoeff(), 0, "a box's size");
    require_positive(box->rotation.cast<double>().norm(), "the length of a rotation");
    axes = box->rotation.cast<double>().normalized().toRotationMatrix();
    for (int i = 0; i < 8; ++i) {
      const Vec3d side = Eigen::Vector3i(i & 1, i >> 1 & 1, i >> 2).cast<double>().array() - 0.5;
      corners[i] = box->centre.cast<double>() + axes * side.cwiseProduct(box->size.cast<double>());
    }
  } else {
    const auto* sphere = std::get_if<Sphere>(&shape);
    const Capsule capsule =
        sphere ? Capsule{sphere->centre, sphere->centre, sphere->radius} : std::get<Capsule>(shape);
    require_at_least(radius = capsule.radius, 0, "radius");
    corners.fill(capsule.from.cast<double>());
    corners[1] = capsule.to.cast<double>();
    count = 2;
  }
  for (std::size_t i = 0; i < count; ++i) require_finite(corners[i], "a shape's place");
}

Convex3::Convex3(const std::array<Vec3, 3>& triangle)
    : count(3), axes(Eigen::Matrix3d::Identity()) {
  for (std::size_t i = 0; i < corners.size(); ++i) corners[i] = triangle[i % 3].cast<double>();
}

Eigen::AlignedBox3d Convex3::bounds() const {
  Eigen::AlignedBox3d box;
  for (std::size_t i = 0; i < count; ++i) box.extend(corners[i]);
  return {box.min().array() - radius, box.max().array() + radius};
}

std::optional<Contact<Vec3>> contact_of(const Convex3& a, const Convex3& b) {
  Separation<3> separation;
  const auto try_axis = [&](const Vec3d& axis) {
    separation.try_axis(
        axis, a.count, [&](std::size_t i) { return a.corners[i]; }, b.count,
        [&](std::size_t i) { return b.corners[i]; });
  };
  for (const Convex3* core : {&a, &b}) {
    if (core->count == 8) for_each_direction(*core, try_axis);
    if (core->count == 3)
      try_axis((core->corners[1] - core->corners[0]).cross(core->corners[2] - core->corners[0]));
  }
  for_each_direction(a, [&](const Vec3d& first) {
    for_each_direction(b, [&](const Vec3d& second) { try_axis(first.cross(second)); });
  });

  const bool are_thin = a.count < 8 && b.count < 8;
  if (are_thin) {
    const Vec3d along = a.corners[1] - a.corners[0] +
                        (a.corners[1] == a.corners[0] ? 1 : 0) * (b.corners[1] - b.corners[0]);
    try_axis(along.isZero(0) ? Vec3d::UnitY() : along.unitOrthogonal());
    separation.leave_to_gaps();
  }
  const double radius = a.radius + b.radius;
  if ((radius > 0 || are_thin) && separation.are_apart()) {
    a.count == 2 ? try_gaps(a, b, 1, separation) : try_gaps(b, a, -1, separation);
    // A segment can also pass through the middle of a triangle.
    if (const Convex3& flat = a.count == 3 ? a : b; flat.count == 3) {
      const auto& ends = (a.count == 3 ? b : a).corners;
      const Vec3d normal =
          (flat.corners[1] - flat.corners[0]).cross(flat.corners[2] - flat.corners[0]);
      const Vec2d heights(normal.dot(ends[0] - flat.corners[0]),
                          normal.dot(ends[1] - flat.corners[0]));
      if (heights.prod() < 0) {
        const Vec3d place = ends[0] + heights[0] / (heights[0] - heights[1]) * (ends[1] - ends[0]);
        const Vec3d gap = nearest_on_core(flat, place) - place;
        separation.try_gap(gap.norm() <= 1e-12 * (ends[1] - ends[0]).norm() ? Vec3d::Zero() : gap);
      }
    }
  }
  return separation.result(radius, a.corners[0].norm() + a.corners[1].norm() + b.corners[0].norm() +
                                       b.corners[1].norm());
}

}  // namespace impl

std::optional<Contact<Vec3>> contact(const Shape3& first, const Shape3& second) {
  return contact_of(impl::Convex3(first), impl::Convex3(second));
}

Box3 bounds(const Shape3& shape) {
  return impl::rounded_out(impl::Convex3(shape).bounds());
}

}  // namespace kiln
