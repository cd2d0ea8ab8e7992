#include "simt/ir.h"

#include "base/bits.h"
#include <assert.h>
#include <string.h>

enum { MAX_ELEMENTS = 1024 };

LLVMTypeRef ir_like(LLVMTypeRef element, LLVMValueRef model) {
    return ir_is_vector(LLVMTypeOf(model)) ? LLVMVectorType(element, ir_length(model)) : element;
}

unsigned ir_bits(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(ir_element(type))) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(ir_element(type));
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    default: return 64;
    }
}

bool ir_is_aggregate(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

unsigned ir_member_count(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) return LLVMCountStructElementTypes(type);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength2(type)
                                                      : !ir_is_void(type);
}

LLVMTypeRef ir_member(LLVMTypeRef type, unsigned index) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) return LLVMStructGetTypeAtIndex(type, index);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetElementType(type) : type;
}

static LLVMValueRef repeat(LLVMTypeRef type, LLVMValueRef scalar) {
    if (!ir_is_vector(type)) return scalar;
    LLVMValueRef elements[MAX_ELEMENTS];
    unsigned count = LLVMGetVectorSize(type);
    assert(count <= MAX_ELEMENTS);
    for (unsigned i = 0; i < count; i++) elements[i] = scalar;
    return LLVMConstVector(elements, count);
}

static LLVMValueRef truncated(LLVMTypeRef type, uint64_t value) {
    return LLVMConstIntOfArbitraryPrecision(type, 1, &value);
}

LLVMValueRef ir_int(LLVMTypeRef type, uint64_t value) {
    return repeat(type, truncated(ir_element(type), value));
}

LLVMValueRef ir_real(LLVMTypeRef type, double value) {
    return repeat(type, LLVMConstReal(ir_element(type), value));
}

LLVMValueRef ir_int_vector(LLVMTypeRef element, const uint64_t *values, unsigned count) {
    LLVMValueRef elements[MAX_ELEMENTS];
    assert(count <= MAX_ELEMENTS);
    for (unsigned i = 0; i < count; i++) elements[i] = truncated(element, values[i]);
    return LLVMConstVector(elements, count);
}

bool ir_constant(LLVMValueRef value, uint64_t *result) {
    if (!LLVMIsAConstantInt(value) || ir_bits(LLVMTypeOf(value)) > 64) return false;
    *result = LLVMConstIntGetZExtValue(value);
    return true;
}

int64_t ir_strip_offset(LLVMValueRef *value) {
    uint64_t offset = 0, step;
    for (; ir_opcode(*value) == LLVMAdd && ir_constant(LLVMGetOperand(*value, 1), &step);
         *value = LLVMGetOperand(*value, 0))
        offset += sign_extend(step, ir_bits(LLVMTypeOf(*value)));
    return (int64_t)offset;
}

const char *ir_name(LLVMValueRef value) {
    size_t length;
    return LLVMGetValueName2(value, &length);
}

bool ir_is_intrinsic(LLVMValueRef instruction, const char *name) {
    return LLVMIsAIntrinsicInst(instruction) &&
           LLVMGetIntrinsicID(LLVMGetCalledValue(instruction)) ==
               LLVMLookupIntrinsicID(name, strlen(name));
}

LLVMValueRef ir_callee(LLVMValueRef instruction) {
    if (!LLVMIsACallInst(instruction)) return NULL;
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

LLVMValueRef ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                          size_t overload_count, LLVMValueRef *operands, size_t count) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    assert(id);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(module, id, overloads, overload_count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, operands, count, "");
}

LLVMValueRef ir_elementwise(LLVMBuilderRef builder, const char *name, LLVMValueRef *operands,
                            size_t count) {
    return ir_intrinsic(builder, name, TYPES(LLVMTypeOf(operands[0])), operands, count);
}

LLVMValueRef ir_with_constant(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef value,
                              uint64_t constant) {
    if (opcode == LLVMAdd && !constant) return value;
    return LLVMBuildBinOp(builder, opcode, value, ir_int(LLVMTypeOf(value), constant), "");
}

LLVMValueRef ir_nonzero(LLVMBuilderRef builder, LLVMValueRef value) {
    return LLVMBuildICmp(builder, LLVMIntNE, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

LLVMValueRef ir_flag_bits(LLVMBuilderRef builder, LLVMValueRef flags) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(flags));
    return LLVMBuildBitCast(builder, flags, LLVMIntTypeInContext(context, ir_length(flags)), "");
}

LLVMValueRef ir_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned count) {
    LLVMTypeRef type = LLVMVectorType(LLVMTypeOf(scalar), count);
    if (LLVMIsConstant(scalar)) return repeat(type, scalar);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef first =
        LLVMBuildInsertElement(builder, LLVMGetPoison(type), scalar, LLVMConstNull(i32), "");
    return LLVMBuildShuffleVector(builder, first, LLVMGetPoison(type),
                                  LLVMConstNull(LLVMVectorType(i32, count)), "");
}

LLVMValueRef ir_shuffle(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b,
                        const uint64_t *picks, unsigned count) {
    bool identity = count == ir_length(a), second = false;
    for (unsigned i = 0; i < count; i++) {
        identity &= picks[i] == i;
        second |= picks[i] >= ir_length(a);
    }
    if (identity) return a;
    if (!second) b = LLVMGetPoison(LLVMTypeOf(a));
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(a)));
    return LLVMBuildShuffleVector(builder, a, b ? b : LLVMConstNull(LLVMTypeOf(a)),
                                  ir_int_vector(i32, picks, count), "");
}

// Whether these elements of a shuffle are a run of one operand's; if so, moves on to that operand.
static bool see_through_shuffle(LLVMValueRef *vector, unsigned *first, unsigned count) {
    if (!LLVMIsAShuffleVectorInst(*vector) || *first + count > ir_length(*vector)) return false;
    int start = LLVMGetMaskValue(*vector, *first),
        length = (int)ir_length(LLVMGetOperand(*vector, 0));
    if (start < 0 || start % length + (int)count > length) return false;
    for (unsigned i = 1; i < count; i++)
        if (LLVMGetMaskValue(*vector, *first + i) != start + (int)i) return false;
    *vector = LLVMGetOperand(*vector, start / length);
    *first = start % length;
    return true;
}

LLVMValueRef ir_slice(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, unsigned count) {
    while (see_through_shuffle(&vector, &first, count)) continue;
    uint64_t picks[MAX_ELEMENTS];
    unsigned length = ir_length(vector);
    for (unsigned i = 0; i < count; i++) picks[i] = first + i < length ? first + i : length;
    return ir_shuffle(builder, vector, NULL, picks, count);
}

LLVMValueRef ir_concatenate(LLVMBuilderRef builder, LLVMValueRef *parts, unsigned count) {
    uint64_t picks[MAX_ELEMENTS];
    unsigned total = count * ir_length(parts[0]);
    for (; count > 1; count = (count + 1) / 2) {
        unsigned length = 2 * ir_length(parts[0]);
        for (unsigned i = 0; i < length; i++) picks[i] = i;
        for (unsigned i = 0; i < count; i += 2)
            parts[i / 2] =
                ir_shuffle(builder, parts[i], i + 1 < count ? parts[i + 1] : NULL, picks, length);
    }
    return ir_slice(builder, parts[0], 0, total);
}

void ir_move_before(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef next) {
    if (instruction == next) return;
    LLVMInstructionRemoveFromParent(instruction);
    LLVMPositionBuilderBefore(builder, next);
    LLVMSetCurrentDebugLocation2(builder, NULL); // so that it keeps its own
    LLVMInsertIntoBuilder(builder, instruction);
}

LLVMBasicBlockRef ir_block_before(LLVMBasicBlockRef block) {
    return LLVMInsertBasicBlockInContext(
        LLVMGetTypeContext(LLVMTypeOf(LLVMBasicBlockAsValue(block))), block, "");
}

LLVMValueRef ir_entry_slot(LLVMBuilderRef builder, LLVMValueRef function, LLVMTypeRef type) {
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    return LLVMBuildAlloca(builder, type, "");
}

LLVMBasicBlockRef ir_split_after(LLVMBuilderRef builder, LLVMValueRef instruction) {
    // The C API cannot change a phi's incoming block, so the old block keeps the terminator. With
    // that taken out, redirecting the block's uses leaves its successors' phis alone.
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = ir_block_before(tail);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(tail);
    LLVMSetCurrentDebugLocation2(builder, NULL); // which it would give to all that it moves
    LLVMInstructionRemoveFromParent(terminator);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
    LLVMPositionBuilderAtEnd(builder, tail);
    LLVMInsertIntoBuilder(builder, terminator);
    LLVMPositionBuilderAtEnd(builder, head);
    EACH_INSTRUCTION (moved, tail) {
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilder(builder, moved);
        if (moved == instruction) break;
    }
    LLVMBuildBr(builder, tail);
    return tail;
}

LLVMValueRef ir_constant_global(LLVMModuleRef module, const char *name, LLVMValueRef contents,
                                LLVMLinkage linkage) {
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), name);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, linkage);
    LLVMSetAlignment(global, 8);
    return global;
}
