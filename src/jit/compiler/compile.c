// The order of the passes.
#include "abi/lines.h"
#include "base/bits.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/settings.h"
#include "jit/compiler/compiler.h"
#include "lower/lower.h"
#include "probes/probes.h"
#include <llvm-c/Analysis.h>

// The PTX was optimised already. What is left is to turn variables into phis, move what does not
// depend on the gang out of the loop over gangs, and unroll short loops. Without `instcombine`,
// masks keep the form that the target asked for.
static const char OPTIMISATIONS[] =
    "always-inline,function(sroa,instsimplify,simplifycfg,early-cse<memssa>,jump-threading,simplifycfg,"
    "loop-mssa(licm<allowspeculation>),loop(loop-unroll-full),instsimplify,simplifycfg,early-cse<memssa>,adce),globaldce";

typedef struct {
    Simt simt;
    Error *error;
    uint64_t started;
    bool diagnosed; // LLVM has reported an error, though its call may return as if it had not
} Compilation;

// Left to itself, LLVM prints its warnings among the program's output, and exits on an error.
static void diagnose(LLVMDiagnosticInfoRef info, void *compilation) {
    Compilation *c = compilation;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError || c->diagnosed) return;
    char *message = LLVMGetDiagInfoDescription(info);
    error_set(c->error, ERROR_INTERNAL, "LLVM gave up: %s", message);
    LLVMDisposeMessage(message);
    c->diagnosed = true;
}

// Every stage ends here. `ok` is the stage's own result.
static bool finish_stage(Compilation *c, DebugFlag flag, const char *stage, bool ok) {
    uint64_t now = clock_nanoseconds();
    if (debugging(DEBUG_TIME))
        log_message("%s: %s took %.1f ms", c->simt.name, stage, (double)(now - c->started) / 1e6);
    c->started = now;
    ok &= !c->diagnosed;
    if (!ok || !debugging(flag)) return ok;
    if (flag == DEBUG_SHAPES)
        simt_print_shapes(&c->simt, stderr);
    else if (flag != DEBUG_TIME)
        LLVMDumpModule(c->simt.thread.module);
    return true;
}

// Broken IR would otherwise become wrong code.
static bool verify(const Compilation *c) {
    char *message = NULL;
    bool broken = LLVMVerifyModule(c->simt.thread.module, LLVMReturnStatusAction, &message);
    if (broken) error_set(c->error, ERROR_INTERNAL, "the compiler made invalid IR: %s", message);
    LLVMDisposeMessage(message);
    return !broken;
}

static LLVMMemoryBufferRef emit(const Compilation *c, LLVMModuleRef module,
                                LLVMCodeGenFileType type) {
    LLVMMemoryBufferRef buffer = NULL;
    char *message;
    if (!LLVMTargetMachineEmitToMemoryBuffer(c->simt.machine, module, type, &message, &buffer))
        return buffer;
    error_set(c->error, ERROR_INTERNAL, "LLVM could not generate code: %s", message);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer); // it makes one even so
    return NULL;
}

static void print_assembly(const Compilation *c) {
    LLVMModuleRef copy = LLVMCloneModule(c->simt.thread.module);
    LLVMMemoryBufferRef text = emit(c, copy, LLVMAssemblyFile);
    LLVMDisposeModule(copy);
    if (!text) return;
    fwrite(LLVMGetBufferStart(text), 1, LLVMGetBufferSize(text), stderr);
    LLVMDisposeMemoryBuffer(text);
}

// Register allocation is slow where there are thousands of calls, and a checked kernel spends its
// time in those calls anyway.
enum { LARGEST_CAREFUL = 3000 }; // instructions

static LLVMTargetMachineRef unoptimising(LLVMTargetMachineRef machine) {
    char *triple = LLVMGetTargetMachineTriple(machine), *cpu = LLVMGetTargetMachineCPU(machine),
         *features = LLVMGetTargetMachineFeatureString(machine);
    LLVMTargetMachineRef copy =
        LLVMCreateTargetMachine(LLVMGetTargetMachineTarget(machine), triple, cpu, features,
                                LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMDisposeMessage(triple);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    return copy;
}

static LLVMMemoryBufferRef run_stages(Compilation *c, const PtxProgram *program) {
    Simt *simt = &c->simt;
    if (!finish_stage(c, DEBUG_LOWER, "lowering",
                      lower_kernel(simt->arena, program, simt->name, &simt->thread, c->error)))
        return NULL;
    if (!finish_stage(c, DEBUG_TIDY, "tidying",
                      simt_tidy(simt, c->error) && probes_insert(simt, program, c->error) &&
                          simt_prepare(simt, c->error)))
        return NULL;
    simt_analyse(simt);
    finish_stage(c, DEBUG_SHAPES, "analysis", true);
    if (!finish_stage(c, DEBUG_WIDEN, "widening", simt_widen(simt, c->error))) return NULL;
    if (!finish_stage(c, DEBUG_TIME, "splitting",
                      split_huge_functions(simt->arena, simt->thread.module, c->error)))
        return NULL;
    abi_finish_lines(simt->arena, simt->thread.module);
    if (!verify(c)) return NULL;
    if (!finish_stage(c, DEBUG_OPTIMISED, "optimising",
                      simt_run_passes(simt, OPTIMISATIONS, c->error) &&
                          (!simt_pipeline(simt) || verify(c))))
        return NULL;
    cut_long_blocks(simt->thread.module);
    if (debugging(DEBUG_ASM)) print_assembly(c);
    LLVMTargetMachineRef hasty = simt->thread.tool == TOOL_CHECK && simt->size > LARGEST_CAREFUL
                                     ? unoptimising(simt->machine)
                                     : NULL;
    if (hasty) simt->machine = hasty;
    LLVMMemoryBufferRef object = emit(c, simt->thread.module, LLVMObjectFile);
    if (hasty) LLVMDisposeTargetMachine(hasty);
    if (finish_stage(c, DEBUG_TIME, "code generation", true)) return object;
    LLVMDisposeMemoryBuffer(object);
    return NULL;
}

LLVMMemoryBufferRef compile_kernel(const Machine *machine, const PtxProgram *program,
                                   const char *name, const Request *request, Error *error) {
    const uint32_t *block_size = request->block_size;
    Arena arena = {0};
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, context);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine->llvm);
    LLVMSetModuleDataLayout(module, layout);
    LLVMSetTarget(module, machine->triple);
    Compilation c = {
        {&arena,
         name,
         {module, .block_size = {block_size[0], MAX(block_size[1], 1), MAX(block_size[2], 1)},
          .any_shape = !block_size[1], .tool = request->probes, .shuffled = request->shuffled},
         machine->llvm,
         machine->target},
        error,
        clock_nanoseconds()};
    LLVMContextSetDiagnosticHandler(context, diagnose, &c);
    LLVMMemoryBufferRef object = run_stages(&c, program);
    LLVMDisposeModule(module);
    LLVMDisposeTargetData(layout);
    LLVMContextDispose(context);
    arena_free(&arena);
    return object;
}
