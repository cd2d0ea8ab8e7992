// An operation is a call of a declaration named "abi.OPCODE.TYPES", whose first argument is the
// rest of the AbiOp packed into an i64.
#include "abi/ops.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPERANDS = 255 };

static const char PREFIX[] = "abi.";

static const char *const NAMES[] = {
    [ABI_THREAD_INDEX] = "thread_index",
    [ABI_LANE] = "lane",
    [ABI_BLOCK_FIELD] = "block_field",
    [ABI_LOCAL_BASE] = "local_base",
    [ABI_ROUNDED] = "rounded",
    [ABI_MIN_NUMBER] = "min_number",
    [ABI_MAX_NUMBER] = "max_number",
    [ABI_RSQRT] = "rsqrt",
    [ABI_DOT4] = "dot4",
    [ABI_LOAD] = "load",
    [ABI_STORE] = "store",
    [ABI_ATOMIC] = "atomic",
    [ABI_FENCE] = "fence",
    [ABI_SHUFFLE] = "shuffle",
    [ABI_BALLOT] = "ballot",
    [ABI_MATCH] = "match",
    [ABI_REDUCE] = "reduce",
    [ABI_WARP_SYNC] = "warp_sync",
    [ABI_ACTIVE_MASK] = "active_mask",
    [ABI_BARRIER] = "barrier",
    [ABI_BARRIER_COUNT] = "barrier_count",
    [ABI_BARRIER_ARRIVE] = "barrier_arrive",
    [ABI_CLUSTER_ARRIVE] = "cluster_arrive",
    [ABI_CLUSTER_WAIT] = "cluster_wait",
    [ABI_GANG_CALL] = "gang_call",
    [ABI_TRAP] = "trap",
    [ABI_SPIN] = "spin",
    [ABI_TURN] = "turn",
    [ABI_SOME_LANE] = "some_lane",
    [ABI_ALL_LANES] = "all_lanes",
};

typedef union {
    struct {
        uint64_t opcode : 6, variant : 16, space : 3, order : 3, scope : 2, rounding : 2, site : 32;
    };
    uint64_t word;
} Packed;

static void add_attribute(LLVMValueRef function, const char *name, uint64_t value) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, value));
}

double abi_real_constant(LLVMValueRef value) {
    return LLVMIsAConstantFP(value) ? LLVMConstRealGetDouble(value, &(LLVMBool){false}) : NAN;
}

void abi_add_attribute(LLVMValueRef function, const char *name) {
    add_attribute(function, name, 0);
}

bool abi_has_attribute(LLVMValueRef function, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static LLVMValueRef declare(LLVMModuleRef module, AbiOpcode opcode, bool pure, LLVMTypeRef type) {
    // Types are unique in their context, so a type's address tells the overloads apart.
    char name[64];
    snprintf(name, sizeof name, "%s%s%s.%tx", PREFIX, NAMES[opcode],
             pure && !abi_is_pure(opcode) ? ".pure" : "", (uintptr_t)type);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function) return function;
    function = LLVMAddFunction(module, name, type);
    abi_add_attribute(function, "nounwind");
    if (pure) {
        add_attribute(function, "memory", 0);
        abi_add_attribute(function, "willreturn");
        if (abi_is_pure(opcode)) abi_add_attribute(function, "speculatable");
    } else if (opcode == ABI_TRAP) {
        abi_add_attribute(function, "noreturn");
    } else if (opcode >= ABI_SHUFFLE) {
        abi_add_attribute(function, "convergent");
    }
    return function;
}

LLVMValueRef abi_build(LLVMBuilderRef builder, AbiOp op, LLVMTypeRef result,
                       const LLVMValueRef *operands, unsigned count) {
    assert(count <= MAX_OPERANDS);
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMContextRef context = LLVMGetModuleContext(module);
    bool pure = abi_is_pure(op.opcode) || (op.opcode == ABI_LOAD && op.space == ABI_PARAMETER);
    Packed packed = {
        {op.opcode, op.variant, op.space, op.order, op.scope, op.rounding, pure ? 0 : op.site}};
    LLVMValueRef arguments[MAX_OPERANDS + 1] = {
        LLVMConstInt(LLVMInt64TypeInContext(context), packed.word, false)};
    LLVMTypeRef types[MAX_OPERANDS + 1];
    for (unsigned i = 0; i < count; i++) arguments[i + 1] = operands[i];
    for (unsigned i = 0; i <= count; i++) types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type =
        LLVMFunctionType(result ? result : LLVMVoidTypeInContext(context), types, count + 1, false);
    return LLVMBuildCall2(builder, type, declare(module, op.opcode, pure, type), arguments,
                          count + 1, "");
}

AbiOp abi_decode(LLVMValueRef value) {
    size_t length;
    if (!LLVMIsACallInst(value) ||
        strncmp(LLVMGetValueName2(LLVMGetCalledValue(value), &length), PREFIX, strlen(PREFIX)) != 0)
        return (AbiOp){ABI_NOT_AN_OP};
    Packed packed = {.word = LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0))};
    return (AbiOp){packed.opcode, packed.variant,  packed.space, packed.order,
                   packed.scope,  packed.rounding, packed.site};
}

unsigned abi_operand_count(LLVMValueRef call) { return LLVMGetNumArgOperands(call) - 1; }

LLVMValueRef abi_operand(LLVMValueRef call, unsigned index) {
    return LLVMGetOperand(call, index + 1);
}

static const char FLUSHING[] = "abi.flushing";

void abi_mark_flushing(LLVMModuleRef module) {
    LLVMGetOrInsertNamedMetadata(module, FLUSHING, strlen(FLUSHING));
}
bool abi_is_flushing(LLVMModuleRef module) {
    return LLVMGetNamedMetadata(module, FLUSHING, strlen(FLUSHING));
}
