// The thread-level operations: how lowering tells the SIMT passes what one thread does.
//
// Beside these calls, one thread's IR may hold: integer (i1 to i128), half, float and double
// arithmetic, comparisons, casts, select, freeze and phi; LLVM's element-wise intrinsics whose
// operands have the result's type or are immediates (fma, sqrt, fabs, ctlz, fshl, smin, sadd.sat
// and so on); br, switch, ret and unreachable; allocas that SROA removes; and direct calls of
// functions that obey the same rules. It holds no vectors, and no pointers or loads and stores
// that outlive SROA: an address is an integer, and a variable's is `ptrtoint @name`, of an external
// global that the loader resolves. A struct or array of scalars is allowed only as a call's result
// taken apart by extractvalue, or as the insertvalue chain that feeds a function's one `ret`.
//
// Every instruction may run in lanes that are switched off, on any bits, so a divisor is made safe
// by a select, never by a branch. An fmul and an fadd or fsub that both carry the `contract` flag
// may be fused; no other flag means anything.
#pragma once
#include "abi/block.h"
#include "abi/counting.h"
#include "abi/opcodes.h"
#include "base/settings.h"
#include <llvm-c/Core.h>
#include <stdbool.h>

// Where an operation came from.
typedef struct {
    const char *file; // of the CUDA source; NULL without line information
    unsigned line;
    unsigned ptx_line;
    const char *opcode; // as the PTX spells it, with its modifiers
} AbiSite;

// One kernel, as lowering hands it on.
typedef struct {
    LLVMModuleRef module;
    LLVMValueRef kernel; // void (void); every other definition is internal
    unsigned block_size[3];
    bool any_shape; // serves every block of up to block_size[0] threads, by AbiLaunch.block_size
    unsigned local_bytes; // of one thread, over the deepest chain of calls that does not recurse
    bool stack_grows;     // recursion or alloca: the launch adds the stack limit to local_bytes
    const AbiSite *sites;
    unsigned site_count;
    ToolKind tool;            // whose probes it is to hold; set before lowering
    bool shuffled;            // the scheduler is to choose the order of its warps
    const CountTable *counts; // for the profiler
} AbiThreadProgram;

// Emits the operation at the builder's position. `result` is NULL where there is none.
LLVMValueRef abi_build(LLVMBuilderRef builder, AbiOp op, LLVMTypeRef result,
                       const LLVMValueRef *operands, unsigned count);

// The operation that `value` is; its opcode is ABI_NOT_AN_OP for any other value.
AbiOp abi_decode(LLVMValueRef value);
unsigned abi_operand_count(LLVMValueRef call);
LLVMValueRef abi_operand(LLVMValueRef call, unsigned index);

// A kernel so marked runs with the CPU taking every denormal float or double, in or out, for zero.
// Only x86-64 is asked to: AArch64 judges a result denormal before rounding it, unlike the card.
void abi_mark_flushing(LLVMModuleRef module);
bool abi_is_flushing(LLVMModuleRef module);

// The value of a floating-point constant; NaN for anything else.
double abi_real_constant(LLVMValueRef value);

// Adds an attribute that takes no value, such as "alwaysinline", to a function.
void abi_add_attribute(LLVMValueRef function, const char *name);
bool abi_has_attribute(LLVMValueRef function, const char *name);
