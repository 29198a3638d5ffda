// The shapes that are one lattice.

#include <kiln/shapes/shapes.hpp>

#include "base/fail.hpp"
#include "shapes/lattice.hpp"

namespace kiln {

using impl::Lattice;
using impl::require_positive;
using impl::Vec2d;
using impl::Vec3d;

namespace {

template <class Options>
void check_divisions(const Options& options, int fewest_rows, int fewest_columns) {
  impl::require_at_least(options.rows, fewest_rows, "rows");
  impl::require_at_least(options.columns, fewest_columns, "columns");
  impl::check_lattice_size(options.rows, options.columns, options.limits);
}

/// A profile point (distance from the Y axis, height) turned about that axis. The seam is at the
/// back, so that u = 0.5 faces +Z.
Vec3d revolve(const Vec2d& profile, const Vec2d& turn) {
  return {-profile.x() * turn.y(), profile.y(), -profile.x() * turn.x()};
}

/// Closes a ring of points with a flat polygon that faces up or down.
void add_cap(Detail& detail, std::size_t first_point, int columns, float radius, float facing) {
  std::vector<PointId> ring(columns);
  for (int i = 0; i < columns; ++i)
    ring[i] = detail.point_at(first_point + (facing > 0 ? i : columns - 1 - i));
  for (const VertexId corner : detail.vertices(detail.add_polygon(ring))) {
    const Vec3 p = detail.get<Vec3>(corner, "P") / (2 * radius);
    detail.set(corner, "N", Vec3(0, facing, 0));
    detail.set(corner, "uv", Vec2(0.5F + p.x(), 0.5F - facing * p.z()));
  }
}

}  // namespace

Detail cone(const ConeOptions& options) {
  require_positive(options.radius, "radius");
  require_positive(options.height, "height");
  impl::require_at_least(options.top_radius, 0, "top radius");
  check_divisions(options, 1, 3);
  const auto around = impl::circle_steps(options.columns);
  const bool is_pointed = options.top_radius == 0;
  const Vec2d outward = Vec2d(options.height, options.radius - options.top_radius).normalized();
  const auto sample = [&](std::uint32_t row, std::uint32_t column) {
    const double t = 1.0 * row / options.rows;
    const Vec2d profile(std::lerp(options.radius, options.top_radius, t),
                        (t - 0.5) * options.height);
    return Lattice::Sample{revolve(profile, around[column]), revolve(outward, around[column])};
  };
  Detail detail = build_lattice(Lattice{.rows = options.rows,
                                        .columns = options.columns,
                                        .wraps_columns = true,
                                        .poles = {false, is_pointed},
                                        .sample = sample},
                                options.limits);
  if (options.open && !is_pointed) return detail;

  detail.promote_attribute(Domain::point, "N", Domain::vertex);
  if (is_pointed) {
    // Each face has its own normal at the tip: that of the middle of its base.
    for (const VertexId tip : detail.vertices(detail.point_at(detail.point_count() - 1))) {
      const Vec3 sum =
          detail.get<Vec3>(detail.next(tip), "N") + detail.get<Vec3>(detail.previous(tip), "N");
      detail.set<Vec3>(tip, "N", sum.normalized());
    }
  }
  if (options.open) return detail;
  add_cap(detail, 0, options.columns, options.radius, -1);
  if (!is_pointed)
    add_cap(detail, detail.point_count() - options.columns, options.columns, options.top_radius, 1);
  return detail;
}

Detail cylinder(const CylinderOptions& options) {
  return cone({options.radius, options.radius, options.height, options.rows, options.columns,
               options.open, options.limits});
}

Detail capsule(const CapsuleOptions& options) {
  require_positive(options.radius, "radius");
  require_positive(options.height - 2 * options.radius, "the height less twice the radius");
  check_divisions(options, 1, 3);
  const auto from_south = impl::circle_steps(2 * options.rows, 0.5);
  const auto around = impl::circle_steps(options.columns);
  const auto sample = [&](std::uint32_t row, std::uint32_t column) {
    const bool is_upper = row > static_cast<std::uint32_t>(options.rows);
    const Vec2d& turn = from_south[is_upper ? row - 1 : row];
    const Vec3d normal = revolve({turn.y(), -turn.x()}, around[column]);
    const double centre = (is_upper ? 1 : -1) * (options.height / 2.0 - options.radius);
    return Lattice::Sample{normal * options.radius + Vec3d(0, centre, 0), normal};
  };
  Detail detail = build_lattice(Lattice{.rows = 2 * options.rows + 1,
                                        .columns = options.columns,
                                        .wraps_columns = true,
                                        .poles = {true, true},
                                        .sample = sample},
                                options.limits);
  // v follows the length of the profile, in which the straight band has more than one row's share.
  const double arc = impl::pi * options.radius / 2;
  const double length = 2 * arc + options.height - 2 * options.radius;
  for (Vec2& uv : detail.write<Vec2>(Domain::vertex, "uv")) {
    const double from_pole =
        std::min(uv.y(), 1 - uv.y()) * (2.0 * options.rows + 1) / options.rows * arc / length;
    uv.y() = static_cast<float>(uv.y() < 0.5F ? from_pole : 1 - from_pole);
  }
  return detail;
}

Detail grid(const GridOptions& options) {
  for (const float side : options.size) require_positive(side, "size");
  check_divisions(options, 1, 1);
  const auto sample = [&](std::uint32_t row, std::uint32_t column) {
    const double x = (column - options.columns / 2.0) / options.columns * options.size.x();
    const double z = (options.rows / 2.0 - row) / options.rows * options.size.y();
    return Lattice::Sample{{x, 0, z}, Vec3d::UnitY()};
  };
  return build_lattice(Lattice{.rows = options.rows, .columns = options.columns, .sample = sample},
                       options.limits);
}

Detail sphere(const SphereOptions& options) {
  require_positive(options.radius, "radius");
  check_divisions(options, 2, 3);
  const auto from_south = impl::circle_steps(options.rows, 0.5);
  const auto around = impl::circle_steps(options.columns);
  const auto sample = [&](std::uint32_t row, std::uint32_t column) {
    const Vec3d normal = revolve({from_south[row].y(), -from_south[row].x()}, around[column]);
    return Lattice::Sample{normal * options.radius, normal};
  };
  return build_lattice(Lattice{.rows = options.rows,
                               .columns = options.columns,
                               .wraps_columns = true,
                               .poles = {true, true},
                               .sample = sample},
                       options.limits);
}

Detail torus(const TorusOptions& options) {
  require_positive(options.radius, "radius");
  require_positive(options.tube_radius, "tube radius");
  check_divisions(options, 3, 3);
  const auto from_inside = impl::circle_steps(options.rows);
  const auto around = impl::circle_steps(options.columns);
  const auto sample = [&](std::uint32_t row, std::uint32_t column) {
    const Vec2d outward = -from_inside[row];
    const Vec2d profile = Vec2d(options.radius, 0) + outward * options.tube_radius;
    return Lattice::Sample{revolve(profile, around[column]), revolve(outward, around[column])};
  };
  return build_lattice(Lattice{.rows = options.rows,
                               .columns = options.columns,
                               .wraps_rows = true,
                               .wraps_columns = true,
                               .sample = sample},
                       options.limits);
}

}  // namespace kiln
