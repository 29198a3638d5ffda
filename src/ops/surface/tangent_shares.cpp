#include "ops/surface/tangent_shares.hpp"

#include <cmath>

#include "base/float3.hpp"
#include "base/platform.hpp"
#include "ops/surface/face_normals.hpp"

namespace kiln::impl {
namespace {

template <std::size_t Size>
using ByCorner = TangentShares::ByCorner<Size>;

Float3 times(Float3 a, float factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

/// `dot`, summed in the order that Eigen has.
float inner(Float3 a, Float3 b) {
  return a.x * b.x + (a.y * b.y + a.z * b.z);
}

float manhattan_length(Float3 a) {
  return std::abs(a.x) + (std::abs(a.y) + std::abs(a.z));
}

/// Abramowitz and Stegun's 4.4.45, which is within 7e-5.
float rough_acos(float cosine) {
  const float x = std::abs(cosine) > 1 ? 1 : std::abs(cosine);
  const float angle =
      std::sqrt(1 - x) * (1.5707288F + x * (-0.2121144F + x * (0.0742610F - 0.0187293F * x)));
  return cosine < 0 ? static_cast<float>(pi) - angle : angle;
}

/// It has no branches, so that it vectorises. A corner that gives nothing has a weight of 0.
KILN_VECTORISED
void find_shares(const ByCorner<3>& KILN_RESTRICT positions,
                 const ByCorner<3>& KILN_RESTRICT normals, const ByCorner<2>& KILN_RESTRICT uvs,
                 ByCorner<4>& KILN_RESTRICT shares) {
  for (std::size_t lane = 0; lane < TangentShares::lanes; ++lane) {
    const auto at = [&](const ByCorner<3>& vectors, std::size_t corner) {
      return Float3(vectors[corner][0][lane], vectors[corner][1][lane], vectors[corner][2][lane]);
    };
    const auto step = [&](std::size_t corner, std::size_t axis) {
      return uvs[corner][axis][lane] - uvs[0][axis][lane];
    };
    const float area = step(1, 0) * step(2, 1) - step(1, 1) * step(2, 0);
    const float sign = area < 0 ? -1 : 1;

    // At unit size, no product below can overflow or vanish.
    const float shrink = 1 / (manhattan_length(at(positions, 1) - at(positions, 0)) +
                              manhattan_length(at(positions, 0) - at(positions, 2)));
    const Float3 first = times(at(positions, 1) - at(positions, 0), shrink);
    const Float3 second = times(at(positions, 2) - at(positions, 1), shrink);
    const Float3 third = times(at(positions, 0) - at(positions, 2), shrink);
    const Float3 along = times(times(first, step(2, 1)) + times(third, step(1, 1)),
                               sign / (std::abs(step(1, 1)) + std::abs(step(2, 1))));

    const auto share = [&](std::size_t corner, Float3 edge_in, Float3 edge_out) {
      const Float3 given = at(normals, corner);
      const bool has_length = inner(given, given) > least_squared_sum;
      const Float3 unit = times(given, 1 / std::sqrt(inner(given, given)));
      const Float3 normal(has_length ? unit.x : 0, has_length ? unit.y : 1,
                          has_length ? unit.z : 0);
      const auto flat = [&](Float3 vector) {
        return vector - times(normal, inner(normal, vector));
      };
      const Float3 tangent = flat(along);
      const Float3 out = flat(edge_out);
      const Float3 in = flat(edge_in);
      const float lengths = inner(out, out) * inner(in, in);
      const float angle = rough_acos(-inner(out, in) / std::sqrt(lengths));
      const Float3 weighted = times(tangent, angle / std::sqrt(inner(tangent, tangent)));
      shares[corner][0][lane] = weighted.x;
      shares[corner][1][lane] = weighted.y;
      shares[corner][2][lane] = weighted.z;
      float weight = std::abs(area) > 0 ? sign * angle : 0;
      weight = lengths > 0 ? weight : 0;
      shares[corner][3][lane] = inner(tangent, tangent) > 0 ? weight : 0;
    };
    share(0, third, first);
    share(1, first, second);
    share(2, second, third);
  }
}

}  // namespace

void TangentShares::flush() {
  for (std::size_t lane = 0; lane < count_; ++lane) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const std::uint32_t vertex = triangles_[lane][corner];
      const Vec3& position = inputs_.store().vertex_position(vertex);
      const Vec3& normal = inputs_.normal(vertex);
      const Vec2& uv = inputs_.uv(vertex);
      for (int axis = 0; axis < 3; ++axis) {
        positions_[corner][axis][lane] = position[axis];
        normals_[corner][axis][lane] = normal[axis];
      }
      uvs_[corner][0][lane] = uv.x();
      uvs_[corner][1][lane] = uv.y();
    }
  }
  find_shares(positions_, normals_, uvs_, shares_);
  for (std::size_t lane = 0; lane < count_; ++lane) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const auto& parts = shares_[corner];
      const Vec4 share(parts[0][lane], parts[1][lane], parts[2][lane], parts[3][lane]);
      if (share.w() == 0) continue;
      Vec4& sum = sums_[triangles_[lane][corner]];
      if (sum.w() * std::copysign(1.0F, share.w()) < 0) {
        // The texture folds within the polygon: the larger side wins.
        if (std::abs(share.w()) <= std::abs(sum.w())) continue;
        sum.setZero();
      }
      sum += share;
    }
  }
  count_ = 0;
}

}  // namespace kiln::impl
