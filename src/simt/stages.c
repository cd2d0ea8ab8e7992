#include "simt/stages.h"

#include "simt/rounds.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 1000, SHORTEST_DELAY = 15 }; // the CPU hides a shorter one by itself

// A period is a little longer than its busiest pipes need, since they are never quite full.
static const double SLACK = 1.07, OPERATIONS_PER_CYCLE = 2.6, PRODUCTS_PER_CYCLE = 2;

// A value may wait for longer than any step is delayed, and has to be used within a period.
static const double DELAY_PER_PERIOD = 0.75;

// In cycles, for one register. The figures are Zen 3's.
typedef struct {
    double latency;
    unsigned operations, products; // products need one of the two pipes that multiply
    double divider;
} Work;

static const Work NONE = {0}, LOGIC = {1, 1}, CHOICE = {1, 1, 1}, SUM = {3, 1}, PRODUCT = {3, 1, 1},
                  FUSED = {4, 1, 1}, QUOTIENT = {11, 1, 1, 3.5}, ROOT = {15, 1, 1, 5},
                  RECIPROCAL_ROOT = {20, 6, 5};

static Work work_of_call(LLVMValueRef call) {
    if (abi_decode(call).opcode == ABI_RSQRT) return RECIPROCAL_ROOT;
    if (abi_decode(call).opcode == ABI_LOAD) return NONE;
    return ir_is_intrinsic(call, "llvm.sqrt") ? ROOT : FUSED;
}

// Here and below, `flow` is NULL for a gang's code.
static bool is_vector(const Flow *flow, LLVMValueRef instruction) {
    return flow ? shape_varies(&flow_value(flow, instruction)->shape)
                : ir_is_vector(LLVMTypeOf(instruction));
}

static Work work_of(const Flow *flow, LLVMValueRef ir) {
    if (!is_vector(flow, ir)) return NONE;
    switch (ir_opcode(ir)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMICmp: return LOGIC;
    case LLVMFCmp:
    case LLVMSelect: return CHOICE;
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPToSI:
    case LLVMFPToUI: return SUM;
    case LLVMMul:
    case LLVMFMul: return PRODUCT;
    case LLVMFDiv: return QUOTIENT;
    case LLVMCall: return work_of_call(ir);
    default: return NONE;
    }
}

// A load that is not plain, in a thread's code, becomes a call or a branch in a gang's.
static bool is_plain_load(const Flow *flow, LLVMValueRef ir, AbiOp op) {
    if (op.opcode != ABI_LOAD || op.order > ABI_READ_ONLY) return false;
    const Value *address = flow_value(flow, abi_operand(ir, 0));
    return !address || shape_is_uniform(&address->shape);
}

static bool can_move(const Flow *flow, LLVMValueRef ir) {
    switch (ir_opcode(ir)) {
    case LLVMLoad:
        return !LLVMGetVolatile(ir) && LLVMGetOrdering(ir) == LLVMAtomicOrderingNotAtomic;
    case LLVMCall: break;
    case LLVMStore:
    case LLVMFence:
    case LLVMAlloca:
    case LLVMVAArg:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return false;
    default: return true;
    }
    AbiOp op = abi_decode(ir);
    if (op.opcode == ABI_ROUNDED) return false; // it switches modes
    if (op.opcode) return abi_is_pure(op.opcode) || is_plain_load(flow, ir, op);
    if (!LLVMIsAIntrinsicInst(ir)) return false;
    LLVMAttributeRef memory =
        LLVMGetEnumAttributeAtIndex(LLVMGetCalledValue(ir), LLVMAttributeFunctionIndex,
                                    LLVMGetEnumAttributeKindForName("memory", strlen("memory")));
    return memory && !LLVMGetEnumAttributeValue(memory);
}

// The arithmetic is due at an even pace, in its order. Each step starts then, or when its operands
// are ready. Gives the longest delay.
static double start_when_ready(Stages *stages) {
    double pace = stages->period / stages->operations, due = 0, delay = 0;
    ARRAY_EACH (step, stages->steps) {
        step->start = step->operations ? due : 0;
        for (int i = 0; i < LLVMGetNumOperands(step->ir); i++) {
            const Step *from = step_of(stages, LLVMGetOperand(step->ir, i));
            if (from) step->start = fmax(step->start, from->start + from->latency);
        }
        delay = fmax(delay, step->start - due);
        due += pace * step->operations;
    }
    return delay;
}

// A load or a broadcast would only hold a register while it waited. Counters end the early stage.
static void start_when_needed(Stages *stages) {
    for (size_t s = stages->steps.count; s--;) {
        Step *step = &stages->steps.items[s];
        double needed = INFINITY, end = fmax(step->start, nextafter(stages->period, 0));
        for (LLVMUseRef use = LLVMGetFirstUse(step->ir); use; use = LLVMGetNextUse(use)) {
            const Step *user = step_of(stages, LLVMGetUser(use));
            needed = fmin(needed, user ? user->start : end);
        }
        if (!step->operations && needed < INFINITY) step->start = needed;
    }
}

Step *carried_step(const Stages *stages, LLVMValueRef ir) {
    return is_phi_of(stages->loop, ir) ? step_of(stages, carried_input(ir)) : NULL;
}

// Whether a round would wait for the one before, and then nothing is gained.
static bool waits_for_last_round(const Stages *stages) {
    ARRAY_EACH (step, stages->steps) {
        for (int i = 0; i < LLVMGetNumOperands(step->ir); i++) {
            const Step *from = carried_step(stages, LLVMGetOperand(step->ir, i));
            if (from && from->start - stages->period > step->start) return true;
        }
    }
    const Step *test = step_of(stages, LLVMGetCondition(LLVMGetBasicBlockTerminator(stages->loop)));
    return !test || test->start >= stages->period;
}

// In a tie the older round goes first, and within a round the block's own order holds.
static int by_time(const void *a, const void *b, void *stages) {
    const Step *x = *(Step *const *)a, *y = *(Step *const *)b;
    double period = ((const Stages *)stages)->period,
           apart = (x->start - x->is_late * period) - (y->start - y->is_late * period);
    if (apart != 0) return apart < 0 ? -1 : 1;
    return x->is_late != y->is_late ? y->is_late - x->is_late : (x > y) - (x < y);
}

static StagesVerdict time_steps(Stages *stages) {
    double delay = start_when_ready(stages), allowed = DELAY_PER_PERIOD * stages->period;
    start_when_needed(stages);
    if (delay < SHORTEST_DELAY || delay > 2 * allowed || waits_for_last_round(stages))
        return STAGES_USELESS;
    if (delay > allowed) return STAGES_NEED_LONGER_ROUND;
    for (size_t s = 0; s < stages->steps.count; s++) {
        stages->order[s] = &stages->steps.items[s];
        stages->order[s]->is_late = stages->order[s]->start >= stages->period;
    }
    qsort_r(stages->order, stages->steps.count, sizeof(Step *), by_time, stages);
    for (size_t s = 0; s < stages->steps.count; s++) stages->order[s]->place = s;
    return STAGES_PLANNED;
}

static StagesVerdict plan(Arena *arena, const Flow *flow, LLVMBasicBlockRef loop, Stages *stages) {
    *stages = (Stages){loop};
    if (!is_one_block_loop(loop)) return STAGES_USELESS;
    double products = 0, divider = 0;
    EACH_INSTRUCTION (ir, loop) {
        if (LLVMIsAPHINode(ir) || LLVMIsATerminatorInst(ir)) continue;
        if (!can_move(flow, ir) || stages->steps.count == MOST_STEPS) return STAGES_USELESS;
        Work work = work_of(flow, ir);
        unsigned registers = registers_of(ir);
        ARRAY_PUSH(arena, stages->steps, (Step){ir, work.operations * registers, work.latency});
        stages->operations += work.operations * registers;
        products += work.products * registers;
        divider += work.divider * registers;
    }
    if (!stages->operations) return STAGES_USELESS;
    ARRAY_EACH (step, stages->steps) map_put_address(arena, &stages->steps_by_ir, step->ir, step);
    stages->order = ARENA_NEW_ARRAY(arena, Step *, stages->steps.count);
    stages->period = SLACK * fmax(fmax(products / PRODUCTS_PER_CYCLE, divider),
                                  stages->operations / OPERATIONS_PER_CYCLE);
    return time_steps(stages);
}

StagesVerdict plan_stages(Arena *arena, LLVMBasicBlockRef loop, Stages *stages) {
    return plan(arena, NULL, loop, stages);
}

bool slow_stages(Stages *stages) {
    stages->period *= 1.04;
    return time_steps(stages) == STAGES_PLANNED;
}

// A wider gang loads each constant or uniform value once for all of its registers.
bool stages_would_pay(Arena *arena, const Flow *flow, const Loop *loop) {
    static const double MOST_LOADS_PER_OPERATION = 0.8;
    Stages stages;
    if (loop->header->diverges[LANE_LEVEL] ||
        plan(arena, flow, loop->header->ir, &stages) == STAGES_USELESS)
        return false;
    unsigned loads = 0;
    ARRAY_EACH (step, stages.steps) {
        const Value *value = flow_value(flow, step->ir);
        for (unsigned i = 0; step->operations && i < value_operand_count(value); i++) {
            LLVMValueRef operand = value_operand(value, i);
            loads += !is_inside(stages.loop, operand) || !is_vector(flow, operand);
        }
    }
    return loads <= MOST_LOADS_PER_OPERATION * stages.operations;
}
