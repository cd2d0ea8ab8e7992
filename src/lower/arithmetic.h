// What the arithmetic families share: short names for building IR, and the number formats.
// Operations on constants fold as they are built, so a general form with a constant operand comes
// out as the plain one.
#pragma once
#include "devlib/device/primitives.h"
#include "lower/state.h"

// The instruction's types, in the order written.
static inline PtxType type_at(const Lowering *l, unsigned index) { return l->opcode->types[index]; }

static inline unsigned width_of(LLVMValueRef value) { return lower_width(LLVMTypeOf(value)); }

// A constant of the type of `model`.
static inline LLVMValueRef real_like(LLVMValueRef model, double value) {
    return LLVMConstReal(LLVMTypeOf(model), value);
}

static inline LLVMValueRef invert(Lowering *l, LLVMValueRef a) {
    return LLVMBuildNot(l->builder, a, "");
}
static inline LLVMValueRef compare_reals(Lowering *l, LLVMRealPredicate how, LLVMValueRef a,
                                         LLVMValueRef b) {
    return LLVMBuildFCmp(l->builder, how, a, b, "");
}
static inline LLVMValueRef resize(Lowering *l, LLVMValueRef a, unsigned bits, bool is_signed) {
    return LLVMBuildIntCast2(l->builder, a, LLVMIntTypeInContext(l->context, bits), is_signed, "");
}
static inline LLVMValueRef reinterpret(Lowering *l, LLVMValueRef a, LLVMTypeRef type) {
    return LLVMBuildBitCast(l->builder, a, type, "");
}
static inline LLVMValueRef magnitude(Lowering *l, LLVMValueRef real) {
    return lower_intrinsic(l, "llvm.fabs", VALUES(real));
}

// ---- integer.c

// `bits` bits from bit `first`, extended to the width of `a`.
LLVMValueRef bit_field(Lowering *l, LLVMValueRef a, unsigned first, unsigned bits, bool is_signed);
// `low` in the lowest `bits` bits of an i32, and `high` above it.
LLVMValueRef pack_pair(Lowering *l, LLVMValueRef low, LLVMValueRef high, unsigned bits);
// Clamps `a`, read by `is_signed`, to the range of an integer of `bits` bits and `to_signed`.
LLVMValueRef saturate_integer(Lowering *l, LLVMValueRef a, bool is_signed, unsigned bits,
                              bool to_signed);
LLVMValueRef integer_extreme(Lowering *l, bool largest, bool is_signed, LLVMValueRef a,
                             LLVMValueRef b);
// c plus the products of the bytes of a and b.
LLVMValueRef dot_bytes(Lowering *l, LLVMValueRef a, bool a_signed, LLVMValueRef b, bool b_signed,
                       LLVMValueRef c);

// ---- compare.c

// By the instruction's eq, lt and so on.
LLVMValueRef compare_integers(Lowering *l, LLVMValueRef a, LLVMValueRef b, bool is_signed);

// ---- formats.c. Numbers narrower than f32 are worked on as floats.

// The instruction's .rn, .rzi and so on; to nearest if it has none.
Rounding instruction_rounding(const Lowering *l);
// f16 for f16x2, and so on.
PtxType element_type(PtxType type);
// The number at place `index` of a register that holds numbers of type `element`.
LLVMValueRef unpack_real(Lowering *l, LLVMValueRef packed, PtxType element, unsigned index);
// The same, of a source operand, flushed if the instruction says .ftz.
LLVMValueRef real_source(Lowering *l, unsigned operand, unsigned index);
// A float as f16, bf16 or an 8-bit float, in an i32.
LLVMValueRef narrow_real(Lowering *l, LLVMValueRef x, PtxType element, Rounding mode);
// Writes operand 0 from the floats for each of its places.
void real_result(Lowering *l, const LLVMValueRef *values);
// Applies the instruction's .sat or .relu.
LLVMValueRef clamp_real(Lowering *l, LLVMValueRef x);

// ---- float.c
LLVMValueRef rounded(Lowering *l, AbiArithmetic operation, Rounding mode,
                     const LLVMValueRef *operands, unsigned count);

// ---- flush.c

// A denormal float becomes the zero of its sign.
LLVMValueRef flush_denormal(Lowering *l, LLVMValueRef x);
// The card calls a result denormal if it still is when rounded to full precision, which shows in
// the same operation made to give twice the value.
LLVMValueRef flush_rounded(Lowering *l, LLVMValueRef x, LLVMValueRef doubled);
// Whether `x` is a constant with which a sum or product may need no arithmetic.
bool is_identity(LLVMValueRef x);
bool is_flushed_by_cpu(Lowering *l, LLVMValueRef value);
// Removes the flushes of values that cannot be denormal.
void drop_needless_flushes(Lowering *l);

// ---- exponential.c

// Puts the device library's expf in place of nvcc's.
void recognise_exponentials(Lowering *l);

// ---- library.c

// For searches of the whole kernel, before the library is linked in.
void lower_run_passes(Lowering *l, const char *passes);

// A function of src/devlib/device, by its name less "devlib_".
LLVMValueRef library_function(Lowering *l, const char *name);
LLVMValueRef library_call(Lowering *l, const char *name, const LLVMValueRef *arguments,
                          unsigned count);
// Whether PTX's call of this name is of a maths function that takes or gives a double.
bool library_takes_doubles(Lowering *l, const char *name);
