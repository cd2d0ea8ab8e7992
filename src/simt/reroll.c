// Rolls a loop up again where each thread reads its number of rounds from memory, as for the rows
// of a sparse matrix. nvcc's two loops then have three branches that no CPU can predict, and lanes
// wait for each other twice.
#include "simt/ir.h"
#include "simt/unrolled.h"

enum { MAX_FACTOR = 16, DEPTH = 8 };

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

// Reads the branch that skips both loops when there is no round to do.
static bool find_bounds(LoopPair *pair) {
    if (pair->start->predecessors.count != 1) return false;
    const Block *before = pair->start->predecessors.items[0];
    LLVMValueRef test = before->condition;
    if (!test || ir_opcode(test) != LLVMICmp) return false;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    LLVMValueRef a = LLVMGetOperand(test, 0), b = LLVMGetOperand(test, 1);
    bool passed = before->successors[0] == pair->start;
    pair->is_signed = predicate >= LLVMIntSGT;
    if (pair->is_signed) predicate += LLVMIntUGT - LLVMIntSGT;
    uint64_t constant;
    bool at_least_one = ir_constant(b, &constant) &&
                        (constant == 1   ? predicate == (passed ? LLVMIntUGE : LLVMIntULT)
                         : constant == 0 ? predicate == (passed ? LLVMIntNE : LLVMIntEQ)
                                         : false);
    if (at_least_one)
        pair->low = LLVMConstNull(LLVMTypeOf(a)), pair->high = a;
    else if (predicate == (passed ? LLVMIntULT : LLVMIntUGE))
        pair->low = a, pair->high = b;
    else if (predicate == (passed ? LLVMIntUGT : LLVMIntULE))
        pair->low = b, pair->high = a;
    return pair->low;
}

// Whether it comes from the thread's index; with `by_load`, through a load.
static bool follows_thread(const Flow *flow, LLVMValueRef ir, bool by_load, unsigned depth) {
    const Value *value = flow_value(flow, ir);
    if (!value || !depth) return false;
    if (value->op.opcode == ABI_THREAD_INDEX) return !by_load;
    if (by_load && value->op.opcode == ABI_LOAD)
        return follows_thread(flow, value_operand(value, 0), false, DEPTH);
    for (unsigned i = 0; i < value_operand_count(value) && i < 2; i++)
        if (follows_thread(flow, value_operand(value, i), by_load, depth - 1)) return true;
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
    const Value *count = flow_value(flow, pair->count);
    return count && block_dominates(count->block, pair->start) && find_bounds(pair) &&
           follows_thread(flow, pair->count, true, DEPTH);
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
    LLVMValueRef left = LLVMBuildPhi(builder, LLVMTypeOf(pair->count), ""),
                 branch = LLVMGetBasicBlockTerminator(body->ir);
    LLVMPositionBuilderBefore(builder, branch);
    LLVMValueRef next = ir_with_constant(builder, LLVMAdd, left, -1);
    LLVMAddIncoming(left, (LLVMValueRef[]){pair->count, next},
                    (LLVMBasicBlockRef[]){body->dominator->ir, body->ir}, 2);
    LLVMSetCondition(branch, ir_nonzero(builder, next));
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
