// Reading and writing operands. A register is an alloca for SROA to remove, but a value that is
// known where it is read is used directly, so that handlers see constants and LLVM has less to do.
#include "lower/state.h"
#include "ptx/constant.h"
#include <string.h>

LLVMTypeRef lower_type(const Lowering *l, PtxType type) {
    if (type == PTX_F32) return l->f32;
    if (type == PTX_F64) return l->f64;
    return LLVMIntTypeInContext(l->context, ptx_bits(type));
}

unsigned lower_width(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    default: return LLVMGetIntTypeWidth(type);
    }
}

LLVMValueRef lower_bits(Lowering *l, LLVMValueRef value) {
    LLVMTypeRef type = LLVMIntTypeInContext(l->context, lower_width(LLVMTypeOf(value)));
    return LLVMBuildBitCast(l->builder, value, type, "");
}

static LLVMValueRef convert(Lowering *l, LLVMValueRef value, LLVMTypeRef type, bool is_signed) {
    if (lower_width(LLVMTypeOf(value)) != lower_width(type))
        value =
            LLVMBuildIntCast2(l->builder, lower_bits(l, value),
                              LLVMIntTypeInContext(l->context, lower_width(type)), is_signed, "");
    return LLVMBuildBitCast(l->builder, value, type, "");
}

LLVMValueRef lower_resize(Lowering *l, LLVMValueRef value, LLVMTypeRef type) {
    return convert(l, value, type, false);
}

LLVMValueRef lower_slot(Lowering *l, LLVMTypeRef type) {
    LLVMValueRef slot = LLVMBuildAlloca(l->program->slot_builder, type, "");
    LLVMBuildStore(l->program->slot_builder, LLVMConstNull(type), slot);
    return slot;
}

LLVMValueRef lower_slot_value(Lowering *l, LLVMValueRef slot) {
    return LLVMBuildLoad2(l->builder, LLVMGetAllocatedType(slot), slot, "");
}

static void count_writes(Lowering *l, const PtxOperand *operand, bool in_call) {
    if (operand->kind == PTX_OPERAND_REGISTER && (operand->written || in_call))
        l->function->registers[operand->reg->index].writes++;
    if (operand->kind < PTX_OPERAND_VECTOR) return;
    for (unsigned i = 0; i < operand->count; i++)
        count_writes(l, &operand->items[i], in_call || operand->kind == PTX_OPERAND_LIST);
}

static bool is_number(const PtxOperand *operand) {
    return operand->kind >= PTX_OPERAND_INTEGER && operand->kind <= PTX_OPERAND_DOUBLE;
}

// Before its one write a register may hold anything, so the constant will do there too.
void lower_find_constant_registers(Lowering *l) {
    const PtxFunction *ptx = l->function->ptx;
    ARRAY_EACH (parameter, ptx->signature.parameters)
        for (unsigned i = 0; i < (*parameter)->alias_count; i++)
            l->function->registers[(*parameter)->alias[i].index].writes++;
    ARRAY_EACH (instruction, ptx->body)
        for (unsigned i = 0; i < instruction->operand_count; i++)
            count_writes(l, &instruction->operands[i], false);
    ARRAY_EACH (instruction, ptx->body) {
        const PtxOperand *operands = instruction->operands;
        if (instruction->opcode->form < 0 || strcmp(instruction->opcode->name, "mov") != 0 ||
            instruction->guard || operands[0].kind != PTX_OPERAND_REGISTER ||
            !is_number(&operands[1]))
            continue;
        RegisterState *state = &l->function->registers[operands[0].reg->index];
        if (state->writes == 1) state->constant = &operands[1];
    }
}

void lower_drop_unread_registers(Lowering *l) {
    for (size_t i = 0; i < l->function->ptx->registers.count; i++) {
        LLVMValueRef slot = l->function->registers[i].slot;
        if (!slot) continue;
        LLVMUseRef use = LLVMGetFirstUse(slot);
        while (use && LLVMIsAStoreInst(LLVMGetUser(use))) use = LLVMGetNextUse(use);
        if (use) continue;
        while ((use = LLVMGetFirstUse(slot))) LLVMInstructionEraseFromParent(LLVMGetUser(use));
        LLVMInstructionEraseFromParent(slot);
        l->function->registers[i].slot = NULL;
    }
}

static LLVMValueRef register_slot(Lowering *l, const PtxRegister *reg) {
    RegisterState *state = &l->function->registers[reg->index];
    if (!state->slot) {
        state->slot = lower_slot(l, lower_type(l, reg->type));
        LLVMSetValueName2(state->slot, reg->name + (*reg->name == '%'),
                          strlen(reg->name) - (*reg->name == '%'));
    }
    return state->slot;
}

// Its type is as wide as the register's.
static LLVMValueRef read_register(Lowering *l, const PtxRegister *reg) {
    const RegisterState *state = &l->function->registers[reg->index];
    if (state->constant) return lower_read(l, state->constant, state->constant->type);
    if (state->known && state->region == l->function->region) return state->known;
    return lower_slot_value(l, register_slot(l, reg));
}

static LLVMValueRef read_address(Lowering *l, const PtxOperand *operand, unsigned bits) {
    Address address = lower_named_address(l, operand);
    LLVMValueRef value = operand->generic ? lower_generic_address(l, address) : address.value;
    if (bits == 32 && address.space == ABI_PARAMETER && !operand->generic)
        return lower_resize(l, value, l->i32);
    if (bits == 32 && address.space == ABI_CONSTANT && !operand->generic && !operand->index) {
        address = lower_variable_address(l, operand->variable);
        address.value = lower_resize(l, address.value, l->i32);
        return lower_address_offset(l, lower_mark_variable(l, operand->variable, address),
                                    operand->value)
            .value;
    }
    if (bits < lower_width(LLVMTypeOf(value)))
        lower_fail(l, ERROR_UNSUPPORTED, "the address of %s needs 64 bits",
                   operand->variable->name);
    return value;
}

LLVMValueRef lower_read(Lowering *l, const PtxOperand *operand, PtxType type) {
    LLVMValueRef value;
    if (operand->kind == PTX_OPERAND_REGISTER) {
        value = read_register(l, operand->reg);
        if (operand->negated && operand->reg->type == PTX_PRED)
            value = LLVMBuildNot(l->builder, value, "");
        if (operand->value) value = lower_with(l, LLVMAdd, lower_bits(l, value), operand->value);
    } else if (is_number(operand)) {
        uint64_t bits = ptx_constant_bits(operand->kind, operand->value, type);
        if (operand->kind != PTX_OPERAND_INTEGER && ptx_bits(type) < 32)
            lower_fail(l, ERROR_INVALID, "a floating-point constant does not fit this operand");
        value = lower_i64(l, type == PTX_PRED ? bits != 0 : bits);
    } else if (operand->kind == PTX_OPERAND_SPECIAL) {
        value = lower_special(l, operand);
    } else if (operand->kind == PTX_OPERAND_VARIABLE) {
        value = read_address(l, operand, ptx_bits(type));
    } else if (operand->kind == PTX_OPERAND_FUNCTION) {
        value = lower_i64(l, operand->function->token);
    } else {
        lower_fail(l, ERROR_INVALID, "expected a register or a constant");
    }
    return lower_resize(l, value, lower_type(l, type));
}

LLVMValueRef lower_read_part(Lowering *l, const PtxOperand *operand, PtxType type) {
    if (operand->kind == PTX_OPERAND_DOUBLE && !ptx_is_float(type))
        return lower_resize(l, lower_i64(l, operand->value), lower_type(l, type));
    return lower_bits(l, lower_read(l, operand, type));
}

void lower_write(Lowering *l, const PtxOperand *operand, PtxType type, LLVMValueRef value) {
    if (operand->kind == PTX_OPERAND_SINK) return;
    if (operand->kind != PTX_OPERAND_REGISTER) lower_fail(l, ERROR_INVALID, "expected a register");
    FunctionState *function = l->function;
    RegisterState *state = &function->registers[operand->reg->index];
    if (state->constant) return;
    LLVMTypeRef held = lower_type(l, operand->reg->type);
    // On the card a sign reaches no further than 64 bits.
    if (held == l->i128 && ptx_is_signed(type)) value = convert(l, value, l->i64, true);
    if (lower_width(LLVMTypeOf(value)) != lower_width(held))
        value = convert(l, value, held, ptx_is_signed(type) && held != l->i128);
    if (function->guard)
        value = lower_pick(l, function->guard, value,
                           lower_resize(l, read_register(l, operand->reg), LLVMTypeOf(value)));
    LLVMBuildStore(l->builder, lower_resize(l, value, held), register_slot(l, operand->reg));
    state->known = function->conditional ? NULL : value;
    state->region = function->region;
}

// The scalar operands in operand `index`, of which there must be `count`.
static const PtxOperand *items_of(Lowering *l, unsigned index, unsigned count) {
    const PtxOperand *operand = lower_operand(l, index);
    if (operand->kind == PTX_OPERAND_PAIR) operand = operand->items;
    bool braced = operand->kind == PTX_OPERAND_VECTOR;
    if ((braced ? operand->count : 1) != count)
        lower_fail(l, ERROR_INVALID, "operand %u must be a vector of %u", index + 1, count);
    return braced ? operand->items : operand;
}

void lower_sources(Lowering *l, unsigned index, LLVMValueRef *values, unsigned count) {
    const PtxOperand *items = items_of(l, index, count);
    for (unsigned i = 0; i < count; i++) values[i] = lower_read(l, &items[i], items[i].type);
}

void lower_results(Lowering *l, unsigned index, const LLVMValueRef *values, unsigned count) {
    const PtxOperand *items = items_of(l, index, count);
    for (unsigned i = 0; i < count; i++) lower_write(l, &items[i], items[i].type, values[i]);
}

LLVMValueRef lower_source(Lowering *l, unsigned index) {
    LLVMValueRef value;
    lower_sources(l, index, &value, 1);
    return value;
}

void lower_result(Lowering *l, unsigned index, LLVMValueRef value) {
    lower_results(l, index, &value, 1);
}

void lower_second_result(Lowering *l, unsigned index, LLVMValueRef value) {
    const PtxOperand *operand = lower_operand(l, index);
    if (operand->kind == PTX_OPERAND_PAIR) lower_write(l, &operand->items[1], PTX_PRED, value);
}

LLVMValueRef lower_carry(Lowering *l) { return lower_slot_value(l, l->function->carry); }

void lower_set_carry(Lowering *l, LLVMValueRef carry) {
    if (l->function->guard) carry = lower_pick(l, l->function->guard, carry, lower_carry(l));
    LLVMBuildStore(l->builder, carry, l->function->carry);
}

LLVMValueRef lower_intrinsic(Lowering *l, const char *name, const LLVMValueRef *operands,
                             unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    LLVMValueRef function =
        LLVMGetIntrinsicDeclaration(l->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function,
                          (LLVMValueRef *)operands, count, "");
}

// mov also packs a vector into a register, and unpacks one.
void lower_move(Lowering *l) {
    const PtxOperand *to = lower_operand(l, 0), *from = lower_operand(l, 1);
    LLVMValueRef whole = NULL;
    if (from->kind != PTX_OPERAND_VECTOR) whole = lower_source(l, 1);
    for (unsigned i = 0; from->kind == PTX_OPERAND_VECTOR && i < from->count; i++) {
        const PtxOperand *item = &from->items[i];
        LLVMValueRef part = lower_resize(l, lower_read_part(l, item, item->type),
                                         LLVMIntTypeInContext(l->context, ptx_bits(from->type)));
        part = lower_with(l, LLVMShl, part, i * ptx_bits(item->type));
        whole = whole ? lower_binary(l, LLVMOr, whole, part) : part;
    }
    if (to->kind != PTX_OPERAND_VECTOR) lower_result(l, 0, whole);
    for (unsigned i = 0; to->kind == PTX_OPERAND_VECTOR && i < to->count; i++) {
        const PtxOperand *item = &to->items[i];
        LLVMValueRef part = lower_with(l, LLVMLShr, lower_bits(l, whole), i * ptx_bits(item->type));
        lower_write(l, item, item->type, lower_resize(l, part, lower_type(l, item->type)));
    }
}

void lower_move_vector(Lowering *l) {
    LLVMValueRef values[4];
    lower_sources(l, 1, values, l->opcode->vector);
    lower_results(l, 0, values, l->opcode->vector);
}
