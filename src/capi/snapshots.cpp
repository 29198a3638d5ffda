// Compiling, and the queries on what was compiled.

#include "capi/snapshots.hpp"

#include <kiln/cards/sorter.hpp>
#include <kiln/collide/broad_phase.hpp>
#include <kiln/collide/mesh_collider.hpp>
#include <kiln/ray/raycaster.hpp>
#include <kiln/snapshot/buffers.hpp>
#include <kiln/snapshot/compile.hpp>

#include "base/text.hpp"

namespace kiln::impl {
namespace {

struct SnapshotObject : Object {
  static constexpr const char* kind = "a Snapshot";
  explicit SnapshotObject(CompileOptions options) : compiler(std::move(options)) {}

  void update(kiln_handle detail) {
    snapshot = compiler.compile(Locked<DetailObject>(detail)->detail);
    collider.reset();
  }

  Compiler compiler;
  Snapshot snapshot;
  CardSorter sorter;
  std::optional<Raycaster> raycaster;  // It may be of an earlier Snapshot.
  std::optional<MeshCollider> collider;
};

Convention convention_from(std::int32_t number) {
  const std::array all{Convention(), Convention::unity(), Convention::unreal(),
                       Convention::godot()};
  return all.at(enum_of(number, KILN_CONVENTION_GODOT, "convention"));
}

kiln_interval range_of(std::size_t first, std::size_t count) {
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count)};
}

kiln_hit hit_for_c(const std::optional<Hit>& hit) {
  kiln_hit result{KILN_NONE};
  if (!hit) return result;
  result.primitive = hit->primitive.slot;
  result.distance = hit->distance;
  for (int i = 0; i < 3; ++i) {
    result.vertices[i] = hit->vertices[i].slot;
    result.weights[i] = hit->weights[i];
    result.position[i] = hit->position[i];
    result.normal[i] = hit->normal[i];
  }
  return result;
}

std::vector<std::optional<Hit>> first_hits(kiln_handle snapshot, std::span<const kiln_ray> rays) {
  const std::vector<Ray> queries = rays_from(rays);
  const Locked<SnapshotObject> object(snapshot);
  if (!object->raycaster) object->raycaster.emplace(object->snapshot, Caller::current().progress);
  object->raycaster->update(object->snapshot, Caller::current().progress);
  return object->raycaster->first_hit(queries);
}

PlacedMesh placed_mesh(kiln_handle snapshot, const float* transform) {
  const Locked<SnapshotObject> object(snapshot);
  if (!object->collider) object->collider.emplace(object->snapshot);
  return {*object->collider, transform ? Affine3(Eigen::Matrix4f(transform)) : Affine3::Identity()};
}

}  // namespace

CompileOptions compile_options_from(const char* const* attributes, std::size_t count) {
  CompileOptions options;
  if (attributes) options.attributes.emplace();
  for (const char* name : array_of(attributes, count, "attributes"))
    options.attributes->emplace_back(not_null(name, "an attribute's name"));
  return options;
}

Camera camera_from(const kiln_camera& camera) {
  Camera result{Vec3(camera.eye), Vec3(camera.target), Vec3(camera.up)};
  if (camera.ortho_height > 0) {
    result.ortho_height = camera.ortho_height;
  } else {
    result.fov_degrees = camera.fov_degrees;
  }
  return result;
}

std::vector<Ray> rays_from(std::span<const kiln_ray> rays) {
  std::vector<Ray> result;
  for (const kiln_ray& ray : rays) {
    require(ray.max_distance > 0, "a ray's max_distance", "above 0", ray.max_distance);
    result.push_back({Vec3(ray.origin), Vec3(ray.direction), 0, ray.max_distance});
  }
  return result;
}

void return_hits(std::span<const std::optional<Hit>> found, kiln_hit* hits,
                 std::uint32_t* placements) {
  std::ranges::transform(found, hits, hit_for_c);
  if (!placements) return;
  std::ranges::transform(found, placements, [](const std::optional<Hit>& hit) {
    return hit ? static_cast<std::uint32_t>(hit->placement.value_or(KILN_NONE)) : KILN_NONE;
  });
}

kiln_handle adopt(const Snapshot& snapshot) {
  const auto object = std::make_shared<SnapshotObject>(CompileOptions());
  object->snapshot = snapshot;
  return add_object(object);
}

extern "C" {

KILN_C_API kiln_status kiln_snapshot_create(kiln_handle detail, const char* const* attributes,
                                            size_t attribute_count, kiln_handle* snapshot) {
  return guarded([&] {
    not_null(snapshot, "snapshot");
    const auto object =
        std::make_shared<SnapshotObject>(compile_options_from(attributes, attribute_count));
    object->update(detail);
    *snapshot = add_object(object);
  });
}

KILN_C_API kiln_status kiln_snapshot_update(kiln_handle snapshot, kiln_handle detail) {
  return guarded([&] {
    if (snapshot == detail)
      fail(ErrorCode::invalid_argument, "one handle cannot be both the Snapshot and the Detail");
    Locked<SnapshotObject>(snapshot)->update(detail);
  });
}

KILN_C_API kiln_status kiln_snapshot_counts(kiln_handle snapshot, size_t* vertices,
                                            size_t* indices) {
  return guarded([&] {
    const Snapshot own = Locked<SnapshotObject>(snapshot)->snapshot;
    not_null(indices, "indices");
    *not_null(vertices, "vertices") = own.vertex_count();
    *indices = own.indices().size();
  });
}

KILN_C_API kiln_status kiln_snapshot_bounds(kiln_handle snapshot, float* box) {
  return guarded([&] {
    const Box3 bounds = Locked<SnapshotObject>(snapshot)->snapshot.bounds();
    std::copy_n(bounds.min().data(), 3, not_null(box, "box"));
    std::copy_n(bounds.max().data(), 3, box + 3);
  });
}

KILN_C_API kiln_status kiln_snapshot_draw_ranges(kiln_handle snapshot, kiln_interval* ranges,
                                                 size_t capacity, size_t* count) {
  return guarded([&] {
    const Snapshot own = Locked<SnapshotObject>(snapshot)->snapshot;
    return_list(own.ranges(), ranges, capacity, count, [](const DrawRange& range) {
      return range_of(range.first_index, range.index_count);
    });
    std::string names;
    for (const DrawRange& range : own.ranges()) names += printable(range.material) + '\n';
    Caller::current().reply(std::move(names));
  });
}

KILN_C_API kiln_status kiln_snapshot_changes(kiln_handle snapshot, const char* attribute,
                                             kiln_interval* ranges, size_t capacity,
                                             size_t* count) {
  return guarded([&] {
    const Locked<SnapshotObject> object(snapshot);
    const Changes& changes = object->compiler.changes();
    const Stream* stream = attribute ? object->snapshot.find_stream(attribute) : nullptr;
    if (attribute && !stream)
      fail(ErrorCode::not_found, "the attribute '{}' was not compiled", excerpt(attribute));
    if (changes.streams.empty()) stream = nullptr;  // A part never changes.
    return_list(
        stream ? changes.streams.at(stream - object->snapshot.streams().data()) : changes.indices,
        ranges, capacity, count,
        [](const Interval& each) { return range_of(each.first, each.count); });
  });
}

KILN_C_API kiln_status kiln_snapshot_write_vertices(kiln_handle snapshot, kiln_interval vertices,
                                                    const kiln_field* fields, size_t field_count,
                                                    size_t stride, int32_t convention, void* out,
                                                    size_t out_bytes) {
  return guarded([&] {
    VertexLayout layout{{}, stride, convention_from(convention)};
    for (const kiln_field& field : array_of(fields, field_count, "fields")) {
      layout.fields.push_back({not_null(field.attribute, "a field's attribute"),
                               enum_of(field.format, NumberFormat::int32, "format"), field.size,
                               field.offset});
    }
    write_vertices(Locked<SnapshotObject>(snapshot)->snapshot,
                   Interval{vertices.first, vertices.count}, layout,
                   array_of(static_cast<std::byte*>(out), out_bytes, "out"));
  });
}

KILN_C_API kiln_status kiln_snapshot_write_indices(kiln_handle snapshot, kiln_interval indices,
                                                   size_t index_bytes, int32_t convention,
                                                   void* out, size_t out_bytes) {
  return guarded([&] {
    const Snapshot own = Locked<SnapshotObject>(snapshot)->snapshot;
    require(index_bytes == 2 || index_bytes == 4, "index_bytes", "2 or 4", index_bytes);
    if (indices.first % 3 != 0 || std::size_t{indices.first} + indices.count > own.indices().size())
      fail(ErrorCode::invalid_argument,
           "{} indices from {} are not whole triangles among the Snapshot's {}", indices.count,
           indices.first, own.indices().size());
    const auto write = [&](auto* first) {
      write_indices(own.indices().subspan(indices.first, indices.count),
                    convention_from(convention), array_of(first, out_bytes / index_bytes, "out"));
    };
    index_bytes == 2 ? write(static_cast<std::uint16_t*>(out))
                     : write(static_cast<std::uint32_t*>(out));
  });
}

KILN_C_API kiln_status kiln_snapshot_placements(kiln_handle snapshot, kiln_placement* placements,
                                                size_t capacity, size_t* count) {
  return guarded([&] {
    const Snapshot own = Locked<SnapshotObject>(snapshot)->snapshot;
    return_list(own.placements(), placements, capacity, count, [](const Placement& each) {
      kiln_placement result{.part = each.part};
      std::copy_n(each.transform.data(), 16, result.transform);
      std::copy_n(each.tint.data(), 3, result.tint);
      return result;
    });
  });
}

KILN_C_API kiln_status kiln_snapshot_part(kiln_handle snapshot, size_t index, kiln_handle* part) {
  return guarded([&] {
    not_null(part, "part");
    const Snapshot own = Locked<SnapshotObject>(snapshot)->snapshot;
    if (index >= own.parts().size())
      fail(ErrorCode::not_found, "there is no part {} among the Snapshot's {}", index,
           own.parts().size());
    *part = adopt(own.parts()[index]);
  });
}

KILN_C_API kiln_status kiln_snapshot_path(kiln_handle snapshot, size_t placement, uint32_t* points,
                                          size_t capacity, size_t* count) {
  return guarded([&] {
    return_list(Locked<SnapshotObject>(snapshot)->snapshot.path_of(placement), points, capacity,
                count, [](PointId point) { return point.slot; });
  });
}

KILN_C_API kiln_status kiln_snapshot_first_hit(kiln_handle snapshot, const kiln_ray* rays,
                                               size_t count, kiln_hit* hits) {
  return guarded([&] {
    array_of(hits, count, "hits");
    return_hits(first_hits(snapshot, array_of(rays, count, "rays")), hits, nullptr);
  });
}

KILN_C_API kiln_status kiln_snapshot_first_placed_hit(kiln_handle snapshot, const kiln_ray* rays,
                                                      size_t count, kiln_hit* hits,
                                                      uint32_t* placements) {
  return guarded([&] {
    array_of(hits, count, "hits");
    array_of(placements, count, "placements");
    return_hits(first_hits(snapshot, array_of(rays, count, "rays")), hits, placements);
  });
}

KILN_C_API kiln_status kiln_snapshot_sort_cards(kiln_handle snapshot, const kiln_camera* camera,
                                                uint32_t* indices, size_t capacity, size_t* count) {
  return guarded([&] {
    const SortCardsOptions options{.camera = camera_from(*not_null(camera, "camera")),
                                   .split = false,
                                   .progress = Caller::current().progress};
    const Locked<SnapshotObject> object(snapshot);
    return_list(object->sorter.sort(object->snapshot, options).indices, indices, capacity, count,
                std::identity());
  });
}

KILN_C_API kiln_status kiln_snapshot_collide(kiln_handle a, const float* a_transform, kiln_handle b,
                                             const float* b_transform, int32_t* collides,
                                             kiln_pair* pairs, size_t capacity, size_t* count) {
  return guarded([&] {
    auto touching = touching_primitives(placed_mesh(a, a_transform), placed_mesh(b, b_transform),
                                        Caller::current().progress);
    not_null(collides, "collides");
    const bool is_touching = touching.has_value();
    return_list(touching ? *touching : touching.emplace(), pairs, capacity, count,
                [](const auto& pair) {
                  return kiln_pair{pair.first.slot, pair.second.slot};
                });
    *collides = is_touching ? 1 : 0;
  });
}

KILN_C_API kiln_status kiln_collide_boxes(const float* boxes, size_t box_count, kiln_pair* pairs,
                                          size_t capacity, size_t* count) {
  return guarded([&] {
    array_of(boxes, box_count, "boxes");
    BroadPhase3 world;
    for (std::size_t i = 0; i < box_count; ++i)
      world.insert({Vec3(boxes + 6 * i), Vec3(boxes + 6 * i + 3)});
    return_list(world.step().all, pairs, capacity, count, [](const BodyPair& pair) {
      return kiln_pair{pair.a.slot, pair.b.slot};
    });
  });
}

}  // extern "C"
}  // namespace kiln::impl
