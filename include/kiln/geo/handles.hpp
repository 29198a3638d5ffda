#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>

#include <kiln/base/math.hpp>
#include <kiln/base/slot.hpp>

namespace kiln {

namespace impl {
struct Store;
}

/// Where an attribute lives. A primitive lists vertices, and each vertex names one point.
enum class Domain : std::uint8_t { point, vertex, primitive, detail };

/// A checked handle to an element of a Detail and of its copies; null by default. Using one whose
/// element is gone throws `stale_handle` in every build.
///
/// Point and primitive handles last until their own removal or `compact()`. Vertex handles also go
/// stale when their primitive gains, loses or reorders corners.
template <Domain D>
struct Id {
  std::uint32_t slot = no_slot;  ///< The element's index in attribute spans.
  std::uint32_t generation = 0;  ///< Tells apart the elements that have held the slot.

  explicit operator bool() const { return slot != no_slot; }
  bool operator==(const Id&) const = default;
  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison that the compiler writes.
  std::strong_ordering operator<=>(const Id&) const = default;
};

using PointId = Id<Domain::point>;
using VertexId = Id<Domain::vertex>;
using PrimitiveId = Id<Domain::primitive>;

namespace impl {
/// What the standard library asks of an iterator that gives handles by value.
template <Domain D>
struct HandleIterator {
  using iterator_category = std::forward_iterator_tag;
  using value_type = Id<D>;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Id<D>;
};
}  // namespace impl

/// Handles in consecutive slots: the corners of a primitive, or elements that were added together.
/// It is a plain value that refers to no Detail.
template <Domain D>
class IdRange {
 public:
  class Iterator : public impl::HandleIterator<D> {
   public:
    Iterator() = default;
    explicit Iterator(Id<D> id) : id_(id) {}
    Id<D> operator*() const { return id_; }
    Iterator& operator++() { return ++id_.slot, *this; }
    Iterator operator++(int) { return Iterator({id_.slot++, id_.generation}); }
    bool operator==(const Iterator& other) const { return id_ == other.id_; }

   private:
    Id<D> id_;
  };

  IdRange() = default;
  IdRange(Id<D> first, std::size_t size) : first_(first), size_(size) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// The null handle if `i` is past the end.
  Id<D> operator[](std::size_t i) const { return i < size_ ? offset(i) : Id<D>{}; }
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(offset(size_)); }

 private:
  Id<D> offset(std::size_t i) const {
    return {first_.slot + static_cast<std::uint32_t>(i), first_.generation};
  }

  Id<D> first_;
  std::size_t size_ = 0;
};

/// Handles that are found one after another in a Detail, which must outlive the walk.
template <Domain D>
class Walk {
 public:
  using Step = Id<D> (*)(const impl::Store&, std::uint32_t slot);

  class Iterator : public impl::HandleIterator<D> {
   public:
    Iterator() = default;
    Iterator(const impl::Store* store, Step step, Id<D> id) : store_(store), step_(step), id_(id) {}
    Id<D> operator*() const { return id_; }
    Iterator& operator++() { return id_ = step_(*store_, id_.slot), *this; }
    Iterator operator++(int) {
      const Iterator before = *this;
      return ++*this, before;
    }
    bool operator==(const Iterator& other) const { return id_ == other.id_; }

   private:
    const impl::Store* store_ = nullptr;
    Step step_ = nullptr;
    Id<D> id_;
  };

  explicit Walk(Iterator first) : first_(first) {}

  bool empty() const { return !*first_; }
  Iterator begin() const { return first_; }
  Iterator end() const { return {}; }

 private:
  Iterator first_;
};

/// A place on a polygon, as a blend of three of its corners.
struct SurfacePoint {
  PrimitiveId primitive;
  std::array<VertexId, 3> vertices;
  Vec3 weights = Vec3::Zero();  ///< One for each of `vertices`; they sum to 1.
};

}  // namespace kiln

template <kiln::Domain D>
struct std::hash<kiln::Id<D>> {
  std::size_t operator()(kiln::Id<D> id) const noexcept {
    return std::hash<std::uint64_t>()(std::uint64_t{id.generation} << 32 | id.slot);
  }
};
