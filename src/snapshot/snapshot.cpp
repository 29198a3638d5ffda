#include <kiln/snapshot/snapshot.hpp>

#include "base/fail.hpp"
#include "snapshot/packed.hpp"

namespace kiln {

using impl::Packed;

namespace impl {

void PackedStreams::resize(std::size_t count) {
  views.resize(count);
  memory.resize(count);
}

std::byte* PackedStreams::prepare(std::size_t i, const Attribute& attribute, std::size_t rows) {
  Memory& own = memory[i];
  resize_for_overwrite(own.bytes, rows * attribute.values.stride());
  own.strings = attribute.strings;
  views[i].info = attribute.info;
  views[i].bytes = own.bytes;
  views[i].strings = {};
  if (attribute.info.type.storage == Storage::string) views[i].strings = own.strings->texts();
  return own.bytes.data();
}

const Packed& Packed::of(const Snapshot& snapshot) {
  static const Packed empty = [] {
    Packed packed;
    packed.streams.resize(1);
    packed.streams.prepare(0, Access::empty().points.at(standard::position), 0);
    return packed;
  }();
  return snapshot.packed_ ? *snapshot.packed_ : empty;
}

}  // namespace impl

namespace {

template <class List>
const auto& entry(const List& array, std::size_t index, std::string_view noun) {
  if (index >= array.size()) {
    impl::fail(ErrorCode::invalid_argument, "there is no {} {} among the Snapshot's {}", noun,
               index, array.size());
  }
  return array[index];
}

}  // namespace

Snapshot::Snapshot() = default;
Snapshot::Snapshot(std::shared_ptr<const Packed> packed) : packed_(std::move(packed)) {}

std::size_t Snapshot::vertex_count() const {
  return Packed::of(*this).points.size();
}
std::size_t Snapshot::triangle_count() const {
  return indices().size() / 3;
}

std::span<const std::uint32_t> Snapshot::indices() const {
  return Packed::of(*this).triangles.indices;
}
std::span<const DrawRange> Snapshot::ranges() const {
  return Packed::of(*this).triangles.ranges;
}
std::span<const std::uint32_t> Snapshot::line_indices() const {
  return Packed::of(*this).lines.indices;
}
std::span<const DrawRange> Snapshot::line_ranges() const {
  return Packed::of(*this).lines.ranges;
}

std::span<const Stream> Snapshot::streams() const {
  return Packed::of(*this).streams.views;
}

const Stream* Snapshot::find_stream(std::string_view name) const {
  for (const Stream& each : streams()) {
    if (each.info.name == name) return &each;
  }
  return nullptr;
}

const Stream& Snapshot::stream(std::string_view name) const {
  const Stream* found = find_stream(name);
  if (!found) impl::fail(ErrorCode::not_found, "the attribute '{}' was not compiled", name);
  return *found;
}

std::span<const Stream> Snapshot::detail_attributes() const {
  return Packed::of(*this).detail_attributes.views;
}
const MaterialTable& Snapshot::materials() const {
  return *Packed::of(*this).materials;
}
const Box3& Snapshot::bounds() const {
  return Packed::of(*this).bounds;
}

std::span<const Snapshot> Snapshot::parts() const {
  return Packed::of(*this).parts;
}

std::span<const Placement> Snapshot::placements() const {
  return Packed::of(*this).placements;
}

std::vector<PointId> Snapshot::path_of(std::size_t placement) const {
  const Packed& packed = Packed::of(*this);
  std::vector<PointId> path;
  for (std::uint32_t step = entry(packed.last_steps, placement, "placement"); step != no_slot;
       step = packed.path_steps[step].outer)
    path.insert(path.begin(), packed.path_steps[step].point);
  return path;
}

PrimitiveId Snapshot::primitive_of_triangle(std::size_t triangle) const {
  const Packed& packed = Packed::of(*this);
  return packed.primitive_id(entry(packed.triangles.primitives, triangle, "triangle"));
}

std::array<VertexId, 3> Snapshot::vertices_of_triangle(std::size_t triangle) const {
  const Packed& packed = Packed::of(*this);
  const Triangle& slots = entry(packed.triangle_vertices, triangle, "triangle");
  const std::uint32_t stamp = packed.stamps[packed.triangles.primitives[triangle]].corners;
  return {{{slots[0], stamp}, {slots[1], stamp}, {slots[2], stamp}}};
}

PrimitiveId Snapshot::primitive_of_segment(std::size_t segment) const {
  const Packed& packed = Packed::of(*this);
  return packed.primitive_id(entry(packed.lines.primitives, segment, "segment"));
}

PointId Snapshot::point_of(std::size_t render_vertex) const {
  return entry(Packed::of(*this).points, render_vertex, "render vertex");
}

VertexId Snapshot::vertex_of(std::size_t render_vertex) const {
  return entry(Packed::of(*this).vertices, render_vertex, "render vertex");
}

}  // namespace kiln
