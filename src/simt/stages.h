// When each instruction of a loop should start, so that one round overlaps the next.
#pragma once
#include "simt/flow.h"
#include "simt/ir.h"

typedef struct {
    LLVMValueRef ir;
    unsigned operations;   // on whole registers; 0 unless it is arithmetic on vectors
    double latency, start; // in cycles; `start` is from the start of its round
    bool is_late;
    size_t place; // in `order`
} Step;

// A round starts every `period` cycles. The steps of its first period are its early stage, which
// decides whether there is another round. Those of the second are its late stage.
typedef struct {
    LLVMBasicBlockRef loop;
    ARRAY(Step) steps; // in the block's order, without its phis and its branch
    Map steps_by_ir;
    unsigned operations; // of a round
    double period;
    Step **order; // one round's late steps among the next round's early ones
} Stages;

typedef enum {
    STAGES_USELESS,
    STAGES_NEED_LONGER_ROUND, // two rounds made into one would do
    STAGES_PLANNED
} StagesVerdict;

// Stages suit a block that is a whole loop, only reads memory, and has long chains of arithmetic.
StagesVerdict plan_stages(Arena *arena, LLVMBasicBlockRef loop, Stages *stages);

// Plans again with a slightly longer period, which has fewer chains in flight. False if that fails.
bool slow_stages(Stages *stages);

// Whether a gang of one register would run this loop of one thread faster than a wider gang.
bool stages_would_pay(Arena *arena, const Flow *flow, const Loop *loop);

static inline Step *step_of(const Stages *stages, LLVMValueRef ir) {
    return map_get_address(&stages->steps_by_ir, ir);
}

// The step of the round before that a phi of the loop comes from; else NULL.
Step *carried_step(const Stages *stages, LLVMValueRef ir);

static inline unsigned registers_of(LLVMValueRef vector) {
    return ir_bits(LLVMTypeOf(vector)) > 32 ? 2 : 1;
}

// stage_spills.c: keeps in memory what the registers cannot hold, and may slow the stages for that.
// The loads are operands of steps, but are not steps. `stores` has a step's store, by its `ir`.
// False, with nothing changed, if there are too few registers even so.
bool spill_stages(const Simt *simt, LLVMBuilderRef builder, Stages *stages, Map *stores);
