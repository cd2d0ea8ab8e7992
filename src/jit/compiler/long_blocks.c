// LLVM selects instructions a basic block at a time, in time that grows with the square of its
// length, and of its longest chain of dependent instructions. So a long block is cut into pieces.
#include "base/bits.h"
#include "jit/compiler/compiler.h"
#include "jit/compiler/parts.h"

// A cut costs a little speed, so blocks of the lengths that tuned kernels have stay whole.
enum { LONGEST_WHOLE = 4000, LONGEST_CHAIN = 400, PIECE = 300 };

static unsigned length_of(LLVMBasicBlockRef block) {
    unsigned length = 0;
    EACH_INSTRUCTION (instruction, block) length += !LLVMIsAPHINode(instruction);
    return length;
}

static unsigned longest_chain(LLVMBasicBlockRef block) {
    Arena arena = {0};
    Map chains = {0}; // the length of the one that ends at each instruction
    uintptr_t longest = 0;
    EACH_INSTRUCTION (instruction, block) {
        uintptr_t chain = 0;
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            chain = MAX(chain, (uintptr_t)map_get_address(&chains, LLVMGetOperand(instruction, i)));
        map_put_address(&arena, &chains, instruction, (void *)(chain + 1));
        longest = MAX(longest, chain + 1);
    }
    arena_free(&arena);
    return longest;
}

// A new block takes over the branches to this one, its phis, and `length` more instructions.
static void cut_off_start(LLVMBuilderRef builder, LLVMBasicBlockRef block, unsigned length) {
    LLVMValueRef last = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(last) || --length) last = LLVMGetNextInstruction(last);
    ir_split_after(builder, last);
}

void cut_blocks_to(LLVMBuilderRef builder, LLVMValueRef function, unsigned length) {
    EACH_BLOCK (block, function) {
        if (block == LLVMGetEntryBasicBlock(function)) continue;
        for (unsigned left = length_of(block); left > length; left -= length)
            cut_off_start(builder, block, length);
    }
}

void cut_long_blocks(LLVMModuleRef module) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        EACH_BLOCK (block, f) {
            unsigned length = length_of(block);
            if (length <= LONGEST_CHAIN || block == LLVMGetEntryBasicBlock(f)) continue;
            if (length <= LONGEST_WHOLE && longest_chain(block) <= LONGEST_CHAIN) continue;
            for (; length > PIECE; length -= PIECE) {
                cut_off_start(builder, block, PIECE);
                LLVMBlockAddress(f, block); // or else LLVM would join them again
            }
        }
    }
    LLVMDisposeBuilder(builder);
}
