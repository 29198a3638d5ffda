#include "ray/scene.hpp"

#include <algorithm>
#include <array>
#include <new>

#include "base/fail.hpp"
#include "base/parallel.hpp"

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

template <class Packet, std::size_t Width>
std::size_t count_in_packets(RTCScene scene, const Vec3& origin, const Directions& directions,
                             float distance) {
  Packet rays{};
  std::fill_n(rays.org_x, Width, origin.x());
  std::fill_n(rays.org_y, Width, origin.y());
  std::fill_n(rays.org_z, Width, origin.z());
  std::fill_n(rays.mask, Width, ~0U);
  alignas(64) std::array<int, Width> valid;
  valid.fill(-1);

  std::size_t occluded = 0;
  const auto trace = [&](std::size_t first, auto count) {
    std::copy_n(&directions.x[first], count, rays.dir_x);
    std::copy_n(&directions.y[first], count, rays.dir_y);
    std::copy_n(&directions.z[first], count, rays.dir_z);
    std::fill_n(rays.tfar, Width, distance);
    embree::occluded(scene, valid.data(), rays);
    occluded += std::count_if(rays.tfar, rays.tfar + count, [](float far) { return far < 0; });
  };
  const std::size_t rest = directions.x.size() % Width;
  const std::size_t whole = directions.x.size() - rest;
  for (std::size_t first = 0; first < whole; first += Width) trace(first, Width);
  if (rest > 0) {
    std::fill(valid.begin() + rest, valid.end(), 0);
    trace(whole, rest);
  }
  return occluded;
}

}  // namespace

// The device gets no `threads=` setting, because that throttles TBB for the whole process.
Scene::Scene(Snapshot snapshot, bool may_filter, const Progress& progress)
    : snapshot_(std::move(snapshot)),
      shift_(exact_shift(snapshot_.bounds())),
      positions_(snapshot_.positions()),
      device_(rtcNewDevice(nullptr), rtcReleaseDevice),
      scene_(nullptr, rtcReleaseScene) {
  if (!device_) throw_if_failed();
  has_wide_packets_ =
      rtcGetDeviceProperty(device_.get(), RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
  if (!shift_.isZero(0)) {
    shifted_.resize(positions_.size());
    parallel_for(shifted_.size(), [&](std::uint32_t i) { shifted_[i] = positions_[i] - shift_; });
    positions_ = shifted_;
  }

  scene_.reset(rtcNewScene(device_.get()));
  throw_if_failed();
  rtcSetSceneFlags(
      handle(), may_filter ? RTC_SCENE_FLAG_ROBUST | embree::allows_filter : RTC_SCENE_FLAG_ROBUST);
  if (snapshot_.triangle_count() > 0) {
    RTCGeometry mesh = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    throw_if_failed();
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               positions_.data(), 0, sizeof(Vec3), positions_.size());
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               snapshot_.indices().data(), 0, 3 * sizeof(std::uint32_t),
                               snapshot_.triangle_count());
    rtcSetGeometryMask(mesh, ~0U);  // The default differs between Embree 3 and 4.
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(handle(), mesh);
    rtcReleaseGeometry(mesh);
  }
  Watch watch(progress);
  rtcSetSceneProgressMonitorFunction(
      handle(), [](void* own, double) { return static_cast<Watch*>(own)->goes_on(); }, &watch);
  rtcCommitScene(handle());
  rtcSetSceneProgressMonitorFunction(handle(), nullptr, nullptr);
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

std::size_t Scene::count_occluded(const Vec3& origin, const Directions& directions,
                                  float distance) const {
  return has_wide_packets_ ? count_in_packets<RTCRay16, 16>(handle(), origin, directions, distance)
                           : count_in_packets<RTCRay8, 8>(handle(), origin, directions, distance);
}

}  // namespace kiln::impl
