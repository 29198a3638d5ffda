#include "base/array.hpp"

#include "base/platform.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t overread = 16;

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= huge_page ? huge_page : cache_line};
}

}  // namespace

void* allocate(std::size_t bytes) {
  void* memory = ::operator new(bytes + overread, alignment_for(bytes));
  if (bytes >= huge_page) advise_huge_pages(memory, bytes);
  return memory;
}

void deallocate(void* memory, std::size_t bytes) noexcept {
  ::operator delete(memory, alignment_for(bytes));
}

}  // namespace kiln::impl
