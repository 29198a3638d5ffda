#include "ops/surface/face_normals.hpp"

#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/surface/face_batch.hpp"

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

EdgesByAngle::EdgesByAngle(const Store& store, const Selected& edges, float degrees) {
  // A selection of edges has their twins too, so this has the faces on both sides.
  const FaceNormals normals(
      store, Selected(convert(store, edges.members(), ElementKind::edge, ElementKind::primitive)));
  for (const std::uint32_t edge : edges) {
    const std::uint32_t twin = opposite_edge(store, edge);
    if (twin != no_slot) (normals.differ(edge, twin, degrees) ? sharp : soft).set(edge, true);
  }
}

}  // namespace kiln::impl
