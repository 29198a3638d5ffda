// A chunk is copied into a small Store of its own, with only the attributes that a compile reads.
// That goes through the usual stages, and then its handles are turned back into the Detail's.

#include "snapshot/chunks/chunk_compiler.hpp"

#include <bit>

#include "geo/attributes/transfer.hpp"
#include "snapshot/compile_stages.hpp"

namespace kiln::impl {
namespace {

/// For each element of the small Store, its slot in the large one.
struct ChunkSources {
  std::span<const std::uint32_t> of(Domain domain) const {
    if (domain == Domain::point) return points;
    return domain == Domain::vertex ? std::span(vertices) : primitives;
  }

  std::vector<std::uint32_t> points;
  std::vector<std::uint32_t> vertices;
  std::span<const std::uint32_t> primitives;
};

/// Lists the points in order of first use, and writes each vertex's number for its own.
void number_points(const Store& store, ChunkSources& sources, std::uint32_t* vertex_points) {
  // An open hash table of numbers. Runs of slots are the usual case, and this spreads them evenly.
  const int bits = static_cast<int>(std::bit_width(2 * sources.vertices.size()));
  std::vector<std::uint32_t> numbers(std::size_t{1} << bits, no_slot);
  for (const std::uint32_t vertex : sources.vertices) {
    const std::uint32_t point = store.vertex_points[vertex];
    std::size_t place = point * std::uint64_t{0x9E3779B97F4A7C15} >> (64 - bits);
    while (numbers[place] != no_slot && sources.points[numbers[place]] != point)
      place = (place + 1) & (numbers.size() - 1);
    if (numbers[place] == no_slot) {
      numbers[place] = static_cast<std::uint32_t>(sources.points.size());
      sources.points.push_back(point);
    }
    *vertex_points++ = numbers[place];
  }
}

ChunkSources copy_topology(const Store& store, std::span<const std::uint32_t> primitives,
                           Store& chunk) {
  ChunkSources sources{.primitives = primitives};
  if (primitives.empty()) return sources;
  chunk.reserve(chunk.primitives, primitives.size());
  Corners* runs = chunk.corners.edit(0, primitives.size());
  sources.vertices.reserve(4 * primitives.size());
  for (const std::uint32_t primitive : primitives) {
    const Corners run = store.corners[primitive];
    *runs++ = Corners::make(sources.vertices.size(), run.count(), run.open);
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex)
      sources.vertices.push_back(vertex);
  }
  chunk.reserve(chunk.vertices, sources.vertices.size());
  number_points(store, sources, chunk.vertex_points.edit(0, sources.vertices.size()));
  chunk.reserve(chunk.points, sources.points.size());
  chunk.append_points(static_cast<std::uint32_t>(sources.points.size()), 0);
  chunk.append_primitives(static_cast<std::uint32_t>(primitives.size()),
                          static_cast<std::uint32_t>(sources.vertices.size()));
  return sources;
}

void copy_attribute(const Attribute& attribute, const ChunkSources& sources, Store& chunk) {
  constexpr std::array<std::uint32_t, 1> only_row{0};
  const Domain domain = attribute.info.domain;
  const auto rows = domain == Domain::detail ? only_row : sources.of(domain);
  Attribute copy = attribute.without_rows();
  if (!rows.empty()) gather(attribute, rows, copy.overwrite<std::byte>(rows.size(), rows.size()));
  chunk.table(domain).put(std::move(copy));
}

void restore_handles(const Store& store, const ChunkSources& sources, Packed& packed) {
  for (PointId& point : packed.points) point = store.point_id(sources.points[point.slot]);
  for (VertexId& vertex : packed.vertices) vertex = store.vertex_id(sources.vertices[vertex.slot]);
  for (Triangle& triangle : packed.triangle_vertices) {
    for (std::uint32_t& vertex : triangle) vertex = sources.vertices[vertex];
  }
  packed.slots.assign(sources.primitives.begin(), sources.primitives.end());
  for (std::size_t i = 0; i < packed.slots.size(); ++i)
    packed.stamps[i] = store.stamps[packed.slots[i]];
}

}  // namespace

ChunkCompiler::ChunkCompiler(const Store& store, const CompileOptions& options) : store_(store) {
  list_compiled_attributes(store, options, attributes_);
  std::vector<std::string>& names = options_.attributes.emplace();
  for (const Attribute* attribute : attributes_) names.push_back(attribute->info.name);

  const auto add = [&](const Attribute* attribute) {
    if (attribute && std::ranges::count(attributes_, attribute) == 0)
      attributes_.push_back(attribute);
  };
  add(material_attribute(store));
  for (const std::string_view name : setting_names) add(find_setting(store, name));
}

std::shared_ptr<Packed> ChunkCompiler::pack(std::span<const std::uint32_t> primitives) const {
  Store chunk;
  chunk.limits = store_.limits;
  chunk.materials = store_.materials;
  const ChunkSources sources = copy_topology(store_, primitives, chunk);
  for (const Attribute* attribute : attributes_) copy_attribute(*attribute, sources, chunk);

  auto packed = std::make_shared<Packed>();
  CompileStages().run(chunk, options_, *packed);
  packed->detail_attributes = {};  // It had only some of them.
  restore_handles(store_, sources, *packed);
  return packed;
}

Snapshot ChunkCompiler::compile(std::span<const std::uint32_t> primitives) const {
  return Packed::publish(pack(primitives));
}

}  // namespace kiln::impl
