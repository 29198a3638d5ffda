#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <kiln/base/filter.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/ray/raycaster.hpp>

#include "base/array.hpp"
#include "base/geometry.hpp"
#include "ray/mesh_tree.hpp"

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

class HitTest;
class Scene;

struct SceneOptions {
  std::span<const Instance> others;
  std::optional<Filter> filter;  ///< Primitives that do not meet it are left out.
  Progress progress;             ///< Hears only 0, and can cancel the build.
  bool follows_edits = false;    ///< Not with other parts or a filter.
  bool cuts_out = false;         ///< Rays pass through the holes in textures.
  /// Lends its device, and its trees if neither has a filter or cuts out.
  const Scene* earlier = nullptr;
  /// For Scenes that are pieces of one model, and must agree on both.
  const Device* device = nullptr;
  std::optional<Vec3> shift{};
};

/// A Snapshot in Embree. Its own triangles are part 0, its placements the parts from 1 on, and any
/// other geometry the parts after those. Parts that show the same triangles share a mesh.
///
/// A model far from the origin is moved back to it, so that a ray can start a hair above a surface.
/// The move is exact. Everything here is in the moved, local coordinates.
class Scene {
 public:
  /// Throws `invalid_argument` for a transform that has no inverse.
  explicit Scene(Snapshot source, const SceneOptions& options = {});

  /// Refits the Scene to another Snapshot. If that cannot be done, returns false and changes
  /// nothing.
  bool follow(const Snapshot& next);

  /// Frees its tree. The triangles stay, but no ray may be cast afterwards.
  void drop_tree() { scene_.reset(); }

  RTCScene handle() const { return scene_.get(); }
  const Snapshot& snapshot(std::size_t part = 0) const { return mesh_of(part).snapshot; }
  /// From a part's own coordinates to local ones.
  Affine3 transform(std::size_t part) const {
    return parts_[part].transform * Eigen::Translation3f(-mesh_of(part).shift);
  }
  const Vec3& tint(std::size_t part) const { return parts_[part].tint; }
  std::size_t part_count() const { return parts_.size(); }
  /// Whether rays can meet a part: it has triangles, and is not scaled flat.
  bool is_traced(std::size_t part) const { return parts_[part].is_traced; }
  /// The size of coordinate whose rounding a ray suffers on its way into a part, beyond its own.
  float slack(std::size_t part) const;
  std::size_t mesh_count() const { return meshes_.size(); }
  std::uint32_t mesh_number(std::size_t part) const { return parts_[part].mesh; }

  /// Local plus this is the model's own position.
  const Vec3& shift() const { return own_->shift; }
  std::span<const Vec3> positions() const { return own_->positions; }
  std::array<Vec3, 3> corners(std::size_t triangle, std::size_t part = 0) const;
  /// The corners before they are rounded.
  std::array<Vec3d, 3> precise_corners(std::size_t triangle, std::size_t part) const;
  /// Of unit length, and outward in a mirror image too.
  Vec3d normal(std::size_t triangle, std::size_t part) const;
  bool has_filter() const { return filter_.has_value(); }
  bool is_left_out(std::size_t triangle, std::size_t part) const;
  /// False in a hole that is cut out.
  bool has_surface_at(const Crossing& place) const {
    return mesh_of(place.part).has_surface_at(place.triangle, place.weights());
  }
  /// Throws `type_mismatch` if the filter attributes of any part are not numbers.
  void check_filters() const;

  bool is_blocked(const LocalRay& ray) const;
  Crossing first_crossing(const LocalRay& ray, const HitTest* test = nullptr) const;
  /// In no order.
  void all_crossings(const LocalRay& ray, std::vector<Crossing>& found) const;

  // Rays from one origin go in packets, which is fastest when neighbours point the same way.

  /// Writes 1 for each ray that meets nothing within `distance`, and 0 for the others.
  void mark_open(const Vec3& origin, const Directions& directions, float distance,
                 float* open) const;
  /// The same from several origins, one after another. Each packet has one ray from each.
  void mark_open(std::span<const Vec3> origins, std::span<const Directions> directions,
                 float distance, float* open) const;
  void first_crossings(const Vec3& origin, const Directions& directions, float distance,
                       Crossing* found) const;

 private:
  struct Part {
    Affine3 transform;  // From its mesh's shifted coordinates to local ones.
    Vec3 tint;
    std::uint32_t mesh;
    bool is_traced;
  };
  class Builder;

  const MeshTree& mesh_of(std::size_t part) const { return *meshes_[parts_[part].mesh]; }
  void add_slices();
  bool has_layout_of(const Snapshot& next) const;

  Device device_;
  std::optional<Filter> filter_;
  std::shared_ptr<MeshTree> own_;
  std::vector<std::shared_ptr<const MeshTree>> meshes_;  // The first is `own_`.
  std::vector<Part> parts_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> slice_vertices_;  // The lowest and highest.
  std::exception_ptr filter_failure_;
  Device::SceneHandle scene_;
  bool is_plain_;  // Its trees have every triangle whole.
  bool has_wide_packets_;
};

/// Embree takes no coordinate of this size or more.
inline constexpr float farthest_coordinate = 1.8e18F;

inline bool is_traceable(const Vec3& position) {
  return (position.array().abs() < farthest_coordinate).all();
}

}  // namespace kiln::impl
