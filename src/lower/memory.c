// Loads, stores and fences.
#include "lower/state.h"
#include <string.h>

enum { MAX_ELEMENTS = 8 };

AbiOp lower_ordering(Lowering *l, AbiOpcode opcode, AbiOrder otherwise) {
    // Both lists are in the order of their enumerations.
    int order = lower_choice(l, "weak|nc|volatile|relaxed|acquire|release|acq_rel|sc");
    int scope = lower_choice(l, "cta|cluster|gpu|sys");
    AbiOp op = {opcode, .order = order < 0 ? otherwise : (AbiOrder)order};
    op.scope = scope >= 0                 ? (AbiScope)scope
               : op.order == ABI_VOLATILE ? ABI_SCOPE_SYSTEM
                                          : ABI_SCOPE_DEVICE;
    return op;
}

static void load(Lowering *l, AbiOp op, Address address, LLVMTypeRef type, LLVMValueRef *values,
                 unsigned count) {
    op.space = address.space;
    LLVMValueRef loaded =
        lower_abi(l, op, count > 1 ? LLVMArrayType2(type, count) : type, &address.value, 1);
    for (unsigned i = 0; i < count; i++)
        values[i] = count > 1 ? LLVMBuildExtractValue(l->builder, loaded, i, "") : loaded;
}

static void store(Lowering *l, AbiOp op, Address address, const LLVMValueRef *values,
                  unsigned count) {
    LLVMValueRef *operands = ARENA_NEW_ARRAY(l->arena, LLVMValueRef, count + 1);
    operands[0] = address.value;
    memcpy(operands + 1, values, count * sizeof *values);
    op.space = address.space;
    lower_abi(l, op, NULL, operands, count + 1);
}

void lower_load(Lowering *l, Address address, LLVMTypeRef type, LLVMValueRef *values,
                unsigned count) {
    load(l, (AbiOp){ABI_LOAD}, address, type, values, count);
}

void lower_store(Lowering *l, Address address, const LLVMValueRef *values, unsigned count) {
    store(l, (AbiOp){ABI_STORE}, address, values, count);
}

// The .param of a function or a call that operand `index` names, or NULL.
static const PtxVariable *named_parameter(Lowering *l, unsigned index, uint64_t *offset) {
    const PtxOperand *address = lower_operand(l, index), *base = address->items;
    if (l->opcode->space != PTX_PARAM || base->kind != PTX_OPERAND_VARIABLE ||
        base->variable->space != PTX_PARAM || base->variable->of_kernel)
        return NULL;
    *offset = (uint64_t)address->value + base->value;
    return base->variable;
}

static unsigned element_bytes(Lowering *l) {
    unsigned bytes = ptx_bits(l->opcode->types[0]) / 8;
    if (bytes * l->opcode->vector > 16)
        lower_fail(l, ERROR_UNSUPPORTED, "an access of more than 16 bytes needs sm_100 or later");
    return bytes;
}

void lower_ld(Lowering *l) {
    LLVMTypeRef type = lower_type(l, l->opcode->types[0]);
    LLVMValueRef values[MAX_ELEMENTS];
    unsigned count = l->opcode->vector;
    uint64_t offset;
    const PtxVariable *parameter = named_parameter(l, 1, &offset);
    AbiOp op = lower_ordering(l, ABI_LOAD, ABI_WEAK);
    // .cv fetches anew each time, and programs poll with it.
    if (op.order == ABI_WEAK && lower_has(l, "cv")) op.order = ABI_VOLATILE;
    if (parameter) {
        for (unsigned i = 0; i < count; i++)
            values[i] =
                lower_read_parameter(l, parameter, offset + i * lower_width(type) / 8, type);
    } else if (element_bytes(l) == 16) {
        load(l, op, lower_address(l, 1, l->opcode->space), l->i64, values, 2);
        LLVMValueRef high = lower_with(l, LLVMShl, lower_resize(l, values[1], type), 64);
        values[0] = lower_binary(l, LLVMOr, lower_resize(l, values[0], type), high);
    } else {
        load(l, op, lower_address(l, 1, l->opcode->space), type, values, count);
    }
    lower_results(l, 0, values, count);
}

// Where the ISA has a 64-bit register cut short for st.f32, the card converts it as an integer.
static LLVMValueRef stored_value(Lowering *l, const PtxOperand *item) {
    if (item->type == PTX_F32 && item->kind == PTX_OPERAND_REGISTER && item->reg->type == PTX_B64)
        return LLVMBuildUIToFP(l->builder, lower_read(l, item, PTX_B64), l->f32, "");
    return lower_read(l, item, item->type);
}

void lower_st(Lowering *l) {
    LLVMValueRef values[MAX_ELEMENTS] = {0};
    unsigned count = l->opcode->vector;
    const PtxOperand *source = lower_operand(l, 1);
    for (unsigned i = 0; i < count; i++)
        values[i] =
            stored_value(l, source->kind == PTX_OPERAND_VECTOR ? &source->items[i] : source);
    uint64_t offset;
    const PtxVariable *parameter = named_parameter(l, 0, &offset);
    if (parameter) {
        for (unsigned i = 0; i < count; i++)
            lower_write_parameter(l, parameter, offset + i * ptx_bits(l->opcode->types[0]) / 8,
                                  values[i]);
        return;
    }
    if (element_bytes(l) == 16) {
        values[count++] = lower_resize(l, lower_with(l, LLVMLShr, values[0], 64), l->i64);
        values[0] = lower_resize(l, values[0], l->i64);
    }
    Address address = lower_address(l, 0, l->opcode->space);
    if (address.space == ABI_PARAMETER || address.space == ABI_CONSTANT)
        lower_fail(l, ERROR_INVALID, "a kernel's parameters and constants cannot be written");
    store(l, lower_ordering(l, ABI_STORE, ABI_WEAK), address, values, count);
}

void lower_fence(Lowering *l) {
    bool is_membar = !strcmp(l->opcode->name, "membar");
    lower_abi(l, lower_ordering(l, ABI_FENCE, is_membar ? ABI_SEQ_CST : ABI_ACQ_REL), NULL, NULL,
              0);
}

// Copies are ordinary accesses here, so only the compiler could reorder them.
void lower_proxy_fence(Lowering *l) {
    lower_abi(l, (AbiOp){ABI_FENCE, .order = ABI_ACQ_REL, .scope = ABI_SCOPE_BLOCK}, NULL, NULL, 0);
}

void lower_advice(Lowering *l) { (void)l; }

// A policy is opaque, and only ever advises a cache.
void lower_cache_policy(Lowering *l) { lower_result(l, 0, lower_i64(l, 0)); }
