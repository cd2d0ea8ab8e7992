// A loop of `count` rounds as nvcc unrolls it: a loop that does `factor` rounds at a time, and one
// before or after it that does the rest singly. Each is one block, and has a branch that skips it.
#pragma once
#include "simt/flow.h"

typedef struct {
    const Block *guard, *body;
    unsigned entering_edge; // of the guard
} GuardedLoop;

typedef struct {
    const Flow *flow;
    GuardedLoop unrolled, single;
    const Block *start, *end; // the first guard, and the block that follows both loops
    LLVMValueRef count;
    unsigned factor;

    // Known at `start`: low < high. If the pair is what it seems, `count` is their difference.
    LLVMValueRef low, high;
    bool is_signed;
} LoopPair;

// Whether `count` rounds of the single loop, and none of the other, are proved to do the same.
bool single_loop_suffices(const LoopPair *pair);
