// Software pipelining. A CPU looks only a little way ahead, so its pipes idle along a chain of
// dependent arithmetic. A loop of such chains becomes three blocks:
//
//   start:   the early stage of the first round
//   steady:  the late stage of one round among the early stage of the next; it repeats
//   loop:    the late stage of the last round, in the original block
#include "simt/rounds.h"
#include "simt/stages.h"
#include "simt/target.h"

// Its loads of what was spilled come with it, as operands.
static void copy_step(Round *round, const Step *step, const Map *stores) {
    in_round(round, step->ir);
    LLVMValueRef store = map_get_address(stores, step->ir);
    if (store) in_round(round, store);
}

static bool is_copied(const Round *round, LLVMValueRef ir) {
    return map_get_address(&round->copies, ir);
}

static bool outlives_early_stage(const Round *early, LLVMValueRef ir) {
    if (LLVMIsAPHINode(ir)) return true;
    for (LLVMUseRef use = LLVMGetFirstUse(ir); use; use = LLVMGetNextUse(use))
        if (is_copied(early, ir) && !is_copied(early, LLVMGetUser(use))) return true;
    return false;
}

static void keep_only_late_stage(const Round *early) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(early->loop);
    LLVMPositionBuilderBefore(early->builder, branch);
    LLVMValueRef ir = LLVMBuildBr(early->builder, loop_exit(early->loop));
    LLVMInstructionEraseFromParent(branch);
    while (!LLVMIsAPHINode(ir)) {
        LLVMValueRef before = LLVMGetPreviousInstruction(ir);
        if (is_copied(early, ir)) LLVMInstructionEraseFromParent(ir);
        ir = before;
    }
}

static bool pipeline_loop(const Simt *simt, LLVMBuilderRef b, Stages *stages) {
    Map stores;
    if (!spill_stages(simt, b, stages, &stores)) return false;
    LLVMBasicBlockRef loop = stages->loop, start = enter_through_new_block(loop),
                      steady = ir_block_before(loop);
    Round first = {simt->arena, b, loop}, old = first, next = round_after(&old);
    LLVMPositionBuilderAtEnd(b, start);
    for (size_t s = 0; s < stages->steps.count; s++)
        if (!stages->order[s]->is_late) copy_step(&first, stages->order[s], &stores);
    LLVMBuildCondBr(b, round_repeats(&first), steady, loop);

    Carried carried = {0};
    LLVMPositionBuilderAtEnd(b, steady);
    EACH_INSTRUCTION (ir, loop)
        if (outlives_early_stage(&first, ir)) carry(&old, &carried, ir);
    for (size_t s = 0; s < stages->steps.count; s++)
        copy_step(stages->order[s]->is_late ? &old : &next, stages->order[s], &stores);
    LLVMBuildCondBr(b, round_repeats(&next), steady, loop);

    hand_over(carried, &old, (Round *[]){&first, &next}, (LLVMBasicBlockRef[]){start, steady},
              false);
    keep_only_late_stage(&first);
    return true;
}

static bool try_loop(const Simt *simt, LLVMBuilderRef builder, LLVMBasicBlockRef loop) {
    Stages stages;
    StagesVerdict verdict = plan_stages(simt->arena, loop, &stages);
    LLVMBasicBlockRef doubled =
        verdict == STAGES_NEED_LONGER_ROUND ? double_rounds(simt->arena, builder, loop) : NULL;
    if (doubled) verdict = plan_stages(simt->arena, doubled, &stages);
    return (verdict == STAGES_PLANNED && pipeline_loop(simt, builder, &stages)) || doubled;
}

bool simt_pipeline(const Simt *simt) {
    if (!simt->target->pipelines || simt->lanes != simt->target->vector_bytes / 4) return false;
    LLVMModuleRef module = simt->thread.module;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    bool changed = false;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        EACH_BLOCK (block, f) changed |= try_loop(simt, builder, block);
    LLVMDisposeBuilder(builder);
    return changed;
}
