#pragma once

#include <algorithm>
#include <optional>

#include "base/assert.hpp"
#include "uv/packing/stencil.hpp"

namespace kiln::impl {

/// The cells that no chart has taken yet, as runs along the rows. Its rows go on upward through one
/// square page after another.
class FreeSpace {
 public:
  /// A gap that is narrower than `least_gap` is of no use to any Stencil.
  FreeSpace(int side, int least_gap) : side_(side), least_gap_(std::max(least_gap, 1)) {
    add_page();
  }

  int rows() const { return static_cast<int>(rows_.size()); }
  void add_page() { rows_.resize(rows_.size() + side_, {{0, side_}}); }

  /// The leftmost place for a Stencil whose bottom is at `y`. Each run that does not fit pushes it
  /// on to the next gap that would hold that run, until all fit at once.
  std::optional<int> fit(const Stencil& stencil, int y) const {
    if (y % side_ + stencil.height > side_) return std::nullopt;
    const std::size_t count = stencil.runs.size();
    int x = 0;
    for (std::size_t i = 0, fitting = 0; fitting < count; i = i + 1 == count ? 0 : i + 1) {
      const Stencil::Run& run = stencil.runs[i];
      const std::vector<Gap>& row = rows_[y + run.row];
      auto gap = first_to_reach(row, x + run.end);
      while (gap != row.end() && gap->end - gap->begin < run.end - run.begin) ++gap;
      if (gap == row.end()) return std::nullopt;
      if (gap->begin > x + run.begin) {
        x = gap->begin - run.begin;
        fitting = 0;
      }
      ++fitting;
    }
    return x;
  }

  /// It must fit there.
  void take(const Stencil& stencil, int x, int y) {
    for (const Stencil::Run& run : stencil.runs) {
      std::vector<Gap>& row = rows_[y + run.row];
      auto gap = first_to_reach(row, x + run.end);
      // Another of its runs may have left a gap that was too narrow to keep.
      if (gap == row.end() || gap->begin > x + run.begin) continue;
      const Gap left{gap->begin, x + run.begin};
      const Gap right{x + run.end, gap->end};
      gap = row.erase(gap);
      if (right.end - right.begin >= least_gap_) gap = row.insert(gap, right);
      if (left.end - left.begin >= least_gap_) row.insert(gap, left);
    }
  }

 private:
  struct Gap {
    int begin;
    int end;
  };

  static std::vector<Gap>::const_iterator first_to_reach(const std::vector<Gap>& row, int end) {
    return std::ranges::lower_bound(row, end, {}, &Gap::end);
  }

  int side_;
  int least_gap_;
  std::vector<std::vector<Gap>> rows_;
};

}  // namespace kiln::impl
