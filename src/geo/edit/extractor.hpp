#pragma once

#include <string>
#include <vector>

#include "geo/attributes/group_index.hpp"
#include "geo/select/selected.hpp"

namespace kiln::impl {

/// Takes many parts out of one Store. Unlike `extract`, it gives a part only the groups that have
/// members in it, so a group for each part does not make each part cost as much as all.
class Extractor {
 public:
  explicit Extractor(Store store);

  /// The points must include those of the primitives. Any number of threads may call it.
  Store extract(const Selected& points, const Selected& primitives) const;

 private:
  /// The groups of one domain, by their members.
  struct Memberships {
    /// The table is left with none.
    explicit Memberships(Table& table);
    /// Puts a slot of the part into the groups that an old one was in.
    void carry(std::uint32_t old, Table& part, std::uint32_t slot) const;

    GroupIndex index;
    std::vector<std::pair<std::string, Role>> groups;
  };

  Store bare_;  // With no groups.
  Memberships points_;
  Memberships vertices_;
  Memberships primitives_;
};

}  // namespace kiln::impl
