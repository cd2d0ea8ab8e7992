#include "abi/kernel.h"
#include "simt/ir.h"
#include "simt/target.h"
#include <string.h>

enum { VECTOR_BYTES = 32, LANES = 8, MXCSR_ROUNDING_SHIFT = 13 };

static const RoundingAssembly ROUNDING = {
    VECTOR_BYTES,
    "x",
    "vldmxcsr (@)",
    "vldmxcsr 4(@)",
    {[ABI_ADD] = "vadd? @, <, @",
     [ABI_MULTIPLY] = "vmul? @, <, @",
     [ABI_FMA] = "vfmadd231? >, <, @",
     [ABI_DIVIDE] = "vdiv? @, <, @",
     [ABI_SQRT] = "vsqrt? @, @"},
    {"ps", "pd"},
};

static LLVMValueRef rounded(LLVMBuilderRef builder, AbiOp op, LLVMValueRef *operands,
                            unsigned count) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    char name[32];
    snprintf(name, sizeof name, "heddle.mxcsr.%u", op.rounding);
    LLVMValueRef modes = LLVMGetNamedGlobal(module, name);
    if (!modes) {
        unsigned usual = abi_is_flushing(module) ? ABI_FLUSHING_MXCSR : ABI_USUAL_MXCSR;
        uint64_t words[] = {usual | op.rounding << MXCSR_ROUNDING_SHIFT, usual};
        LLVMValueRef pair =
            ir_int_vector(LLVMInt32TypeInContext(LLVMGetModuleContext(module)), words, 2);
        modes = ir_constant_global(module, name, pair, LLVMPrivateLinkage);
    }
    return target_rounded_in_assembly(builder, &ROUNDING, modes, op, operands, count);
}

static LLVMValueRef rsqrt(LLVMBuilderRef builder, AbiOp op, LLVMValueRef *operands) {
    (void)op;
    return ir_intrinsic(builder, "llvm.x86.avx.rsqrt.ps.256", NULL, 0, operands, 1);
}

static LLVMValueRef dot4_vnni(LLVMBuilderRef builder, AbiOp op, LLVMValueRef *operands) {
    return target_dot4_by_vnni(builder, "llvm.x86.avx512.vpdpbusd.256", op, operands);
}

static LLVMValueRef dot4_pairs(LLVMBuilderRef builder, AbiOp op, LLVMValueRef *operands) {
    return target_dot4_by_pairs(builder, "llvm.x86.avx2.pmadd.wd", op, operands);
}

// The low three bits of a lane's number choose within a register, and the next two between them.
static LLVMValueRef permute(LLVMBuilderRef builder, LLVMValueRef values, LLVMValueRef lanes) {
    enum { REGISTERS = ABI_WARP / LANES };
    LLVMValueRef results[REGISTERS];
    for (unsigned r = 0; r < REGISTERS; r++) {
        LLVMValueRef wanted = ir_slice(builder, lanes, r * LANES, LANES), from[REGISTERS];
        for (unsigned s = 0; s < REGISTERS; s++)
            from[s] = ir_intrinsic(builder, "llvm.x86.avx2.permd", NULL, 0,
                                   OPERANDS(ir_slice(builder, values, s * LANES, LANES), wanted));
        for (unsigned step = 1; step < REGISTERS; step *= 2) {
            LLVMValueRef upper =
                ir_nonzero(builder, ir_with_constant(builder, LLVMAnd, wanted, step * LANES));
            for (unsigned s = 0; s < REGISTERS; s += 2 * step)
                from[s] = LLVMBuildSelect(builder, upper, from[s + step], from[s], "");
        }
        results[r] = from[0];
    }
    return ir_concatenate(builder, results, REGISTERS);
}

void target_avx2(Target *target, const char *cpu, const char *features) {
    *target = (Target){.vector_bytes = VECTOR_BYTES,
                       .registers = 16,
                       .masked_access = 4,
                       .slow_masked_stores = !strncmp(cpu, "znver", strlen("znver")),
                       .gathers = true,
                       .coarse_rsqrt = true,
                       .pipelines = true,
                       .rounded = rounded,
                       .rsqrt = rsqrt,
                       .dot4 = target_has(features, "avxvnni") ? dot4_vnni : dot4_pairs,
                       .permute = permute};
}
