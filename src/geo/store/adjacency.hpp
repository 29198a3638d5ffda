#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include <kiln/geo/handles.hpp>

#include "base/array.hpp"

namespace kiln::impl {

/// The vertices on each point, as linked lists that edits can patch without allocating.
///
/// Lists run from the highest slot down. A fixed order makes every result independent of when the
/// lists were built, and this one makes linking a newly appended vertex a single step.
class Adjacency {
 public:
  Adjacency() = default;
  Adjacency(const Adjacency& other);
  Adjacency& operator=(const Adjacency&) = delete;
  ~Adjacency() = default;

  bool is_built() const { return built_.load(std::memory_order_acquire); }
  /// Builds the lists unless that is done. Any number of threads may call it.
  void ensure(const Store& store) const;

  /// `no_slot` ends a list.
  std::uint32_t first(std::uint32_t point) const { return first_[point]; }
  std::uint32_t next(std::uint32_t vertex) const { return next_[vertex]; }

  template <class Visit>
  void for_each(std::uint32_t point, const Visit& visit) const {
    for (std::uint32_t vertex = first_[point]; vertex != no_slot; vertex = next_[vertex]) {
      visit(vertex);
    }
  }

  // The rest is for the sole owner.

  /// Sets memory aside, so that building and patching will not allocate.
  void reserve(std::size_t points, std::size_t vertices);
  /// Keeps built lists usable when the tables grow.
  void grow(std::size_t points, std::size_t vertices);

  /// Starts an edit of about `corners` corners. Once patching has cost what a rebuild would, the
  /// lists are dropped, so neither a huge edit nor a point of huge valence turns quadratic.
  void begin_edit(std::size_t corners, std::size_t vertex_slots);
  void drop() { built_.store(false, std::memory_order_relaxed); }
  void link(std::uint32_t vertex, std::uint32_t point);
  void unlink(std::uint32_t vertex, std::uint32_t point);

 private:
  std::uint32_t& place_of(std::uint32_t vertex, std::uint32_t point);

  mutable std::mutex building_;
  mutable std::atomic<bool> built_ = false;
  mutable Array<std::uint32_t> first_;
  mutable Array<std::uint32_t> next_;
  std::int64_t budget_ = 0;
};

}  // namespace kiln::impl
