// .ftz, which code built for fast maths has on every instruction. Where nothing in a kernel keeps
// denormals, the CPU's own mode flushes its arithmetic for free. What remains to flush is a call
// until the kernel is whole, when those of values that were flushed already can be found.
#include "base/settings.h"
#include "lower/arithmetic.h"

#include <string.h>

enum { MAX_DEPTH = 64 };

LLVMValueRef flush_denormal(Lowering *l, LLVMValueRef x) {
    return library_call(l, "flush", VALUES(x));
}

LLVMValueRef flush_rounded(Lowering *l, LLVMValueRef x, LLVMValueRef doubled) {
    return library_call(l, "flush_rounded", VALUES(x, doubled));
}

bool is_identity(LLVMValueRef x) {
    double value = abi_real_constant(x);
    return value == 0 || value == 1 || value == -1;
}

// ---- The CPU's mode.

static bool is_one_of(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strcmp(name, names[i])) return true;
    return false;
}

static bool has_type(const PtxOpcode *opcode, PtxType element) {
    for (unsigned i = 0; i < PTX_MAX_TYPES; i++)
        if (element_type(opcode->types[i]) == element) return true;
    return false;
}

static bool conversion_keeps_denormals(const PtxOpcode *opcode) {
    PtxType to = element_type(opcode->types[0]), from = element_type(opcode->types[1]);
    bool directed = ptx_choose_modifier(opcode, "rm|rp|rmi|rpi") >= 0;
    if (from == PTX_F64) return true;
    if (from == PTX_BF16) return to != PTX_F32; // that one is a shift
    if (from != PTX_F32) return false;
    if (to == PTX_F16) return directed;
    if (ptx_has_modifier(opcode, "ftz")) return false;
    // Rounding to bf16 is done on the bits.
    return to != PTX_BF16 || ptx_choose_modifier(opcode, "rm|rp|relu|satfinite") >= 0;
}

// CUDA's maths functions of floats flush when their callers do. Those of doubles do not.
static bool calls_maths_of_doubles(Lowering *l, const PtxInstruction *instruction) {
    PtxCall call;
    if (!ptx_split_call(l->program->ptx, instruction, &call) || !call.function ||
        call.function->defined)
        return false;
    return library_takes_doubles(l, call.function->name);
}

// A denormal half is a normal float, so the mode leaves halves alone.
static bool keeps_denormals(Lowering *l, const PtxInstruction *instruction) {
    static const char *const MOVES[] = {"mov", "ld", "ldu", "st", "selp", "copysign", "tanh"};
    const PtxOpcode *opcode = instruction->opcode;
    if (!strcmp(opcode->name, "call")) return calls_maths_of_doubles(l, instruction);
    if (!strcmp(opcode->name, "cvt")) return conversion_keeps_denormals(opcode);
    if (is_one_of(opcode->name, MOVES, COUNT_OF(MOVES))) return false;
    if (has_type(opcode, PTX_F64) || has_type(opcode, PTX_BF16)) return true;
    // Atomic addition flushes in global memory.
    return has_type(opcode, PTX_F32) && !ptx_has_modifier(opcode, "ftz") &&
           opcode->space != PTX_GLOBAL;
}

void lower_choose_flushing(Lowering *l) {
    if (strncmp(LLVMGetTarget(l->module), "x86_64", strlen("x86_64")) != 0 ||
        debugging(DEBUG_NO_CPU_FLUSH))
        return;
    bool wanted = false;
    ARRAY_EACH (function, l->program->layout.functions) {
        ARRAY_EACH (instruction, (*function)->body) {
            if (keeps_denormals(l, instruction)) return;
            wanted |= ptx_has_modifier(instruction->opcode, "ftz");
        }
    }
    // nvcc's ordinary expf has one .ftz, but then it also has instructions that keep denormals.
    if (wanted) abi_mark_flushing(l->module);
}

// ---- Flushes that change nothing.

static bool calls_one_of(LLVMValueRef call, const char *const *names, size_t count) {
    return is_one_of(LLVMGetValueName2(LLVMGetCalledValue(call), &(size_t){0}), names, count);
}

// LLVM may reduce x * 1 or x + 0 to x, which the CPU then never sees.
bool is_flushed_by_cpu(Lowering *l, LLVMValueRef value) {
    static const char *const ARITHMETIC[] = {"llvm.fma.f32", "llvm.sqrt.f32"};
    LLVMOpcode op = LLVMGetInstructionOpcode(value);
    if (op == LLVMCall ? abi_decode(value).opcode != ABI_ROUNDED &&
                             !calls_one_of(value, ARITHMETIC, COUNT_OF(ARITHMETIC))
                       : op != LLVMFAdd && op != LLVMFSub && op != LLVMFMul && op != LLVMFDiv)
        return false;
    if (op != LLVMCall && (is_identity(LLVMGetOperand(value, 1)) ||
                           (op != LLVMFDiv && is_identity(LLVMGetOperand(value, 0)))))
        return false;
    return abi_is_flushing(l->module);
}

// Whether `value`, a float or its bits, comes only from things that are never denormal. One that
// is in `seen` has raised no objection so far, which settles loops.
static bool is_flushed(Lowering *l, Map *seen, LLVMValueRef value, unsigned depth) {
    static const char *const FLUSHING[] = {"devlib_flush",   "devlib_flush_rounded",
                                           "devlib_ex2_ftz", "devlib_lg2_ftz",
                                           "devlib_sin",     "devlib_cos"};
    static const char *const KEEPING[] = {"llvm.fabs.f32"};
    if (LLVMTypeOf(value) != l->f32 && LLVMTypeOf(value) != l->i32) return false;
    if (LLVMIsAConstantFP(value) || LLVMIsAConstantInt(value)) {
        uint64_t bits = LLVMConstIntGetZExtValue(LLVMConstBitCast(value, l->i32));
        return bits & 0x7f800000 || !(bits & 0x7fffff);
    }
    if (map_get_address(seen, value)) return true;
    if (!LLVMIsAInstruction(value) || depth == MAX_DEPTH) return LLVMIsUndef(value);
    if (is_flushed_by_cpu(l, value)) return true;
    map_put_address(l->arena, seen, value, value);

    int first = 0, end = LLVMGetNumOperands(value);
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPExt: return true;
    case LLVMPHI:
    case LLVMFNeg:
    case LLVMBitCast: break;
    case LLVMSelect: first = 1; break;
    case LLVMCall: {
        AbiOpcode opcode = abi_decode(value).opcode;
        if (opcode == ABI_RSQRT || calls_one_of(value, FLUSHING, COUNT_OF(FLUSHING))) return true;
        end--;
        if (opcode == ABI_MIN_NUMBER || opcode == ABI_MAX_NUMBER)
            first = 1;
        else if (!calls_one_of(value, KEEPING, COUNT_OF(KEEPING)))
            return false;
        break;
    }
    default: return false;
    }
    for (int i = first; i < end; i++)
        if (!is_flushed(l, seen, LLVMGetOperand(value, i), depth + 1)) return false;
    return true;
}

void drop_needless_flushes(Lowering *l) {
    LLVMValueRef flush = LLVMGetNamedFunction(l->module, "devlib_flush");
    if (!flush) return;
    lower_run_passes(l, "sroa");

    // What a search that succeeds has seen holds for the next; one that fails has proved nothing.
    Map seen = {0};
    ARRAY(LLVMValueRef) needless = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(flush); use; use = LLVMGetNextUse(use)) {
        size_t known = seen.count;
        if (is_flushed(l, &seen, LLVMGetOperand(LLVMGetUser(use), 0), 0))
            ARRAY_PUSH(l->arena, needless, LLVMGetUser(use));
        else if (seen.count != known)
            seen = (Map){0};
    }
    ARRAY_EACH (call, needless) {
        LLVMReplaceAllUsesWith(*call, LLVMGetOperand(*call, 0));
        LLVMInstructionEraseFromParent(*call);
    }
}
