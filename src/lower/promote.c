// Turns a large function's registers from allocas into phis (Braun and others, CC 2013). This costs
// each register the blocks where it is live, whereas SROA costs it the whole rest of the function.
#include "base/settings.h"
#include "lower/state.h"

enum { MOST_BLOCKS_FOR_SROA = 500 };

typedef struct Block Block;
struct Block {
    LLVMBasicBlockRef ir;
    ARRAY(Block *) predecessors; // one for each edge
    bool reachable;
    // These are of one register, whose slot comes first.
    LLVMValueRef slot, at_start, at_end;
    bool searching;
};

typedef ARRAY(LLVMValueRef) Accesses;

typedef struct {
    Lowering *l;
    Map blocks;
    LLVMValueRef slot;
} Promotion;

static Block *block_for(Promotion *p, LLVMBasicBlockRef ir) {
    Block *block = map_get_address(&p->blocks, ir);
    if (block) return block;
    block = ARENA_NEW(p->l->arena, Block);
    block->ir = ir;
    map_put_address(p->l->arena, &p->blocks, ir, block);
    return block;
}

static void find_edges(Promotion *p, LLVMValueRef function) {
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(b);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            Block *to = block_for(p, LLVMGetSuccessor(terminator, i));
            ARRAY_PUSH(p->l->arena, to->predecessors, block_for(p, b));
        }
    }
    ARRAY(Block *) work = {0};
    ARRAY_PUSH(p->l->arena, work, block_for(p, LLVMGetEntryBasicBlock(function)));
    while (work.count) {
        Block *block = work.items[--work.count];
        if (block->reachable) continue;
        block->reachable = true;
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ir);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
            ARRAY_PUSH(p->l->arena, work, block_for(p, LLVMGetSuccessor(terminator, i)));
    }
}

static Block *renewed(const Promotion *p, Block *block) {
    if (block->slot != p->slot) block->at_start = block->at_end = NULL;
    block->slot = p->slot;
    return block;
}

static LLVMValueRef new_phi(const Promotion *p, const Block *block) {
    LLVMPositionBuilderBefore(p->l->program->slot_builder, LLVMGetFirstInstruction(block->ir));
    return LLVMBuildPhi(p->l->program->slot_builder, LLVMGetAllocatedType(p->slot), "");
}

static LLVMValueRef value_at_start(const Promotion *p, Block *block);

static LLVMValueRef value_at_end(const Promotion *p, Block *block) {
    return renewed(p, block)->at_end ? block->at_end : value_at_start(p, block);
}

// A search that comes round a loop leaves a phi, which LLVM removes if it proves needless.
static LLVMValueRef value_at_start(const Promotion *p, Block *block) {
    if (block->at_start) return block->at_start;
    if (!block->reachable) return LLVMGetPoison(LLVMGetAllocatedType(p->slot));
    if (block->searching) return block->at_start = new_phi(p, block);
    block->searching = true;
    LLVMValueRef common = NULL;
    bool differ = false;
    ARRAY_EACH (from, block->predecessors) {
        if (!(*from)->reachable) continue;
        LLVMValueRef value = value_at_end(p, *from);
        differ |= common && value != common;
        common = value;
    }
    block->searching = false;
    if (!block->at_start && !differ) return block->at_start = common;
    if (!block->at_start) block->at_start = new_phi(p, block);
    ARRAY_EACH (from, block->predecessors)
        LLVMAddIncoming(block->at_start, (LLVMValueRef[]){value_at_end(p, *from)}, &(*from)->ir, 1);
    return block->at_start;
}

static bool is_load_of(LLVMValueRef value, LLVMValueRef slot) {
    return LLVMIsALoadInst(value) && LLVMGetOperand(value, 0) == slot;
}

static void promote(Promotion *p, Accesses accesses) {
    ARRAY_EACH (access, accesses) // a register that is copied to itself is left to SROA
        if (LLVMIsAStoreInst(*access) && is_load_of(LLVMGetOperand(*access, 0), p->slot)) return;
    ARRAY_EACH (access, accesses) {
        Block *block = renewed(p, block_for(p, LLVMGetInstructionParent(*access)));
        if (LLVMIsAStoreInst(*access))
            block->at_end = LLVMGetOperand(*access, 0);
        else if (block->at_end)
            LLVMReplaceAllUsesWith(*access, block->at_end);
    }
    ARRAY_EACH (access, accesses) {
        if (LLVMGetFirstUse(*access))
            LLVMReplaceAllUsesWith(
                *access, value_at_start(p, block_for(p, LLVMGetInstructionParent(*access))));
        LLVMInstructionEraseFromParent(*access);
    }
}

void lower_promote_registers(Lowering *l) {
    const FunctionState *function = l->function;
    if (LLVMCountBasicBlocks(function->llvm) <= MOST_BLOCKS_FOR_SROA &&
        !debugging(DEBUG_SMALL_PARTS))
        return;
    Promotion p = {l};
    find_edges(&p, function->llvm);
    Accesses *accesses = ARENA_NEW_ARRAY(l->arena, Accesses, function->ptx->registers.count);
    Map by_slot = {0};
    for (size_t i = 0; i < function->ptx->registers.count; i++)
        if (function->registers[i].slot)
            map_put_address(l->arena, &by_slot, function->registers[i].slot, &accesses[i]);
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function->llvm); b;
         b = LLVMGetNextBasicBlock(b)) {
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            if (!LLVMIsALoadInst(i) && !LLVMIsAStoreInst(i)) continue;
            Accesses *own = map_get_address(&by_slot, LLVMGetOperand(i, !LLVMIsALoadInst(i)));
            if (own) ARRAY_PUSH(l->arena, *own, i);
        }
    }
    for (size_t i = 0; i < function->ptx->registers.count; i++) {
        p.slot = function->registers[i].slot;
        promote(&p, accesses[i]);
    }
    LLVMSetCurrentDebugLocation2(l->program->slot_builder, NULL);
}
