// Live meshes, and picking on them.

#include <kiln/ray/live_mesh.hpp>
#include <kiln/ray/pick.hpp>

#include "capi/snapshots.hpp"

namespace kiln::impl {
namespace {

struct LiveObject : Object {
  static constexpr const char* kind = "a live mesh";
  explicit LiveObject(LiveMesh given) : live(std::move(given)) {}

  LiveMesh live;
};

/// Always in this order, so that two calls cannot each wait for the other.
struct LockedPair {
  LockedPair(kiln_handle live_handle, kiln_handle detail_handle)
      : shown(live_handle), edited(detail_handle) {}

  const Raycaster& raycaster() const { return shown->live.raycaster(); }

  Locked<LiveObject> shown;
  Locked<DetailObject> edited;
};

Viewport viewport_from(const kiln_viewport* viewport) {
  not_null(viewport, "viewport");
  return {camera_from(viewport->camera), viewport->width, viewport->height};
}

Vec2 pixel_from(const float* pixel) {
  Vec2 result(not_null(pixel, "pixel"));
  require_finite(result, "a pixel");
  return result;
}

}  // namespace

extern "C" {

KILN_C_API kiln_status kiln_live_create(kiln_handle detail, const char* const* attributes,
                                        size_t attribute_count, size_t chunk_size,
                                        kiln_handle* live) {
  return guarded([&] {
    not_null(live, "live");
    LiveMeshOptions options{compile_options_from(attributes, attribute_count).attributes};
    if (chunk_size > 0) options.chunk_size = chunk_size;
    *live = add_object(
        std::make_shared<LiveObject>(LiveMesh(Locked<DetailObject>(detail)->detail, options)));
  });
}

KILN_C_API kiln_status kiln_live_update(kiln_handle live, kiln_handle detail) {
  return guarded([&] {
    const LockedPair both(live, detail);
    both.shown->live.update(both.edited->detail);
  });
}

KILN_C_API kiln_status kiln_live_chunk_count(kiln_handle live, size_t* chunks) {
  return guarded(
      [&] { *not_null(chunks, "chunks") = Locked<LiveObject>(live)->live.chunks().size(); });
}

KILN_C_API kiln_status kiln_live_changed_chunks(kiln_handle live, uint32_t* chunks, size_t capacity,
                                                size_t* count) {
  return guarded([&] {
    const Locked<LiveObject> object(live);
    return_list(object->live.changed_chunks(), chunks, capacity, count,
                [](std::size_t chunk) { return static_cast<std::uint32_t>(chunk); });
  });
}

KILN_C_API kiln_status kiln_live_chunk(kiln_handle live, size_t index, kiln_handle* snapshot) {
  return guarded([&] {
    not_null(snapshot, "snapshot");
    const Locked<LiveObject> object(live);
    const std::span<const Snapshot> chunks = object->live.chunks();
    if (index >= chunks.size())
      fail(ErrorCode::not_found, "there is no chunk {} among the live mesh's {}", index,
           chunks.size());
    *snapshot = adopt(chunks[index]);
  });
}

KILN_C_API kiln_status kiln_live_instances(kiln_handle live, int32_t* have_changed,
                                           kiln_handle* snapshot) {
  return guarded([&] {
    const Locked<LiveObject> object(live);
    if (snapshot) *snapshot = adopt(object->live.instances());
    if (have_changed) *have_changed = object->live.have_instances_changed() ? 1 : 0;
  });
}

KILN_C_API kiln_status kiln_live_first_hit(kiln_handle live, const kiln_ray* rays, size_t count,
                                           kiln_hit* hits, uint32_t* placements) {
  return guarded([&] {
    array_of(hits, count, "hits");
    const std::vector<Ray> queries = rays_from(array_of(rays, count, "rays"));
    return_hits(Locked<LiveObject>(live)->live.raycaster().first_hit(queries), hits, placements);
  });
}

KILN_C_API kiln_status kiln_viewport_ray(const kiln_viewport* viewport, const float* pixel,
                                         kiln_ray* ray) {
  return guarded([&] {
    not_null(ray, "ray");
    const Ray found = ray_through(viewport_from(viewport), pixel_from(pixel));
    std::copy_n(found.origin.data(), 3, ray->origin);
    std::copy_n(found.direction.data(), 3, ray->direction);
    ray->max_distance = found.max_distance;
  });
}

KILN_C_API kiln_status kiln_viewport_pixel(const kiln_viewport* viewport, const float* position,
                                           float* pixel) {
  return guarded([&] {
    not_null(pixel, "pixel");
    const std::optional<Vec2> found =
        pixel_of(viewport_from(viewport), Vec3(not_null(position, "position")));
    if (!found) fail(ErrorCode::not_found, "the position is behind the camera");
    std::copy_n(found->data(), 2, pixel);
  });
}

KILN_C_API kiln_status kiln_pick_point(kiln_handle detail, kiln_handle live,
                                       const kiln_viewport* viewport, const float* pixel,
                                       float radius, int32_t include_hidden, uint32_t* point) {
  return guarded([&] {
    not_null(point, "point");
    const LockedPair both(live, detail);
    const std::optional<PointId> found =
        pick_point(both.edited->detail, both.raycaster(), viewport_from(viewport),
                   pixel_from(pixel), {radius, include_hidden != 0});
    *point = found ? found->slot : KILN_NONE;
  });
}

KILN_C_API kiln_status kiln_pick_edge(kiln_handle detail, kiln_handle live,
                                      const kiln_viewport* viewport, const float* pixel,
                                      float radius, int32_t include_hidden, uint32_t* edge,
                                      float* t) {
  return guarded([&] {
    not_null(edge, "edge");
    const LockedPair both(live, detail);
    const std::optional<EdgePick> found =
        pick_edge(both.edited->detail, both.raycaster(), viewport_from(viewport), pixel_from(pixel),
                  {radius, include_hidden != 0});
    *edge = found ? found->edge.slot : KILN_NONE;
    if (t) *t = found ? found->t : 0;
  });
}

KILN_C_API kiln_status kiln_lasso(kiln_handle detail, kiln_handle live,
                                  const kiln_viewport* viewport, int32_t domain,
                                  const float* pixels, size_t pixel_count, int32_t include_hidden,
                                  uint32_t* elements, size_t capacity, size_t* count) {
  return guarded([&] {
    require(domain == KILN_POINT || domain == KILN_PRIMITIVE, "a lasso's domain",
            "KILN_POINT or KILN_PRIMITIVE", domain);
    array_of(pixels, pixel_count, "pixels");
    std::vector<Vec2> lasso(pixel_count);
    for (std::size_t i = 0; i < pixel_count; ++i) lasso[i] = Vec2(pixels + 2 * i);
    const LockedPair both(live, detail);
    const auto give = [&](const auto& find) {
      return_list(find(both.edited->detail, both.raycaster(), viewport_from(viewport), lasso,
                       PickOptions{.include_hidden = include_hidden != 0}),
                  elements, capacity, count, [](const auto& id) { return id.slot; });
    };
    domain == KILN_POINT ? give(lasso_points) : give(lasso_primitives);
  });
}

}  // extern "C"
}  // namespace kiln::impl
