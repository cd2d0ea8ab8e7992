// Copies of the rounds of a loop that is one basic block, with one way in.
#pragma once
#include "base/map.h"
#include <llvm-c/Core.h>
#include <stdbool.h>

typedef struct Round {
    Arena *arena;
    LLVMBuilderRef builder;
    LLVMBasicBlockRef loop;
    struct Round *before; // NULL for the first
    Map copies;
} Round;

static inline Round round_after(Round *before) {
    return (Round){before->arena, before->builder, before->loop, before};
}

bool is_one_block_loop(LLVMBasicBlockRef block);
LLVMBasicBlockRef loop_entrance(LLVMBasicBlockRef loop);
LLVMBasicBlockRef loop_exit(LLVMBasicBlockRef loop);

static inline bool is_inside(LLVMBasicBlockRef loop, LLVMValueRef ir) {
    return LLVMIsAInstruction(ir) && LLVMGetInstructionParent(ir) == loop;
}
static inline bool is_phi_of(LLVMBasicBlockRef loop, LLVMValueRef ir) {
    return LLVMIsAPHINode(ir) && is_inside(loop, ir);
}

// What a phi takes from the round before.
LLVMValueRef carried_input(LLVMValueRef phi);

// An empty block that takes over the way into the loop. The loop's phis do not know of it.
LLVMBasicBlockRef enter_through_new_block(LLVMBasicBlockRef loop);

// `ir` as it is in that round. What the round lacks yet is copied to where the builder is.
LLVMValueRef in_round(Round *round, LLVMValueRef ir);

// An i1 that says whether another round follows this one.
LLVMValueRef round_repeats(Round *round);

// A new loop that runs ahead of the original takes values round by phis. `carry` begins one, where
// the builder is, as what `ir` is in `round`.
typedef ARRAY(LLVMValueRef) Carried;
void carry(Round *round, Carried *carried, LLVMValueRef ir);

// Completes those phis, whose inputs are what the values are in two `sources` at the ends of two
// blocks: the way in, and the new loop. Both also lead to the original, where like phis replace the
// values. If that still `repeats`, they are all phis, and keep their inputs from its back edge.
void hand_over(Carried carried, Round *round, Round *const sources[2],
               const LLVMBasicBlockRef blocks[2], bool repeats);

// Puts in front of the loop another that makes two rounds at a time, and leaves it the last one or
// two. Returns that, or NULL if the loop's test cannot be worked out ahead.
LLVMBasicBlockRef double_rounds(Arena *arena, LLVMBuilderRef builder, LLVMBasicBlockRef loop);
