#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <kiln/export.h>
#include <kiln/geo/detail.hpp>
#include <kiln/ray/raycaster.hpp>

namespace kiln {

struct LiveMeshOptions {
  std::optional<std::vector<std::string>> attributes{};  ///< As in `CompileOptions`.
  /// The primitives that a chunk starts with; one with twice as many is divided. Larger chunks make
  /// fewer draw calls, and slower edits.
  std::size_t chunk_size = 1024;
};

/// A Detail as an editor shows it: compiled in chunks, of which an edit rebuilds only those that it
/// touches. Together they have the triangles, lines and values of a fresh `compile`.
///
/// It finds the changes by itself, whatever made them. For that it keeps a copy of the topology and
/// of the compiled attributes. One thread at a time may update it, and none may read it meanwhile.
class KILN_API LiveMesh {
 public:
  /// Throws what `update` does, and `invalid_argument` for a chunk size of 0.
  explicit LiveMesh(const Detail& detail, LiveMeshOptions options = {});
  /// What was moved from may only be assigned to or destroyed.
  LiveMesh(LiveMesh&& other) noexcept;
  LiveMesh& operator=(LiveMesh&& other) noexcept;
  ~LiveMesh();

  /// Catches up with the Detail, which may also be another one. It throws what `compile` does, and
  /// may then be empty until the next update, which replaces every chunk.
  void update(const Detail& detail);

  /// Each has its own buffers, and the Detail's handles. One may be empty. Their number can change.
  /// A chunk has no detail attributes, and of its `materials()` only those that it draws are up to
  /// date.
  std::span<const Snapshot> chunks() const;
  /// Those that the last update replaced or added, in order. At first that is all of them.
  std::span<const std::size_t> changed_chunks() const;

  /// The parts and placements that a fresh `compile` would have, and no primitives.
  const Snapshot& instances() const;
  bool have_instances_changed() const;

  /// Around the chunks and the instances, but for positions that rays cannot reach: those past
  /// 1e18.
  Box3 bounds() const;

  /// For picking, painting and any other query. It builds the tree of a chunk when a query first
  /// reaches it. A copy of it, like a copy of a chunk, stays as it was through later updates.
  const Raycaster& raycaster() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace kiln
