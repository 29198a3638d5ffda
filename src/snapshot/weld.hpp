#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/array.hpp"
#include "geo/store/store.hpp"

namespace kiln::impl {

/// Sorts the corners of each point into render vertices: those on which given attributes agree.
///
/// It needs no hash table, since a corner can only match another on its own point. Render vertices
/// are numbered point by point. It keeps its buffers.
class Weld {
 public:
  /// Attributes of points and of the detail cannot split a point, and are passed over. Values agree
  /// when their bits do, or when both are zero.
  void run(const Store& store, std::span<const Attribute* const> attributes);

  /// These two ask whether `run` would sort a point's corners as it did, now that values have
  /// changed.
  void set_keys(const Store& store, std::span<const Attribute* const> attributes);
  bool holds_at(const Adjacency& adjacency, std::uint32_t point) const;

  std::uint32_t size() const { return static_cast<std::uint32_t>(vertices_.size()); }

  std::uint32_t render_vertex(std::uint32_t vertex, std::uint32_t point) const {
    const std::uint32_t first = firsts_[point];
    return firsts_[std::size_t{point} + 1] - first == 1 ? first : first + variants_[vertex];
  }
  /// The render vertices of point p are [first_of(p), first_of(p + 1)).
  std::uint32_t first_of(std::size_t point) const { return firsts_[point]; }

  /// For each render vertex, its point and one of its corners.
  std::span<const std::uint32_t> points() const { return points_; }
  std::span<const std::uint32_t> vertices() const { return vertices_; }

 private:
  /// An attribute as 32-bit words.
  struct Key {
    const std::byte* rows;
    const std::uint32_t* row_of;  // Null for a vertex attribute.
    std::uint32_t words;
    Storage storage;
  };

  int compare(std::uint32_t a, std::uint32_t b) const;
  template <class Same>
  void count_variants(const Store& store, const Same& same);
  std::uint32_t count_by_sorting(const Adjacency& adjacency, std::uint32_t point);
  void number(const Store& store);

  std::vector<Key> keys_;
  Array<std::uint32_t> firsts_;    // By point.
  Array<std::uint32_t> variants_;  // By vertex of a split point: which render vertex it has.
  Array<std::uint32_t> points_;
  Array<std::uint32_t> vertices_;
  std::vector<std::uint32_t> chunk_totals_;
  std::vector<std::uint32_t> sorted_;
};

}  // namespace kiln::impl
