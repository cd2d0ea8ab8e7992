// Instructions without side effects. One routine serves a segment's scalars and a gang's vectors.
#include "simt/thread_index.h"
#include "simt/widen.h"
#include <math.h>

enum { MAX_OPERANDS = 4 };

// No CPU divides vectors of integers, but a double holds any 32-bit quotient closely enough.
static LLVMValueRef divide_vectors(Widener *w, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b,
                                   bool by_uniform) {
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef real = vector_type(w, LLVMDoubleTypeInContext(w->context));
    LLVMOpcode convert = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = LLVMBuildCast(w->b, convert, a, real, ""),
                 divisor = LLVMBuildCast(w->b, convert, b, real, ""), quotient;
    if (by_uniform) {
        // The reciprocal leaves the loop. Half a unit keeps its error from crossing a whole number.
        LLVMValueRef half = is_signed ? ir_elementwise(w->b, "llvm.copysign",
                                                       OPERANDS(ir_real(real, 0.5), dividend))
                                      : ir_real(real, 0.5);
        quotient = LLVMBuildFMul(w->b, LLVMBuildFAdd(w->b, dividend, half, ""),
                                 LLVMBuildFDiv(w->b, ir_real(real, 1), divisor, ""), "");
    } else {
        quotient = LLVMBuildFDiv(w->b, dividend, divisor, "");
    }
    quotient = LLVMBuildFreeze(
        w->b, LLVMBuildCast(w->b, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(a), ""),
        "");
    return opcode == LLVMSDiv || opcode == LLVMUDiv
               ? quotient
               : LLVMBuildSub(w->b, a, LLVMBuildMul(w->b, quotient, b, ""), "");
}

static LLVMValueRef binary(Widener *w, const Value *value, LLVMValueRef a, LLVMValueRef b) {
    LLVMOpcode opcode = ir_opcode(value->ir);
    Shape second = widener_shape(w, value_operand(value, 1));
    if (ir_is_division(opcode) && ir_is_vector(LLVMTypeOf(a)) && ir_bits(LLVMTypeOf(a)) <= 32 &&
        !LLVMIsConstant(b))
        return divide_vectors(w, opcode, a, b, shape_is_uniform(&second));
    if (LLVMTypeOf(a) == vector_type(w, w->i1)) return mask_combine(w, opcode, a, b);
    return LLVMBuildBinOp(w->b, opcode, a, b, "");
}

static LLVMValueRef as_bits(Widener *w, LLVMValueRef value) {
    return LLVMBuildBitCast(
        w->b, value, ir_like(LLVMIntTypeInContext(w->context, ir_bits(LLVMTypeOf(value))), value),
        "");
}

static LLVMValueRef choose(Widener *w, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b) {
    if (w->target->selects_bits && !ir_is_integer(ir_element(LLVMTypeOf(a))))
        return LLVMBuildBitCast(w->b, choose(w, condition, as_bits(w, a), as_bits(w, b)),
                                LLVMTypeOf(a), "");
    return ir_is_vector(LLVMTypeOf(condition)) ? mask_select(w, condition, a, b)
                                               : LLVMBuildSelect(w->b, condition, a, b, "");
}

static LLVMValueRef choose_by(Widener *w, LLVMRealPredicate predicate, LLVMValueRef x,
                              LLVMValueRef y, LLVMValueRef a, LLVMValueRef b) {
    return choose(w, mask_in_pieces(w, LLVMBuildFCmp(w->b, predicate, x, y, "")), a, b);
}

static LLVMValueRef extreme(Widener *w, const Value *value, LLVMValueRef *operands) {
    bool is_max = value->op.opcode == ABI_MAX_NUMBER,
         swap = LLVMIsAConstantFP(value_operand(value, 0));
    LLVMValueRef a = operands[swap], b = operands[!swap];
    LLVMValueRef result = choose_by(w, is_max ? LLVMRealOGT : LLVMRealOLT, a, b, a, b);
    double bound = abi_real_constant(value_operand(value, !swap));
    if (!isnan(bound) && (bound != 0 || is_max == !signbit(bound))) return result;
    result = choose_by(w, LLVMRealUNO, b, b, a, result);

    LLVMValueRef zero =
        LLVMBuildBinOp(w->b, is_max ? LLVMAnd : LLVMOr, as_bits(w, a), as_bits(w, b), "");
    return choose_by(w, LLVMRealOEQ, a, b, LLVMBuildBitCast(w->b, zero, LLVMTypeOf(a), ""), result);
}

static LLVMValueRef dot4_by_bytes(Widener *w, AbiOp op, LLVMValueRef *operands) {
    LLVMValueRef sum = operands[2];
    for (unsigned byte = 0; byte < 4; byte++) {
        LLVMValueRef factors[2];
        for (unsigned i = 0; i < 2; i++)
            factors[i] =
                ir_with_constant(w->b, op.variant >> i & 1 ? LLVMAShr : LLVMLShr,
                                 ir_with_constant(w->b, LLVMShl, operands[i], 8 * byte), 24);
        sum = LLVMBuildAdd(w->b, sum, LLVMBuildMul(w->b, factors[0], factors[1], ""), "");
    }
    return sum;
}

static LLVMValueRef target_operation(Widener *w, const Value *value, LLVMValueRef *operands,
                                     unsigned count) {
    const Target *target = w->target;
    AbiOp op = value->op;
    if (op.opcode == ABI_ROUNDED) return target->rounded(w->b, op, operands, count);
    if (op.opcode == ABI_MIN_NUMBER || op.opcode == ABI_MAX_NUMBER)
        return extreme(w, value, operands);
    if (op.opcode == ABI_RSQRT) return reciprocal_root(w, value, operands[0]);
    return target->dot4
               ? target_by_registers(w->b, target->vector_bytes, target->dot4, op, operands, count)
               : dot4_by_bytes(w, op, operands);
}

static LLVMValueRef unsupported(Widener *w, const Value *value, LLVMTypeRef type) {
    char *text = LLVMPrintValueToString(value->ir);
    error_set(w->error, ERROR_INTERNAL, "cannot widen%s", text);
    LLVMDisposeMessage(text);
    return LLVMGetPoison(type);
}

static LLVMValueRef intrinsic(Widener *w, const Value *value, LLVMTypeRef type,
                              LLVMValueRef *operands, unsigned count) {
    unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(value->ir));
    if (!id) return unsupported(w, value, type);
    LLVMTypeRef overload = LLVMTypeOf(operands[0]);
    for (unsigned i = 1; i < count; i++) {
        if (LLVMTypeOf(operands[i]) == overload) continue;
        operands[i] = value_operand(value, i);
        if (!LLVMIsConstant(operands[i])) return unsupported(w, value, type);
    }
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(w->simt->thread.module, id, &overload, 1);
    return LLVMBuildCall2(w->b, LLVMGlobalGetValueType(function), function, operands, count, "");
}

static LLVMValueRef cast(Widener *w, LLVMOpcode opcode, LLVMValueRef value, LLVMTypeRef type) {
    bool narrows_to_real = (opcode == LLVMSIToFP || opcode == LLVMUIToFP) &&
                           ir_bits(LLVMTypeOf(value)) > ir_bits(type);
    if (narrows_to_real && ir_is_vector(type) && w->target->converts_lane_by_lane) {
        LLVMValueRef result = LLVMGetPoison(type);
        for (unsigned l = 0; l < w->lanes; l++)
            result = LLVMBuildInsertElement(
                w->b, result,
                cast(w, opcode, LLVMBuildExtractElement(w->b, value, int32(w, l), ""),
                     ir_element(type)),
                int32(w, l), "");
        return result;
    }
    LLVMValueRef result = LLVMBuildCast(w->b, opcode, value, type, "");
    return result != value && (ir_bits(type) == 1 || ir_bits(LLVMTypeOf(value)) == 1)
               ? mask_in_pieces(w, result)
               : result;
}

static LLVMValueRef apply(Widener *w, const Value *value, LLVMValueRef *operands, unsigned count) {
    LLVMTypeRef type = part_type(w, value);
    LLVMOpcode opcode = ir_opcode(value->ir);
    if (value->op.opcode) return target_operation(w, value, operands, count);
    if (LLVMIsABinaryOperator(value->ir)) return binary(w, value, operands[0], operands[1]);
    if (LLVMIsACastInst(value->ir)) return cast(w, opcode, operands[0], type);
    switch (opcode) {
    case LLVMICmp:
        return mask_in_pieces(
            w, LLVMBuildICmp(w->b, LLVMGetICmpPredicate(value->ir), operands[0], operands[1], ""));
    case LLVMFCmp:
        return mask_in_pieces(
            w, LLVMBuildFCmp(w->b, LLVMGetFCmpPredicate(value->ir), operands[0], operands[1], ""));
    case LLVMFNeg: return LLVMBuildFNeg(w->b, operands[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(w->b, operands[0], "");
    case LLVMCall: return intrinsic(w, value, type, operands, count);
    case LLVMSelect: return choose(w, operands[0], operands[1], operands[2]);
    default: return unsupported(w, value, type);
    }
}

static Wide thread_index(Widener *w, const Value *value) {
    LLVMValueRef first = ir_with_constant(w->b, LLVMMul, w->gang, w->lanes);
    Wide wide = {0};
    for (unsigned i = 0; i < shape_segments(&value->shape); i++) {
        LLVMValueRef flat = ir_with_constant(w->b, LLVMAdd, first, i * value->shape.segment);
        if (shape_varies(&value->shape)) {
            uint64_t lanes[ABI_MAX_LANES];
            for (unsigned l = 0; l < w->lanes; l++) lanes[l] = l;
            flat = LLVMBuildAdd(w->b, ir_splat(w->b, first, w->lanes),
                                ir_int_vector(w->i32, lanes, w->lanes), "");
        }
        wide.part[i] = thread_index_build(w->simt, w->b, value->op, flat);
    }
    return wide;
}

static Wide computed(Widener *w, const Value *value) {
    unsigned count = value_operand_count(value);
    if (!count || count > MAX_OPERANDS) return (Wide){{unsupported(w, value, part_type(w, value))}};
    Wide operands[MAX_OPERANDS], result = {0};
    for (unsigned i = 0; i < count; i++)
        operands[i] = wide_as(w, value_operand(value, i), &value->shape);
    for (unsigned part = 0; part < shape_segments(&value->shape); part++) {
        LLVMValueRef parts[MAX_OPERANDS] = {0};
        for (unsigned i = 0; i < count; i++) parts[i] = operands[i].part[part];
        result.part[part] = apply(w, value, parts, count);
    }
    return result;
}

void widen_arithmetic(Widener *w, const Value *value) {
    if (shape_is_constant(&value->shape)) return;
    AbiOpcode opcode = value->op.opcode;
    if (opcode == ABI_BLOCK_FIELD)
        define(w, value, block_field(w, value->op.variant, LLVMTypeOf(value->ir)));
    else
        define_wide(w, value,
                    opcode == ABI_THREAD_INDEX || opcode == ABI_LANE ? thread_index(w, value)
                                                                     : computed(w, value));
}
