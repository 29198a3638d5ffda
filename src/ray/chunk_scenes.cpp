#include "ray/chunk_scenes.hpp"

#include <atomic>
#include <mutex>

#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

Box3 traceable_bounds(const Snapshot& snapshot) {
  Box3 bounds;
  for (const Vec3& position : snapshot.positions()) {
    if (is_traceable(position)) bounds.extend(position);
  }
  return bounds;
}

/// Whether a shift is still exact, and still brings the model to the origin.
bool still_serves(const Vec3& shift, const Box3& bounds) {
  if (bounds.isEmpty()) return true;
  const Vec3 wanted = exact_shift(bounds);
  const float size = bounds.sizes().maxCoeff();
  const bool has_drifted = ((wanted - shift).array().abs() > size / 4).any();
  return stays_exact(shift, bounds) && !has_drifted;
}

}  // namespace

struct ChunkScenes::LazyScene {
  std::mutex building;
  std::atomic<bool> is_built = false;
  std::optional<Scene> scene;
};

const Scene& ChunkScenes::scene(std::size_t chunk) const {
  LazyScene& lazy = *scenes_[chunk];
  if (lazy.is_built.load(std::memory_order_acquire)) return *lazy.scene;
  const std::scoped_lock lock(lazy.building);
  // While it waits for Embree, this thread must not take up a query that wants the same lock.
  isolated([&] {
    if (!lazy.scene)
      lazy.scene.emplace(snapshots_[chunk], SceneOptions{.device = &device_, .shift = shift_});
  });
  lazy.is_built.store(true, std::memory_order_release);
  return *lazy.scene;
}

Box3 ChunkScenes::local_box(std::size_t chunk) const {
  if (boxes_[chunk].isEmpty()) return {};
  const Box3 box = boxes_[chunk].translated(-shift_);
  // A ray that runs along a side of the box must count as inside it.
  const float size = box.min().cwiseAbs().cwiseMax(box.max().cwiseAbs()).maxCoeff();
  const Vec3 margin = Vec3::Constant(0x1p-20F * size);
  return {box.min() - margin, box.max() + margin};
}

void ChunkScenes::update(std::size_t count, std::span<const std::size_t> changed,
                         std::span<const Snapshot> fresh) {
  KILN_ASSERT(changed.size() == fresh.size());
  // A chunk that is new, or was empty, has no fitting place in the tree.
  bool needs_tree = count != snapshots_.size() || changed.size() > count / 4;
  snapshots_.resize(count);
  scenes_.resize(count);
  boxes_.resize(count);
  for (std::size_t i = 0; i < changed.size(); ++i) {
    const std::size_t chunk = changed[i];
    const Box3 box = traceable_bounds(fresh[i]);
    needs_tree = needs_tree || (!box.isEmpty() && !box.intersects(boxes_[chunk]));
    snapshots_[chunk] = fresh[i];
    scenes_[chunk] = std::make_shared<LazyScene>();
    boxes_[chunk] = box;
  }
  bounds_.setEmpty();
  for (const Box3& box : boxes_) bounds_.extend(box);

  if (!still_serves(shift_, bounds_)) {
    shift_ = exact_shift(bounds_);
    for (std::shared_ptr<LazyScene>& each : scenes_) each = std::make_shared<LazyScene>();
    needs_tree = true;
  }
  if (!needs_tree) {
    for (const std::size_t chunk : changed) tree_.refit(ranks_[chunk], local_box(chunk));
    return;
  }
  std::vector<Box3> boxes(count);
  for (std::size_t chunk = 0; chunk < count; ++chunk) boxes[chunk] = local_box(chunk);
  tree_ = BoxTree(boxes);
  ranks_ = tree_.ranks();
}

}  // namespace kiln::impl
