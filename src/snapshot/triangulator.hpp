#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include <kiln/snapshot/triangulate_polygon.hpp>

#include "base/float3.hpp"
#include "geo/store/store.hpp"
#include "snapshot/ear_clipper.hpp"

namespace kiln::impl {

/// Heights below this fraction of a polygon's largest coordinate may be nothing but rounding.
inline constexpr float rounding_noise = 2 * std::numeric_limits<float>::epsilon();

/// True if the diagonal from a to c clearly neither folds the quad nor makes a sliver. False also
/// when float cannot tell.
inline bool first_diagonal_is_sound(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
  const Float3 origin(a);
  const Float3 diagonal = Float3(c) - origin;
  const Float3 first = cross(Float3(b) - origin, diagonal);
  const Float3 second = cross(diagonal, Float3(d) - origin);
  const float length = dot(diagonal, diagonal);
  const float noise = 4 * rounding_noise * rounding_noise * (dot(origin, origin) + length) * length;
  return dot(first, second) > 0 && dot(first, first) > noise && dot(second, second) > noise;
}

/// The one triangulator: see `triangulate_polygon` for what it promises. It keeps its buffers.
class Triangulator {
 public:
  /// Corner i is at `positions[points[i]]`. Calls `emit(a, b, c)` with the corner numbers of each
  /// of the `size - 2` triangles.
  template <class Emit>
  void run(const Vec3* positions, const std::uint32_t* points, std::uint32_t size,
           const Emit& emit) {
    if (size == 3) {
      emit(0U, 1U, 2U);
    } else if (size == 4 && first_diagonal_is_sound(positions[points[0]], positions[points[1]],
                                                    positions[points[2]], positions[points[3]])) {
      emit(0U, 1U, 2U);
      emit(0U, 2U, 3U);
    } else {
      for (const auto& [a, b, c] : run_carefully(positions, points, size)) emit(a, b, c);
    }
  }

  /// The same for a polygon of a Store, with vertex slots in place of corner numbers.
  template <class Emit>
  void run(const Store& store, Corners polygon, const Emit& emit) {
    run(store.positions(), &store.vertex_points[polygon.first], polygon.count(),
        [&, first = polygon.first](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
          emit(Triangle{first + a, first + b, first + c});
        });
  }

 private:
  std::span<const Triangle> run_carefully(const Vec3* positions, const std::uint32_t* points,
                                          std::uint32_t size);

  std::vector<Triangle> triangles_;
  std::vector<Vec2> flat_;
  EarClipper clipper_;
};

}  // namespace kiln::impl
