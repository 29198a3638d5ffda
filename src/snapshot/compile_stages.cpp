// A compile, in stages that each redo only what has changed since the last run:
//
//   weld      sorts each point's corners into render vertices
//   layout    gives each primitive its place in the index buffers, material by material
//   streams   gather each attribute's values for the render vertices
//   indices   triangulate, and write each triangle's render vertices
//
// Columns keep a clock for each block of rows, so a stage can tell what to look at again.

#include "snapshot/compile_stages.hpp"

#include <algorithm>
#include <cstring>

#include "geo/attributes/transfer.hpp"

namespace kiln::impl {
namespace {

bool can_split_points(const Attribute& attribute) {
  return attribute.info.domain == Domain::vertex || attribute.info.domain == Domain::primitive;
}

void gather_render_vertices(const Store& store, const Weld& weld, const Attribute& attribute,
                            std::size_t begin, std::size_t end, std::byte* out) {
  const Domain domain = attribute.info.domain;
  const auto vertices = weld.vertices().subspan(begin, end - begin);
  if (domain == Domain::point)
    return gather(attribute, weld.points().subspan(begin, end - begin), out);
  if (domain == Domain::vertex) return gather(attribute, vertices, out);
  for (const std::uint32_t vertex : vertices) {
    std::memcpy(out, attribute.values.row(store.row_of(vertex, domain)), attribute.values.stride());
    out += attribute.values.stride();
  }
}

ShadingStreams find_shading_streams(const Packed& packed) {
  ShadingStreams shading;
  for (const Stream& stream : packed.streams.views) {
    if (stream.info.name == standard::colour) shading.colour = &stream;
    if (stream.info.name == standard::alpha) shading.alpha = &stream;
    if (!stream.info.name.starts_with(standard::uv)) continue;
    for (int set = 0; set < most_uv_sets; ++set) {
      if (stream.info.name == uv_set_name(set)) shading.uvs[set] = &stream;
    }
  }
  return shading;
}

void copy_detail_attributes(const Store& store, Packed& packed) {
  packed.detail_attributes.resize(store.detail.attributes.size());
  for (std::size_t i = 0; i < store.detail.attributes.size(); ++i) {
    const Attribute& attribute = store.detail.attributes[i];
    std::memcpy(packed.detail_attributes.prepare(i, attribute, 1), attribute.values.row(0),
                attribute.values.stride());
  }
}

}  // namespace

void list_compiled_attributes(const Store& store, const CompileOptions& options,
                              std::vector<const Attribute*>& chosen) {
  chosen.assign(1, &store.points.at(standard::position));
  const auto choose = [&](const Attribute* attribute) {
    if (attribute && std::ranges::count(chosen, attribute) == 0) chosen.push_back(attribute);
  };
  if (options.attributes) {
    for (const std::string& name : *options.attributes) choose(&store.at(name));
  } else {
    for (const StandardAttribute& each : standard_attributes()) {
      if (each.purpose == Purpose::shading) choose(store.find(each.name));
    }
    for (const auto& [name, material] : *store.materials) {
      for_each_texture(material, [&](const Texture& texture) {
        if (texture.uv_set > 0 && texture.is_set()) choose(store.find(uv_set_name(texture.uv_set)));
      });
    }
  }
}

void CompileStages::Inputs::add_topology(const Store& store) {
  add(store.points.alive);
  add(store.vertices.alive);
  add(store.point_generations);
  add(store.vertex_points);
  add(store.stamps);
}

bool CompileStages::Inputs::changed() {
  bool differs = columns_.size() != versions_.size();
  versions_.resize(columns_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    differs = differs || columns_[i]->changed_since(versions_[i]);
    versions_[i] = columns_[i]->version();
  }
  return differs;
}

void CompileStages::run(const Store& store, const CompileOptions& options, Packed& packed) {
  choose_attributes(store, options, packed);
  topology_.begin();
  topology_.add_topology(store);
  const bool rewelds = topology_.changed() || has_reshaped_ || !weld_holds(store);
  if (rewelds) weld(store, packed);
  const bool refills = update_layout(store, packed) || rewelds;
  has_reshaped_ = refills;

  for (std::size_t i = 0; i < attributes_.size(); ++i) update_stream(store, i, rewelds, packed);
  marks_[0].reset(packed.triangles.primitives.size(), refills);
  marks_[1].reset(packed.lines.primitives.size(), refills);
  if (refills) {
    indices_.fill(store, weld_, packed);
  } else {
    indices_.follow_moves(store, weld_, marks_[first_stream], packed, marks_[0]);
  }
  KILN_ASSERT(packed.points.size() == weld_.size());
  KILN_ASSERT(std::ranges::all_of(packed.triangles.indices,
                                  [&](std::uint32_t index) { return index < weld_.size(); }));
  update_bounds(packed);
  copy_detail_attributes(store, packed);
  packed.settings.update(store);
  packed.materials = store.materials;
  packed.shading = find_shading_streams(packed);
}

void CompileStages::choose_attributes(const Store& store, const CompileOptions& options,
                                      Packed& packed) {
  list_compiled_attributes(store, options, attributes_);
  has_reshaped_ =
      !std::ranges::equal(attributes_, packed.streams.views, {}, &Attribute::info, &Stream::info);
  packed.streams.resize(attributes_.size());
  versions_.resize(attributes_.size());
  marks_.resize(first_stream + attributes_.size());
}

/// Marks the render vertices that the changed blocks of a stream's column can reach.
void CompileStages::mark_suspects(const Store& store, std::size_t stream) {
  const Attribute& attribute = *attributes_[stream];
  const Table& table = store.table(attribute.info.domain);
  Marks& marks = marks_[first_stream + stream];
  marks.reset(weld_.size(), false);
  if (!attribute.values.changed_since(versions_[stream])) return;
  const ChangedBlocks blocks = attribute.values.blocks_changed_since(versions_[stream]);
  std::size_t visited = 0;
  const auto mark_corner = [&](std::uint32_t vertex) {
    const std::size_t point = store.vertex_points[vertex];
    marks.mark(weld_.first_of(point), weld_.first_of(point + 1));
    ++visited;
  };
  for (std::uint32_t begin = 0; begin < table.slots; begin += Column::block_rows) {
    if (!blocks.contains(begin / Column::block_rows)) continue;
    if (table.domain == Domain::detail || visited > store.vertices.slots / 16 + default_grain)
      return marks.reset(weld_.size(), true);
    const std::uint32_t end = std::min<std::uint32_t>(begin + Column::block_rows, table.slots);
    if (table.domain == Domain::point) marks.mark(weld_.first_of(begin), weld_.first_of(end));
    if (table.domain == Domain::vertex) table.for_each(begin, end, mark_corner);
    if (table.domain != Domain::primitive) continue;
    table.for_each(begin, end, [&](std::uint32_t primitive) {
      store.vertices.for_each(store.corners[primitive].first, store.corners[primitive].end(),
                              mark_corner);
    });
  }
}

/// With the topology as it was: whether the corners that shared render vertices still do, and no
/// others. Marks the suspects of every stream.
bool CompileStages::weld_holds(const Store& store) {
  weld_.set_keys(store, attributes_);
  std::atomic<bool> holds = true;
  for (std::size_t i = 0; i < attributes_.size(); ++i) {
    mark_suspects(store, i);
    if (!can_split_points(*attributes_[i])) continue;
    const Adjacency& adjacency = store.adjacency();
    marks_[first_stream + i].filter([&](std::size_t begin, std::size_t end) {
      for (std::size_t vertex = begin; vertex < end && holds; ++vertex) {
        const std::uint32_t point = weld_.points()[vertex];
        const bool is_first = vertex == begin || vertex == weld_.first_of(point);
        if (is_first && !weld_.holds_at(adjacency, point)) holds = false;
      }
      return true;
    });
  }
  return holds;
}

void CompileStages::weld(const Store& store, Packed& packed) {
  weld_.run(store, attributes_);
  resize_for_overwrite(packed.points, weld_.size());
  resize_for_overwrite(packed.vertices, weld_.size());
  parallel_for(weld_.size(), [&](std::uint32_t i) {
    packed.points[i] = store.point_id(weld_.points()[i]);
    packed.vertices[i] = store.vertex_id(weld_.vertices()[i]);
  });
}

bool CompileStages::update_layout(const Store& store, Packed& packed) {
  layout_inputs_.begin();
  layout_inputs_.add_topology(store);
  if (const Attribute* material = material_attribute(store)) layout_inputs_.add(material->values);
  if (!layout_inputs_.changed()) return false;

  indices_.lay_out(store, packed);
  resize_for_overwrite(packed.stamps, store.primitives.slots);
  parallel_chunks(
      store.primitives.slots, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
        std::copy(store.stamps.data() + begin, store.stamps.data() + end, &packed.stamps[begin]);
      });
  return true;
}

void CompileStages::update_stream(const Store& store, std::size_t stream, bool is_new,
                                  Packed& packed) {
  const Attribute& attribute = *attributes_[stream];
  const std::size_t stride = attribute.values.stride();
  std::byte* out = packed.streams.prepare(stream, attribute, weld_.size());
  Marks& marks = marks_[first_stream + stream];
  versions_[stream] = attribute.values.version();
  if (is_new) {
    marks.reset(weld_.size(), true);
    return parallel_chunks(weld_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
      gather_render_vertices(store, weld_, attribute, begin, end, out + begin * stride);
    });
  }
  marks.filter([&](std::size_t begin, std::size_t end) {
    std::array<std::byte, Marks::piece * sizeof(Row)> fresh;
    gather_render_vertices(store, weld_, attribute, begin, end, fresh.data());
    if (std::memcmp(out + begin * stride, fresh.data(), (end - begin) * stride) == 0) return false;
    std::memcpy(out + begin * stride, fresh.data(), (end - begin) * stride);
    return true;
  });
}

void CompileStages::update_bounds(Packed& packed) {
  constexpr std::size_t grain = 1024;
  const auto positions = packed.streams.views[0].as<Vec3>();
  KILN_ASSERT(packed.streams.views[0].info.name == standard::position);
  chunk_bounds_.resize(chunk_count(positions.size(), grain));
  moved_chunks_.clear();
  moved_chunks_.reserve(chunk_bounds_.size());
  marks_[first_stream].for_each_run([&](std::size_t begin, std::size_t end) {
    for (auto chunk = static_cast<std::uint32_t>(begin / grain); chunk * grain < end; ++chunk) {
      if (moved_chunks_.empty() || moved_chunks_.back() != chunk) moved_chunks_.push_back(chunk);
    }
  });
  parallel_chunks(moved_chunks_.size(), 32, [&](std::uint32_t begin, std::uint32_t end) {
    for (const std::size_t chunk : std::span(moved_chunks_).subspan(begin, end - begin)) {
      Box3 box;
      for (std::size_t i = chunk * grain; i < std::min((chunk + 1) * grain, positions.size()); ++i)
        box.extend(positions[i]);
      chunk_bounds_[chunk] = box;
    }
  });
  Box3 bounds;
  for (const Box3& box : chunk_bounds_) bounds.extend(box);
  packed.bounds = packed.own_bounds = bounds;
}

}  // namespace kiln::impl
