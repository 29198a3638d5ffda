#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <kiln/export.h>
#include <kiln/geo/detail.hpp>

namespace kiln {

struct HistoryOptions {
  /// The oldest steps are forgotten to keep the steps within this. The latest always stays.
  std::size_t max_bytes = std::size_t{256} << 20;
};

/// Undo and redo for one Detail, which must outlive it and stay at its address.
///
/// A step holds only the rows that changed, and costs about what the edit did. To find them, the
/// History also keeps one copy of each array that has been edited. Undo and redo bring back the
/// exact values and handles; a handle from an undone step matches nothing made later. Like edits,
/// they end what spans and Writers show. If one runs out of memory, every step is forgotten.
///
/// Edits that were not recorded are never lost: `run`, `undo` and `redo` first make them a step
/// with no name.
class KILN_API History {
 public:
  explicit History(Detail& detail, const HistoryOptions& options = {});
  /// What was moved from may only be assigned to or destroyed.
  History(History&& other) noexcept;
  History& operator=(History&& other) noexcept;
  ~History();

  /// Makes a step of all that has changed since the last one, and says whether there is such a
  /// step. Steps in a row with the same `merge_key`, other than 0, become one under the latest
  /// name; give each drag a number of its own.
  bool record(std::string name, std::uint64_t merge_key = 0);
  /// Takes back all that has changed since the last step.
  void revert();
  /// Calls `edits` and records them, or reverts them if it throws. A `run` inside another is part
  /// of the outer one, and copies the arrays that it writes; any other change to the History from
  /// there throws `invalid_argument`.
  bool run(std::string name, const std::function<void()>& edits, std::uint64_t merge_key = 0);

  /// Each returns false if there is no such step. A new step forgets those that could be redone.
  bool undo();
  bool redo();
  /// For menus: the next to be undone or redone comes first.
  std::vector<std::string> undo_names() const;
  std::vector<std::string> redo_names() const;

  /// What the steps hold.
  std::size_t bytes() const;
  void clear();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln
