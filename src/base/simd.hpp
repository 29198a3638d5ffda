#pragma once

// KILN_VECTORISED builds a function for several vector widths and picks one at load time. With
// contraction off, every width gives the same bits.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define KILN_VECTORISED __attribute__((target_clones("default", "avx2", "avx512f"), flatten))
#else
#define KILN_VECTORISED
#endif

namespace kiln::impl {

/// Asks early for memory that a forward scan will reach. It may lie past the array's end.
inline void prefetch_ahead(const void* place) {
  __builtin_prefetch(static_cast<const char*>(place) + 2048);
}

}  // namespace kiln::impl
