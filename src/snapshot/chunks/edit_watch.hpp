#pragma once

#include <set>
#include <span>
#include <vector>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// What has happened to a Store. A slot may be a hole now, or past the end of its table.
struct Edits {
  bool is_everything = false;  ///< Any element may have changed, whether it is listed or not.
  SlotSet replaced;            ///< Primitives that have come or gone.
  SlotSet reshaped;            ///< Primitives that have another point, corner or value.
  SlotSet points;              ///< Points that have come or gone, or have another value.
  std::set<std::string, std::less<>> materials;  ///< Those that have come, gone or changed.
};

/// Finds the elements that have changed, whatever changed them, at about the cost of the change.
/// A column's clocks tell which blocks to look at, and a copy of it which rows in those differ.
class EditWatch {
 public:
  /// Since the last call. Only the topology, the materials and these attributes are watched.
  Edits catch_up(const Store& store, std::span<const Attribute* const> attributes);

 private:
  struct Copy {
    /// Calls `visit(row, old)` for each row that differs, or with a null `old`, that is new.
    template <class Visit>
    void catch_up(const Column& column, std::size_t rows, const Visit& visit);

    Column values{0};
    std::size_t used = 0;
    Version version;
  };
  struct AttributeCopy {
    AttributeInfo info;
    Shared<StringTable> strings;
    Copy copy;
  };

  void watch_topology(const Store& store, Edits& edits);
  void watch_attributes(const Store& store, std::span<const Attribute* const> attributes,
                        Edits& edits);

  Copy alive_points_;
  Copy point_generations_;
  Copy vertex_points_;
  Copy alive_primitives_;
  Copy corners_;
  Copy stamps_;
  std::vector<AttributeCopy> attributes_;
  Shared<MaterialTable> materials_;
};

}  // namespace kiln::impl
