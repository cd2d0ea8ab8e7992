// Loading what was never written is no bug, so each value carries a taint until it is really used.
// Moving bytes about keeps the taint byte by byte; any other arithmetic smears it over the result.
#include "base/bits.h"
#include "probes/check/instrument.h"

static bool can_taint(const Instrument *in, const bool *marks, const Value *value) {
    AbiOp op = value->op;
    if (op.opcode == ABI_LOAD) return op.space <= ABI_LOCAL;
    if (op.opcode == ABI_SHUFFLE) return true;
    if (op.opcode == ABI_ATOMIC || op.opcode == ABI_GANG_CALL || !ir_opcode(value->ir) ||
        ir_is_void(LLVMTypeOf(value->ir)))
        return false;
    for (unsigned i = 0; i < value_operand_count(value); i++)
        if (is_marked(in, marks, value_operand(value, i))) return true;
    return false;
}

void taint_begin(Instrument *in) {
    in->may_be_tainted = mark_values(in, can_taint);
    in->taints = ARENA_NEW_ARRAY(in->arena, LLVMValueRef, in->flow->values.count);
    LLVMPositionBuilderBefore(in->b, LLVMGetFirstInstruction(in->flow->blocks.items[0]->ir));
    in->pending = LLVMBuildAlloca(in->b, in->i32, "");
    LLVMBuildStore(in->b, ir_int(in->i32, 0), in->pending);
}

LLVMValueRef taint_of(const Instrument *in, LLVMValueRef ir) {
    const Value *value = flow_value(in->flow, ir);
    return value ? in->taints[value->index] : NULL;
}

LLVMValueRef taint_or_zero(const Instrument *in, LLVMValueRef ir) {
    LLVMValueRef taint = taint_of(in, ir);
    return taint ? taint : ir_int(in->i32, 0);
}

static LLVMValueRef either(const Instrument *in, LLVMValueRef a, LLVMValueRef b) {
    if (!a || !b || a == b) return a ? a : b;
    return ir_elementwise(in->b, "llvm.umax", OPERANDS(a, b));
}

void taint_use(const Instrument *in, LLVMValueRef taint) {
    if (taint)
        LLVMBuildStore(in->b, either(in, LLVMBuildLoad2(in->b, in->i32, in->pending, ""), taint),
                       in->pending);
}

LLVMValueRef taint_take_used(const Instrument *in) {
    LLVMValueRef used = LLVMBuildLoad2(in->b, in->i32, in->pending, "");
    LLVMBuildStore(in->b, ir_int(in->i32, 0), in->pending);
    return used;
}

static LLVMValueRef only_if(const Instrument *in, LLVMValueRef condition, LLVMValueRef taint) {
    return LLVMBuildSelect(in->b, condition, taint, ir_int(in->i32, 0), "");
}

static LLVMValueRef smear_operands(Instrument *in, const Value *value) {
    LLVMValueRef taint = NULL;
    bool smeared = true;
    for (unsigned i = 0; i < value_operand_count(value); i++) {
        LLVMValueRef more = taint_of(in, value_operand(value, i));
        LLVMValueRef whole = more ? map_get_address(&in->smeared, more) : NULL;
        smeared &= !more || whole;
        taint = either(in, taint, whole ? whole : more);
    }
    if (!taint) return NULL;
    if (!smeared)
        taint = only_if(in, ir_nonzero(in->b, taint),
                        ir_with_constant(in->b, LLVMOr, taint, TAINT_BYTES | TAINT_COMPUTED));
    map_put_address(in->arena, &in->smeared, taint, taint);
    return taint;
}

// The bytes that a whole taint still has, once it is moved up by `places`.
static unsigned moved(int places) {
    if (places <= -8 || places >= 8) return 0;
    return (places < 0 ? TAINT_BYTES >> -places : TAINT_BYTES << places) & TAINT_BYTES;
}

static bool is_smeared(const Instrument *in, LLVMValueRef taint) {
    return map_get_address(&in->smeared, taint) == taint;
}

// A smeared taint has all of its bytes or none, so one instruction picks some.
static LLVMValueRef keep_bytes(Instrument *in, LLVMValueRef smeared, unsigned kept) {
    if (!kept) return ir_int(in->i32, 0);
    if (kept == TAINT_BYTES) return smeared;
    LLVMValueRef taint = ir_with_constant(in->b, LLVMAnd, smeared, ~(uint32_t)TAINT_BYTES | kept);
    map_put_address(in->arena, &in->smeared, taint, smeared);
    return taint;
}

// Moves the bytes up by `places`, which may be negative, and keeps those of `kept`.
static LLVMValueRef move_bytes(Instrument *in, LLVMValueRef taint, int places, unsigned kept) {
    if (is_smeared(in, taint)) return keep_bytes(in, taint, moved(places) & kept);
    LLVMBuilderRef b = in->b;
    LLVMValueRef bytes = ir_with_constant(b, LLVMAnd, taint, TAINT_BYTES);
    bytes =
        ir_with_constant(b, places < 0 ? LLVMLShr : LLVMShl, bytes, places < 0 ? -places : places);
    bytes = ir_with_constant(b, LLVMAnd, bytes, kept & TAINT_BYTES);
    return only_if(
        in, ir_nonzero(b, bytes),
        LLVMBuildOr(b, ir_with_constant(b, LLVMAnd, taint, ~(uint32_t)TAINT_BYTES), bytes, ""));
}

// A shift that splits bytes is arithmetic, but spoils only those that it touches.
static LLVMValueRef shift(Instrument *in, LLVMValueRef taint, int direction, unsigned bits,
                          unsigned kept) {
    int places = direction * (int)(bits / 8);
    if (bits % 8 == 0) return move_bytes(in, taint, places, kept);
    if (is_smeared(in, taint))
        return keep_bytes(in, taint, (moved(places) | moved(places + direction)) & kept);
    taint = ir_with_constant(in->b, LLVMOr, taint, TAINT_COMPUTED);
    return LLVMBuildOr(in->b, move_bytes(in, taint, places, kept),
                       move_bytes(in, taint, places + direction, kept), "");
}

// `a && b` is defined wherever one side is defined and false, and `a || b` likewise.
static LLVMValueRef logical(const Instrument *in, LLVMValueRef ir) {
    LLVMValueRef taint = NULL;
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef own = taint_of(in, LLVMGetOperand(ir, side)),
                     other = LLVMGetOperand(ir, !side);
        if (!own) continue;
        LLVMValueRef matters = ir_opcode(ir) == LLVMAnd ? other : LLVMBuildNot(in->b, other, "");
        if (taint_of(in, other))
            matters = LLVMBuildOr(in->b, matters, ir_nonzero(in->b, taint_of(in, other)), "");
        taint = either(in, taint, only_if(in, matters, own));
    }
    return taint;
}

static unsigned nonzero_bytes(uint64_t constant) {
    unsigned bytes = 0;
    for (unsigned i = 0; i < sizeof constant; i++)
        bytes |= (unsigned)((constant >> 8 * i & 0xFF) != 0) << i;
    return bytes;
}

// False if the instruction does more than move bytes.
static bool copy_taint(Instrument *in, LLVMValueRef ir, LLVMValueRef *taint) {
    LLVMOpcode opcode = ir_opcode(ir);
    if (!LLVMIsABinaryOperator(ir) && !LLVMIsACastInst(ir) && opcode != LLVMFreeze) return false;
    unsigned bits = ir_bits(LLVMTypeOf(ir)), all = low_bits(divide_up(bits, 8));
    LLVMValueRef first = taint_of(in, LLVMGetOperand(ir, 0)),
                 second = LLVMIsABinaryOperator(ir) ? taint_of(in, LLVMGetOperand(ir, 1)) : NULL;
    uint64_t constant = 0;
    if (bits > 64 || ir_bits(LLVMTypeOf(LLVMGetOperand(ir, 0))) > 64) return false;
    bool by_constant =
        first && LLVMIsABinaryOperator(ir) && ir_constant(LLVMGetOperand(ir, 1), &constant);
    if (opcode == LLVMBitCast || opcode == LLVMFreeze || opcode == LLVMZExt || opcode == LLVMSExt)
        *taint = first;
    else if (opcode == LLVMTrunc && first)
        *taint = move_bytes(in, first, 0, all);
    else if (bits == 1 && (opcode == LLVMAnd || opcode == LLVMOr))
        *taint = logical(in, ir);
    else if (opcode == LLVMAnd && by_constant)
        *taint = move_bytes(in, first, 0, nonzero_bytes(constant) & all);
    else if (opcode >= LLVMShl && opcode <= LLVMAShr && by_constant && constant < bits)
        *taint = shift(in, first, opcode == LLVMShl ? 1 : -1, constant, all);
    else if (opcode == LLVMOr && first && second)
        *taint = LLVMBuildOr(in->b, either(in, first, second),
                             ir_with_constant(in->b, LLVMAnd, LLVMBuildOr(in->b, first, second, ""),
                                              TAINT_BYTES | TAINT_COMPUTED),
                             "");
    else if (opcode == LLVMOr)
        *taint = first ? first : second;
    else
        return false;
    return true;
}

static LLVMValueRef choose(const Instrument *in, LLVMValueRef ir) {
    LLVMValueRef condition = LLVMGetOperand(ir, 0), decider = taint_of(in, condition);
    LLVMValueRef chosen =
        LLVMBuildSelect(in->b, condition, taint_or_zero(in, LLVMGetOperand(ir, 1)),
                        taint_or_zero(in, LLVMGetOperand(ir, 2)), "");
    return decider ? LLVMBuildSelect(in->b, ir_nonzero(in->b, decider), decider, chosen, "")
                   : chosen;
}

void taint_compute(Instrument *in, const Value *value) {
    if (!in->may_be_tainted[value->index]) return;
    LLVMValueRef ir = value->ir, *taint = &in->taints[value->index];
    LLVMPositionBuilderBefore(in->b, ir);
    if (value_is_phi(value)) {
        *taint = LLVMBuildPhi(in->b, in->i32, "");
    } else if (ir_opcode(ir) == LLVMExtractValue) {
        *taint = taint_of(in, LLVMGetOperand(ir, 0));
        if (*taint && ir_is_aggregate(LLVMTypeOf(*taint)))
            *taint = LLVMBuildExtractValue(in->b, *taint, *LLVMGetIndices(ir), "");
    } else if (ir_opcode(ir) == LLVMSelect) {
        *taint = choose(in, ir);
    } else if (!copy_taint(in, ir, taint)) {
        *taint = smear_operands(in, value);
    }
}

void taint_finish(Instrument *in) {
    ARRAY_EACH (item, in->flow->values) {
        LLVMValueRef phi = (*item)->ir, taint = in->taints[(*item)->index];
        for (unsigned i = 0; taint && value_is_phi(*item) && i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef input = taint_or_zero(in, LLVMGetIncomingValue(phi, i));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
            LLVMAddIncoming(taint, &input, &from, 1);
        }
    }
}
