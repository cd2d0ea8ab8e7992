// Shorthand for LLVM's C API.
#pragma once
#include "abi/ops.h"
#include <llvm-c/Core.h>

#define EACH_BLOCK(block, function)                                                                \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         block = LLVMGetNextBasicBlock(block))

// The body may erase or move the instruction.
#define EACH_INSTRUCTION(instruction, block)                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), instruction##_next;            \
         instruction && (instruction##_next = LLVMGetNextInstruction(instruction), 1);             \
         instruction = instruction##_next)

// The operands and their count, for a call.
#define OPERANDS(...)                                                                              \
    (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)
#define TYPES(...)                                                                                 \
    (LLVMTypeRef[]){__VA_ARGS__}, sizeof((LLVMTypeRef[]){__VA_ARGS__}) / sizeof(LLVMTypeRef)

static inline bool ir_is_vector(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}
static inline bool ir_is_integer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}
static inline bool ir_is_void(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVoidTypeKind;
}
static inline unsigned ir_length(LLVMValueRef vector) {
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}
static inline LLVMTypeRef ir_element(LLVMTypeRef type) {
    return ir_is_vector(type) ? LLVMGetElementType(type) : type;
}

// `element`, as a vector of the same length where `model` is one.
LLVMTypeRef ir_like(LLVMTypeRef element, LLVMValueRef model);

// The width of a scalar, or of a vector's element.
unsigned ir_bits(LLVMTypeRef type);

// A struct's or an array's members. A scalar is its own only member, and void has none.
bool ir_is_aggregate(LLVMTypeRef type);
unsigned ir_member_count(LLVMTypeRef type);
LLVMTypeRef ir_member(LLVMTypeRef type, unsigned index);

// An integer or floating-point constant; in every lane if the type is a vector.
LLVMValueRef ir_int(LLVMTypeRef type, uint64_t value);
LLVMValueRef ir_real(LLVMTypeRef type, double value);
LLVMValueRef ir_int_vector(LLVMTypeRef element, const uint64_t *values, unsigned count);

// The instruction's opcode, or 0 for any other value.
static inline LLVMOpcode ir_opcode(LLVMValueRef value) { return LLVMGetInstructionOpcode(value); }
static inline bool ir_is_division(LLVMOpcode opcode) {
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}
bool ir_constant(LLVMValueRef value, uint64_t *result);

// Takes the constants that are added last off `*value`, and gives their sum.
int64_t ir_strip_offset(LLVMValueRef *value);
const char *ir_name(LLVMValueRef value);

// Whether it calls the intrinsic with this name, at any types.
bool ir_is_intrinsic(LLVMValueRef instruction, const char *name);

// The defined function that `instruction` calls directly, or NULL.
LLVMValueRef ir_callee(LLVMValueRef instruction);

LLVMValueRef ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                          size_t overload_count, LLVMValueRef *operands, size_t count);

// For an intrinsic that is overloaded on its first operand's type alone.
LLVMValueRef ir_elementwise(LLVMBuilderRef builder, const char *name, LLVMValueRef *operands,
                            size_t count);

// `value op constant`, at the value's own type.
LLVMValueRef ir_with_constant(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef value,
                              uint64_t constant);
LLVMValueRef ir_nonzero(LLVMBuilderRef builder, LLVMValueRef value);
LLVMValueRef ir_flag_bits(LLVMBuilderRef builder, LLVMValueRef flags); // <n x i1> as an integer
LLVMValueRef ir_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned count);

// Element i is element picks[i] of `a` followed by `b`. A NULL `b` is all zero.
LLVMValueRef ir_shuffle(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b,
                        const uint64_t *picks, unsigned count);

// `count` elements from `first` on; those past the vector's end are zero.
LLVMValueRef ir_slice(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, unsigned count);

// Joins vectors of one type end to end. Overwrites `parts`.
LLVMValueRef ir_concatenate(LLVMBuilderRef builder, LLVMValueRef *parts, unsigned count);

void ir_move_before(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef next);
LLVMBasicBlockRef ir_block_before(LLVMBasicBlockRef block); // a new, empty one

// Stack memory, made at the function's entry. The builder is left there.
LLVMValueRef ir_entry_slot(LLVMBuilderRef builder, LLVMValueRef function, LLVMTypeRef type);

// Moves everything after `instruction` to a new block, which it returns.
LLVMBasicBlockRef ir_split_after(LLVMBuilderRef builder, LLVMValueRef instruction);

LLVMValueRef ir_constant_global(LLVMModuleRef module, const char *name, LLVMValueRef contents,
                                LLVMLinkage linkage);
