#include <algorithm>
#include <array>
#include <map>

#include <kiln/shapes/shapes.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "base/options.hpp"
#include "geo/attributes/standard.hpp"
#include "shapes/lattice.hpp"

namespace kiln {
namespace {

using impl::Vec3d;

/// Corner 0 is the north pole, 1 to 5 and 6 to 10 are two rings, and 11 is the south pole.
Vec3d icosahedron_corner(int corner) {
  if (corner == 0 || corner == 11) return {0, corner == 0 ? 1.0 : -1.0, 0};
  const double angle = impl::radians(72 * corner + (corner > 5 ? 36 : 0));
  return Vec3d(2 * std::sin(angle), corner > 5 ? -1 : 1, 2 * std::cos(angle)).normalized();
}

class IcosphereBuilder {
 public:
  explicit IcosphereBuilder(const IcosphereOptions& options)
      : detail(options.limits), options_(options) {
    detail.add_attribute<Vec3>(Domain::point, impl::standard::normal);
    detail.add_attribute<Vec2>(Domain::vertex, impl::standard::uv);
  }

  void add_face(const std::array<int, 3>& corners) {
    const int steps = options_.frequency;
    const auto at = [&](int i, int j) {
      return point({{{steps - i - j, corners[0]}, {i, corners[1]}, {j, corners[2]}}});
    };
    for (int i = 0; i < steps; ++i) {
      for (int j = 0; i + j < steps; ++j) {
        add_triangle({at(i, j), at(i + 1, j), at(i, j + 1)});
        if (i + j + 1 < steps) add_triangle({at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)});
      }
    }
  }

  Detail detail;

 private:
  using Blend = std::array<std::pair<int, int>, 3>;  // Weights and corners.

  PointId point(Blend blend) {
    for (auto& [weight, corner] : blend) corner = weight == 0 ? 0 : corner;
    std::ranges::sort(blend);
    PointId& found = points_[blend];
    if (found) return found;
    Vec3d sum = Vec3d::Zero();
    for (const auto& [weight, corner] : blend) sum += weight * icosahedron_corner(corner);
    found = detail.add_point((sum.normalized() * options_.radius).cast<float>());
    detail.set<Vec3>(found, impl::standard::normal, sum.normalized().cast<float>());
    return found;
  }

  void add_triangle(const std::array<PointId, 3>& points) {
    std::array<Vec2, 3> uvs;
    std::vector<bool> is_pole(3);
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3d normal = detail.get<Vec3>(points[i], impl::standard::normal).cast<double>();
      uvs[i] = {impl::longitude(normal), static_cast<float>(1 - std::acos(normal.y()) / impl::pi)};
      is_pole[i] = normal.x() == 0 && normal.z() == 0;
    }
    impl::mend_wrapped_uvs(uvs, is_pole);
    const auto vertices = detail.vertices(detail.add_polygon(points));
    for (std::size_t i = 0; i < 3; ++i) detail.set(vertices[i], impl::standard::uv, uvs[i]);
  }

  const IcosphereOptions& options_;
  std::map<Blend, PointId> points_;
};

}  // namespace

void IcosphereOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(radius, "radius", "R", "Radius", above_zero);
  list.add(frequency, "frequency", "N", "Parts in each edge of the icosahedron", from_one);
}

Detail icosphere(const IcosphereOptions& options) {
  check_options(options);
  const int side = std::min(options.frequency, 1 << 20);
  impl::check_lattice_size(15 * side, side, options.limits);
  IcosphereBuilder builder(options);
  for (int i = 1; i <= 5; ++i) {
    const int next = i % 5 + 1;
    builder.add_face({0, i, next});
    builder.add_face({i, i + 5, next});
    builder.add_face({next, i + 5, next + 5});
    builder.add_face({11, next + 5, i + 5});
  }
  return std::move(builder.detail);
}

}  // namespace kiln
