// What the probes of `heddle check` pass to its library. Needs no LLVM.
#pragma once
#include "abi/block.h"
#include "abi/opcodes.h"

#define CHECK_PREFIX "check."
// (i32 address, i32 bytes) -> the address. Lowering marks each shared and local variable with it.
#define CHECK_VARIABLE_MARK "check.variable"

// Every probe's first operand is the index of its CheckSite.
#define CHECK_PROBES(X)                                                                            \
    X(access)   /* CheckAccess, before it; a load gives a taint for each element */                \
    X(acquire)  /* CheckAccess, after one that may see another thread's release */                 \
    X(use)      /* (taint) */                                                                      \
    X(fence)    /* () */                                                                           \
    X(arrive)   /* (barrier, threads), before a barrier */                                         \
    X(depart)   /* the same, after it */                                                           \
    X(bypass)   /* (), where a thread may have skipped a barrier and is not about to exit */       \
    X(converge) /* (members, those of them that came), before a warp operation */                  \
    X(allocate) /* (unused, i64 address, i64 bytes), after malloc */                               \
    X(release)  /* the same, before free */

// A value's taint is 0 if it is defined. Otherwise it holds a bit for each undefined byte, and the
// index of the site that first gave it.
enum {
    TAINT_BYTES = 0xFF,
    TAINT_COMPUTED = 0x100, // and not merely copied
    TAINT_ORIGIN_SHIFT = 9,
};

// An address's base is the pointer that it was derived from, or 0, or one of these.
#define LOWEST_POINTER (UINT64_C(1) << 36)
#define BASE_CONFUSED INT64_MAX           // several pointers went into it
#define BASE_VARIABLE (UINT64_C(1) << 62) // with the variable's bytes << 32, and its address

typedef struct {
    uint32_t site[ABI_WARP];
    uint32_t used[ABI_WARP]; // the taint of what has decided a branch or an address
    uint64_t address[ABI_WARP];
    uint64_t base[ABI_WARP];
    // A store's: each element's taints if the site is `tainted`, then each element's values.
    uint32_t rest[][ABI_WARP];
} CheckAccess;

// Two accesses that are both strong, and whose scopes hold both threads, do not race.
typedef enum { CHECK_PLAIN, CHECK_STRONG_IN_BLOCK, CHECK_STRONG } CheckStrength;

enum { CHECK_NO_BIT = 64 };

typedef struct {
    // The barriers and warp operations that a thread here has left behind for good, by their `bit`.
    uint64_t past_barriers, past_warp_operations;
    uint32_t site; // its AbiSite
    uint8_t opcode, variant, space, bytes, elements, strength, bit;
    bool tainted, releases, wide; // `wide`: a fence or a release reaches beyond the block
    bool rounds;                  // an atomic whose result depends on the order of its operands
    bool quiet;    // a load of shared memory, which nothing writes between its barriers
    bool observes; // an atomic whose result is used
    bool ends_lap; // a bypass at the end of a loop
    bool polls;    // a relaxed read that waits for a flag, so only a fence acquires
} CheckSite;

// Shared addresses that a quiet load may read unprobed, if its address has this base: they are in
// that variable, and hold values.
typedef struct {
    uint64_t base;
    uint32_t start, bytes;
} CheckRange;

// A base's low half, times the factor, has its place among a block's ranges in the top bits.
enum { CHECK_RANGE_BITS = 5, CHECK_RANGE_FACTOR = 0x61C88647 };

// The start of what AbiBlock.tool points at: the part that a kernel's own code reads.
typedef struct {
    CheckRange ranges[1 << CHECK_RANGE_BITS];
    uint32_t probes_constants; // even where they are in bounds
} CheckBlockHead;

// JitKernel.probes.
typedef struct {
    uint64_t digest; // of the kernel's name and sites
    uint32_t site_count;
    bool synchronises; // it has a fence, or an access that releases
    bool has_cluster_barrier;
    bool samples_textures;
    bool launches_children; // and so writes parameters to memory that no one allocated
    // Its writes to global memory are to variables, or through the pointers in these eight-byte
    // words of its parameters; unless it `writes_anywhere`.
    uint64_t written_parameters;
    bool writes_anywhere;
    CheckSite sites[];
} CheckTable;
