// Finds the loops in which a thread must, or had better, let others run.
#include "base/bits.h"
#include "simt/flow.h"
#include "simt/ir.h"

typedef struct {
    const Flow *flow;
    const Loop *loop;
    bool *polled; // by value index: may depend on what another thread stores meanwhile
    bool in_memory, in_control;
} Taint;

static bool is_polled(const Taint *taint, LLVMValueRef ir) {
    const Value *value = flow_value(taint->flow, ir);
    return value && taint->polled[value->index];
}

static bool depends_on_poll(const Taint *taint, const Value *value) {
    if (op_polls(value->op)) return true;
    // A thread can pass what it saw to its block, or to its later self, through memory.
    if (value->op.opcode == ABI_LOAD && taint->in_memory && value->op.space < ABI_CONSTANT &&
        value->op.space != ABI_GLOBAL)
        return true;
    if (taint->in_control && value_is_phi(value) && value->block != taint->loop->header)
        return true;
    for (unsigned i = 0; i < value_operand_count(value); i++)
        if (is_polled(taint, value_operand(value, i))) return true;
    return false;
}

static bool spread_taint(Taint *taint, const Block *block) {
    bool changed = false;
    ARRAY_EACH (item, block->values) {
        const Value *value = *item;
        bool stores = value->op.opcode == ABI_STORE && value->op.space != ABI_GLOBAL;
        if (taint->polled[value->index] ||
            !(depends_on_poll(taint, value) || (stores && taint->in_control)))
            continue;
        taint->polled[value->index] = changed = true;
        taint->in_memory |= stores;
    }
    if (block->condition && !taint->in_control && is_polled(taint, block->condition))
        taint->in_control = changed = true;
    return changed;
}

// Whether leaving the loop can hang on a value that another thread has yet to store.
static bool may_spin(const Flow *flow, const Loop *loop) {
    Arena scratch = {0};
    Taint taint = {flow, loop, ARENA_NEW_ARRAY(&scratch, bool, flow->values.count)};
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
            changed |= spread_taint(&taint, flow->blocks.items[i]);
    }
    bool spins = false;
    for (unsigned i = loop->header->index; taint.in_control && i <= loop->latch->index; i++) {
        const Block *block = flow->blocks.items[i];
        for (unsigned s = 0; s < block->successor_count; s++)
            if (!loop_contains(loop, block->successors[s]) && !block->successors[s]->traps)
                spins |=
                    is_polled(&taint, block->condition) || !block_dominates(block, loop->latch);
    }
    arena_free(&scratch);
    return spins || (taint.in_control && !loop->exits.count);
}

static bool grows_with_grid(const Flow *flow, LLVMValueRef ir, unsigned depth) {
    const Value *value = flow_value(flow, ir);
    if (!value || !depth) return false;
    if (value->op.opcode)
        return value->op.opcode == ABI_BLOCK_FIELD &&
               value->op.variant == offsetof(AbiBlock, launch.grid_size);
    LLVMOpcode opcode = ir_opcode(ir);
    if (opcode != LLVMMul && opcode != LLVMShl && opcode != LLVMZExt && opcode != LLVMSExt &&
        opcode != LLVMAdd && opcode != LLVMPHI)
        return false;
    for (unsigned i = 0; i < value_operand_count(value); i++)
        if (grows_with_grid(flow, value_operand(value, i), depth - 1)) return true;
    return false;
}

// An innermost loop that streams through global memory, a whole grid's width at a step. Its threads
// must not work together, since a turn would then cost more than it gains.
// Returns the bytes that a thread moves in one round; 0 for any other loop.
static unsigned bytes_striding_over_grid(const Flow *flow, const Loop *loop) {
    enum { DEPTH = 6 };
    bool strides = false;
    unsigned bytes = 0;
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++) {
        const Block *block = flow->blocks.items[i];
        if (block->loop != loop) return 0;
        ARRAY_EACH (item, block->values) {
            const Value *value = *item;
            if (abi_is_barrier(value->op.opcode)) return 0;
            if (abi_is_access(value->op.opcode) && value->op.space <= ABI_GLOBAL &&
                !block->fallback)
                bytes += value_bytes_moved(value);
            strides |= block == loop->header && value_is_phi(value) &&
                       grows_with_grid(flow, phi_input(value, loop->latch), DEPTH);
        }
    }
    return strides ? MIN(bytes, UINT16_MAX) : 0;
}

static unsigned site_of_poll(const Flow *flow, const Loop *loop) {
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
        ARRAY_EACH (value, flow->blocks.items[i]->values)
            if (op_polls((*value)->op)) return (*value)->op.site;
    return 0;
}

// Gives the back edge a block of its own. The C API cannot edit a phi's blocks, so each is copied.
static void put_on_back_edge(LLVMBuilderRef builder, const Loop *loop, AbiOp op) {
    LLVMBasicBlockRef header = loop->header->ir;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch->ir);
    LLVMBasicBlockRef edge = ir_block_before(header);
    LLVMMoveBasicBlockAfter(edge, loop->latch->ir);
    LLVMPositionBuilderAtEnd(builder, edge);
    abi_build(builder, op, NULL, NULL, 0);
    LLVMBuildBr(builder, header);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMGetSuccessor(branch, i) == header) LLVMSetSuccessor(branch, i, edge);
    EACH_INSTRUCTION (phi, header) {
        if (!LLVMIsAPHINode(phi)) break;
        LLVMPositionBuilderBefore(builder, phi);
        LLVMValueRef copy = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef input = LLVMGetIncomingValue(phi, i);
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
            LLVMAddIncoming(copy, &input, from == loop->latch->ir ? &edge : &from, 1);
        }
        LLVMReplaceAllUsesWith(phi, copy);
        LLVMInstructionEraseFromParent(phi);
    }
}

void insert_loop_waits(Arena *arena, LLVMBuilderRef builder, LLVMValueRef kernel) {
    const Flow *flow = flow_build(arena, kernel);
    AbiOp *ops = ARENA_NEW_ARRAY(arena, AbiOp, flow->loops.count);
    for (size_t i = 0; i < flow->loops.count; i++) {
        const Loop *loop = flow->loops.items[i];
        if (may_spin(flow, loop))
            ops[i] = (AbiOp){ABI_SPIN, .site = site_of_poll(flow, loop)};
        else if (bytes_striding_over_grid(flow, loop))
            ops[i] = (AbiOp){ABI_TURN, bytes_striding_over_grid(flow, loop)};
    }
    for (size_t i = 0; i < flow->loops.count; i++)
        if (ops[i].opcode) put_on_back_edge(builder, flow->loops.items[i], ops[i]);
}
