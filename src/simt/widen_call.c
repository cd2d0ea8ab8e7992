// Calls of functions that were not inlined, and of those that take a gang's lanes as arrays.
#include "base/bits.h"
#include "simt/widen.h"

enum { SHARED_ARRAY_BYTES = 2048 };
enum { HIDDEN_PARAMETERS = 3 }; // the AbiBlock, the gang's index and the mask's bits

LLVMValueRef gang_function(Widener *w, LLVMValueRef thread_function) {
    LLVMValueRef function = map_get_address(&w->functions, thread_function);
    if (function) return function;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(thread_function));
    unsigned count = LLVMCountParams(thread_function), result_count = ir_member_count(result);
    LLVMTypeRef *parameters = ARENA_NEW_ARRAY(w->arena, LLVMTypeRef, HIDDEN_PARAMETERS + count),
                *results = ARENA_NEW_ARRAY(w->arena, LLVMTypeRef, result_count);
    parameters[0] = w->pointer, parameters[1] = w->i32, parameters[2] = w->bits;
    for (unsigned i = 0; i < count; i++)
        parameters[HIDDEN_PARAMETERS + i] =
            vector_type(w, LLVMTypeOf(LLVMGetParam(thread_function, i)));
    for (unsigned i = 0; i < result_count; i++) results[i] = vector_type(w, ir_member(result, i));
    LLVMTypeRef type =
        LLVMFunctionType(LLVMStructTypeInContext(w->context, results, result_count, false),
                         parameters, HIDDEN_PARAMETERS + count, false);
    function = LLVMAddFunction(
        w->simt->thread.module,
        arena_format(w->arena, ABI_ENTRY_PREFIX "%s", ir_name(thread_function)), type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    abi_add_attribute(function, "noinline");
    map_put_address(w->arena, &w->functions, thread_function, function);
    return function;
}

void widen_call(Widener *w, const Value *value) {
    LLVMValueRef function = gang_function(w, ir_callee(value->ir));
    unsigned count = value_operand_count(value),
             result_count = ir_member_count(LLVMTypeOf(value->ir));
    LLVMValueRef *arguments = ARENA_NEW_ARRAY(w->arena, LLVMValueRef, HIDDEN_PARAMETERS + count),
                 *results = ARENA_NEW_ARRAY(w->arena, LLVMValueRef, result_count);
    arguments[0] = w->block, arguments[1] = w->gang, arguments[2] = mask_bits(w, w->mask);
    for (unsigned i = 0; i < count; i++)
        arguments[HIDDEN_PARAMETERS + i] = vector_of(w, value_operand(value, i));
    LLVMValueRef call = LLVMBuildCall2(w->b, LLVMGlobalGetValueType(function), function, arguments,
                                       HIDDEN_PARAMETERS + count, "");
    for (unsigned i = 0; i < result_count; i++)
        results[i] = LLVMBuildExtractValue(w->b, call, i, "");
    define_members(w, value, results);
}

// Member `index` of what a chain of insertvalue builds.
static LLVMValueRef returned_member(LLVMValueRef result, unsigned index) {
    if (!ir_is_aggregate(LLVMTypeOf(result))) return result;
    for (; ir_opcode(result) == LLVMInsertValue; result = LLVMGetOperand(result, 0))
        if (*LLVMGetIndices(result) == index) return LLVMGetOperand(result, 1);
    return LLVMIsConstant(result) ? LLVMGetAggregateElement(result, index) : NULL;
}

void widen_return(Widener *w, LLVMValueRef result) {
    for (unsigned i = 0; i < ir_member_count(LLVMTypeOf(result)); i++) {
        LLVMValueRef member = returned_member(result, i);
        if (member)
            variable_store(w, w->results[i],
                           LLVMBuildSelect(w->b, w->mask, vector_of(w, member),
                                           variable_load(w, w->results[i]), ""));
        else
            error_set(w->error, ERROR_INTERNAL,
                      "a function returns a value that is not built member by member");
    }
}

void raise_fault(Widener *w, AbiFault fault) {
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(w->context), &w->i32, 1, false);
    LLVMBuildCall2(
        w->b, type,
        load_from(w, w->pointer, offset_by(w, w->block, offsetof(AbiBlock, raise)), MEMORY_FIXED),
        OPERANDS(int32(w, fault)), "");
}

static size_t array_bytes(LLVMTypeRef element) { return ABI_WARP * ir_bits(element) / 8; }

static LLVMValueRef open_arrays(Widener *w, size_t bytes) {
    LLVMValueRef arrays = new_stack_slot(w, LLVMArrayType2(w->i8, bytes));
    ir_intrinsic(w->b, "llvm.lifetime.start", TYPES(w->pointer), OPERANDS(int64(w, bytes), arrays));
    return arrays;
}

static void close_arrays(Widener *w, LLVMValueRef arrays, size_t bytes) {
    ir_intrinsic(w->b, "llvm.lifetime.end", TYPES(w->pointer), OPERANDS(int64(w, bytes), arrays));
}

// PTX leaves an aligned operation undefined unless the whole warp runs it together.
static void require_whole_warp(Widener *w) {
    Fork fork = fork_begin(w, mask_all(w, w->mask), LIKELY, NULL, 0);
    fork_else(w, &fork);
    raise_fault(w, ABI_FAULT_ILLEGAL_INSTRUCTION);
    fork_end(w, &fork);
}

static void call_with_arrays(Widener *w, const Value *value, unsigned operands,
                             LLVMValueRef *results) {
    LLVMTypeRef result = LLVMTypeOf(value->ir);
    size_t in_bytes = 0, out_bytes = 0, offset = 0;
    for (unsigned i = 1; i < operands; i++)
        in_bytes += array_bytes(LLVMTypeOf(value_operand(value, i)));
    for (unsigned i = 0; i < ir_member_count(result); i++)
        out_bytes += array_bytes(ir_member(result, i));
    // LLVM can turn an inlined function's own arrays into registers. Others it only labours over.
    LLVMValueRef callee = value_operand(value, 0);
    bool shares = (LLVMIsDeclaration(callee) || abi_has_attribute(callee, "noinline")) &&
                  in_bytes + round_up(out_bytes, 64) <= SHARED_ARRAY_BYTES;
    if (shares && !w->arrays)
        w->arrays = new_stack_slot(w, LLVMArrayType2(w->i8, SHARED_ARRAY_BYTES));
    LLVMValueRef in = shares ? w->arrays : open_arrays(w, in_bytes),
                 out = shares ? offset_by(w, in, SHARED_ARRAY_BYTES - round_up(out_bytes, 64))
                              : open_arrays(w, out_bytes);
    for (unsigned i = 1; i < operands; i++) {
        LLVMSetAlignment(
            LLVMBuildStore(w->b, vector_of(w, value_operand(value, i)), offset_by(w, in, offset)),
            1);
        offset += array_bytes(LLVMTypeOf(value_operand(value, i)));
    }
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(w->context),
                         TYPES(w->pointer, w->i32, w->i32, w->pointer, w->pointer), false);
    LLVMValueRef lanes = LLVMBuildZExtOrBitCast(w->b, mask_bits(w, w->mask), w->i32, "");
    LLVMBuildCall2(
        w->b, type, callee,
        OPERANDS(w->block, ir_with_constant(w->b, LLVMMul, w->gang, w->lanes), lanes, in, out), "");
    offset = 0;
    for (unsigned i = 0; i < ir_member_count(result); i++) {
        results[i] = LLVMBuildLoad2(w->b, vector_type(w, ir_member(result, i)),
                                    offset_by(w, out, offset), "");
        LLVMSetAlignment(results[i], 1);
        offset += array_bytes(ir_member(result, i));
    }
    if (shares) return;
    close_arrays(w, in, in_bytes);
    close_arrays(w, out, out_bytes);
}

void widen_gang_call(Widener *w, const Value *value) {
    if (value->op.variant & ABI_GANG_WHOLE_WARP && w->current->split) require_whole_warp(w);
    LLVMTypeRef result = LLVMTypeOf(value->ir);
    unsigned operands = value_operand_count(value), count = ir_member_count(result);
    LLVMValueRef *results = ARENA_NEW_ARRAY(w->arena, LLVMValueRef, count);
    if (value->op.variant & ABI_GANG_GUARDED) {
        LLVMValueRef mask =
            mask_combine(w, LLVMAnd, w->mask, vector_of(w, value_operand(value, --operands)));
        Fork fork = fork_begin(w, mask_any(w, mask), UNLIKELY, results, count);
        call_with_arrays(w, value, operands, results);
        fork_else(w, &fork);
        for (unsigned i = 0; i < count; i++)
            results[i] = LLVMConstNull(vector_type(w, ir_member(result, i)));
        fork_end(w, &fork);
    } else {
        call_with_arrays(w, value, operands, results);
    }
    define_members(w, value, results);
}
