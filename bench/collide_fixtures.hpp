#pragma once

// The scenes that Kiln and its peers share for the collision rows.

#include <cmath>
#include <vector>

#include <kiln/core.hpp>

#include "base/random.hpp"
#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {

/// 100,000 boxes with sides of 0.5 to 1, at a density that gives about one pair each. Mixed sizes
/// run from 0.05 to 50, with the small ones far the most common.
template <int N>
class MovingBoxes {
 public:
  using Vector = Eigen::Matrix<float, N, 1>;
  static std::uint32_t count() { return 100'000 * scale(); }

  explicit MovingBoxes(bool is_mixed = false) {
    const auto random = [](std::uint32_t stream, std::uint32_t i) -> Vector {
      return Vector::NullaryExpr([&](Eigen::Index axis) {
        return impl::random_unit(stream, i, static_cast<std::uint32_t>(axis));
      });
    };
    for (std::uint32_t i = 0; i < count(); ++i) {
      const Vector low = static_cast<float>(scaled(N == 2 ? 335 : 55, N)) * random(0, i);
      const float size =
          is_mixed ? std::min(50.0F, 0.1F * std::pow(1 - impl::random_unit(3, i), -0.6F)) : 1;
      starts_.emplace_back(low, low + size * (random(1, i) + Vector::Ones()) / 2);
      speeds_.emplace_back((random(2, i).array() - 0.5F) / 5);
    }
  }

  Eigen::AlignedBox<float, N> at(std::uint32_t i, int time) const {
    return starts_[i].translated(static_cast<float>(time) * speeds_[i]);
  }

  /// Times `frame(time)`, which returns its count of pairs, out and back over six frames.
  template <class Frame>
  static void play(Trial& trial, const Frame& frame) {
    std::size_t pairs = 0;
    trial.time([&] {
      for (const int time : {1, 2, 3, 2, 1, 0}) pairs += frame(time);
    });
    trial.seconds /= 6;
    trial.gave(pairs);
  }

 private:
  std::vector<Eigen::AlignedBox<float, N>> starts_;
  std::vector<Vector> speeds_;
};

/// Places for a second scan, from deep in the first to clear of it.
inline std::vector<Affine3> scan_poses() {
  std::vector<Affine3> poses;
  for (std::uint32_t i = 0; i < 100; ++i) {
    const auto random = [&](std::uint32_t stream) -> Vec3 {
      return Vec3::NullaryExpr([&](Eigen::Index axis) {
        return impl::random_unit(stream, i, static_cast<std::uint32_t>(axis)) - 0.5F;
      });
    };
    poses.emplace_back(Eigen::Translation3f(2 * random(0)) *
                       Eigen::AngleAxisf(3 * random(1).x(), random(2).normalized()));
  }
  return poses;
}

}  // namespace kiln::bench
