// Moves each part's blocks into a function of its own, and leaves a loop that calls them.
#include "jit/compiler/parts.h"

#include "base/limits.h"
#include "jit/compiler/compiler.h"
#include <limits.h>
#include <string.h>

enum { FRAME_PARAMETER, ENTRANCE_PARAMETER };

static LLVMContextRef context_of(const Split *split) {
    return LLVMGetTypeContext(LLVMTypeOf(split->function));
}

static LLVMValueRef entrance_number(const Split *split, const Node *node) {
    return ir_int(LLVMInt32TypeInContext(context_of(split)), node->entrance);
}

static LLVMBasicBlockRef begin_block(const Split *split, LLVMValueRef function) {
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(context_of(split), function, "");
    LLVMPositionBuilderAtEnd(split->builder, block);
    LLVMSetCurrentDebugLocation2(split->builder, NULL);
    return block;
}

static void number_entrances(const Split *split) {
    unsigned count = 0;
    ARRAY_EACH (part, split->parts)
        ARRAY_EACH (node, (*part)->nodes)
            ARRAY_EACH (from, (*node)->predecessors)
                if ((*from)->part != *part && !(*node)->entrance) (*node)->entrance = ++count;
}

static void copy_attributes(const Split *split, LLVMValueRef to) {
    unsigned count = LLVMGetAttributeCountAtIndex(split->function, LLVMAttributeFunctionIndex);
    LLVMAttributeRef *attributes = ARENA_NEW_ARRAY(split->arena, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(split->function, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[i]);
}

static void describe_frame(const Split *split, const Part *part, const char *name, uint64_t value) {
    LLVMAddAttributeAtIndex(
        part->function, FRAME_PARAMETER + 1,
        LLVMCreateEnumAttribute(context_of(split),
                                LLVMGetEnumAttributeKindForName(name, strlen(name)), value));
}

// Its prologue, which goes to one of its entrances, and its return are all that it has so far.
static void begin_part(Split *split, Part *part, size_t index) {
    LLVMTypeRef i32 = LLVMInt32TypeInContext(context_of(split));
    part->function = LLVMAddFunction(
        LLVMGetGlobalParent(split->function),
        arena_format(split->arena, "%s.part.%zu", ir_name(split->function), index),
        LLVMFunctionType(i32, TYPES(LLVMPointerTypeInContext(context_of(split), 0), i32), false));
    LLVMSetLinkage(part->function, LLVMInternalLinkage);
    copy_attributes(split, part->function);
    part->frame = LLVMGetParam(part->function, FRAME_PARAMETER);
    part->prologue = begin_block(split, part->function);
    LLVMValueRef choice = NULL;
    ARRAY_EACH (node, part->nodes) {
        if (!(*node)->entrance) continue;
        if (choice)
            LLVMAddCase(choice, entrance_number(split, *node), (*node)->ir);
        else
            choice = LLVMBuildSwitch(
                split->builder, LLVMGetParam(part->function, ENTRANCE_PARAMETER), (*node)->ir, 1);
    }
    if (!choice) LLVMBuildUnreachable(split->builder);
    begin_block(split, part->function);
    LLVMBuildRet(split->builder, part->next = LLVMBuildPhi(split->builder, i32, ""));
    Node *prologue = ARENA_NEW(split->arena, Node);
    *prologue = (Node){part->prologue, .part = part, .entrance = UINT_MAX};
    map_put_address(split->arena, &split->nodes, part->prologue, prologue);
}

static void go_on_from(const Split *split, LLVMValueRef next, LLVMValueRef entrance) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(split->builder);
    LLVMAddIncoming(next, &entrance, &here, 1);
    LLVMBuildBr(split->builder, LLVMGetInstructionParent(next));
}

// Returns the first part's `next`.
static LLVMValueRef write_loop(const Split *split) {
    LLVMBasicBlockRef nowhere = begin_block(split, split->function);
    LLVMBuildUnreachable(split->builder);
    begin_block(split, split->function);
    LLVMValueRef next = LLVMBuildPhi(split->builder, LLVMInt32TypeInContext(context_of(split)), ""),
                 choice = LLVMBuildSwitch(split->builder, next, nowhere, split->parts.count);
    ARRAY_EACH (item, split->parts) {
        const Part *part = *item;
        LLVMBasicBlockRef call = NULL;
        if (part->function != split->function) {
            call = begin_block(split, split->function);
            go_on_from(split, next,
                       LLVMBuildCall2(split->builder, LLVMGlobalGetValueType(part->function),
                                      part->function, OPERANDS(split->parts.items[0]->frame, next),
                                      ""));
        }
        ARRAY_EACH (node, part->nodes)
            if ((*node)->entrance)
                LLVMAddCase(choice, entrance_number(split, *node), call ? call : (*node)->ir);
    }
    return next;
}

static void move_blocks(const Split *split, const Part *part) {
    for (size_t n = part->nodes.count; n--;) {
        LLVMBasicBlockRef block = part->nodes.items[n]->ir;
        if (part->function != split->function) {
            LLVMRemoveBasicBlockFromParent(block);
            LLVMAppendExistingBasicBlock(part->function, block);
        }
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            const Node *to = map_get_address(&split->nodes, LLVMGetSuccessor(terminator, i));
            if (to->part == part) continue;
            LLVMSetSuccessor(terminator, i, begin_block(split, part->function));
            go_on_from(split, part->next, entrance_number(split, to));
        }
    }
}

static bool split_function(Split *split, Error *error) {
    choose_parts(split);
    number_entrances(split);
    Part *first = split->parts.items[0];
    first->function = split->function;
    first->prologue = LLVMGetEntryBasicBlock(split->function);
    LLVMPositionBuilderBefore(split->builder, LLVMGetFirstInstruction(first->prologue));
    first->frame = LLVMBuildAlloca(split->builder, LLVMInt8TypeInContext(context_of(split)), "");
    for (size_t i = 1; i < split->parts.count; i++)
        begin_part(split, split->parts.items[i], split->parts.count - i);

    size_t bytes = separate_values(split) + 1;
    if (bytes > (size_t)LIMIT_FRAME_MEGABYTES << 20)
        return error_set(error, ERROR_UNSUPPORTED,
                         "its values need more than %d MB of stack, which is Heddle's limit; "
                         "unroll less, or divide the kernel",
                         LIMIT_FRAME_MEGABYTES);
    LLVMSetOperand(first->frame, 0, ir_int(LLVMTypeOf(LLVMGetOperand(first->frame, 0)), bytes));
    LLVMSetAlignment(first->frame, FRAME_ALIGNMENT);
    // Under recursion, a large frame must not step over the stack's guard page.
    LLVMAddTargetDependentFunctionAttr(split->function, "probe-stack", "inline-asm");

    first->next = write_loop(split);
    ARRAY_EACH (part, split->parts) {
        move_blocks(split, *part);
        if (*part == first) continue;
        describe_frame(split, *part, "noalias", 0);
        describe_frame(split, *part, "dereferenceable", bytes);
        describe_frame(split, *part, "align", FRAME_ALIGNMENT);
    }
    return true;
}

bool split_huge_functions(Arena *arena, LLVMModuleRef module, Error *error) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    bool ok = true;
    for (LLVMValueRef f = LLVMGetLastFunction(module); ok && f; f = LLVMGetPreviousFunction(f))
        if (is_huge(arena, f)) ok = split_function(&(Split){arena, builder, f}, error);
    LLVMDisposeBuilder(builder);
    return ok;
}
