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
  impl::require(options.rows >= fewest_rows, "rows", fmt::format("at least {}", fewest_rows),
                options.rows);
  impl::require(options.columns >= fewest_columns, "columns",
                fmt::format("at least {}", fewest_columns), options.columns);
  impl::check_lattice_size(options.rows, options.columns, options.limits);
}

/// A profile point (distance from the Y axis, height) turned about that axis. The seam is at the
/// back, so that u = 0.5 faces +Z.
Vec3d revolve(const Vec2d& profile, const Vec2d& turn) {
  return {-profile.x() * turn.y(), profile.y(), -profile.x() * turn.x()};
}

}  // namespace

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
                               .has_poles = true,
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
