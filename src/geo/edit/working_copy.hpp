#pragma once

#include "geo/edit/edit.hpp"
#include "geo/select/selected.hpp"

namespace kiln::impl {

/// A few primitives of a large Store, copied out for an operator whose cost follows the mesh, or
/// which has several steps that must fail as one. The result is put back as a single Edit.
///
/// Its rim is the points that primitives outside it use too. The operator sees a border there that
/// the mesh does not have, so its result holds only if it left the rim alone.
class WorkingCopy {
 public:
  static bool is_large(const Store& store) { return store.primitives.live >= 4096; }
  /// Whether so many primitives are few enough to be worth copying out.
  static bool pays(const Store& store, std::size_t count) {
    return is_large(store) && count <= store.primitives.live / 4;
  }

  WorkingCopy(Store& store, Selected primitives);

  Detail& detail() { return copy_; }
  /// The handles in the copy, before it is changed, of slots in the Store.
  PointId point_for(std::uint32_t point) const { return before_.point_id(points_.index_of(point)); }
  VertexId vertex_for(std::uint32_t vertex) const;

  /// Returns the points and primitives of `made` as they are in the Store. It returns nothing, and
  /// changes nothing, if the rim has changed, the attributes or groups are not those of the Store,
  /// or an old element has joined or left a group. A primitive that has gained or lost a corner
  /// comes back as a new one.
  std::optional<Added> put_back(const Added& made);

 private:
  /// An element of the copy that was there before.
  struct Kept {
    std::uint32_t here;
    std::uint32_t in_store;
  };
  using KeptByDomain = std::array<std::vector<Kept>, 3>;

  bool keeps_primitive(std::uint32_t primitive) const;
  std::optional<KeptByDomain> find_kept() const;
  bool keeps_rim() const;
  Added apply_topology(const KeptByDomain& kept, const Added& made);
  void write_changed_rows(Domain domain, const std::vector<Kept>& kept);

  Store& store_;
  Selected primitives_;
  Selected points_;
  Store before_;
  Detail copy_;
};

/// The primitives and those that share a point with them, so many times over.
Selected with_neighbours(const Store& store, Selected primitives, int rings);

}  // namespace kiln::impl
