#pragma once

// Compiles a function once for each instruction set; the loader picks the best one.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define GRIDCUBE_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define GRIDCUBE_VECTORISED
#endif

// What such a function calls must be inlined, to be compiled for its instruction set too.
#define GRIDCUBE_INLINE [[gnu::always_inline]] inline
