#pragma once

#include <cstdint>
#include <vector>

#include "base/array.hpp"
#include "geo/store/store.hpp"
#include "snapshot/marks.hpp"
#include "snapshot/packed.hpp"
#include "snapshot/triangulator.hpp"
#include "snapshot/weld.hpp"

namespace kiln::impl {

/// The attribute that names each primitive's material, on primitives or the detail, or null.
const Attribute* material_attribute(const Store& store);

/// Makes a Snapshot's index buffers and draw ranges. It keeps its buffers.
class IndexBuilder {
 public:
  /// Decides where each primitive's triangles or segments go.
  void lay_out(const Store& store, Packed& packed);
  /// Triangulates into the layout.
  void fill(const Store& store, const Weld& weld, Packed& packed);
  /// Triangulates again round the render vertices that have moved, and marks what that changes.
  void follow_moves(const Store& store, const Weld& weld, const Marks& moved, Packed& packed,
                    Marks& changed);

 private:
  template <class Visit>
  void for_each_primitive(const Store& store, const Visit& visit);

  /// Triangles at index 0, segments at 1, as `Corners::open` numbers them.
  using Tally = std::array<std::uint32_t, 2>;

  Array<std::uint32_t> starts_;  // By primitive: its first triangle or segment.
  std::vector<Tally> tallies_;   // By material.
  std::vector<std::uint32_t> touched_;
  std::vector<bool> is_redone_;  // By primitive; all false between calls.
  std::vector<std::int32_t> used_materials_;
  std::vector<Triangulator> triangulators_;  // By chunk: the same polygons meet warm buffers again.
};

}  // namespace kiln::impl
