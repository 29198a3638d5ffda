#pragma once

#include <span>
#include <vector>

#include <kiln/snapshot/snapshot.hpp>

#include "snapshot/chunks/edit_watch.hpp"

namespace kiln::impl {

/// Which chunk each primitive of a Store is in.
class ChunkLayout {
 public:
  /// Chunks start with about `size` primitives, and are divided once they have twice as many.
  explicit ChunkLayout(std::size_t size) : size_(size) {}

  /// Returns the chunks that need compiling, in order. `compiled` is what they were before.
  std::vector<std::size_t> follow(const Store& store, const Edits& edits,
                                  std::span<const Snapshot> compiled);

  std::size_t chunk_count() const { return members_.size(); }
  /// In order. It may be empty.
  const std::vector<std::uint32_t>& primitives_of(std::size_t chunk) const {
    return members_[chunk];
  }

 private:
  void start_anew(const Store& store);
  void add_chunks(const Store& store, std::span<const std::uint32_t> primitives);
  void drop_leavers();
  void place(const Store& store, std::vector<std::uint32_t> primitives,
             std::span<const Snapshot> compiled);
  std::uint32_t chunk_beside(const Store& store, std::uint32_t primitive) const;
  void join(std::uint32_t primitive, std::uint32_t chunk);
  void settle(const Store& store);

  std::size_t size_;
  std::vector<std::vector<std::uint32_t>> members_;
  Array<std::uint32_t> chunks_;       // By primitive slot; `no_slot` for a hole.
  std::vector<std::uint32_t> spare_;  // Empty chunks.
  SlotSet touched_;                   // Chunks, during `follow`.
};

}  // namespace kiln::impl
