#pragma once

// All that the library takes from one compiler, system or object format, each with a form in
// standard C++ beside it. Define KILN_PORTABLE to get those forms everywhere.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <Eigen/Core>

#if defined(__GNUC__) && !defined(KILN_PORTABLE)
#define KILN_HAS_GNU_EXTENSIONS
#endif

#if defined(__linux__) && !defined(KILN_PORTABLE)
#include <sys/mman.h>
#endif

// KILN_VECTORISED builds a function for several vector widths and picks one at load time, through
// ELF's indirect functions. With contraction off, every width gives the same bits.
#if defined(KILN_HAS_GNU_EXTENSIONS) && defined(__x86_64__) && defined(__GLIBC__) && \
    !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define KILN_VECTORISED __attribute__((target_clones("default", "avx2", "avx512f"), flatten))
#else
#define KILN_VECTORISED
#endif

// KILN_RESTRICT promises that no other parameter refers to the same memory.
#ifdef KILN_HAS_GNU_EXTENSIONS
#define KILN_RESTRICT __restrict
#else
#define KILN_RESTRICT
#endif

namespace kiln::impl {

/// Asks the system to back a block with huge pages. Refusal is harmless.
inline void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__) && !defined(KILN_PORTABLE)
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

/// Starts to fetch memory that will soon be read. The address need not be valid.
inline void prefetch([[maybe_unused]] const void* place) {
#ifdef KILN_HAS_GNU_EXTENSIONS
  __builtin_prefetch(place);
#endif
}

/// The same for what a forward scan will reach some way on.
inline void prefetch_ahead(const void* place) {
  prefetch(static_cast<const char*>(place) + 2048);
}

#ifdef KILN_HAS_GNU_EXTENSIONS

/// Four floats in one vector register.
using Float4 = float __attribute__((vector_size(16)));

inline Float4 least_of(Float4 a, Float4 b) {
  return a < b ? a : b;
}
inline Float4 greatest_of(Float4 a, Float4 b) {
  return a > b ? a : b;
}
/// Whether a <= b and c <= d in every lane, without a branch.
inline bool are_in_order(Float4 a, Float4 b, Float4 c, Float4 d) {
  const auto lanes = (a <= b) & (c <= d);
#ifdef __SSE__
  return __builtin_ia32_movmskps(std::bit_cast<Float4>(lanes)) == 15;
#else
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2> >(lanes);
  return (halves[0] & halves[1]) == ~std::uint64_t{0};
#endif
}

#else

using Float4 = Eigen::Array4f;

inline Float4 least_of(const Float4& a, const Float4& b) {
  return a.min(b);
}
inline Float4 greatest_of(const Float4& a, const Float4& b) {
  return a.max(b);
}
inline bool are_in_order(const Float4& a, const Float4& b, const Float4& c, const Float4& d) {
  return (a <= b && c <= d).all();
}

#endif

}  // namespace kiln::impl
