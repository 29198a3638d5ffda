#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <kiln/base/filter.hpp>
#include <kiln/base/math.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/handles.hpp>
#include <kiln/snapshot/snapshot.hpp>

namespace kiln {

namespace impl {
class ChunkScenes;
class Scene;
class Scenes;
}  // namespace impl

struct Ray {
  Vec3 origin = Vec3::Zero();
  Vec3 direction = -Vec3::UnitZ();  ///< Of any length but zero: distances are in model units.
  float min_distance = 0;
  float max_distance = unlimited;
  std::optional<Filter> filter{};  ///< It passes through primitives that do not meet this.
  /// It passes through places with less alpha, as `render` reckons it: a card's clear pixels, say.
  float min_alpha = 0;
};

/// A place that a query found. `primitive` is the Detail's polygon, and
/// `detail.interpolate<T>(hit, name)` gives any attribute there, compiled or not.
struct Hit : SurfacePoint {
  float distance = 0;
  Vec3 position = Vec3::Zero();
  Vec3 normal = Vec3::Zero();  ///< The triangle's own, of unit length, whichever side was hit.
  std::size_t triangle = 0;    ///< In the Snapshot, the placement's part, or the chunk.
  /// Set for a hit on an instance. The handles are then those of its prototype, which is
  /// `prototype_at(detail, snapshot.path_of(*hit.placement))`.
  std::optional<std::size_t> placement{};
  std::optional<std::size_t> chunk{};  ///< Set for a hit on one of the chunks of a LiveMesh.
};

/// Ray and distance queries on the triangles of a Snapshot, from both sides, through Embree.
/// Each of its parts has one tree, which its placements share. One that is scaled flat is left out.
///
/// Rays do not slip between triangles that share an edge. Any number of threads may query at once,
/// and copies share the tree. The forms that take a span run in parallel and answer in its order.
/// A ray or position that is not finite, or a zero direction, throws `invalid_argument`.
class KILN_API Raycaster {
 public:
  /// Builds the tree, in parallel. The Raycaster keeps the Snapshot alive.
  explicit Raycaster(Snapshot snapshot, const Progress& progress = {});

  /// Turns to a later Snapshot of a mesh that is being edited. After a move it refits the part of
  /// the tree that moved; after a change of counts, and the first time, it builds anew. Such trees
  /// are quick to make and slower to query. No thread may query meanwhile, but a copy stays as it
  /// was. With instances it builds anew, but keeps the trees of the parts that are the same.
  void update(Snapshot snapshot, const Progress& progress = {});

  /// That of a LiveMesh has only the instances.
  const Snapshot& snapshot() const;

  std::optional<Hit> first_hit(const Ray& ray) const;
  std::vector<std::optional<Hit>> first_hit(std::span<const Ray> rays) const;

  /// Faster than `first_hit`.
  bool any_hit(const Ray& ray) const;
  std::vector<bool> any_hit(std::span<const Ray> rays) const;

  /// Nearest first. A crossing exactly on an edge or point that triangles share counts once.
  std::vector<Hit> all_hits(const Ray& ray) const;
  std::vector<std::vector<Hit>> all_hits(std::span<const Ray> rays) const;

  /// The nearest place on any polygon, if there is one within `max_distance`.
  std::optional<Hit> closest_point(const Vec3& position, float max_distance = unlimited,
                                   const std::optional<Filter>& filter = {}) const;
  std::vector<std::optional<Hit>> closest_point(std::span<const Vec3> positions,
                                                float max_distance = unlimited,
                                                const std::optional<Filter>& filter = {}) const;

 private:
  friend class LiveMesh;
  friend class impl::Scenes;

  std::shared_ptr<impl::Scene> scene_;
  std::shared_ptr<impl::ChunkScenes> chunks_;  // Null unless it is a LiveMesh's.
};

}  // namespace kiln
