#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <kiln/base/filter.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/ray/raycaster.hpp>

#include "base/array.hpp"
#include "ray/embree.hpp"
#include "ray/hit_test.hpp"

namespace kiln::impl {

/// Unit directions, one array for each axis.
struct Directions {
  std::size_t size() const { return x.size(); }
  Vec3 operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }

  std::span<const float> x;
  std::span<const float> y;
  std::span<const float> z;
};

struct LocalRay {
  Vec3 origin;
  Vec3 direction;  ///< Unit length.
  float near = 0;
  float far = unlimited;
};

/// Where a ray meets a triangle. It is false for a miss.
struct Crossing {
  explicit operator bool() const { return triangle != no_slot; }
  Vec3 weights() const { return {1 - u - v, u, v}; }

  std::uint32_t part = 0;
  std::uint32_t triangle = no_slot;
  float u = 0;
  float v = 0;
  float distance = 0;
  bool is_exit = false;  ///< From the back. Only `all_crossings` sets it.
};

/// A part's triangles are one geometry, or are cut into geometries of this many.
inline constexpr std::size_t slice_triangles = 8192;

constexpr std::uint32_t triangle_number(unsigned geometry, unsigned primitive) {
  return static_cast<std::uint32_t>(geometry * slice_triangles + primitive);
}

struct SceneOptions {
  std::span<const Instance> others;
  std::optional<Filter> filter;  ///< Primitives that do not meet it are left out.
  Progress progress;             ///< Hears only 0, and can cancel the build.
  bool follows_edits = false;    ///< Not with other parts or a filter.
};

/// A Snapshot's triangles in Embree, in robust mode, without which rays escape between triangles.
/// They are part 0, and any other geometry is the parts after it.
///
/// A model far from the origin is moved back to it, so that a ray can start a hair above a surface.
/// The move is exact. Everything here is in the moved, local coordinates.
class Scene {
 public:
  /// Throws `invalid_argument` for a transform that has no inverse.
  explicit Scene(Snapshot snapshot, const SceneOptions& options = {});
  static const Scene& of(const Raycaster& raycaster) { return *raycaster.scene_; }

  /// Refits the Scene to another Snapshot. If that cannot be done, returns false and changes
  /// nothing.
  bool follow(const Snapshot& next);

  RTCScene handle() const { return scene_.get(); }
  const Snapshot& snapshot(std::size_t part = 0) const { return parts_[part].snapshot; }
  /// From a part's own coordinates to local ones.
  const Affine3& transform(std::size_t part) const { return parts_[part].transform; }
  std::size_t part_count() const { return parts_.size(); }

  /// Local plus this is the model's own position.
  const Vec3& shift() const { return shift_; }
  std::span<const Vec3> positions() const { return positions_; }
  std::array<Vec3, 3> corners(std::size_t triangle, std::size_t part = 0) const;
  bool is_left_out(std::size_t triangle, std::size_t part) const;

  bool is_blocked(const LocalRay& ray) const;
  /// A test is for a scene of one part.
  Crossing first_crossing(const LocalRay& ray, const HitTest* test = nullptr) const;
  /// In no order.
  void all_crossings(const LocalRay& ray, std::vector<Crossing>& found) const;

  // Rays from one origin go in packets, which is fastest when neighbours point the same way.

  /// Writes 1 for each ray that meets nothing within `distance`, and 0 for the others.
  void mark_open(const Vec3& origin, const Directions& directions, float distance,
                 float* open) const;
  void first_crossings(const Vec3& origin, const Directions& directions, float distance,
                       Crossing* found) const;

 private:
  using Handle = std::unique_ptr<RTCSceneTy, void (*)(RTCScene)>;

  Handle new_scene() const;
  void add_triangles(RTCScene scene, std::size_t part, std::span<const Vec3> positions);
  void attach_triangles(RTCScene scene, std::span<const Vec3> positions,
                        std::span<const std::uint32_t> indices, std::size_t number,
                        RTCBuildQuality quality);
  void add_slices();
  bool has_layout_of(const Snapshot& next) const;
  void add_instances(const Progress& progress);
  void commit(RTCScene scene, const Progress& progress) const;
  void throw_if_failed() const;

  std::vector<Instance> parts_;
  std::optional<Filter> filter_;
  Vec3 shift_;
  Array<Vec3> shifted_;
  std::span<const Vec3> positions_;
  std::vector<Array<std::uint32_t>> own_indices_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> slice_vertices_;  // The lowest and highest.
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_;
  Handle scene_;
  bool has_wide_packets_ = false;
};

/// Embree takes no coordinate of this size or more.
inline constexpr float farthest_coordinate = 1.8e18F;

inline bool is_traceable(const Vec3& position) {
  return (position.array().abs() < farthest_coordinate).all();
}

}  // namespace kiln::impl
