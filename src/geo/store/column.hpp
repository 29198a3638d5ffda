#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/array.hpp"
#include "base/assert.hpp"
#include "base/shared.hpp"

namespace kiln::impl {

/// The state of a Column at one moment. A default Version matches nothing.
struct Version {
  std::weak_ptr<const void> memory;  // Keeps the identity unique without keeping the values.
  std::uint64_t clock = 0;
};

/// Says which blocks of a Column have changed since some moment. It is good until the next change.
struct ChangedBlocks {
  bool contains(std::size_t block) const { return !clocks || clocks[block] > since; }

  const std::uint64_t* clocks;  // Null if the rows have moved, so that any may have changed.
  std::uint64_t since;
};

/// One flat array of fixed-size rows, shared between copies until one of them writes. Its table
/// knows how many rows are in use. It notes when each block of rows last changed.
class Column {
 public:
  static constexpr std::size_t block_rows = 1024;

  explicit Column(std::size_t stride) : stride_(stride) {}
  Column(const Column& other);
  Column(Column&&) noexcept = default;
  Column& operator=(const Column& other) { return *this = Column(other); }
  Column& operator=(Column&&) noexcept = default;
  ~Column() = default;

  std::size_t stride() const { return stride_; }
  std::size_t capacity() const { return capacity_; }
  const std::byte* row(std::size_t index) const { return data_ + index * stride_; }

  /// Makes this the sole owner of at least `capacity` rows, keeping the first `used`. Returns
  /// whether the rows moved.
  bool own(std::size_t capacity, std::size_t used) {
    if (capacity <= capacity_ && buffer_.is_sole_owner()) return false;
    reallocate(capacity, used);
    return true;
  }

  /// Marks `count` rows as changed and returns the first for writing. Needs `own` first.
  std::byte* change(std::size_t first, std::size_t count) {
    KILN_ASSERT(first + count <= capacity_);
    Buffer& buffer = buffer_.owned();
    const std::uint64_t clock = ++buffer.clock;
    const std::size_t end = first + count;
    std::size_t block = first / block_rows;
    do buffer.block_clocks[block] = clock;
    while (++block * block_rows < end);
    return data_ + first * stride_;
  }

  /// Tells the column that writes it cannot see may come for as long as the result lives, and
  /// points at the rows. Needs `own` first.
  std::shared_ptr<void> pin();

  Version version() const;
  bool changed_since(const Version& version) const;
  ChangedBlocks blocks_changed_since(const Version& version) const;

 protected:
  /// Takes memory that nothing else holds as its rows.
  void take(std::shared_ptr<void> memory, std::size_t capacity);

 private:
  struct Buffer {
    std::shared_ptr<void> memory;  // Its other holders are the pins.
    std::uint64_t clock = 1;
    std::vector<std::uint64_t> block_clocks;
  };

  void reallocate(std::size_t capacity, std::size_t used);
  bool is_pinned() const { return buffer_->memory.use_count() > 1; }
  bool descends_from(const Version& version) const;

  Shared<Buffer> buffer_;
  std::byte* data_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t stride_;
};

template <class T>
class ColumnOf : public Column {
 public:
  ColumnOf() : Column(sizeof(T)) {}

  const T* data() const { return reinterpret_cast<const T*>(row(0)); }
  const T& operator[](std::size_t index) const { return data()[index]; }
  T* edit(std::size_t first, std::size_t count) {
    return reinterpret_cast<T*>(change(first, count));
  }
  T& edit(std::size_t index) { return *edit(index, 1); }

  /// Takes over an array's memory in place of its own.
  void adopt(Array<T>&& rows) {
    const auto owner = std::make_shared<Array<T>>(std::move(rows));
    take({owner, owner->data()}, owner->size());
  }
};

}  // namespace kiln::impl
