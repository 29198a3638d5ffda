// The shapes that are one lattice.

#include <kiln/shapes/shapes.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "geo/attributes/standard.hpp"
#include "shapes/lattice.hpp"

namespace kiln {

using impl::Lattice;
using impl::Vec2d;
using impl::Vec3d;

namespace {

template <class Options>
void list_round_shape(OptionList& list, Options& options) {
  using namespace impl;
  list.add(options.radius, "radius", "R", "Radius", above_zero);
  list.add(options.height, "height", "H", "Whole length along Y", above_zero);
  list.add(options.rows, "rows", "N", "Bands of faces along the side, or in each round end",
           from_one);
  list.add(options.columns, "columns", "N", "Faces round the Y axis", from_three);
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
    const Vec3 p = detail.get<Vec3>(corner, impl::standard::position) / (2 * radius);
    detail.set(corner, impl::standard::normal, Vec3(0, facing, 0));
    detail.set(corner, impl::standard::uv, Vec2(0.5F + p.x(), 0.5F - facing * p.z()));
  }
}

}  // namespace

void ConeOptions::describe(OptionList& list) {
  list_round_shape(list, *this);
  list.add(top_radius, "top-radius", "R", "0 gives a point", impl::from_zero);
  list.flag(open, "open", "Leave out the caps");
}

Detail cone(const ConeOptions& options) {
  check_options(options);
  impl::check_lattice_size(options.rows, options.columns, options.limits);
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

  detail.promote_attribute(Domain::point, impl::standard::normal, Domain::vertex);
  if (is_pointed) {
    // Each face has its own normal at the tip: that of the middle of its base.
    for (const VertexId tip : detail.vertices(detail.point_at(detail.point_count() - 1))) {
      const Vec3 sum = detail.get<Vec3>(detail.next(tip), impl::standard::normal) +
                       detail.get<Vec3>(detail.previous(tip), impl::standard::normal);
      detail.set<Vec3>(tip, impl::standard::normal, sum.normalized());
    }
  }
  if (options.open) return detail;
  add_cap(detail, 0, options.columns, options.radius, -1);
  if (!is_pointed)
    add_cap(detail, detail.point_count() - options.columns, options.columns, options.top_radius, 1);
  return detail;
}

void CylinderOptions::describe(OptionList& list) {
  list_round_shape(list, *this);
  list.flag(open, "open", "Leave out the caps");
}

Detail cylinder(const CylinderOptions& options) {
  check_options(options);
  return cone({options.radius, options.radius, options.height, options.rows, options.columns,
               options.open, options.limits});
}

void CapsuleOptions::describe(OptionList& list) {
  list_round_shape(list, *this);
  list.require(height > 2 * radius, "height must be more than twice the radius");
}

Detail capsule(const CapsuleOptions& options) {
  check_options(options);
  impl::check_lattice_size(options.rows, options.columns, options.limits);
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
  for (Vec2& uv : detail.write<Vec2>(Domain::vertex, impl::standard::uv)) {
    const double from_pole =
        std::min(uv.y(), 1 - uv.y()) * (2.0 * options.rows + 1) / options.rows * arc / length;
    uv.y() = static_cast<float>(uv.y() < 0.5F ? from_pole : 1 - from_pole);
  }
  return detail;
}

void GridOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(size, "size", "X,Z", "Length along each axis",
           {.range = Range::above(0), .spreads = true});
  list.add(rows, "rows", "N", "Quads along Z", from_one);
  list.add(columns, "columns", "N", "Quads along X", from_one);
}

Detail grid(const GridOptions& options) {
  check_options(options);
  impl::check_lattice_size(options.rows, options.columns, options.limits);
  const auto sample = [&](std::uint32_t row, std::uint32_t column) {
    const double x = (column - options.columns / 2.0) / options.columns * options.size.x();
    const double z = (options.rows / 2.0 - row) / options.rows * options.size.y();
    return Lattice::Sample{{x, 0, z}, Vec3d::UnitY()};
  };
  return build_lattice(Lattice{.rows = options.rows, .columns = options.columns, .sample = sample},
                       options.limits);
}

void SphereOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(radius, "radius", "R", "Radius", above_zero);
  list.add(rows, "rows", "N", "Bands of faces from pole to pole", {.range = Range::from(2)});
  list.add(columns, "columns", "N", "Faces round the Y axis", from_three);
}

Detail sphere(const SphereOptions& options) {
  check_options(options);
  impl::check_lattice_size(options.rows, options.columns, options.limits);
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

void TorusOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(radius, "radius", "R", "From the axis to the middle of the tube", above_zero);
  list.add(tube_radius, "tube-radius", "R", "Radius of the tube", above_zero);
  list.add(rows, "rows", "N", "Quads round the tube", from_three);
  list.add(columns, "columns", "N", "Quads round the Y axis", from_three);
}

Detail torus(const TorusOptions& options) {
  check_options(options);
  impl::check_lattice_size(options.rows, options.columns, options.limits);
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
