#include <kiln/ops/attributes.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/select/queries.hpp"

namespace kiln {
namespace impl {
namespace {

/// Right and up, as rows, for someone who faces a surface with this normal.
Eigen::Matrix<double, 2, 3> picture_axes(const Vec3d& normal) {
  Vec3d right = Vec3d::UnitY().cross(normal);
  if (right.norm() < 1e-6) right = Vec3d::UnitX();
  Eigen::Matrix<double, 2, 3> axes;
  axes << right.normalized().transpose(), normal.cross(right).normalized().transpose();
  return axes;
}

class Projector {
 public:
  Projector(const Store& store, const Selected& primitives, const ProjectUvOptions& options)
      : store_(store), projection_(options.projection), tile_(options.size) {
    // In this frame a plane faces +Z, and a cylinder or sphere stands along +Y.
    const Vec3d axis = unit_vector(options.axis);
    frame_ = Eigen::Quaterniond::FromTwoVectors(axis, Vec3d::UnitY()).toRotationMatrix();
    if (projection_ == Projection::planar) frame_ << picture_axes(axis), axis.transpose();
    Eigen::AlignedBox3d bounds;
    for (const std::uint32_t point : points_of(store, primitives))
      bounds.extend(frame_ * store.positions()[point].cast<double>());
    centre_ = bounds.center();
    size_ = bounds.sizes().cwiseMax(1e-300);
  }

  void project(std::uint32_t primitive, std::span<Vec2> uvs) const {
    const auto points = store_.points_of(primitive);
    const auto place = [&](std::size_t i) -> Vec3d {
      return frame_ * store_.positions()[points[i]].cast<double>() - centre_;
    };
    const Vec3d normal = polygon_normal(points.size(), place).normalized();
    const bool is_cap = projection_ == Projection::cylindrical && std::abs(normal.y()) > 0.999;
    if (projection_ == Projection::box || is_cap) {
      Eigen::Index facing = 0;
      normal.cwiseAbs().maxCoeff(&facing);
      const auto axes = picture_axes(Vec3d::Unit(facing) * (normal[facing] < 0 ? -1 : 1));
      for (std::size_t i = 0; i < uvs.size(); ++i) {
        const Vec2d uv = tile_ ? Vec2d(axes * (place(i) + centre_) / *tile_)
                               : Vec2d(axes * place(i) / size_.maxCoeff() + Vec2d(0.5, 0.5));
        uvs[i] = uv.cast<float>();
      }
      return;
    }
    std::vector<bool> is_on_axis(uvs.size());
    for (std::size_t i = 0; i < uvs.size(); ++i) {
      const Vec3d p = place(i);
      const double out = std::hypot(p.x(), p.z());
      uvs[i] = (p.cwiseQuotient(size_).head<2>() + Vec2d(0.5, 0.5)).cast<float>();
      if (tile_) uvs[i] = ((p + centre_).head<2>() / *tile_).cast<float>();
      if (projection_ != Projection::planar) uvs[i].x() = longitude(p);
      if (projection_ == Projection::spherical)
        uvs[i].y() = static_cast<float>(std::atan2(out, -p.y()) / pi);
      is_on_axis[i] = out <= 1e-6 * size_.maxCoeff();
    }
    if (projection_ == Projection::planar) return;
    mend_wrapped_uvs(uvs, is_on_axis);
    if (tile_) {
      for (Vec2& uv : uvs) uv = uv.cwiseProduct(repeats(*tile_));
    }
  }

 private:
  /// Round a cylinder or sphere, a whole number so that no seam shows; and from pole to pole.
  Vec2 repeats(double tile) const {
    const double round = std::max(1.0, std::round(pi * (size_.x() + size_.z()) / 2 / tile));
    const double up = projection_ == Projection::spherical ? pi * size_.y() / 2 / tile : 1;
    return Vec2d(round, up).cast<float>();
  }

  const Store& store_;
  Projection projection_;
  std::optional<double> tile_;
  Eigen::Matrix3d frame_;
  Vec3d centre_;
  Vec3d size_;
};

}  // namespace
}  // namespace impl

void ProjectUvOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Primitives");
  list.choice(projection, "projection", {"planar", "box", "cylindrical", "spherical"},
              "The shape to project from");
  list.add(axis, "axis", "X,Y,Z", "What a plane faces, or a cylinder or sphere stands along",
           a_direction);
  list.add(scale, "scale", "U,V", "Repeats of the texture", per_axis);
  list.add(size, "size", "LENGTH", "What one repeat covers in the model; the bounds if not given",
           above_zero);
}

void project_uv(Detail& detail, const ProjectUvOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected primitives(store, options.group, Domain::primitive);
  const Projector projector(store, primitives, options);
  const RealRows uvs = output_reals(store, Domain::vertex, standard::uv, 2);
  parallel_chunks(primitives.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    std::vector<Vec2> own;
    for (std::uint32_t i = begin; i < end; ++i) {
      const Corners run = store.corners[primitives[i]];
      own.resize(run.count());
      projector.project(primitives[i], own);
      for (Vec2& uv : own) uv = uv.cwiseProduct(options.scale);
      uvs.set(run.first, own);
    }
  });
}

}  // namespace kiln
