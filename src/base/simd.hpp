#pragma once

// KILN_VECTORISED builds a function for several vector widths and picks one at load time. With
// contraction off, every width gives the same bits.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define KILN_VECTORISED __attribute__((target_clones("default", "avx2", "avx512f"), flatten))
#else
#define KILN_VECTORISED
#endif
