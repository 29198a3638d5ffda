#include <algorithm>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "collide/solid.hpp"

namespace kiln {
namespace impl {
namespace {

template <class Visit>
bool find_faces_on(const Placed& mesh, const Convex3& shape, const std::optional<Filter>& filter,
                   const Visit& visit) {
  const Eigen::AlignedBox3d near = shape.bounds();
  const Eigen::AlignedBox3d region(near.min().array() - mesh.rounding,
                                   near.max().array() + mesh.rounding);
  return mesh.solid.tree().find(
      rounded_out(mesh.is_moved ? region.transformed(mesh.to_local) : region),
      [&](std::uint32_t face) {
        return (!filter || filter->meets(mesh.solid.filter(face))) &&
               contact_of(Convex3(mesh.corners(face)), shape) && visit(face);
      });
}

bool holds_shape(const Placed& mesh, const Convex3& shape, const std::optional<Filter>& filter) {
  return mesh.contains(rounded_out(shape.bounds()).center(),
                       filter ? std::span(&*filter, 1) : std::span<const Filter>());
}

template <class T, class Key>
void sort_and_thin(std::vector<T>& list, const Key& key) {
  std::ranges::sort(list, {}, key);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

}  // namespace
}  // namespace impl

MeshCollider::MeshCollider(const Snapshot& snapshot)
    : solid_(std::make_shared<impl::Solid>(snapshot)) {}

const Snapshot& MeshCollider::snapshot() const {
  return solid_->snapshot();
}

bool MeshCollider::is_closed() const {
  return solid_->size() > 0 && solid_->closed_shells() == solid_->shells().size();
}

bool MeshCollider::contains(const Vec3& position) const {
  using namespace impl;
  require_finite(position, "position");
  return solid_->contains(position);
}

Box3 bounds(const PlacedMesh& mesh) {
  using namespace impl;
  const Eigen::AlignedBox3d box = Placed(mesh).bounds();
  return box.isEmpty() ? Box3() : rounded_out(box);
}

bool overlaps(const PlacedMesh& a, const PlacedMesh& b) {
  using namespace impl;
  return solids_overlap(Placed(a), Placed(b));
}

bool overlaps(const PlacedMesh& mesh, const Shape3& shape, const std::optional<Filter>& filter) {
  using namespace impl;
  const Placed placed(mesh);
  const Convex3 convex(shape);
  return find_faces_on(placed, convex, filter, [](std::uint32_t) { return true; }) ||
         holds_shape(placed, convex, filter);
}

std::optional<std::vector<std::pair<PrimitiveId, PrimitiveId>>> touching_primitives(
    const PlacedMesh& a, const PlacedMesh& b, const Progress& progress) {
  using namespace impl;
  const Placed first(a);
  const Placed second(b);
  std::vector<std::pair<PrimitiveId, PrimitiveId>> pairs;
  find_touching(first, second, [&](std::uint32_t i, std::uint32_t k) {
    if (pairs.size() % 4096 == 0) report(progress, 0);
    pairs.emplace_back(first.solid.primitive(i), second.solid.primitive(k));
    return false;
  });
  if (pairs.empty() && !either_encloses(first, second)) return std::nullopt;
  sort_and_thin(pairs,
                [](const auto& pair) { return std::pair(pair.first.slot, pair.second.slot); });
  return pairs;
}

std::optional<std::vector<PrimitiveId>> touching_primitives(const PlacedMesh& mesh,
                                                            const Shape3& shape,
                                                            const std::optional<Filter>& filter) {
  using namespace impl;
  const Placed placed(mesh);
  const Convex3 convex(shape);
  std::vector<PrimitiveId> primitives;
  find_faces_on(placed, convex, filter, [&](std::uint32_t face) {
    return primitives.push_back(placed.solid.primitive(face)), false;
  });
  if (primitives.empty() && !holds_shape(placed, convex, filter)) return std::nullopt;
  sort_and_thin(primitives, &PrimitiveId::slot);
  return primitives;
}

}  // namespace kiln
