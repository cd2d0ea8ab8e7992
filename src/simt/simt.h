// One thread's IR to a block's vector code. The passes are listed in the order that they run.
#pragma once
#include "abi/ops.h"
#include "base/arena.h"
#include "base/error.h"
#include <llvm-c/TargetMachine.h>
#include <stdio.h>

typedef struct Target Target;
typedef struct Flow Flow;

typedef struct {
    Arena *arena;
    const char *name;
    AbiThreadProgram thread;
    LLVMTargetMachineRef machine;
    const Target *target;
    unsigned lanes, gangs, threads;
    bool needs_warps;        // a gang must be one warp
    size_t size;             // instructions, after tidying
    ARRAY(Flow *) functions; // the kernel first
} Simt;

// What the CPU offers, from LLVM's triple, name for it and list of features ("+avx2,+fma").
const Target *simt_target(Arena *arena, const char *triple, const char *cpu, const char *features);

// Inlines calls and simplifies, leaving reducible loops in canonical form.
bool simt_tidy(Simt *simt, Error *error);

// Chooses the lane count, lays out local memory for it, and ends a basic block at each wait.
bool simt_prepare(Simt *simt, Error *error);

// Finds each value's shape, and where lanes diverge and wait.
void simt_analyse(Simt *simt);
void simt_print_shapes(const Simt *simt, FILE *out);

// Replaces the thread's functions with the exports of abi/kernel.h.
bool simt_widen(Simt *simt, Error *error);

// Overlaps the rounds of loops in the optimised vector code, and says whether there were any.
bool simt_pipeline(const Simt *simt);

#define CANONICAL_LOOPS "adce,lower-switch,fix-irreducible,loop-simplify,lcssa"

// Runs a pipeline of LLVM's passes over the module.
bool simt_run_passes(const Simt *simt, const char *pipeline, Error *error);
