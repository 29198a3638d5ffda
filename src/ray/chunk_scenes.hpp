#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ray/scene.hpp"
#include "spatial/box_tree.hpp"

namespace kiln::impl {

/// The chunks of a LiveMesh, each with a Scene that is built when a query first reaches it, under a
/// tree of their boxes. Embree would build its own upper tree anew after every edit, in a time that
/// grows with the mesh. All the Scenes have one shift, so that no ray slips between them. Copies
/// share the Scenes.
class ChunkScenes {
 public:
  /// Puts `fresh` in the places that `changed` lists, among `count` chunks.
  void update(std::size_t count, std::span<const std::size_t> changed,
              std::span<const Snapshot> fresh);

  std::span<const Snapshot> snapshots() const { return snapshots_; }
  /// Any number of threads may ask.
  const Scene& scene(std::size_t chunk) const;

  const Vec3& shift() const { return shift_; }
  /// Of what Embree can trace.
  const Box3& bounds() const { return bounds_; }
  /// In local coordinates, and a little wide.
  const BoxTree& tree() const { return tree_; }

  /// Has every point that is in no chunk, and perhaps others.
  SlotSet loose_points;

 private:
  struct LazyScene;

  Box3 local_box(std::size_t chunk) const;

  Device device_;
  Vec3 shift_ = Vec3::Zero();
  Box3 bounds_;
  BoxTree tree_;
  // By chunk.
  std::vector<Snapshot> snapshots_;
  std::vector<std::shared_ptr<LazyScene>> scenes_;
  std::vector<Box3> boxes_;
  std::vector<std::uint32_t> ranks_;
};

}  // namespace kiln::impl
