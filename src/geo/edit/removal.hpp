#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// Takes elements out of a Store. The constructor does all that can throw, and the Store is whole
/// again once the Removal has ended.
class Removal {
 public:
  /// `count` is about how many elements will go. `of_points` says whether any will be points.
  Removal(Store& store, std::size_t count, bool of_points);
  Removal(const Removal&) = delete;
  Removal& operator=(const Removal&) = delete;
  ~Removal();

  void erase_primitive(std::uint32_t primitive);
  /// Erases `slot_of(element)` for each of a list, which may have repeats.
  template <class List, class SlotOf>
  void erase_primitives(const List& list, const SlotOf& slot_of) {
    // A long list in any order is several times faster as one sweep through memory.
    const bool sweeps = list.size() * 32 > store_.primitives.slots;
    for (const auto& element : list) {
      const std::uint32_t primitive = std::invoke(slot_of, element);
      if (!store_.primitives.is_alive(primitive)) continue;
      store_.primitives.kill(primitive, 1);
      if (!sweeps) release(primitive);
    }
    if (sweeps) release_all_killed();
  }
  /// Vertices may still name the point until `squeeze` has dealt with their primitives.
  void erase_point(std::uint32_t point);

  /// Dooms a vertex. It stays in its primitive's run until `squeeze`.
  void doom(std::uint32_t vertex) { store_.vertices.kill(vertex, 1); }
  /// Closes up the run over its doomed vertices and those on erased points, or erases the primitive
  /// if too few are left. Needs `own_vertex_rows`.
  void squeeze(std::uint32_t primitive);

 private:
  /// Frees what a primitive that has just been killed still holds.
  void release(std::uint32_t primitive);
  void release_all_killed();

  Store& store_;
  bool of_points_;
  bool in_bulk_;  // Sweeping each group once then beats visiting every group for each element.
};

}  // namespace kiln::impl
