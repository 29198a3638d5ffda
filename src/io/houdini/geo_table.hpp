#pragma once

#include <algorithm>
#include <vector>

#include "io/houdini/geo_tree.hpp"
#include "io/import.hpp"

namespace kiln::impl {

/// A Houdini value table in any of its three forms: tuples, arrays or pages.
class GeoTable {
 public:
  /// Throws `bad_file` unless it has the data for this many rows, so the count can then be
  /// believed.
  GeoTable(const GeoValue& table, std::size_t rows, std::size_t size)
      : table_(table), rows_(rows), size_(size) {
    for_each_run([](const Run&) {});
  }

  /// Writes the rows end to end.
  template <class T>
  void copy(T* out) const {
    for_each_run([&](const Run& run) {
      T* first = out + run.row * size_ + run.component;
      if (run.width == size_ && !run.is_constant)
        return run.numbers.copy(run.first, run.rows * size_, first);
      for (std::size_t i = 0; i < run.rows; ++i)
        run.numbers.copy(run.first + (run.is_constant ? 0 : i * run.width), run.width,
                         first + i * size_);
    });
  }

 private:
  /// Some components of some rows.
  struct Run {
    RawNumbers numbers;
    std::size_t first;
    std::size_t row;
    std::size_t rows;
    std::size_t component;
    std::size_t width;
    bool is_constant = false;
  };

  template <class Visit>
  void for_each_run(const Visit& visit) const {
    if (rows_ == 0) return;
    if (const GeoValue tuples = table_.find("tuples"); !tuples.is_null()) {
      if (tuples.size() != rows_)
        damaged("there are {} values for {} elements", tuples.size(), rows_);
      for (std::size_t row = 0; row < rows_; ++row)
        visit(Run{tuples[row].numbers(size_), 0, row, 1, 0, size_});
    } else if (const GeoValue arrays = table_.find("arrays"); !arrays.is_null()) {
      for (std::size_t component = 0; component < size_; ++component)
        visit(Run{arrays[component].numbers(rows_), 0, 0, rows_, component, 1});
    } else {
      for_each_page(visit);
    }
  }

  template <class Visit>
  void for_each_page(const Visit& visit) const {
    const GeoValue data = table_.at("rawpagedata");
    const RawNumbers numbers = data.numbers(data.size());
    const std::size_t page_rows = std::max<std::size_t>(table_.at("pagesize").count(1024), 1);
    const GeoValue packing = table_.find("packing");
    const GeoValue flags = table_.find("constantpageflags");
    std::size_t used = 0;
    for (std::size_t row = 0; row < rows_; row += page_rows) {
      std::size_t component = 0;
      for (std::size_t slice = 0; component < size_; ++slice) {
        const std::size_t width =
            packing.size() == 0 ? size_ : packing[slice].count(size_ - component);
        const bool is_constant = slice < flags.size() && flags[slice].size() > 0 &&
                                 flags[slice][row / page_rows].number<int>() != 0;
        const Run run{numbers,   used,  row,        std::min(page_rows, rows_ - row),
                      component, width, is_constant};
        used += is_constant ? width : run.rows * width;
        if (width == 0 || used > data.size())
          damaged("there are too few values for {} elements", rows_);
        visit(run);
        component += width;
      }
    }
    if (used != data.size()) damaged("there are too many values for {} elements", rows_);
  }

  GeoValue table_;
  std::size_t rows_;
  std::size_t size_;
};

}  // namespace kiln::impl
