// What is known of a running grid, and of each of its blocks.
//
// A block has one time, which goes up at each barrier, warp operation and fence in it. An access is
// stamped with it, and is ordered before a thread that knows of a later time.
#pragma once
#include "check/commands.h"
#include "check/knowledge.h"

enum { MAX_WARPS = ABI_MAX_THREADS / ABI_WARP, CACHED_REGIONS = 64, MOST_WRITTEN = 8 };

typedef struct {
    Command *command;
    const CheckTable *table;
    const JitKernel *kernel;
    Site first_site;
    Span span;
    Serial horizon;
    uint64_t identity; // never the same for two grids
    uint32_t threads, shared_bytes;
    // All the allocations that it or anything beside it may write, if `knows_written`.
    const Region *written[MOST_WRITTEN];
    bool knows_written;
    _Atomic Site *sources; // see site_sources
    struct Digest *digest; // NULL unless orders are being compared
} Grid;

// What a fence has made ready to be released: the times up to which the accesses of its thread, its
// warp and its block are ordered before it. Two are kept: of any fence, and of the wide ones.
typedef struct {
    uint32_t thread, warp, block;
} Fenced;
enum { NARROW, WIDE, REACHES };

typedef struct {
    Knowledge *knowledge, *polled; // `polled` becomes known at the next fence
    Fenced fenced[REACHES];
} Thread;

typedef struct {
    uint32_t all_met, some_met; // the last times that all its lanes met, and that any did
    uint32_t waiting[2];        // lanes at the block's barrier, by the parity of its phase
    uint64_t past;              // warp operations that `past_lanes` have left behind
    uint32_t past_lanes;
    struct {
        const CheckSite *site;
        uint32_t thread, members, absent;
    } short_call; // the last warp operation to go ahead without lanes that it names
    Knowledge *knowledge;
    Fenced fenced[REACHES];    // by lanes that have since met the rest
    uint32_t (*met)[ABI_WARP]; // for each pair of lanes; NULL until only some meet
} Warp;

// An atomic whose result was used. It follows the strong writes before it, at that address.
typedef struct {
    uintptr_t address;
    Cell cell;
} Observation;

// Where an undefined value was last loaded.
typedef struct {
    Site load, store; // `store` put it there, if anything did
    uintptr_t address;
    const Region *region;
} Origin;

typedef struct Block {
    CheckBlockHead head;
    uint32_t ranges_in_use;
    const Grid *grid;
    const AbiBlock *abi;
    struct Block *leader, *cluster[ABI_MAX_CLUSTER]; // the leader's `cluster` has them by rank
    Serial serial;
    uint32_t time, barrier_time;
    bool has_knowledge; // some thread has acquired something, so barriers are not the whole story
    Span ordered;       // the last found to be ordered before this grid, beyond the horizon

    unsigned phase, arrived_site, arrived_thread; // of the whole block's barrier
    uint64_t past;                                // barriers that some thread has left behind
    Site past_site;
    unsigned past_thread;
    bool has_laps; // `laps` has counts since the last barrier
    Knowledge *knowledge, *polled, *named[ABI_BARRIERS], *cluster_barrier;
    Fenced fenced[REACHES];
    struct Flags *flags;          // in its shared memory
    uint32_t *local_taints;       // for each byte of each thread; NULL until one is stored
    Observation observations[16]; // by address
    Origin origins[8];            // by site
    Warp warps[MAX_WARPS];
    Shadow shared;
    uint32_t laps[ABI_MAX_THREADS]; // of loops in which a barrier may be skipped

    // These last from one block to the next.
    bool threads_used;
    void *shadow_space;
    size_t shadow_size;
    uint64_t cached_grid;
    Region *regions[CACHED_REGIONS]; // by site
    struct Block *next_spare;
    Thread threads[ABI_MAX_THREADS];
} Block;

static inline Block *block_of(const AbiBlock *abi) { return abi->tool; }
static inline Site site_in(const Block *block, const CheckSite *site) {
    return block->grid->first_site + (site - block->grid->table->sites);
}

static inline bool is_variable(uint64_t base) {
    return base != BASE_CONFUSED && (base ^ BASE_VARIABLE) >> 62 == 0;
}

// 0 where it is not known.
static inline uint32_t variable_bytes(uint64_t base) {
    return is_variable(base) ? (base ^ BASE_VARIABLE) >> 32 : 0;
}

static inline Observation *observation_at(Block *block, uintptr_t address) {
    return &block->observations[address / WORD % COUNT_OF(block->observations)];
}

void block_explain(json_t *finding, const Block *block, Site site, unsigned thread,
                   const char *deed);

// Lengthens the base's CheckRange as far as its variable holds values.
void block_grow_range(Block *block, uint64_t base);
// Empties them, but keeps their bases.
void block_forget_ranges(Block *block);

// ---- blocks.c: the entries of Tool.

void grid_started(const ToolGrid *launch);
void grid_finished(const ToolGrid *launch, AbiFault fault);
void block_started(AbiBlock *abi, const AbiBlock *leader);
void block_finished(AbiBlock *abi, bool completed);
// A failed kernel leaves the program no way to free its memory.
bool any_grid_failed(void);
// A texture or a library call may read any allocation. `identity` is a grid's.
void note_unseen_reads(void);
bool has_unseen_reads_after(uint64_t identity);

// ---- The probes, in access.c, undefined.c, meetings.c and flags.c. Some lane is always on.

#define X(name) AbiGangFunction probe_##name;
CHECK_PROBES(X)
#undef X

// ---- meetings.c

// Lanes are at work at this site, and so have left behind the waits that lead to it.
void note_progress(Block *block, const CheckSite *site, uint32_t first_thread, uint32_t lanes);

// ---- flags.c

// Whether the thread has acquired an access that `other` of the block `serial` made at `time`.
bool thread_knows(const Block *block, unsigned thread, Serial serial, unsigned other,
                  uint32_t time);
// Before a strong store or an atomic. `owner` is the block whose shared memory it is, if any.
void flag_release(Block *block, unsigned thread, const CheckSite *site, Block *owner,
                  uintptr_t address);
// Adds all that is ordered before the warp, as its arrival at a barrier does.
void warp_release(Block *block, unsigned warp, Knowledge **to);
void flags_destroy(struct Flags *flags);
void flags_forget_global(void);

// ---- undefined.c

void report_uses(Block *block, unsigned first_thread, uint32_t lanes, const uint32_t *taints);

// ---- digests.c

struct Digest *digest_begin(const CheckTable *table);
void digest_note(struct Digest *digest, const Region *region, const CheckSite *site);
void digest_end(const Grid *grid);
