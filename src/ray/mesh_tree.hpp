#pragma once

#include <memory>
#include <optional>

#include <kiln/base/filter.hpp>
#include <kiln/base/progress.hpp>

#include "ray/embree.hpp"
#include "snapshot/packed.hpp"

namespace kiln::impl {

/// An Embree device, with the calls that make things on it. Copies share it.
class Device {
 public:
  using SceneHandle = std::unique_ptr<RTCSceneTy, void (*)(RTCScene)>;

  Device();

  bool has_wide_packets() const;
  /// In robust mode, without which rays escape between triangles.
  SceneHandle new_scene() const;
  RTCGeometry new_triangles(std::span<const Vec3> positions, std::span<const std::uint32_t> indices,
                            RTCBuildQuality quality) const;
  RTCGeometry new_instance(RTCScene of, const Affine3& transform) const;
  /// Commits a new geometry and hands it to a scene.
  static void attach(RTCScene scene, RTCGeometry geometry, std::size_t number);
  void commit(RTCScene scene, const Progress& progress) const;

 private:
  void throw_if_failed() const;

  std::shared_ptr<RTCDeviceTy> device_;
};

/// A move back toward the origin that is exact for every position within the bounds.
Vec3 exact_shift(const Box3& bounds);
/// Whether an earlier one still is.
bool stays_exact(const Vec3& shift, const Box3& bounds);

/// A Snapshot's own triangles as Embree reads them, moved back by `shift`.
struct MeshTree {
  /// With `is_mutable`, `shifted` has the positions even if there is no shift.
  MeshTree(Snapshot source, const Vec3& moved_by, bool is_mutable = false);
  MeshTree(const MeshTree&) = delete;
  MeshTree& operator=(const MeshTree&) = delete;
  ~MeshTree() = default;

  /// Adds the triangles that meet the filter as geometry 0. With `cuts_out`, rays pass through the
  /// holes in their textures.
  void attach(const Device& device, RTCScene scene, const std::optional<Filter>& filter,
              bool cuts_out);

  bool has_surface_at(std::size_t triangle, const Vec3& weights) const;

  Snapshot snapshot;
  Vec3 shift;
  Array<Vec3> shifted;
  std::span<const Vec3> positions;
  Array<std::uint32_t> own_indices;  ///< Empty while the Snapshot's serve.
  std::vector<float> cut_out_levels;
  /// Null for triangles that are in their Scene directly.
  Device::SceneHandle tree{nullptr, rtcReleaseScene};
};

}  // namespace kiln::impl
