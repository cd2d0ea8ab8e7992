#include "simt/rounds.h"

#include "simt/ir.h"

bool is_one_block_loop(LLVMBasicBlockRef block) {
    LLVMValueRef phi = LLVMGetFirstInstruction(block), branch = LLVMGetBasicBlockTerminator(block);
    return LLVMIsAPHINode(phi) && LLVMCountIncoming(phi) == 2 && LLVMIsABranchInst(branch) &&
           LLVMIsConditional(branch) &&
           (LLVMGetSuccessor(branch, 0) == block) != (LLVMGetSuccessor(branch, 1) == block);
}

static unsigned entrance_index(LLVMValueRef phi) {
    return LLVMGetIncomingBlock(phi, 0) == LLVMGetInstructionParent(phi);
}

LLVMBasicBlockRef loop_entrance(LLVMBasicBlockRef loop) {
    LLVMValueRef phi = LLVMGetFirstInstruction(loop);
    return LLVMGetIncomingBlock(phi, entrance_index(phi));
}

LLVMBasicBlockRef loop_exit(LLVMBasicBlockRef loop) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop);
    return LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == loop);
}

LLVMValueRef carried_input(LLVMValueRef phi) {
    return LLVMGetIncomingValue(phi, !entrance_index(phi));
}

LLVMBasicBlockRef enter_through_new_block(LLVMBasicBlockRef loop) {
    LLVMBasicBlockRef block = ir_block_before(loop);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop_entrance(loop));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMGetSuccessor(branch, i) == loop) LLVMSetSuccessor(branch, i, block);
    return block;
}

LLVMValueRef in_round(Round *round, LLVMValueRef ir) {
    if (!is_inside(round->loop, ir)) return ir;
    LLVMValueRef copy = map_get_address(&round->copies, ir);
    if (copy) return copy;
    if (LLVMIsAPHINode(ir))
        return round->before ? in_round(round->before, carried_input(ir))
                             : LLVMGetIncomingValue(ir, entrance_index(ir));
    copy = LLVMInstructionClone(ir);
    for (int i = 0; i < LLVMGetNumOperands(ir); i++)
        LLVMSetOperand(copy, i, in_round(round, LLVMGetOperand(ir, i)));
    LLVMSetCurrentDebugLocation2(round->builder, NULL); // so that it keeps its own
    LLVMInsertIntoBuilder(round->builder, copy);
    map_put_address(round->arena, &round->copies, ir, copy);
    return copy;
}

LLVMValueRef round_repeats(Round *round) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(round->loop),
                 test = in_round(round, LLVMGetCondition(branch));
    return LLVMGetSuccessor(branch, 0) == round->loop ? test
                                                      : LLVMBuildNot(round->builder, test, "");
}

void carry(Round *round, Carried *carried, LLVMValueRef ir) {
    ARRAY_PUSH(round->arena, *carried, ir);
    map_put_address(round->arena, &round->copies, ir,
                    LLVMBuildPhi(round->builder, LLVMTypeOf(ir), ""));
}

// The C API cannot change a phi's blocks, so the loop's own phis are replaced too.
void hand_over(Carried carried, Round *round, Round *const sources[2],
               const LLVMBasicBlockRef blocks[2], bool repeats) {
    LLVMValueRef *merged = ARENA_NEW_ARRAY(round->arena, LLVMValueRef, carried.count);
    LLVMBasicBlockRef from[] = {blocks[0], blocks[1], round->loop};
    LLVMPositionBuilderBefore(round->builder, LLVMGetFirstInstruction(round->loop));
    for (size_t i = 0; i < carried.count; i++) {
        LLVMValueRef ir = carried.items[i],
                     inputs[] = {in_round(sources[0], ir), in_round(sources[1], ir),
                                 repeats ? carried_input(ir) : NULL};
        merged[i] = LLVMBuildPhi(round->builder, LLVMTypeOf(ir), "");
        LLVMAddIncoming(merged[i], inputs, from, 2 + repeats);
        LLVMAddIncoming(in_round(round, ir), inputs, from, 2);
    }
    for (size_t i = 0; i < carried.count; i++) {
        LLVMReplaceAllUsesWith(carried.items[i], merged[i]);
        if (LLVMIsAPHINode(carried.items[i])) LLVMInstructionEraseFromParent(carried.items[i]);
    }
}

// ---- Two rounds in one

// Whether it is a scalar sum of counters, which is harmless in a round that never runs.
static bool only_counts(LLVMBasicBlockRef loop, LLVMValueRef ir, bool follow_phis, unsigned depth) {
    if (!is_inside(loop, ir)) return true;
    if (!depth || ir_is_vector(LLVMTypeOf(ir))) return false;
    if (LLVMIsAPHINode(ir))
        return !follow_phis || only_counts(loop, carried_input(ir), false, depth - 1);
    LLVMOpcode opcode = ir_opcode(ir);
    return (opcode == LLVMICmp || opcode == LLVMAdd || opcode == LLVMSub) &&
           only_counts(loop, LLVMGetOperand(ir, 0), follow_phis, depth - 1) &&
           only_counts(loop, LLVMGetOperand(ir, 1), follow_phis, depth - 1);
}

static LLVMValueRef both_repeat(Round *first) {
    Round second = round_after(first);
    LLVMValueRef repeats = round_repeats(first);
    return LLVMBuildAnd(first->builder, repeats, round_repeats(&second), "");
}

static void copy_whole(Round *round) {
    EACH_INSTRUCTION (ir, round->loop)
        if (!LLVMIsATerminatorInst(ir)) in_round(round, ir);
}

LLVMBasicBlockRef double_rounds(Arena *arena, LLVMBuilderRef builder, LLVMBasicBlockRef loop) {
    enum { DEPTH = 6 };
    if (!only_counts(loop, LLVMGetCondition(LLVMGetBasicBlockTerminator(loop)), true, DEPTH))
        return NULL;
    LLVMBasicBlockRef check = enter_through_new_block(loop), doubled = ir_block_before(loop);
    Round entering = {arena, builder, loop}, first = entering, second = round_after(&first),
          third = round_after(&second);
    LLVMPositionBuilderAtEnd(builder, check);
    LLVMBuildCondBr(builder, both_repeat(&entering), doubled, loop);

    Carried phis = {0};
    LLVMPositionBuilderAtEnd(builder, doubled);
    EACH_INSTRUCTION (ir, loop)
        if (LLVMIsAPHINode(ir)) carry(&first, &phis, ir);
    copy_whole(&first);
    copy_whole(&second);
    LLVMBuildCondBr(builder, both_repeat(&third), doubled, loop);
    hand_over(phis, &first, (Round *[]){&entering, &third}, (LLVMBasicBlockRef[]){check, doubled},
              true);
    return doubled;
}
