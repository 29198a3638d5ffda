// An update of a LiveMesh, in stages whose cost follows the edit:
//
//   edit_watch      finds the elements that have changed
//   chunk_layout    puts new primitives into chunks, and lists the chunks that were touched
//   chunk_compiler  compiles each of those
//   chunk_scenes    refits the tree above them
//
// The instances are in no chunk, and are placed again only if one of them has changed.

#include <kiln/ray/live_mesh.hpp>

#include "base/fail.hpp"
#include "geo/scene/instances.hpp"
#include "ray/scenes.hpp"
#include "snapshot/chunks/chunk_compiler.hpp"
#include "snapshot/chunks/chunk_layout.hpp"
#include "snapshot/part_compiler.hpp"

namespace kiln {
namespace impl {
namespace {

/// The attributes that chunks read, and then those that instances do.
std::vector<const Attribute*> watched_attributes(const Store& store,
                                                 const ChunkCompiler& compiler) {
  std::vector<const Attribute*> watched = compiler.attributes();
  if (store.prototypes->table.empty()) return watched;
  for (const Attribute& attribute : store.points.attributes) {
    const std::string& name = attribute.info.name;
    const bool matters = places_instances(name) || name == standard::colour;
    if (matters && std::ranges::count(watched, &attribute) == 0) watched.push_back(&attribute);
  }
  return watched;
}

/// A point leaves the chunks by being new, or when the last of its primitives goes.
void note_loose_points(const Store& store, const SlotSet& edited, bool is_all,
                       std::span<const std::size_t> changed, ChunkScenes& chunks) {
  const Adjacency& adjacency = store.adjacency();
  const auto note = [&](std::uint32_t point) {
    chunks.loose_points.set(point,
                            store.points.is_alive(point) && adjacency.first(point) == no_slot);
  };
  if (is_all) return store.points.for_each(note);
  edited.for_each(note);
  for (const std::size_t chunk : changed) {
    if (chunk >= chunks.snapshots().size()) break;  // It is new.
    for (const PointId point : Packed::of(chunks.snapshots()[chunk]).points) note(point.slot);
  }
}

}  // namespace
}  // namespace impl

struct LiveMesh::State {
  explicit State(LiveMeshOptions given)
      : options{std::move(given.attributes)}, chunk_size(given.chunk_size), memory(chunk_size) {
    raycaster.chunks_ = std::make_shared<impl::ChunkScenes>();
    none = raycaster;
  }

  /// What it knows of the Detail as it last was.
  struct Memory {
    explicit Memory(std::size_t size) : layout(size) {}

    impl::EditWatch watch;
    impl::ChunkLayout layout;
    impl::PartCompiler parts;

    impl::Shared<impl::Prototypes> prototypes;
    impl::SlotSet instances;
  };

  void update(const Detail& detail) {
    const impl::Store& store = impl::store_of(detail);
    impl::check_listed_attributes(detail, options);
    const impl::ChunkCompiler compiler(store, impl::narrowed_to(detail, options));
    try {
      const impl::Edits edits =
          memory.watch.catch_up(store, impl::watched_attributes(store, compiler));

      update_chunks(store, compiler, edits);
      have_instances_changed = reaches_instances(store, edits);
      if (have_instances_changed) place_instances(detail, compiler);
    } catch (...) {
      // The stages no longer agree on what they have seen.
      memory = Memory(chunk_size);
      raycaster = none;
      changed.clear();
      have_instances_changed = true;
      throw;
    }
  }

  void update_chunks(const impl::Store& store, const impl::ChunkCompiler& compiler,
                     const impl::Edits& edits) {
    std::shared_ptr<impl::ChunkScenes>& chunks = raycaster.chunks_;
    changed = memory.layout.follow(store, edits, chunks->snapshots());
    std::vector<Snapshot> fresh(changed.size());
    impl::parallel_tasks(changed.size(), [&](std::size_t i) {
      fresh[i] = compiler.compile(memory.layout.primitives_of(changed[i]));
    });

    // Taking a reference orders our writes after the reads of a copy that has just gone.
    if (std::shared_ptr(chunks).use_count() > 2)
      chunks = std::make_shared<impl::ChunkScenes>(*chunks);
    const bool is_all = changed.size() == memory.layout.chunk_count();
    impl::note_loose_points(store, edits.points, is_all, changed, *chunks);
    chunks->update(memory.layout.chunk_count(), changed, fresh);
  }

  bool reaches_instances(const impl::Store& store, const impl::Edits& edits) const {
    if (edits.is_everything || &*memory.prototypes != &*store.prototypes) return true;
    const impl::Attribute* names = store.points.find(impl::standard::instance);
    if (store.prototypes->table.empty() || !names || names->info.type != impl::type_of<std::string>)
      return false;
    bool reaches = false;
    edits.points.for_each([&](std::uint32_t point) {
      const bool has_name = store.points.is_alive(point) && names->data<std::int32_t>()[point] != 0;
      reaches = reaches || has_name || memory.instances.contains(point);
    });
    return reaches;
  }

  void place_instances(const Detail& detail, const impl::ChunkCompiler& compiler) {
    const std::shared_ptr<impl::Packed> packed = compiler.pack({});
    memory.parts.run(detail, options, *packed);
    memory.prototypes = impl::store_of(detail).prototypes;
    memory.instances = impl::instance_points(impl::store_of(detail)).members();
    raycaster.scene_ = std::make_shared<impl::Scene>(
        impl::Packed::publish(packed), impl::SceneOptions{.earlier = raycaster.scene_.get()});
  }

  CompileOptions options;
  std::size_t chunk_size;
  Memory memory;
  Raycaster raycaster{Snapshot()};
  Raycaster none = raycaster;  // Made beforehand, since it is needed when memory has run out.
  std::vector<std::size_t> changed;
  bool have_instances_changed = false;
};

LiveMesh::LiveMesh(const Detail& detail, LiveMeshOptions options) {
  impl::require(options.chunk_size > 0, "chunk_size", "at least 1", options.chunk_size);
  options.chunk_size = std::min<std::size_t>(options.chunk_size, no_slot);
  state_ = std::make_unique<State>(std::move(options));
  update(detail);
}
LiveMesh::LiveMesh(LiveMesh&& other) noexcept = default;
LiveMesh& LiveMesh::operator=(LiveMesh&& other) noexcept = default;
LiveMesh::~LiveMesh() = default;

void LiveMesh::update(const Detail& detail) {
  state_->update(detail);
}

std::span<const Snapshot> LiveMesh::chunks() const {
  return state_->raycaster.chunks_->snapshots();
}
std::span<const std::size_t> LiveMesh::changed_chunks() const {
  return state_->changed;
}

const Snapshot& LiveMesh::instances() const {
  return state_->raycaster.snapshot();
}
bool LiveMesh::have_instances_changed() const {
  return state_->have_instances_changed;
}

Box3 LiveMesh::bounds() const {
  return impl::Scenes(state_->raycaster).bounds();
}
const Raycaster& LiveMesh::raycaster() const {
  return state_->raycaster;
}

}  // namespace kiln
