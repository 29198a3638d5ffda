#include "ray/mesh_tree.hpp"

#include <new>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "cards/render_state.hpp"
#include "snapshot/looks.hpp"

namespace kiln::impl {
namespace {

void throw_for(RTCError error) {
  if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (error != RTC_ERROR_NONE)
    fail(ErrorCode::internal, "Embree failed with error {}", static_cast<int>(error));
}

void pass_through_holes(const RTCFilterFunctionNArguments* arguments) {
  const MeshTree& mesh = *static_cast<const MeshTree*>(arguments->geometryUserPtr);
  for (unsigned ray = 0; ray < arguments->N; ++ray) {
    if (arguments->valid[ray] == 0) continue;
    const unsigned triangle = RTCHitN_primID(arguments->hit, arguments->N, ray);

    const float u = RTCHitN_u(arguments->hit, arguments->N, ray);
    const float v = RTCHitN_v(arguments->hit, arguments->N, ray);
    if (!mesh.has_surface_at(triangle, {1 - u - v, u, v})) arguments->valid[ray] = 0;
  }
}

}  // namespace

// The device gets no `threads=` setting, because that throttles TBB for the whole process.
Device::Device() {
  if (RTCDevice made = rtcNewDevice(nullptr)) device_.reset(made, rtcReleaseDevice);
  throw_if_failed();
}

bool Device::has_wide_packets() const {
  return rtcGetDeviceProperty(device_.get(), RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
}

Device::SceneHandle Device::new_scene() const {
  SceneHandle scene(rtcNewScene(device_.get()), rtcReleaseScene);
  throw_if_failed();
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST | embree::allows_filter);
  return scene;
}

RTCGeometry Device::new_triangles(std::span<const Vec3> positions,
                                  std::span<const std::uint32_t> indices,
                                  RTCBuildQuality quality) const {
  RTCGeometry mesh = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  throw_if_failed();
  rtcSetGeometryBuildQuality(mesh, quality);
  rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, positions.data(),
                             0, sizeof(Vec3), positions.size());
  rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices.data(), 0,
                             3 * sizeof(std::uint32_t), indices.size() / 3);
  return mesh;
}

RTCGeometry Device::new_instance(RTCScene of, const Affine3& transform) const {
  RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
  if (!instance) throw_if_failed();
  rtcSetGeometryInstancedScene(instance, of);
  rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, transform.data());
  return instance;
}

void Device::attach(RTCScene scene, RTCGeometry geometry, std::size_t number) {
  rtcSetGeometryMask(geometry, ~0U);  // The default differs between Embree 3 and 4.
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, static_cast<unsigned>(number));
  rtcReleaseGeometry(geometry);
}

void Device::commit(RTCScene scene, const Progress& progress) const {
  Watch watch(progress);
  rtcSetSceneProgressMonitorFunction(
      scene, [](void* own, double) { return static_cast<Watch*>(own)->goes_on(); }, &watch);
  rtcCommitScene(scene);
  rtcSetSceneProgressMonitorFunction(scene, nullptr, nullptr);
  const RTCError error = rtcGetDeviceError(device_.get());  // Reading it clears it for other users.
  watch.throw_if_stopped();
  throw_for(error);
}

void Device::throw_if_failed() const {
  throw_for(rtcGetDeviceError(device_.get()));
}

// Subtracting a float from one within a factor of two of it is exact (Sterbenz's lemma).
Vec3 exact_shift(const Box3& bounds) {
  Vec3 shift = Vec3::Zero();
  for (int axis = 0; axis < 3 && !bounds.isEmpty(); ++axis) {
    const float low = bounds.min()[axis];
    const float high = bounds.max()[axis];
    if ((low > 0 && high <= 2 * low) || (high < 0 && low >= 2 * high))
      shift[axis] = low + (high - low) / 2;
  }
  return shift.allFinite() ? shift : Vec3::Zero();
}

bool stays_exact(const Vec3& shift, const Box3& bounds) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::minmax({shift[axis] / 2, shift[axis] * 2});
    if (shift[axis] != 0 && !(bounds.min()[axis] >= low && bounds.max()[axis] <= high))
      return false;
  }
  return true;
}

MeshTree::MeshTree(Snapshot source, const Vec3& moved_by, bool is_mutable)
    : snapshot(std::move(source)), positions(snapshot.positions()) {
  shift = moved_by;
  if (shift.isZero(0) && !is_mutable) return;
  shifted.resize(positions.size());
  parallel_for(shifted.size(), [&](std::uint32_t i) { shifted[i] = positions[i] - shift; });
  positions = shifted;
}

void MeshTree::attach(const Device& device, RTCScene scene, const std::optional<Filter>& filter,
                      bool cuts_out) {
  const Packed& packed = Packed::of(snapshot);
  std::span<const std::uint32_t> indices = snapshot.indices();
  if (indices.empty()) return;
  if (filter) {
    // Embree passes over a triangle whose indices are out of range, and the others keep their
    // numbers.
    own_indices.resize(indices.size());
    parallel_for(indices.size() / 3, [&](std::size_t triangle) {
      const bool is_out =
          !filter->meets(packed.settings.filter(packed.triangles.primitives[triangle]));
      for (std::size_t i = 3 * triangle; i < 3 * triangle + 3; ++i)
        own_indices[i] = is_out ? no_slot : indices[i];
    });
    indices = own_indices;
  }
  if (cuts_out) cut_out_levels = impl::cut_out_levels(packed);
  RTCGeometry mesh = device.new_triangles(positions, indices, RTC_BUILD_QUALITY_MEDIUM);
  if (!cut_out_levels.empty()) {
    rtcSetGeometryUserData(mesh, this);
    rtcSetGeometryIntersectFilterFunction(mesh, pass_through_holes);
    rtcSetGeometryOccludedFilterFunction(mesh, pass_through_holes);
  }
  Device::attach(scene, mesh, 0);
}

bool MeshTree::has_surface_at(std::size_t triangle, const Vec3& weights) const {
  if (cut_out_levels.empty() || cut_out_levels[triangle] == 0) return true;
  return alpha_at(Packed::of(snapshot), triangle, weights) >= cut_out_levels[triangle];
}

}  // namespace kiln::impl
