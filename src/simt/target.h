// What LLVM does not choose well by itself, written for each family of CPUs.
#pragma once
#include "simt/simt.h"

enum { MAX_REGISTERS = 32 }; // of one value: 64 lanes of 64 bits, in 16-byte registers

// Takes and gives whole registers. `variant` is the operation's own.
typedef LLVMValueRef RegisterOperation(LLVMBuilderRef builder, AbiOp op, LLVMValueRef *operands);

struct Target {
    unsigned vector_bytes, registers;
    bool mask_registers;    // else a mask is best kept as a vector of 32-bit lanes
    unsigned masked_access; // the smallest element that loads and stores under a mask; 0 if none
    bool slow_masked_stores;
    bool gathers, scatters;
    bool coarse_rsqrt; // the estimate errs by 1.5 * 2^-12 and drops denormals; else by 2^-14
    bool pipelines;    // it has too few registers for a wide gang to hide latency
    // Where LLVM's own code is wrong: it turns a select of floats into an instruction that lets a
    // signalling NaN win, and converts vectors of 64-bit integers to float by way of double.
    bool selects_bits, converts_lane_by_lane;

    // ABI_ROUNDED, on a scalar or a vector of any length.
    LLVMValueRef (*rounded)(LLVMBuilderRef builder, AbiOp op, LLVMValueRef *operands,
                            unsigned count);

    // These are NULL where portable IR does as well.
    RegisterOperation *rsqrt, *dot4;
    LLVMValueRef (*permute)(LLVMBuilderRef builder, LLVMValueRef values,
                            LLVMValueRef lanes); // 32 x i32
};

bool target_has(const char *features, const char *name);
void target_avx512(Target *target, const char *features);
void target_avx2(Target *target, const char *cpu, const char *features);
void target_neon(Target *target, const char *features);

// Applies `operation` to each register's worth of the operands, which may also be scalars.
LLVMValueRef target_by_registers(LLVMBuilderRef builder, unsigned vector_bytes,
                                 RegisterOperation *operation, AbiOp op, LLVMValueRef *operands,
                                 unsigned count);

// How a CPU with a rounding mode in a control register spells ABI_ROUNDED. In an instruction, @ is
// the result, which starts out as the last operand; < and > are the first and second operands; and
// ? is the suffix for the type. In `enter` and `leave`, @ is `control`.
typedef struct {
    unsigned vector_bytes;
    const char *constraint;
    const char *enter, *leave;
    const char *instructions[ABI_SQRT + 1];
    const char *suffixes[2]; // float, double
} RoundingAssembly;

// One block of assembly for several registers, so that nothing else runs in the changed mode.
LLVMValueRef target_rounded_in_assembly(LLVMBuilderRef builder, const RoundingAssembly *assembly,
                                        LLVMValueRef control, AbiOp op, LLVMValueRef *operands,
                                        unsigned count);

// ABI_DOT4 from VNNI's product of unsigned and signed bytes, whose intrinsic is named.
LLVMValueRef target_dot4_by_vnni(LLVMBuilderRef builder, const char *intrinsic, AbiOp op,
                                 LLVMValueRef *operands);

// ABI_DOT4 from x86's sum of two 16-bit products, whose intrinsic is named.
LLVMValueRef target_dot4_by_pairs(LLVMBuilderRef builder, const char *intrinsic, AbiOp op,
                                  LLVMValueRef *operands);
