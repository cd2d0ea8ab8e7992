// For loops over lanes that the C compiler is to vectorise. Build their file with -O3.
#pragma once
#include <stdint.h>

#if defined __x86_64__ && !defined __SANITIZE_THREAD__ && !defined __clang__
#define VECTORISED                                                                                 \
    __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED __attribute__((flatten))
#endif

#define EACH_WARP_LANE(lane) for (unsigned lane = 0; lane < 32; lane++)

// With a table in place of a shift, compilers turn a loop that builds a mask into vector code.
#define FOUR_BITS(n) 1u << (n), 2u << (n), 4u << (n), 8u << (n)
static const uint32_t LANE_BITS[] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                     FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
