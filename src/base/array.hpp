#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace kiln::impl {

/// Memory aligned to a cache line, and readable for one vector register past its end (Embree loads
/// the last float3 as a float4). Large blocks ask for huge pages: faulting in fresh memory is the
/// main cost of a fast kernel.
void* allocate(std::size_t bytes);
void deallocate(void* memory, std::size_t bytes) noexcept;

template <class T>
struct ArrayAllocator {
  using value_type = T;

  ArrayAllocator() = default;
  template <class U>
  explicit ArrayAllocator(const ArrayAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(impl::allocate(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) { impl::deallocate(memory, count * sizeof(T)); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const ArrayAllocator&) const = default;
};

/// A vector for per-element data. `resize` leaves plain values uninitialised.
template <class T>
using Array = std::vector<T, ArrayAllocator<T>>;

/// Sizes an array that is about to be overwritten, without carrying its old values along.
template <class T>
void resize_for_overwrite(Array<T>& array, std::size_t size) {
  if (size > array.capacity()) {
    const std::size_t headroom = array.empty() ? 0 : size / 4;  // What grew once will grow again.
    array = Array<T>();
    array.reserve(size + headroom);
  }
  array.resize(size);
}

}  // namespace kiln::impl
