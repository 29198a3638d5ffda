#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <kiln/base/progress.hpp>
#include <kiln/snapshot/snapshot.hpp>

#include "base/array.hpp"
#include "ray/embree.hpp"

namespace kiln::impl {

/// Unit directions, one array for each axis.
struct Directions {
  std::span<const float> x;
  std::span<const float> y;
  std::span<const float> z;
};

/// A Snapshot's triangles in Embree, in robust mode, without which rays escape between triangles.
///
/// A model far from the origin is moved back to it, so that a ray can start a hair above a surface.
/// The move is exact. Everything here is in the moved, local coordinates.
class Scene {
 public:
  /// `may_filter` allows filter functions in queries, at a small cost to every ray. `progress`
  /// hears only 0, and can cancel the build.
  Scene(Snapshot snapshot, bool may_filter, const Progress& progress = {});

  const Snapshot& snapshot() const { return snapshot_; }
  RTCScene handle() const { return scene_.get(); }

  /// Local plus this is the model's own position.
  const Vec3& shift() const { return shift_; }
  std::span<const Vec3> positions() const { return positions_; }

  /// How many rays from one origin hit something within `distance`. They go in packets, which is
  /// fastest when neighbours in the list point the same way.
  std::size_t count_occluded(const Vec3& origin, const Directions& directions,
                             float distance) const;

 private:
  void throw_if_failed() const;

  Snapshot snapshot_;
  Vec3 shift_ = Vec3::Zero();
  Array<Vec3> shifted_;
  std::span<const Vec3> positions_;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_;
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_;
  bool has_wide_packets_ = false;
};

/// Embree takes no coordinate of this size or more.
inline constexpr float farthest_coordinate = 1.8e18F;

inline bool is_traceable(const Vec3& position) {
  return (position.array().abs() < farthest_coordinate).all();
}

}  // namespace kiln::impl
