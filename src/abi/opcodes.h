// The operations of abi/ops.h, with their operands and results. Needs no LLVM.
#pragma once
#include <stdbool.h>

typedef enum {
    ABI_NOT_AN_OP,

    // ---- Pure.
    ABI_THREAD_INDEX, // () -> i32. variant: 0 to 2 for x, y, z, or ABI_FLAT_INDEX
    ABI_LANE,         // () -> i32
    ABI_BLOCK_FIELD,  // () -> i32 or i64. variant: an offsetof(AbiBlock, ...)
    ABI_LOCAL_BASE,   // () -> i64: the generic address of the thread's local address 0
    ABI_ROUNDED,      // (a[, b[, c]]) -> float or double. variant: AbiArithmetic; uses `rounding`
    ABI_MIN_NUMBER,   // (a, b) -> float or double. -0 < +0, and a NaN loses to a number
    ABI_MAX_NUMBER,
    ABI_RSQRT, // (float) -> float, within 2^-22.9, denormals kept
    ABI_DOT4,  // (i32 a, i32 b, i32 c) -> i32. variant: bit 0 if a's bytes are signed, 1 if b's

    // ---- Memory. The address is i32 in ABI_SHARED and ABI_LOCAL, else i64. Elements are i8 to
    // i64, float or double, and an access is aligned to its whole size or faults.
    ABI_LOAD,   // (address) -> T or [n x T]
    ABI_STORE,  // (address, T...)
    ABI_ATOMIC, // (address, T operand[, T swap | function]) -> T, also i128. variant: AbiAtomic
    ABI_FENCE,  // (). Uses `order` and `scope`

    // ---- A warp's lanes together. The first operand is the i32 mask of members: the lane waits
    // until each of them has exited or is at an operation of the same kind.
    ABI_SHUFFLE,     // (members, i32 value, i32 lane from 0 to 31) -> i32
    ABI_BALLOT,      // (members, i1) -> i32: the members that are present and give true
    ABI_MATCH,       // (members, i32 or i64) -> i32: the members that give the same value
    ABI_REDUCE,      // (members, i32) -> i32. variant: an integer AbiAtomic, from ADD to UMAX
    ABI_WARP_SYNC,   // (members)
    ABI_ACTIVE_MASK, // () -> i32; does not wait

    // ---- A block's threads together. `threads` is 0 for all that have not exited.
    ABI_BARRIER,        // (i32 id, i32 threads)
    ABI_BARRIER_COUNT,  // (i32 id, i32 threads, i1) -> i32: how many gave true
    ABI_BARRIER_ARRIVE, // (i32 id, i32 threads)
    ABI_CLUSTER_ARRIVE, // ()
    ABI_CLUSTER_WAIT,   // ()

    // (function, operands of i8 to i64, float or double...) -> void, T or a struct or array of
    // them. The function is an AbiGangFunction: defined in the module, where it may hold any IR and
    // is never widened, or declared, for the loader to resolve. variant: AbiGangFlags.
    ABI_GANG_CALL,
    ABI_TRAP, // (), then `unreachable`. variant: AbiFault

    // ---- Put on back edges by the SIMT passes, never by lowering. Other threads may run here.
    ABI_SPIN, // (): the loop may be waiting for another thread
    ABI_TURN, // (): the loop strides over the grid, so taking turns sweeps memory in order.
              // variant: the bytes that a thread moves in each round

    // ---- Put in by simt/speculate.c. Each gives one result to all of a gang's active lanes.
    ABI_SOME_LANE, // (T) -> T: the value in one of the gang's lanes, which need not be active
    ABI_ALL_LANES, // (i1) -> i1: true only if it is true in every active lane
} AbiOpcode;

enum { ABI_FLAT_INDEX = 3 };

// A load or store's variant, which only the SIMT passes set. A merged one has replaced an access to
// each element, so only those need be aligned.
enum { ABI_WAS_LOCAL = 1, ABI_MERGED = 2 };

// ABI_CONSTANT and ABI_PARAMETER hold generic addresses, like ABI_GLOBAL, of memory that does not
// change while the kernel runs.
typedef enum {
    ABI_GENERIC,
    ABI_GLOBAL,
    ABI_SHARED,
    ABI_LOCAL,
    ABI_CONSTANT,
    ABI_PARAMETER
} AbiSpace;

// A load from ABI_VOLATILE on sees other threads' stores in time, so a loop may wait on it.
typedef enum {
    ABI_WEAK,
    ABI_READ_ONLY,
    ABI_VOLATILE,
    ABI_RELAXED,
    ABI_ACQUIRE,
    ABI_RELEASE,
    ABI_ACQ_REL,
    ABI_SEQ_CST
} AbiOrder;
typedef enum { ABI_SCOPE_BLOCK, ABI_SCOPE_CLUSTER, ABI_SCOPE_DEVICE, ABI_SCOPE_SYSTEM } AbiScope;
typedef enum { ABI_TO_NEAREST, ABI_DOWN, ABI_UP, ABI_TO_ZERO } AbiRounding;
typedef enum { ABI_ADD, ABI_MULTIPLY, ABI_FMA, ABI_DIVIDE, ABI_SQRT } AbiArithmetic;

typedef enum {
    ABI_ATOMIC_ADD,
    ABI_ATOMIC_AND,
    ABI_ATOMIC_OR,
    ABI_ATOMIC_XOR,
    ABI_ATOMIC_SMIN,
    ABI_ATOMIC_SMAX,
    ABI_ATOMIC_UMIN,
    ABI_ATOMIC_UMAX,
    ABI_ATOMIC_EXCHANGE,
    ABI_ATOMIC_COMPARE_SWAP,
    ABI_ATOMIC_INCREMENT, // PTX's, which wraps at the operand
    ABI_ATOMIC_DECREMENT,
    ABI_ATOMIC_FLOAT_ADD, // float flushes denormals, except in shared memory
    ABI_ATOMIC_APPLY, // stores function(old, operand); that is plain LLVM IR on integers of type T
} AbiAtomic;

typedef enum {
    ABI_GANG_WHOLE_WARP = 1, // the lanes are one warp, and all of it: put an ABI_WARP_SYNC before
    ABI_GANG_POLLS = 2,      // a loop may wait on the result, as on a volatile load
    ABI_GANG_PURE = 4,       // touches no memory but `in` and `out`
    ABI_GANG_WARP_LANES = 8, // lane l is lane l of a warp, though not all need take part
    // The last operand is an i1 that is seldom true, and is not in `in`. Unless it is true in
    // some lane, the call is skipped and the results are 0.
    ABI_GANG_GUARDED = 16,
} AbiGangFlags;

typedef struct {
    AbiOpcode opcode;
    unsigned variant;
    AbiSpace space;
    AbiOrder order;
    AbiScope scope;
    AbiRounding rounding;
    unsigned site; // index of its AbiSite; not kept for pure operations
} AbiOp;

static inline bool abi_is_pure(AbiOpcode opcode) {
    return opcode >= ABI_THREAD_INDEX && opcode <= ABI_DOT4;
}
static inline bool abi_is_access(AbiOpcode opcode) {
    return opcode >= ABI_LOAD && opcode <= ABI_ATOMIC;
}
static inline bool abi_is_warp_wait(AbiOpcode opcode) {
    return opcode >= ABI_SHUFFLE && opcode <= ABI_WARP_SYNC;
}
static inline bool abi_is_barrier(AbiOpcode opcode) {
    return opcode >= ABI_BARRIER && opcode <= ABI_CLUSTER_WAIT;
}
