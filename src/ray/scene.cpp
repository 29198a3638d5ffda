#include "ray/scene.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <new>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "snapshot/packed.hpp"

namespace kiln::impl {
namespace {

/// Subtracting a float from one within a factor of two of it is exact (Sterbenz's lemma).
Vec3 exact_shift(const Box3& bounds) {
  Vec3 shift = Vec3::Zero();
  for (int axis = 0; axis < 3 && !bounds.isEmpty(); ++axis) {
    const float low = bounds.min()[axis];
    const float high = bounds.max()[axis];
    if ((low > 0 && high <= 2 * low) || (high < 0 && low >= 2 * high)) {
      shift[axis] = low + (high - low) / 2;
    }
  }
  return shift.allFinite() ? shift : Vec3::Zero();
}

void attach(RTCScene scene, RTCGeometry geometry, std::size_t part) {
  rtcSetGeometryMask(geometry, ~0U);  // The default differs between Embree 3 and 4.
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, static_cast<unsigned>(part));
  rtcReleaseGeometry(geometry);
}

}  // namespace

// The device gets no `threads=` setting, because that throttles TBB for the whole process.
Scene::Scene(Snapshot snapshot, const SceneOptions& options)
    : parts_{{std::move(snapshot)}},
      filter_(options.filter),
      shift_(exact_shift(parts_[0].snapshot.bounds())),
      positions_(parts_[0].snapshot.positions()),
      device_(rtcNewDevice(nullptr), rtcReleaseDevice),
      scene_(new_scene()) {
  has_wide_packets_ =
      rtcGetDeviceProperty(device_.get(), RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
  if (!shift_.isZero(0) || options.follows_edits) {
    shifted_.resize(positions_.size());
    parallel_for(shifted_.size(), [&](std::uint32_t i) { shifted_[i] = positions_[i] - shift_; });
    positions_ = shifted_;
  }
  parts_[0].transform = Eigen::Translation3f(-shift_);
  for (const Instance& other : options.others) {
    if (!other.transform.matrix().allFinite() || !other.transform.inverse().matrix().allFinite())
      fail(ErrorCode::invalid_argument, "an instance's transform must be finite and not flat");
    parts_.push_back({other.snapshot, Eigen::Translation3f(-shift_) * other.transform});
  }
  options.follows_edits ? add_slices() : add_triangles(handle(), 0, positions_);
  add_instances(options.progress);
  commit(handle(), options.progress);
}

std::array<Vec3, 3> Scene::corners(std::size_t triangle, std::size_t part) const {
  const std::uint32_t* indices = &snapshot(part).indices()[3 * triangle];
  if (part == 0) return {positions_[indices[0]], positions_[indices[1]], positions_[indices[2]]};
  const auto own = Packed::of(snapshot(part)).streams.views[0].as<Vec3>();
  const Affine3& place = parts_[part].transform;
  return {place * own[indices[0]], place * own[indices[1]], place * own[indices[2]]};
}

bool Scene::is_left_out(std::size_t triangle, std::size_t part) const {
  const Packed& packed = Packed::of(snapshot(part));
  return filter_ && !filter_->meets(packed.settings.filter(packed.triangles.primitives[triangle]));
}

Scene::Handle Scene::new_scene() const {
  if (!device_) throw_if_failed();
  Handle scene(rtcNewScene(device_.get()), rtcReleaseScene);
  throw_if_failed();
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST | embree::allows_filter);
  return scene;
}

void Scene::add_triangles(RTCScene scene, std::size_t part, std::span<const Vec3> positions) {
  std::span<const std::uint32_t> indices = snapshot(part).indices();
  if (indices.empty()) return;
  if (filter_) {
    // Embree passes over a triangle whose indices are out of range, and the others keep their
    // numbers.
    Array<std::uint32_t>& kept = own_indices_.emplace_back(indices.size());
    parallel_for(indices.size() / 3, [&](std::size_t triangle) {
      const bool is_out = is_left_out(triangle, part);
      for (std::size_t i = 3 * triangle; i < 3 * triangle + 3; ++i)
        kept[i] = is_out ? no_slot : indices[i];
    });
    indices = kept;
  }
  attach_triangles(scene, positions, indices, 0, RTC_BUILD_QUALITY_MEDIUM);
}

void Scene::attach_triangles(RTCScene scene, std::span<const Vec3> positions,
                             std::span<const std::uint32_t> indices, std::size_t number,
                             RTCBuildQuality quality) {
  RTCGeometry mesh = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  throw_if_failed();
  rtcSetGeometryBuildQuality(mesh, quality);
  rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, positions.data(),
                             0, sizeof(Vec3), positions.size());
  rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices.data(), 0,
                             3 * sizeof(std::uint32_t), indices.size() / 3);
  attach(scene, mesh, number);
}

void Scene::add_instances(const Progress& progress) {
  std::map<const Packed*, Handle> built;
  for (std::size_t part = 1; part < parts_.size(); ++part) {
    if (snapshot(part).triangle_count() == 0) continue;
    const auto [shared, is_new] =
        built.try_emplace(&Packed::of(snapshot(part)), nullptr, rtcReleaseScene);
    if (is_new) {
      shared->second = new_scene();
      add_triangles(shared->second.get(), part, snapshot(part).positions());
      commit(shared->second.get(), progress);
    }
    RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
    throw_if_failed();
    rtcSetGeometryInstancedScene(instance, shared->second.get());
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR,
                            parts_[part].transform.data());
    attach(handle(), instance, part);
  }
}

void Scene::commit(RTCScene scene, const Progress& progress) const {
  Watch watch(progress);
  rtcSetSceneProgressMonitorFunction(
      scene, [](void* own, double) { return static_cast<Watch*>(own)->goes_on(); }, &watch);
  rtcCommitScene(scene);
  rtcSetSceneProgressMonitorFunction(scene, nullptr, nullptr);
  watch.throw_if_stopped();
  throw_if_failed();
}

void Scene::throw_if_failed() const {
  const RTCError error = rtcGetDeviceError(device_.get());
  if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (error != RTC_ERROR_NONE) {
    fail(ErrorCode::internal, "Embree failed with error {}", static_cast<int>(error));
  }
}

}  // namespace kiln::impl
