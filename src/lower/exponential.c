// nvcc writes expf(x) as ex2.approx(x * log2(e) - n) * 2^n, and finds n by a directed rounding, for
// which most CPUs must switch modes. The device library's expf is shorter, and is as near to that
// product as ex2.approx has to be. So it takes the place of exactly that sequence.
#include "lower/arithmetic.h"

// n + 126 is rounded down from a fraction of STEPS, into the low bits of MAGIC.
static const float LOG2_E = 0x1.715476p0f, LOG2_E_REST = 0x1.4ae0cp-26f, STEPS = 252,
                   LOG2_E_BY_STEPS = 0x1.77313ap-8f, MAGIC = 0x1.800002p23f;
enum { BIAS = 126, MANTISSA_BITS = 23 };

// Each of these takes NULL, and gives it unless `ir` has the form.

static LLVMValueRef operand_of(LLVMValueRef ir, LLVMOpcode opcode, unsigned index) {
    return ir && LLVMGetInstructionOpcode(ir) == opcode ? LLVMGetOperand(ir, index) : NULL;
}

static bool is_number(LLVMValueRef ir, float number) {
    return ir && abi_real_constant(ir) == number;
}

static bool is_fma(Lowering *l, LLVMValueRef ir) {
    return ir && LLVMIsACallInst(ir) &&
           LLVMGetCalledValue(ir) == LLVMGetNamedFunction(l->module, "llvm.fma.f32");
}

// x * factor + what it gives.
static LLVMValueRef addend_of(Lowering *l, LLVMValueRef ir, LLVMValueRef x, float factor) {
    return is_fma(l, ir) && LLVMGetOperand(ir, 0) == x && is_number(LLVMGetOperand(ir, 1), factor)
               ? LLVMGetOperand(ir, 2)
               : NULL;
}

// What it gives if that passes the test against the limit, and else the limit.
static LLVMValueRef clamped(LLVMValueRef ir, LLVMRealPredicate predicate, float limit) {
    LLVMValueRef test = operand_of(ir, LLVMSelect, 0), x = operand_of(test, LLVMFCmp, 0);
    return x && x == LLVMGetOperand(ir, 1) && LLVMGetFCmpPredicate(test) == predicate &&
                   is_number(LLVMGetOperand(test, 1), limit) &&
                   is_number(LLVMGetOperand(ir, 2), limit)
               ? x
               : NULL;
}

// The float that holds n, if `fraction` is x * log2(e) - n.
static LLVMValueRef whole_part(Lowering *l, LLVMValueRef fraction, LLVMValueRef x) {
    LLVMValueRef negated = addend_of(l, addend_of(l, fraction, x, LOG2_E_REST), x, LOG2_E),
                 n = operand_of(negated, LLVMFNeg, 0), whole = operand_of(n, LLVMFAdd, 0);
    if (!whole || !is_number(LLVMGetOperand(n, 1), -(MAGIC + BIAS))) return NULL;
    AbiOp op = abi_decode(whole);
    if (op.opcode != ABI_ROUNDED || op.variant != ABI_FMA || op.rounding != ABI_DOWN ||
        !is_number(abi_operand(whole, 1), STEPS) || !is_number(abi_operand(whole, 2), MAGIC))
        return NULL;
    LLVMValueRef share = clamped(clamped(abi_operand(whole, 0), LLVMRealOLT, 1), LLVMRealOGT, 0);
    return is_number(addend_of(l, share, x, LOG2_E_BY_STEPS), 0.5f) ? whole : NULL;
}

static bool is_power_of(Lowering *l, LLVMValueRef ir, LLVMValueRef whole) {
    LLVMValueRef shift = operand_of(ir, LLVMBitCast, 0);
    return operand_of(operand_of(shift, LLVMShl, 0), LLVMBitCast, 0) == whole &&
           LLVMGetOperand(shift, 1) == lower_i32(l, MANTISSA_BITS);
}

static void replace_products(Lowering *l, LLVMValueRef power) {
    LLVMValueRef fraction = LLVMGetOperand(power, 0);
    if (!is_fma(l, fraction)) return;
    LLVMValueRef x = LLVMGetOperand(fraction, 0), whole = whole_part(l, fraction, x), result = NULL;
    ARRAY(LLVMValueRef) products = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(power); whole && use; use = LLVMGetNextUse(use))
        if (is_fma(l, LLVMGetUser(use)) || LLVMGetInstructionOpcode(LLVMGetUser(use)) == LLVMFMul)
            ARRAY_PUSH(l->arena, products, LLVMGetUser(use));
    LLVMPositionBuilderBefore(l->builder, power);
    ARRAY_EACH (product, products) {
        bool side = LLVMGetOperand(*product, 1) == power;
        if (LLVMGetOperand(*product, side) != power ||
            !is_power_of(l, LLVMGetOperand(*product, !side), whole))
            continue;
        if (!result) lower_library_call(l, "__nv_expf", &x, 1, l->f32, &result);
        LLVMSetOperand(*product, 0, result);
        LLVMSetOperand(*product, 1, real_like(x, 1));
    }
}

void recognise_exponentials(Lowering *l) {
    LLVMValueRef power = LLVMGetNamedFunction(l->module, "devlib_ex2_ftz");
    if (!power) return;
    lower_run_passes(l, "sroa,instsimplify");
    for (LLVMUseRef use = LLVMGetFirstUse(power); use; use = LLVMGetNextUse(use))
        replace_products(l, LLVMGetUser(use));
}
