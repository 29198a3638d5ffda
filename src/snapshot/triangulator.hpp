#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include <kiln/snapshot/triangulate_polygon.hpp>

#include "snapshot/ear_clipper.hpp"

namespace kiln::impl {

/// Heights below this fraction of a polygon's largest coordinate may be nothing but rounding.
inline constexpr float rounding_noise = 2 * std::numeric_limits<float>::epsilon();

/// True if the diagonal from a to c clearly neither folds the quad nor makes a sliver. False also
/// when float cannot tell.
inline bool first_diagonal_is_sound(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
  const Vec3 diagonal = c - a;
  const Vec3 first = (b - a).cross(diagonal);
  const Vec3 second = diagonal.cross(d - a);
  const float noise = rounding_noise * rounding_noise * (a.squaredNorm() + c.squaredNorm());
  return first.dot(second) > 0 &&
         std::min(first.squaredNorm(), second.squaredNorm()) > noise * diagonal.squaredNorm();
}

/// The one triangulator: see `triangulate_polygon` for what it promises. It keeps its buffers.
class Triangulator {
 public:
  /// Corner i is at `positions[points[i]]`. Writes `size - 2` triangles of corner numbers, each
  /// number plus `first`.
  void run(const Vec3* positions, const std::uint32_t* points, std::uint32_t size,
           std::uint32_t first, Triangle* out) {
    if (size == 3) {
      out[0] = {first, first + 1, first + 2};
    } else if (size == 4 && first_diagonal_is_sound(positions[points[0]], positions[points[1]],
                                                    positions[points[2]], positions[points[3]])) {
      out[0] = {first, first + 1, first + 2};
      out[1] = {first, first + 2, first + 3};
    } else {
      run_carefully(positions, points, size, first, out);
    }
  }

 private:
  void run_carefully(const Vec3* positions, const std::uint32_t* points, std::uint32_t size,
                     std::uint32_t first, Triangle* out);

  std::vector<GridPoint> flat_;
  EarClipper clipper_;
};

}  // namespace kiln::impl
