// The reciprocal square root, which PTX wants to within 2^-22.9.
#include "simt/widen.h"
#include <float.h>
#include <math.h>

enum { DEEPEST_SUM = 8 };

static bool is_fused(LLVMValueRef x) { return ir_is_intrinsic(x, "llvm.fma"); }

// With or without an addend.
static bool is_square(LLVMValueRef x) {
    return (is_fused(x) || ir_opcode(x) == LLVMFMul) &&
           LLVMGetOperand(x, 0) == LLVMGetOperand(x, 1);
}

static bool sums_a_square(LLVMValueRef x, unsigned depth) {
    if (!depth || ir_opcode(x) != LLVMFAdd) return is_square(x);
    return sums_a_square(LLVMGetOperand(x, 0), depth - 1) ||
           sums_a_square(LLVMGetOperand(x, 1), depth - 1);
}

// What a sum of squares and constants, such as a softened distance, is at least, unless it is NaN.
static float lower_bound(LLVMValueRef x, unsigned depth) {
    if (LLVMIsAConstantFP(x)) return (float)abi_real_constant(x);
    if (depth && ir_opcode(x) == LLVMFAdd)
        return lower_bound(LLVMGetOperand(x, 0), depth - 1) +
               lower_bound(LLVMGetOperand(x, 1), depth - 1);
    if (!depth || !is_square(x)) return -INFINITY;
    return is_fused(x) ? lower_bound(LLVMGetOperand(x, 2), depth - 1) : 0;
}

static LLVMValueRef fused(Widener *w, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c) {
    return ir_elementwise(w->b, "llvm.fma", OPERANDS(a, b, c));
}

static LLVMValueRef estimate(Widener *w, AbiOp op, LLVMValueRef x) {
    return target_by_registers(w->b, w->target->vector_bytes, w->target->rsqrt, op, &x, 1);
}

// Within 2^-23.4.
static LLVMValueRef by_division(Widener *w, LLVMValueRef x) {
    return LLVMBuildFDiv(w->b, ir_real(LLVMTypeOf(x), 1), ir_elementwise(w->b, "llvm.sqrt", &x, 1),
                         "");
}

// For an x that is well above the denormals. From a fine estimate, Newton's step is within 2^-23.3.
//
// A coarse one needs the next term, 1.5 e^2. Taking e^2 spares a product, and leaves the result up
// to 1.125 too small, in units of 2^-24. So x is taken one unit in the last place too small, which
// adds 0.5 to 1. With the roundings the error is then under 2.13, where PTX allows 2.14.
static LLVMValueRef root_of_large(Widener *w, AbiOp op, LLVMValueRef x) {
    enum { MANTISSA_BITS = 23 };
    LLVMTypeRef type = LLVMTypeOf(x);
    bool coarse = w->target->coarse_rsqrt;
    // Halving by the exponent makes infinity finite, and then no value needs a special case.
    LLVMValueRef bits = LLVMBuildBitCast(w->b, x, ir_like(w->i32, x), "");
    LLVMValueRef half = LLVMBuildBitCast(
        w->b, ir_with_constant(w->b, LLVMSub, bits, (1 << MANTISSA_BITS) + coarse), type, "");
    LLVMValueRef y = estimate(w, op, x);
    LLVMValueRef error =
        fused(w, LLVMBuildFMul(w->b, half, y, ""), LLVMBuildFNeg(w->b, y, ""), ir_real(type, 0.5));
    return fused(w, y, coarse ? fused(w, error, error, error) : error, y);
}

// The card errs by nearly all that PTX allows. To stay as close to it, Newton's step counts the
// rounding of x * y too.
static LLVMValueRef refined(Widener *w, LLVMValueRef x, LLVMValueRef y) {
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef factor = LLVMBuildFMul(w->b, y, ir_real(type, -0.5), ""),
                 root = LLVMBuildFMul(w->b, x, y, ""),
                 lost = fused(w, x, y, LLVMBuildFNeg(w->b, root, ""));
    LLVMValueRef error = fused(w, lost, factor, fused(w, root, factor, ir_real(type, 0.5)));
    // For 0 and infinity the step gives NaN, and y is exact.
    return LLVMBuildSelect(w->b, LLVMBuildFCmp(w->b, LLVMRealORD, root, root, ""),
                           fused(w, y, error, y), y, "");
}

LLVMValueRef reciprocal_root(Widener *w, const Value *value, LLVMValueRef x) {
    LLVMValueRef sum = value_operand(value, 0);
    bool is_distance = sums_a_square(sum, DEEPEST_SUM);
    if (w->target->rsqrt && is_distance && lower_bound(sum, DEEPEST_SUM) >= 4 * FLT_MIN)
        return root_of_large(w, value->op, x);
    if (w->target->rsqrt && !w->target->coarse_rsqrt)
        return refined(w, x, estimate(w, value->op, x));
    return is_distance ? by_division(w, x) : refined(w, x, by_division(w, x));
}
