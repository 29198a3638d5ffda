#include "ops/face_normals.hpp"

#include "ops/face_batch.hpp"
#include "ops/support.hpp"

namespace kiln::impl {

FaceNormals::FaceNormals(const Store& store, Selected primitives)
    : store_(store),
      primitives_(std::move(primitives)),
      is_by_slot_(primitives_.size() * 16 > store.primitives.slots) {
  if (!is_by_slot_) starts_ = corner_starts(store, primitives_);
  normals_.resize(is_by_slot_ ? store.primitives.slots : primitives_.size());
  angles_.resize(is_by_slot_ ? store.vertices.slots : starts_.back());
  const auto keep = [&](Corners run, const Vec3& normal, const auto& angle) {
    normals_[face_index(run.first)] = normal;
    float* out = &angles_[corner_index(run.first)];
    for (std::uint32_t i = 0; i < run.count(); ++i) out[i] = angle(i);
  };
  parallel_chunks(primitives_.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    FaceBatch batch(store);
    for (std::uint32_t i = begin; i < end; ++i) {
      const Corners run = store.corners[primitives_[i]];
      if (run.open) {
        keep(run, Vec3::Zero(), [](std::uint32_t) { return 0.0F; });
      } else {
        batch.add(run, keep);
      }
    }
    batch.flush(keep);
  });
}

}  // namespace kiln::impl
