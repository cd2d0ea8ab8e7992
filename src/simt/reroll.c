// Rolls a loop up again where threads differ in its number of rounds. As nvcc leaves it, lanes with
// different remainders fall out of step, so their accesses are no longer side by side, and a lone
// thread has three branches that no CPU can predict.
#include "simt/ir.h"
#include "simt/unrolled.h"

enum { MAX_FACTOR = 16, DEPTH = 10 };

static bool find_guard(const Loop *loop, GuardedLoop *found) {
    if (loop->header != loop->latch || !loop->header->condition) return false;
    const Block *entry = loop->header->dominator;
    if (entry->condition || entry->predecessors.count != 1) return false;
    const Block *guard = entry->predecessors.items[0];
    *found = (GuardedLoop){guard, loop->header, guard->successors[1] == entry};
    return guard->condition;
}

// Whether the guard tests the low bits of something, which is then the count.
static bool find_count(const GuardedLoop *loop, LoopPair *pair) {
    LLVMValueRef test = loop->guard->condition;
    uint64_t mask;
    if (ir_opcode(test) != LLVMICmp || !LLVMIsNull(LLVMGetOperand(test, 1))) return false;
    LLVMValueRef rest = LLVMGetOperand(test, 0);
    if (ir_opcode(rest) != LLVMAnd || !ir_constant(LLVMGetOperand(rest, 1), &mask) || !mask ||
        mask >= MAX_FACTOR || mask & (mask + 1))
        return false;
    pair->count = LLVMGetOperand(rest, 0);
    pair->factor = mask + 1;
    return true;
}

// Lowering wraps a division in choices for a divisor of 0, with which the loop never ends anyway.
static LLVMValueRef unless_zero(LLVMValueRef value, LLVMValueRef *test) {
    if (ir_opcode(value) != LLVMSelect) return value;
    *test = LLVMGetOperand(value, 0);
    return LLVMGetOperand(value, 2);
}

static void find_step(LoopPair *pair) {
    LLVMValueRef count = pair->count, outer = NULL, inner = NULL;
    uint64_t constant;
    pair->step = ir_int(LLVMTypeOf(count), 1);
    if (ir_opcode(count) != LLVMAdd || LLVMGetOperand(count, 1) != pair->step) return;
    LLVMValueRef division = unless_zero(LLVMGetOperand(count, 0), &outer), step;
    if (ir_opcode(division) == LLVMUDiv)
        step = unless_zero(LLVMGetOperand(division, 1), &inner);
    else if (ir_opcode(division) == LLVMLShr &&
             ir_constant(LLVMGetOperand(division, 1), &constant) && constant < 31)
        step = ir_int(LLVMTypeOf(count), UINT64_C(1) << constant);
    else
        return;
    if (outer != inner ||
        (outer && (ir_opcode(outer) != LLVMICmp || LLVMGetICmpPredicate(outer) != LLVMIntEQ ||
                   LLVMGetOperand(outer, 0) != step || !LLVMIsNull(LLVMGetOperand(outer, 1)))))
        return;
    pair->step = step;
    pair->quotient = LLVMGetOperand(count, 0);
    pair->dividend = LLVMGetOperand(division, 0);
}

// Reads the branch that skips both loops when there is no round to do.
static bool find_bounds(LoopPair *pair) {
    if (pair->start->predecessors.count != 1) return false;
    const Block *before = pair->start->predecessors.items[0];
    LLVMValueRef test = before->condition;
    if (!test || ir_opcode(test) != LLVMICmp) return false;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    LLVMValueRef a = LLVMGetOperand(test, 0), b = LLVMGetOperand(test, 1),
                 zero = LLVMConstNull(LLVMTypeOf(a));
    bool passed = before->successors[0] == pair->start;
    if (predicate <= LLVMIntNE) {
        pair->low = zero, pair->high = a;
        return b == zero && passed == (predicate == LLVMIntNE);
    }
    pair->is_signed = predicate >= LLVMIntSGT;
    if (pair->is_signed) predicate += LLVMIntUGT - LLVMIntSGT;
    bool rising = (predicate >= LLVMIntULT) == passed;
    pair->low = rising ? a : b, pair->high = rising ? b : a;
    pair->inclusive = (predicate == LLVMIntULE || predicate == LLVMIntUGE) == passed;
    if (pair->inclusive && pair->low == ir_int(LLVMTypeOf(a), 1) && !pair->quotient)
        pair->low = zero, pair->inclusive = false;
    return true;
}

static bool follows_thread(const Flow *flow, LLVMValueRef ir, unsigned depth) {
    const Value *value = flow_value(flow, ir);
    if (!value || !depth) return false;
    if (value->op.opcode == ABI_THREAD_INDEX || value->op.opcode == ABI_LANE) return true;
    for (unsigned i = 0; i < value_operand_count(value) && i < 2; i++)
        if (follows_thread(flow, value_operand(value, i), depth - 1)) return true;
    return false;
}

static bool find_pair(const Flow *flow, const Loop *first, const Loop *second, LoopPair *pair) {
    GuardedLoop loops[2];
    if (first->parent != second->parent || !find_guard(first, &loops[0]) ||
        !find_guard(second, &loops[1]) || !block_dominates(loops[0].guard, loops[1].guard))
        return false;
    *pair = (LoopPair){flow, .start = loops[0].guard,
                       .end = loops[1].guard->successors[!loops[1].entering_edge]};
    unsigned single = !find_count(&loops[0], pair);
    if (single && !find_count(&loops[1], pair)) return false;
    pair->single = loops[single], pair->unrolled = loops[!single];
    find_step(pair);
    const Value *count = flow_value(flow, pair->count);
    return count && block_dominates(count->block, pair->start) && find_bounds(pair) &&
           (follows_thread(flow, pair->low, DEPTH) || follows_thread(flow, pair->high, DEPTH));
}

static void fix_branch(const Block *block, unsigned edge) {
    LLVMSetCondition(LLVMGetBasicBlockTerminator(block->ir),
                     ir_int(LLVMTypeOf(block->condition), !edge));
}

static void keep_single_loop(LLVMBuilderRef builder, const LoopPair *pair) {
    fix_branch(pair->single.guard, pair->single.entering_edge);
    fix_branch(pair->unrolled.guard, !pair->unrolled.entering_edge);
    const Block *body = pair->single.body;
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(body->ir));
    LLVMValueRef index = LLVMBuildPhi(builder, LLVMTypeOf(pair->low), ""),
                 branch = LLVMGetBasicBlockTerminator(body->ir);
    LLVMPositionBuilderBefore(builder, branch);
    LLVMValueRef next = LLVMBuildAdd(builder, index, pair->step, "");
    LLVMAddIncoming(index, (LLVMValueRef[]){pair->low, next},
                    (LLVMBasicBlockRef[]){body->dominator->ir, body->ir}, 2);
    LLVMIntPredicate within = pair->is_signed ? (pair->inclusive ? LLVMIntSLE : LLVMIntSLT)
                                              : (pair->inclusive ? LLVMIntULE : LLVMIntULT);
    LLVMSetCondition(branch, LLVMBuildICmp(builder, within, next, pair->high, ""));
}

bool reroll_loops(LLVMValueRef function) {
    Arena arena = {0};
    const Flow *flow = flow_build(&arena, function);
    ARRAY(LoopPair) pairs = {0};
    for (size_t i = 0; i + 1 < flow->loops.count; i++) {
        LoopPair pair;
        if (!find_pair(flow, flow->loops.items[i], flow->loops.items[i + 1], &pair) ||
            !single_loop_suffices(&pair))
            continue;
        ARRAY_PUSH(&arena, pairs, pair);
        i++;
    }
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(function)));
    ARRAY_EACH (pair, pairs) keep_single_loop(builder, pair);
    LLVMDisposeBuilder(builder);
    arena_free(&arena);
    return pairs.count;
}
