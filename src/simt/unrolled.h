// `for (i = low; i < high; i += step)` as nvcc unrolls it: a loop that does `factor` rounds at a
// time, and one before or after it that does the rest singly. Each is one block, with a branch that
// skips it.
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
    unsigned factor;

    // At `start`, low < high is known; with `inclusive`, low <= high.
    LLVMValueRef low, high, step;
    bool is_signed, inclusive;

    // The count of rounds. Unless the step is 1, it is 1 + `quotient`, which is `dividend` / step.
    LLVMValueRef count, quotient, dividend;
} LoopPair;

// Whether the single loop, run from `low` to `high`, is shown to do the same as the pair.
bool single_loop_suffices(const LoopPair *pair);
