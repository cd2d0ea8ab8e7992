#include "simt/symbolic.h"

#include "base/bits.h"
#include "simt/ir.h"

enum { MAX_DEPTH = 24, MAX_OPERANDS = 20, MAX_TERMS = 32, MAX_DEGREE = 4 };
enum { AND, SIGNED_MAXIMUM, UNSIGNED_MAXIMUM, UNKNOWN, OPERATION }; // an ATOM_OTHER's second word

bool symbolic_is_integer(LLVMValueRef ir) {
    return ir_is_integer(LLVMTypeOf(ir)) && ir_bits(LLVMTypeOf(ir)) <= 64;
}

static unsigned bits_of(LLVMValueRef ir) {
    return symbolic_is_integer(ir) ? ir_bits(LLVMTypeOf(ir)) : 64;
}

const Form *symbolic_unknown(Symbolic *state, LLVMValueRef like) {
    Forms *forms = state->forms;
    return form_of_atom(forms, bits_of(like), ATOM(forms, ATOM_OTHER, UNKNOWN, forms->atoms.count));
}

void symbolic_bind(Symbolic *state, LLVMValueRef ir, const Form *form) {
    map_put_address(state->forms->arena, &state->values, ir, (void *)form);
}

// A small mask gives the same whether or not its operand was widened first.
const Atom *symbolic_and(Forms *forms, const Form *a, uint64_t mask) {
    if (mask <= INT32_MAX && a->bits > 32) a = form_resize(forms, a, 32);
    return ATOM(forms, ATOM_OTHER, AND, (uintptr_t)a, mask & low_bits(a->bits));
}

const Atom *symbolic_maximum(Forms *forms, bool is_signed, const Form *a, const Form *b) {
    return ATOM(forms, ATOM_OTHER, is_signed ? SIGNED_MAXIMUM : UNSIGNED_MAXIMUM,
                MIN((uintptr_t)a, (uintptr_t)b), MAX((uintptr_t)a, (uintptr_t)b));
}

static const Atom *operation(Symbolic *state, const Value *value, const Form **operands) {
    LLVMValueRef ir = value->ir;
    LLVMOpcode opcode = ir_opcode(ir);
    if (opcode == LLVMAnd && operands[1] && !operands[1]->count)
        return symbolic_and(state->forms, operands[0], operands[1]->constant);
    if (ir_is_intrinsic(ir, "llvm.smax") || ir_is_intrinsic(ir, "llvm.umax"))
        return symbolic_maximum(state->forms, ir_is_intrinsic(ir, "llvm.smax"), operands[0],
                                operands[1]);
    AbiOp op = value->op;
    uintptr_t detail = opcode == LLVMICmp           ? LLVMGetICmpPredicate(ir)
                       : opcode == LLVMFCmp         ? LLVMGetFCmpPredicate(ir)
                       : opcode == LLVMExtractValue ? *LLVMGetIndices(ir)
                       : opcode == LLVMCall         ? (uintptr_t)LLVMGetCalledValue(ir)
                                                    : (uintptr_t)LLVMTypeOf(ir);
    bool sees_stores = abi_is_access(op.opcode) && op.order != ABI_READ_ONLY;
    enum { HEAD = 10 };
    uintptr_t words[HEAD + MAX_OPERANDS] = {
        ATOM_OTHER, OPERATION, opcode,   detail,      op.variant,
        op.space,   op.order,  op.scope, op.rounding, sees_stores ? (uintptr_t)state->memory : 0};
    unsigned count = value_operand_count(value);
    for (unsigned i = 0; i < count; i++) words[HEAD + i] = (uintptr_t)operands[i];
    return form_atom(state->forms, words, HEAD + count);
}

static bool is_small(const Form *form) {
    for (size_t i = 0; i < form->count; i++)
        if (form->terms[i].atom->words[0] == ATOM_PRODUCT &&
            form->terms[i].atom->length > MAX_DEGREE)
            return false;
    return form->count * form->count <= MAX_TERMS;
}

// NULL unless the result is a polynomial in the operands.
static const Form *polynomial(Forms *forms, const Value *value, const Form *a, const Form *b,
                              bool in_body) {
    if (!a || !symbolic_is_integer(value->ir) || !symbolic_is_integer(value_operand(value, 0)) ||
        a->count > MAX_TERMS || (b && b->count > MAX_TERMS))
        return NULL;
    LLVMOpcode opcode = ir_opcode(value->ir);
    if (opcode == LLVMTrunc || ((opcode == LLVMSExt || opcode == LLVMZExt) && a->bits == 32 &&
                                (!in_body || form_has_count(a))))
        return form_resize(forms, a, bits_of(value->ir));
    if (!b) return NULL;
    switch (opcode) {
    case LLVMAdd: return form_add(forms, a, 1, b);
    case LLVMSub: return form_add(forms, a, -1, b);
    case LLVMMul:
        return !b->count || (is_small(a) && is_small(b)) ? form_multiply(forms, a, b) : NULL;
    case LLVMShl:
        return b->count || b->constant >= a->bits
                   ? NULL
                   : form_times(forms, a, UINT64_C(1) << b->constant);
    case LLVMXor:
        return b->count || b->constant != low_bits(a->bits) ? NULL : form_add(forms, b, -1, a);
    default: return NULL;
    }
}

static bool is_pure(const Value *value) {
    if (value->op.opcode) return abi_is_pure(value->op.opcode);
    return LLVMIsAInstruction(value->ir) && !value_is_phi(value) && !ir_callee(value->ir) &&
           ir_opcode(value->ir) != LLVMInsertValue && value_operand_count(value) <= MAX_OPERANDS;
}

static const Form *evaluate(Symbolic *state, LLVMValueRef ir, unsigned depth);

static const Form *compute(Symbolic *state, const Value *value, unsigned depth, bool in_body) {
    const Form *operands[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < value_operand_count(value); i++)
        operands[i] = evaluate(state, value_operand(value, i), depth);
    const Form *form = polynomial(state->forms, value, operands[0], operands[1], in_body);
    if (form) return form;
    const Atom *atom = operation(state, value, operands);
    if (abi_is_access(value->op.opcode) && value->op.opcode != ABI_LOAD) state->memory = atom;
    form = map_get_address(state->facts, atom);
    return form ? form_resize(state->forms, form, bits_of(value->ir))
                : form_of_atom(state->forms, bits_of(value->ir), atom);
}

static const Form *evaluate(Symbolic *state, LLVMValueRef ir, unsigned depth) {
    const Form *form = map_get_address(&state->values, ir);
    if (form) return form;
    Forms *forms = state->forms;
    const Value *value = flow_value(state->flow, ir);
    uint64_t constant;
    if (ir_constant(ir, &constant))
        form = form_constant(forms, bits_of(ir), constant);
    else if (value && depth && is_pure(value))
        form = compute(state, value, depth - 1, false);
    else
        form = form_of_atom(forms, bits_of(ir), ATOM(forms, ATOM_VALUE, (uintptr_t)ir));
    symbolic_bind(state, ir, form);
    return form;
}

const Form *symbolic_form(Symbolic *state, LLVMValueRef ir) {
    return evaluate(state, ir, MAX_DEPTH);
}

static bool is_plain_access(const Value *value) {
    return abi_is_access(value->op.opcode) && value_operand_count(value) <= MAX_OPERANDS &&
           !(value->op.opcode == ABI_LOAD && op_polls(value->op));
}

bool symbolic_run(Symbolic *state, const Block *block, bool is_body) {
    ARRAY_EACH (item, block->values) {
        const Value *value = *item;
        if (value_is_phi(value)) continue;
        if (!is_pure(value) && !(is_body && is_plain_access(value))) return false;
        symbolic_bind(state, value->ir, compute(state, value, MAX_DEPTH, is_body));
    }
    return true;
}
