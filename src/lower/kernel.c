// Lowers a kernel and the functions that it reaches, instruction by instruction.
#include "abi/lines.h"
#include "base/limits.h"
#include "lower/state.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void (*const HANDLERS[])(Lowering *l) = {
#define PURE(handler, syntax, operands) lower_##handler,
#define EFFECT PURE
#define UNSUPPORTED(syntax, what) NULL,
#include "ptx/forms/all.def"
};

// A line of a toolkit's header tells the user less than the line that it was inlined into.
static const PtxLocation *users_location(const PtxLocation *location) {
    static const char *const TOOLKIT_FOLDERS[] = {"/targets/", "/cuda/include/", "/include/heddle/",
                                                  "/usr/include/", "/lib/clang/"};
    for (; location && location->inlined_at; location = location->inlined_at) {
        bool in_toolkit = !location->file->name;
        for (size_t i = 0; !in_toolkit && i < COUNT_OF(TOOLKIT_FOLDERS); i++)
            in_toolkit = strstr(location->file->name, TOOLKIT_FOLDERS[i]);
        if (!in_toolkit) break;
    }
    return location;
}

AbiSite lower_current_site(const Lowering *l) {
    if (!l->instruction) return (AbiSite){.opcode = "call"};
    const PtxLocation *location = users_location(l->instruction->location);
    return (AbiSite){location ? location->file->name : NULL, location ? location->line : 0,
                     l->instruction->line, l->opcode->text};
}

void lower_fail(Lowering *l, ErrorKind kind, const char *format, ...) {
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    AbiSite site = lower_current_site(l);
    error_set(l->program->error, kind, "%s at PTX line %u%s: %s", site.opcode, site.ptx_line,
              site.file ? arena_format(l->arena, " (%s:%u)", site.file, site.line) : "", reason);
    longjmp(l->program->on_failure, 1);
}

LLVMValueRef lower_abi(Lowering *l, AbiOp op, LLVMTypeRef result, const LLVMValueRef *operands,
                       unsigned count) {
    ProgramState *program = l->program;
    if (!abi_is_pure(op.opcode)) {
        if (!program->sites.count || program->last_site != l->instruction)
            ARRAY_PUSH(l->arena, program->sites, lower_current_site(l));
        program->last_site = l->instruction;
        op.site = program->sites.count - 1;
    }
    return abi_build(l->builder, op, result, operands, count);
}

static void mark_line(Lowering *l) {
    ProgramState *program = l->program;
    if (program->last_location == l->instruction->location) return;
    program->last_location = l->instruction->location;
    AbiSite site = lower_current_site(l);
    LLVMSetCurrentDebugLocation2(l->builder, abi_line(l->module, site.file, site.line));
}

static void lower_instruction(Lowering *l) {
    mark_line(l);
    int row = l->opcode->form;
    if (row < 0)
        lower_fail(l, ERROR_UNSUPPORTED, "Heddle has no form of %s with these modifiers",
                   l->opcode->name);
    if (PTX_FORMS[row].kind == PTX_FORM_UNSUPPORTED)
        lower_fail(l, ERROR_UNSUPPORTED, "Heddle does not support %s", PTX_FORMS[row].operands);
    if (l->program->thread->tool == TOOL_PROFILE) lower_count_instruction(l);
    const PtxOperand *guard = l->instruction->guard;
    LLVMValueRef condition = guard ? lower_read(l, guard, PTX_PRED) : NULL;
    bool jumps = HANDLERS[row] == lower_branch || HANDLERS[row] == lower_return;
    if (guard && PTX_FORMS[row].kind == PTX_FORM_EFFECT && !jumps) {
        LLVMBasicBlockRef after = lower_if(l, condition);
        HANDLERS[row](l);
        lower_end_if(l, after);
    } else {
        l->function->guard = condition;
        HANDLERS[row](l);
        l->function->guard = NULL;
    }
}

static void make_branch_targets(Lowering *l, const PtxOperand *operands, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (operands[i].kind != PTX_OPERAND_LABEL) continue;
        const PtxLabel *label = operands[i].label;
        LLVMBasicBlockRef *block = &l->function->blocks[label->position];
        if (label->kind == PTX_LABEL_CODE && !*block) *block = lower_new_block(l);
        if (label->kind != PTX_LABEL_BRANCH_TARGETS) continue;
        for (unsigned k = 0; k < label->targets->count; k++)
            if (label->targets->items[k].label->kind == PTX_LABEL_CODE)
                make_branch_targets(l, &label->targets->items[k], 1);
    }
}

static void make_frame(Lowering *l) {
    FunctionState *function = l->function;
    const PtxFunction *ptx = function->ptx;
    function->frame = ptx->is_kernel ? lower_i32(l, 0) : LLVMGetParam(function->llvm, 0);
    if (ptx->frame_alignment > PTX_STACK_ALIGNMENT) {
        LLVMValueRef over = lower_with(l, LLVMAdd, function->frame, ptx->frame_alignment - 1);
        function->frame = lower_with(l, LLVMAnd, over, -ptx->frame_alignment);
    }
    uint32_t bytes = ptx_stack_bytes(&l->program->layout, ptx);
    LLVMValueRef top = lower_with(l, LLVMAdd, function->frame, bytes);
    if (bytes && !ptx->is_kernel && l->program->layout.facts.stack_grows) lower_check_stack(l, top);
    function->stack = lower_slot(l, l->i32);
    LLVMBuildStore(l->builder, top, function->stack);
}

static void lower_function(Lowering *l, const PtxFunction *ptx) {
    FunctionState *function = l->function = ARENA_NEW(l->arena, FunctionState);
    *function = (FunctionState){
        .ptx = ptx,
        .llvm = map_get_address(&l->program->functions, ptx),
        .blocks = ARENA_NEW_ARRAY(l->arena, LLVMBasicBlockRef, ptx->body.count + 1),
        .registers = ARENA_NEW_ARRAY(l->arena, RegisterState, ptx->registers.count),
    };
    l->instruction = NULL;
    LLVMBasicBlockRef slots = lower_new_block(l), start = lower_new_block(l);
    LLVMPositionBuilderAtEnd(l->program->slot_builder, slots);
    LLVMPositionBuilderAtEnd(l->builder, start);
    function->done = function->blocks[ptx->body.count] = lower_new_block(l);
    function->carry = lower_slot(l, l->i1);
    function->exited = lower_slot(l, l->i1);
    ARRAY_EACH (instruction, ptx->body)
        make_branch_targets(l, instruction->operands, instruction->operand_count);
    lower_find_constant_registers(l);
    make_frame(l);
    if (!ptx->is_kernel) lower_receive_parameters(l);
    if (ptx->is_kernel && l->program->thread->any_shape) lower_end_surplus_threads(l);
    if (ptx->is_kernel && l->program->layout.reserved_shared_bytes) lower_clear_reserved_shared(l);

    for (size_t i = 0; i <= ptx->body.count; i++) {
        if (function->blocks[i]) {
            LLVMBuildBr(l->builder, function->blocks[i]);
            lower_enter_block(l, function->blocks[i]);
            function->region++;
        }
        if (i == ptx->body.count) break;
        l->instruction = &ptx->body.items[i];
        l->opcode = l->instruction->opcode;
        lower_instruction(l);
    }
    lower_return_results(l);
    LLVMBuildBr(l->program->slot_builder, start);
    lower_drop_unread_registers(l);
    lower_promote_registers(l);
}

static void survey(ProgramState *program) {
    ARRAY_EACH (function, program->layout.functions) {
        ARRAY_EACH (instruction, (*function)->body) {
            const char *text = instruction->opcode->text;
            program->functions_exit |= !(*function)->is_kernel && !strcmp(text, "exit");
            program->cluster_windows |=
                !strncmp(text, "barrier.cluster", strlen("barrier.cluster"));
        }
    }
}

static bool lower_functions(Lowering *l) {
    ProgramState *program = l->program;
    if (setjmp(program->on_failure)) return false;
    size_t instructions = 0;
    ARRAY_EACH (function, program->layout.functions) instructions += (*function)->body.count;
    if (instructions > LIMIT_PTX_INSTRUCTIONS)
        return error_set(
            program->error, ERROR_UNSUPPORTED,
            "with the functions that it calls, it has more than %d instructions, which is Heddle's limit",
            LIMIT_PTX_INSTRUCTIONS);
    survey(program);
    if (program->kernel->blocks_are_clusters)
        return error_set(
            program->error, ERROR_UNSUPPORTED,
            "%s counts its grid in clusters (.blocksareclusters), which Heddle does not support; "
            "use __cluster_dims__ in place of __block_size__",
            program->kernel->name);
    ARRAY_EACH (each, program->layout.functions) {
        const PtxFunction *ptx = *each;
        LLVMTypeRef type = ptx->is_kernel
                               ? LLVMFunctionType(LLVMVoidTypeInContext(l->context), NULL, 0, false)
                               : lower_function_type(l, &ptx->signature);
        // The prefix keeps a function named sinf or memcpy from being taken for the C library's.
        LLVMValueRef function =
            LLVMAddFunction(l->module, arena_format(l->arena, "ptx.%s", ptx->name), type);
        if (ptx->is_kernel)
            program->thread->kernel = function;
        else
            LLVMSetLinkage(function, LLVMInternalLinkage);
        map_put_address(l->arena, &program->functions, ptx, function);
    }
    lower_choose_flushing(l);
    ARRAY_EACH (function, program->layout.functions) lower_function(l, *function);
    if (program->thread->tool == TOOL_PROFILE) lower_count_table(l);
    lower_link_library(l);
    return true;
}

bool lower_kernel(Arena *arena, const PtxProgram *program, const char *name,
                  AbiThreadProgram *thread, Error *error) {
    const PtxFunction *kernel = ptx_find_kernel(program, name);
    if (!kernel) return error_set(error, ERROR_INVALID, "the PTX has no kernel named %s", name);
    LLVMContextRef context = LLVMGetModuleContext(thread->module);
    ProgramState state = {.ptx = program,
                          .kernel = kernel,
                          .layout = ptx_layout(arena, program, kernel),
                          .thread = thread,
                          .slot_builder = LLVMCreateBuilderInContext(context),
                          .error = error};
    Lowering lowering = {.arena = arena,
                         .context = context,
                         .module = thread->module,
                         .builder = LLVMCreateBuilderInContext(context),
                         .i1 = LLVMInt1TypeInContext(context),
                         .i8 = LLVMInt8TypeInContext(context),
                         .i16 = LLVMInt16TypeInContext(context),
                         .i32 = LLVMInt32TypeInContext(context),
                         .i64 = LLVMInt64TypeInContext(context),
                         .i128 = LLVMInt128TypeInContext(context),
                         .f16 = LLVMHalfTypeInContext(context),
                         .f32 = LLVMFloatTypeInContext(context),
                         .f64 = LLVMDoubleTypeInContext(context),
                         .program = &state};
    bool lowered = lower_functions(&lowering);
    LLVMDisposeBuilder(lowering.builder);
    LLVMDisposeBuilder(state.slot_builder);
    thread->local_bytes = state.layout.facts.local_bytes;
    thread->stack_grows = state.layout.facts.stack_grows;
    thread->sites = state.sites.items;
    thread->site_count = state.sites.count;
    return lowered;
}
