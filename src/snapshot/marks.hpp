#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <vector>

#include <kiln/snapshot/snapshot.hpp>

#include "base/parallel.hpp"

namespace kiln::impl {

/// Which rows of a buffer have changed, in pieces of a few rows. It keeps its memory.
class Marks {
 public:
  static constexpr std::size_t piece = 16;

  void reset(std::size_t rows, bool marked) {
    if (rows != rows_ || marked || is_touched_)
      flags_.assign(chunk_count(rows, piece), marked ? 1 : 0);
    rows_ = rows;
    is_touched_ = marked;
  }
  std::size_t rows() const { return rows_; }

  /// Threads may mark at once.
  void mark(std::size_t row) {
    std::atomic_ref(flags_[row / piece]).store(1, std::memory_order_relaxed);
    if (!std::atomic_ref(is_touched_).load(std::memory_order_relaxed))
      std::atomic_ref(is_touched_).store(true, std::memory_order_relaxed);
  }
  void mark(std::size_t begin, std::size_t end) {
    if (begin >= end) return;
    std::memset(&flags_[begin / piece], 1, chunk_count(end, piece) - begin / piece);
    is_touched_ = true;
  }

  /// Calls `visit(begin, end)` for each longest run of marked rows.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (std::size_t first = is_touched_ ? find(0, 1) : flags_.size(); first < flags_.size();) {
      const std::size_t end = find(first, 0);
      visit(first * piece, std::min(end * piece, rows_));
      first = find(end, 1);
    }
  }

  std::size_t marked_rows() const {
    std::size_t total = 0;
    for_each_run([&](std::size_t begin, std::size_t end) { total += end - begin; });
    return total;
  }

  /// Unmarks each piece for which `keeps(begin, end)` is false. Many are done in parallel.
  template <class Keeps>
  void filter(const Keeps& keeps) {
    const std::size_t grain =
        marked_rows() > 4 * default_grain ? default_grain / piece : flags_.size();
    parallel_chunks(is_touched_ ? flags_.size() : 0, std::max<std::size_t>(grain, 1),
                    [&](std::size_t begin, std::size_t end) {
                      for (std::size_t i = find(begin, 1, end); i < end; i = find(i + 1, 1, end))
                        flags_[i] = keeps(i * piece, std::min((i + 1) * piece, rows_)) ? 1 : 0;
                    });
  }

 private:
  std::size_t find(std::size_t from, int flag, std::size_t end = SIZE_MAX) const {
    end = std::min(end, flags_.size());
    if (from >= end || flags_[from] == flag) return std::min(from, end);
    const void* found = std::memchr(&flags_[from], flag, end - from);
    return found ? static_cast<std::size_t>(static_cast<const std::uint8_t*>(found) - flags_.data())
                 : end;
  }

  std::vector<std::uint8_t> flags_;
  std::size_t rows_ = 0;
  bool is_touched_ = false;
};

}  // namespace kiln::impl
