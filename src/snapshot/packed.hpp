#pragma once

#include <memory>
#include <vector>

#include <kiln/snapshot/snapshot.hpp>
#include <kiln/snapshot/triangulate_polygon.hpp>

#include "base/array.hpp"
#include "base/shared.hpp"
#include "geo/materials/textures.hpp"
#include "geo/store/store.hpp"
#include "snapshot/settings.hpp"

namespace kiln::impl {

/// The streams of a Snapshot, and the memory that they are views into.
struct PackedStreams {
  struct Memory {
    Array<std::byte> bytes;
    Shared<StringTable> strings;
  };

  void resize(std::size_t count);
  /// Describes stream i as `rows` values of the attribute, and returns where they go.
  std::byte* prepare(std::size_t i, const Attribute& attribute, std::size_t rows);

  std::vector<Stream> views;
  std::vector<Memory> memory;
};

/// Triangles or line segments.
struct PackedShapes {
  Array<std::uint32_t> indices;
  Array<std::uint32_t> primitives;  ///< The slot that each came from.
  std::vector<DrawRange> ranges;
};

/// The streams that say how a surface looks. Each is null if it was not compiled.
struct ShadingStreams {
  const Stream* colour = nullptr;
  const Stream* alpha = nullptr;
  std::array<const Stream*, most_uv_sets> uvs{};
};

/// One instance on the way to a placement.
struct PathStep {
  PointId point;
  std::uint32_t outer;  ///< The step that it is inside, or `no_slot`.
};

/// What a Snapshot is made of.
struct Packed {
  /// Null if the table has no such material.
  const Material* material_named(std::string_view name) const {
    const auto found = materials->find(name);
    return found == materials->end() ? nullptr : &found->second;
  }
  const Material* material_of(std::size_t triangle) const {
    const auto after =
        std::ranges::upper_bound(triangles.ranges, 3 * triangle, {}, &DrawRange::first_index);
    return material_named((after - 1)->material);
  }

  /// For one of the `primitives` of its triangles or lines.
  PrimitiveId primitive_id(std::uint32_t primitive) const {
    return {slots.empty() ? primitive : slots[primitive], stamps[primitive].primitive};
  }

  static Snapshot publish(std::shared_ptr<const Packed> packed) {
    return Snapshot(std::move(packed));
  }
  static const Packed& of(const Snapshot& snapshot);

  PackedStreams streams;
  PackedStreams detail_attributes;
  PackedShapes triangles;
  PackedShapes lines;
  Shared<StringTable> material_names;
  Shared<MaterialTable> materials;
  Settings settings;
  ShadingStreams shading;
  Box3 own_bounds;
  Box3 bounds;  ///< With the placements.

  std::vector<Snapshot> parts;
  std::vector<Placement> placements;
  std::vector<PathStep> path_steps;
  std::vector<std::uint32_t> last_steps;  ///< By placement.

  Array<Triangle> triangle_vertices;  ///< Vertex slots.
  Array<Stamps> stamps;               ///< By primitive slot.
  Array<PointId> points;              ///< By render vertex.
  Array<VertexId> vertices;           ///< By render vertex.
  /// A chunk numbers its primitives from 0, and this has their slots in the Detail. Else it is
  /// empty.
  std::vector<std::uint32_t> slots;
};

/// A Snapshot with no stream but `P`.
Snapshot compile_positions(const Detail& detail);

/// The same for the Detail's own primitives alone.
Snapshot compile_own_positions(Detail detail);

}  // namespace kiln::impl
