// Puts the probes of abi/check.h into one function.
#pragma once
#include "abi/check.h"
#include "probes/probes.h"
#include "simt/flow.h"
#include "simt/ir.h"

// A CheckRange, as the kernel has loaded it.
typedef struct {
    LLVMValueRef base, start, bytes;
} LoadedRange;

typedef struct {
    Arena *arena;
    Simt *simt;
    const PtxProgram *program;
    LLVMBuilderRef b;
    LLVMTypeRef i32, i64;
    CheckTable table;
    ARRAY(CheckSite) sites;
    unsigned barrier_bits, warp_bits; // given out so far
    bool has_fence;

    // Of the function. The arrays are by value index.
    const Flow *flow;
    bool *may_be_tainted, *may_have_base, *written_through, *quiet;
    LLVMValueRef *taints, *bases;
    Map smeared;          // a taint to its form that says "computed, in every byte"
    LLVMValueRef pending; // a variable: the taint of what has been used since the last probe
    LLVMValueRef probes_constants; // an i1, once the function has loaded it
    ARRAY(LoadedRange) ranges;     // since the start of the basic block, or a barrier in it
} Instrument;

// Marks each value for which `holds` is true, given the marks so far, until nothing changes.
bool *mark_values(Instrument *in, bool holds(const Instrument *, const bool *, const Value *));
bool is_marked(const Instrument *in, const bool *marks, LLVMValueRef ir);
// Just after the value, or after its block's phis.
void position_after(const Instrument *in, const Value *value);

// ---- taint.c: which values are undefined. NULL stands for a taint that is always 0.

void taint_begin(Instrument *in);
// Each value's turn comes in the flow's order. Loads and shuffles are left to the caller.
void taint_compute(Instrument *in, const Value *value);
void taint_finish(Instrument *in);
LLVMValueRef taint_of(const Instrument *in, LLVMValueRef ir);
LLVMValueRef taint_or_zero(const Instrument *in, LLVMValueRef ir);
// Adds to what the next probe is told has been used.
void taint_use(const Instrument *in, LLVMValueRef taint);
LLVMValueRef taint_take_used(const Instrument *in);

// ---- base.c: which pointer or variable an address comes from.

void base_begin(Instrument *in);
LLVMValueRef base_of(Instrument *in, LLVMValueRef address); // moves the builder
// Adds what a write to this address may reach to the table.
void base_note_write(Instrument *in, LLVMValueRef address);
void base_remove_marks(LLVMModuleRef module);

// ---- strength.c

CheckStrength strength_of(const Instrument *in, const Value *access);
// Whether it reads, with no order of its own, an address in global memory that a loop waits on.
bool is_relaxed_poll(const Instrument *in, const Value *access);

// ---- quiet.c: loads that cannot race.

bool *find_quiet_loads(const Instrument *in);
// An i1 that is false only where the load is in bounds, aligned, and of bytes that hold values.
LLVMValueRef quiet_load_is_suspect(Instrument *in, LLVMValueRef address, LLVMValueRef base,
                                   unsigned bytes);
// The same for a load of constant memory, in a block that need not remember it; NULL unless its
// variable is known.
LLVMValueRef constant_load_is_suspect(Instrument *in, LLVMValueRef load, LLVMValueRef base,
                                      unsigned bytes);
