#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include <kiln/snapshot/compile.hpp>

#include "base/parallel.hpp"
#include "geo/store.hpp"
#include "geo/transfer.hpp"
#include "snapshot/index_builder.hpp"
#include "snapshot/packed.hpp"
#include "snapshot/weld.hpp"

namespace kiln {
namespace impl {
namespace {

/// Remembers the columns that a stage last ran on.
class Inputs {
 public:
  void begin() { columns_.clear(); }
  void add(const Column& column) { columns_.push_back(&column); }

  /// Whether the columns added since `begin` differ from last time, in identity or in content.
  bool changed() {
    bool differs = columns_.size() != versions_.size();
    versions_.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      differs = differs || columns_[i]->changed_since(versions_[i]);
      versions_[i] = columns_[i]->version();
    }
    return differs;
  }

  void add_topology(const Store& store) {
    add(store.point_generations);
    add(store.vertex_points);
    add(store.stamps);
  }

 private:
  std::vector<const Column*> columns_;
  std::vector<Version> versions_;
};

/// The stages of a compile, each of which runs only if what it reads has changed.
class Pipeline {
 public:
  void run(const Store& store, const CompileOptions& options, Packed& packed) {
    choose_attributes(store, options);
    const bool welded = update_weld(store, packed);
    const bool laid_out = update_layout(store, packed);
    stream_versions_.resize(attributes_.size());
    const bool moved = attributes_[0]->values.changed_since(stream_versions_[0]);
    if (welded || laid_out || moved) indices_.fill(store, weld_, packed);

    packed.streams.resize(attributes_.size());
    for (std::size_t i = 0; i < attributes_.size(); ++i) {
      if (welded) stream_versions_[i] = {};
      update_stream(store, i, packed);
    }
    if (welded || moved) update_bounds(packed);
    copy_detail_attributes(store, packed);
    packed.settings.update(store);
    packed.materials = store.materials;
  }

 private:
  void choose_attributes(const Store& store, const CompileOptions& options) {
    attributes_.assign(1, &store.points.at("P"));
    const auto choose = [&](const Attribute* attribute) {
      if (attribute && std::ranges::count(attributes_, attribute) == 0)
        attributes_.push_back(attribute);
    };
    if (options.attributes) {
      for (const std::string& name : *options.attributes) choose(&store.at(name));
    } else {
      for (const char* name : {"N", "uv", "Cd", "Alpha", "tangent"}) choose(store.find(name));
    }
  }

  bool update_weld(const Store& store, Packed& packed) {
    weld_inputs_.begin();
    weld_inputs_.add_topology(store);
    for (const Attribute* attribute : attributes_) {
      const Domain domain = attribute->info.domain;
      if (domain == Domain::vertex || domain == Domain::primitive)
        weld_inputs_.add(attribute->values);
    }
    if (!weld_inputs_.changed()) return false;

    weld_.run(store, attributes_);
    resize_for_overwrite(packed.points, weld_.size());
    resize_for_overwrite(packed.vertices, weld_.size());
    parallel_for(weld_.size(), [&](std::uint32_t i) {
      packed.points[i] = store.point_id(weld_.points()[i]);
      packed.vertices[i] = store.vertex_id(weld_.vertices()[i]);
    });
    return true;
  }

  bool update_layout(const Store& store, Packed& packed) {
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

  void update_stream(const Store& store, std::size_t index, Packed& packed) {
    const Attribute& attribute = *attributes_[index];
    const Column& values = attribute.values;
    std::byte* out = packed.streams.prepare(index, attribute, weld_.size());
    const Version before = std::exchange(stream_versions_[index], values.version());
    if (!values.changed_since(before)) return;

    // Render vertices are in point order, so a block of points feeds one run of them.
    const Domain domain = attribute.info.domain;
    parallel_chunks(
        store.points.slots, Column::block_rows, [&](std::uint32_t begin, std::uint32_t end) {
          if (domain == Domain::point &&
              !values.block_changed_since(begin / Column::block_rows, before)) {
            return;
          }
          const std::uint32_t first = weld_.first_of(begin);
          const std::uint32_t count = weld_.first_of(end) - first;
          std::byte* rows = out + first * values.stride();
          if (domain == Domain::point)
            return gather(attribute, weld_.points().subspan(first, count), rows);
          if (domain == Domain::vertex)
            return gather(attribute, weld_.vertices().subspan(first, count), rows);
          for (const std::uint32_t vertex : weld_.vertices().subspan(first, count)) {
            std::memcpy(rows, values.row(store.row_of(vertex, domain)), values.stride());
            rows += values.stride();
          }
        });
  }

  void update_bounds(Packed& packed) {
    const auto positions = packed.streams.views[0].as<Vec3>();
    chunk_bounds_.resize(chunk_count(positions.size(), default_grain));
    parallel_chunks(positions.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
      Box3 box;
      for (std::uint32_t i = begin; i < end; ++i) box.extend(positions[i]);
      chunk_bounds_[begin / default_grain] = box;
    });
    packed.bounds.setEmpty();
    for (const Box3& box : chunk_bounds_) packed.bounds.extend(box);
  }

  static void copy_detail_attributes(const Store& store, Packed& packed) {
    packed.detail_attributes.resize(store.detail.attributes.size());
    for (std::size_t i = 0; i < store.detail.attributes.size(); ++i) {
      const Attribute& attribute = store.detail.attributes[i];
      std::memcpy(packed.detail_attributes.prepare(i, attribute, 1), attribute.values.row(0),
                  attribute.values.stride());
    }
  }

  std::vector<const Attribute*> attributes_;
  Inputs weld_inputs_;
  Inputs layout_inputs_;
  std::vector<Version> stream_versions_;
  Weld weld_;
  IndexBuilder indices_;
  std::vector<Box3> chunk_bounds_;
};

}  // namespace
}  // namespace impl

struct Compiler::Buffers {
  bool is_free() const {
    // Taking a reference is what orders our writes after the reads of a thread that has just let
    // go.
    return std::shared_ptr(packed).use_count() == 2;
  }

  std::shared_ptr<impl::Packed> packed = std::make_shared<impl::Packed>();
  impl::Pipeline pipeline;
};

Compiler::Compiler(CompileOptions options) : options_(std::move(options)) {}
Compiler::Compiler(Compiler&& other) noexcept = default;
Compiler& Compiler::operator=(Compiler&& other) noexcept = default;
Compiler::~Compiler() = default;

Snapshot Compiler::compile(const Detail& detail) {
  constexpr std::size_t most_kept = 3;
  auto chosen = std::ranges::find_if(buffers_, &Buffers::is_free);
  if (chosen == buffers_.end()) {
    if (buffers_.size() == most_kept) buffers_.pop_back();
    chosen = buffers_.insert(buffers_.end(), std::make_unique<Buffers>());
  }
  // Out of the list while in use, so that an exception discards buffers that are half written.
  std::unique_ptr<Buffers> buffers = std::move(*chosen);
  buffers_.erase(chosen);
  buffers->pipeline.run(impl::store_of(detail), options_, *buffers->packed);
  buffers_.insert(buffers_.begin(), std::move(buffers));
  return impl::Packed::publish(buffers_.front()->packed);
}

Snapshot impl::compile_positions(const Detail& detail) {
  return compile(detail, {.attributes = std::vector<std::string>()});
}

Snapshot compile(const Detail& detail, const CompileOptions& options) {
  return Compiler(options).compile(detail);
}

}  // namespace kiln
