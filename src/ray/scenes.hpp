#pragma once

#include <limits>
#include <optional>

#include "ray/chunk_scenes.hpp"

namespace kiln::impl {

/// A Ray whose origin is precise enough to lie a hair above a surface that is far away.
struct PreciseRay {
  Vec3d origin;
  Vec3 direction;  ///< Unit length.
  float near = 0;
  float far = unlimited;
  std::optional<Filter> filter{};
  float min_alpha = 0;
};

/// One of the Scenes behind a Raycaster.
struct SceneAt {
  const Scene& scene;
  std::optional<std::size_t> chunk;
};

/// How far along a ray it enters each box, or a little less; infinity if it misses.
class BoxEntry {
 public:
  explicit BoxEntry(const LocalRay& ray) : near_(ray.near) {
    const auto inverse = [&](int axis) {
      const float step = ray.direction[axis];
      return 1 / std::copysign(std::max(std::abs(step), 1e-18F), step);
    };
    origin_ = Float4{ray.origin.x(), ray.origin.y(), ray.origin.z(), 0};
    inverse_ = Float4{inverse(0), inverse(1), inverse(2), 0};
  }

  float operator()(const Box4& box) const {
    const Float4 to_low = (box.low - origin_) * inverse_;
    const Float4 to_high = (box.high - origin_) * inverse_;
    const Float4 in = least_of(to_low, to_high);
    const Float4 out = greatest_of(to_low, to_high);
    // This covers the rounding of both (Ize, "Robust BVH Ray Traversal", 2013).
    constexpr float early = 1 - 0x1p-20F;
    const float enters = early * std::max({in[0], in[1], in[2], near_});
    return enters <= std::min({out[0], out[1], out[2]}) ? enters : unlimited;
  }

 private:
  Float4 origin_;
  Float4 inverse_;
  float near_;
};

/// What is behind a Raycaster: the Scene of its Snapshot, and if it is a LiveMesh's, one for each
/// chunk. Its searches throw `invalid_argument` for a place that Embree cannot take.
class Scenes {
 public:
  explicit Scenes(const Raycaster& raycaster)
      : whole_(*raycaster.scene_), chunks_(raycaster.chunks_.get()) {}

  /// Null unless it is a LiveMesh's.
  const ChunkScenes* chunks() const { return chunks_; }
  /// The Scene that a hit is in.
  const Scene& scene_of(const Hit& hit) const {
    return hit.chunk ? chunks_->scene(*hit.chunk) : whole_;
  }
  /// That of the Detail's own triangles.
  const Vec3& shift() const { return chunks_ ? chunks_->shift() : whole_.shift(); }
  Box3 bounds() const {
    return chunks_ ? whole_.snapshot().bounds().merged(chunks_->bounds())
                   : whole_.snapshot().bounds();
  }

  std::optional<Hit> first_hit(const PreciseRay& ray) const;

  /// A number that is the same, or near, for queries that start in the same part of a LiveMesh.
  std::uint32_t region_of(const Ray& ray) const;
  std::uint32_t region_of(const Vec3& position) const;

  /// Calls `visit(scene_at, local_ray)` for each Scene that a ray may meet, the nearer first. It
  /// returns how far along to go on looking, or less than 0 to stop.
  template <class Visit>
  void along(const PreciseRay& ray, const Visit& visit) const {
    LocalRay local{to_local(ray.origin, whole_.shift()), ray.direction, ray.near, ray.far};
    if (has_whole()) local.far = visit(SceneAt{whole_, {}}, local);
    if (!chunks_ || local.far < 0) return;
    local.origin = to_local(ray.origin, chunks_->shift());
    local.far = std::min(local.far, std::numeric_limits<float>::max());
    chunks_->tree().find_in_order(BoxEntry(local), local.far, [&](std::uint32_t chunk) {
      return local.far = visit(SceneAt{chunks_->scene(chunk), chunk}, local);
    });
  }

  /// Calls `visit(scene_at, local_position, radius)` for each Scene that may come within the
  /// radius, the nearer first. It returns the radius within which to go on looking.
  template <class Visit>
  void around(const Vec3& position, double radius, const Visit& visit) const {
    const Vec3d precise = position.cast<double>();
    if (has_whole()) radius = visit(SceneAt{whole_, {}}, to_local(precise, whole_.shift()), radius);
    if (!chunks_) return;
    const Vec3 local = to_local(precise, chunks_->shift());
    chunks_->tree().find_nearest(local, radius * radius, [&](std::uint32_t chunk) {
      radius = visit(SceneAt{chunks_->scene(chunk), chunk}, local, radius);
      return radius * radius;
    });
  }

 private:
  /// A LiveMesh's has only its instances, and so is mostly empty.
  bool has_whole() const { return !chunks_ || whole_.part_count() > 1; }
  static Vec3 to_local(const Vec3d& position, const Vec3& shift);

  const Scene& whole_;
  const ChunkScenes* chunks_;
};

Hit make_hit(const SceneAt& at, std::size_t part, std::size_t triangle, const Vec3d& weights,
             float distance);
Hit make_hit(const SceneAt& at, const Crossing& crossing);

}  // namespace kiln::impl
