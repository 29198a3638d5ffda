#pragma once

// The difference between two states of a Store.

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// Rows of one column, as they are to be.
struct RowPatch {
  std::size_t column;  ///< Its number in the Store to be patched, as `columns_of` lists them.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> runs;  ///< Begin and end.
  std::vector<std::byte> bytes;
};

/// What turns a Store into an earlier or later state of itself.
struct Patch {
  /// The state to be, less the columns and groups that can be had from the present one.
  Store outline;
  /// For each column of the outline; unset where the outline has it whole.
  std::vector<std::optional<RowPatch>> rows;
  /// For each group of the outline, the bits in which it differs; unset likewise.
  std::vector<std::optional<SlotSet::Flips>> flips;
  std::size_t bytes = 0;
  bool is_solid = false;  ///< Whether that state was noted as one.
};

/// Changes nothing if it throws. The Store must be in the state that the patch was made from.
void apply_patch(const Patch& patch, Store& store);

/// A past state of a Store, which can be brought up to date at the cost of what has changed. It
/// shares each column with the Store until that is edited, and then keeps the old one as its own.
class Shadow {
 public:
  explicit Shadow(Store store);

  const Store& state() const { return state_; }
  /// Takes the Shadow itself further back.
  void rewind(const Patch& patch) { apply_patch(patch, state_); }
  /// Returns what would turn the Store back into the Shadow, if they differ, and makes them equal.
  /// Changes nothing if it throws.
  std::optional<Patch> catch_up(const Store& store);

 private:
  /// Two columns at a moment when their rows were equal.
  struct Match {
    Version live;
    Version own;
  };

  Store state_;
  std::vector<Match> matches_;
};

}  // namespace kiln::impl
