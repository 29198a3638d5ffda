#include "ops/surface/face_batch.hpp"

#include <cmath>
#include <limits>

#include "base/float3.hpp"
#include "base/geometry.hpp"
#include "base/platform.hpp"

namespace kiln::impl {
namespace {

Float3 select(bool first, Float3 a, Float3 b) {
  return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}

/// Zero for a vector no longer than the root of `least`.
Float3 unit(Float3 a, float least = std::numeric_limits<float>::min()) {
  const float squared = dot(a, a);
  const float scale = squared > least ? 1 / std::sqrt(squared) : 0;
  return {a.x * scale, a.y * scale, a.z * scale};
}

/// The angle inside a polygon, 0 to 2 pi, where the unit edge `in` meets the unit edge `out`. At an
/// edge of no length it is 60 degrees, whichever the other edge is.
float corner_angle(Float3 in, Float3 out, Float3 normal) {
  constexpr auto half_turn = static_cast<float>(pi);
  // 1 - cos from a chord keeps small angles accurate.
  const float sharp = dot(in + out, in + out);
  const float blunt = dot(in - out, in - out);
  const float versine = 0.5F * (sharp < blunt ? sharp : blunt);
  // The arc cosine of Abramowitz and Stegun, 4.4.46: within 2e-8.
  const float x = 1 - versine;
  float series = -0.0012624911F;
  series = series * x + 0.0066700901F;
  series = series * x - 0.0170881256F;
  series = series * x + 0.0308918810F;
  series = series * x - 0.0501743046F;
  series = series * x + 0.0889789874F;
  series = series * x - 0.2145988016F;
  series = series * x + 1.5707963050F;
  const float acute = std::sqrt(versine) * series;
  const float angle = sharp <= blunt ? acute : half_turn - acute;
  return dot(cross(in, out), normal) < -1e-6F ? 2 * half_turn - angle : angle;
}

KILN_VECTORISED
void solve_lanes(const std::array<FaceBatch::Vectors, 4>& KILN_RESTRICT corners,
                 FaceBatch::Vectors& KILN_RESTRICT normals,
                 std::array<FaceBatch::Lanes, 4>& KILN_RESTRICT angles) {
  for (std::size_t i = 0; i < FaceBatch::lanes; ++i) {
    const Float3 a{corners[0][0][i], corners[0][1][i], corners[0][2][i]};
    const Float3 b{corners[1][0][i], corners[1][1][i], corners[1][2][i]};
    const Float3 c{corners[2][0][i], corners[2][1][i], corners[2][2][i]};
    const Float3 d{corners[3][0][i], corners[3][1][i], corners[3][2][i]};
    // Diagonals within rounding of parallel give a direction that means nothing.
    const Float3 across = d - b;
    const Float3 normal = unit(cross(unit(c - a), across), 1e-13F * dot(across, across));
    const Float3 ab = unit(b - a);
    const Float3 bc = unit(c - b);
    const Float3 cd = unit(d - c);
    const Float3 da = unit(a - d);
    normals[0][i] = normal.x;
    normals[1][i] = normal.y;
    normals[2][i] = normal.z;
    angles[0][i] = corner_angle(select(dot(da, da) > 0, da, cd), ab, normal);
    angles[1][i] = corner_angle(ab, bc, normal);
    angles[2][i] = corner_angle(bc, cd, normal);
    angles[3][i] = corner_angle(cd, da, normal);
  }
}

}  // namespace

void FaceBatch::solve() {
  for (std::size_t i = 0; i < count_; ++i) {
    // A triangle's fourth corner is its first again.
    const std::uint32_t* points = &store_.vertex_points[runs_[i].first];
    const std::array four{points[0], points[1], points[2], points[runs_[i].count() == 4 ? 3 : 0]};
    prefetch_ahead(positions_ + four[2]);
    for (std::size_t corner = 0; corner < 4; ++corner) {
      const Float3 position(positions_[four[corner]]);
      corners_[corner][0][i] = position.x;
      corners_[corner][1][i] = position.y;
      corners_[corner][2][i] = position.z;
    }
  }
  solve_lanes(corners_, normals_, angles_);
}

Vec3 FaceBatch::solve_large(Corners run) {
  const auto position = [&](std::size_t corner) -> const Vec3& {
    return positions_[store_.vertex_points[run.first + corner]];
  };
  const auto edge = [&](std::size_t corner) {
    const Vec3 along = position(corner + 1 < run.count() ? corner + 1 : 0) - position(corner);
    return unit(Float3(along));
  };
  const Vec3d area = polygon_normal(run.count(), position);
  Vec3 normal = area.allFinite() ? Vec3(area.normalized().cast<float>()) : Vec3::Zero();
  large_angles_.resize(run.count());
  Float3 in = edge(run.count() - 1);
  for (std::size_t corner = 0; corner < run.count(); ++corner) {
    const Float3 out = edge(corner);
    large_angles_[corner] = corner_angle(in, out, Float3(normal));
    in = out;
  }
  return normal;
}

}  // namespace kiln::impl
