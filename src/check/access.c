// Finds what memory each lane's access falls in, and whether it may. A bad access is reported and
// then goes ahead, as on a card, unless it is a write that could land anywhere.
#include "base/bits.h"
#include "base/vectors.h"
#include "check/host.h"
#include "check/races.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    NEARBY = 64 << 10,    // the device's heap keeps this much mapped around its blocks
    BIASED_POINTER = 256, // how far before its array a pointer may be kept, as for 1-based indices
    WORKSPACE_BYTES = 8,
};

static const char INDEX_CURE[] =
    "Check the index against the array's length, and that the size allocated counts bytes. Threads past the end of the data need a guard such as `if (i < n)`.";

// The generic addresses that some lanes touch, all derived from one base.
typedef struct {
    uintptr_t start, end;
    uint64_t base;
} Extent;

static const char *verb(const Access *access) {
    return access->site->opcode == ABI_LOAD    ? "read"
           : access->site->opcode == ABI_STORE ? "write"
                                               : "atomic update";
}

__attribute__((noinline, format(printf, 5, 6))) static void report(const Access *access, Kind kind,
                                                                   const Region *region,
                                                                   const char *cure,
                                                                   const char *format, ...) {
    if (finding_repeats(kind, access->id, 0)) return;
    char where[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(where, sizeof where, format, arguments);
    va_end(arguments);
    json_t *finding = finding_begin(kind, access->id, 0, cure, "%s %s of %u byte%s %s",
                                    access->site->opcode == ABI_ATOMIC ? "an" : "a", verb(access),
                                    access->site->bytes, access->site->bytes > 1 ? "s" : "", where);
    block_explain(finding, access->block, access->id,
                  access->first_thread + __builtin_ctz(access->lanes),
                  access->site->opcode == ABI_LOAD ? "read" : "written");
    if (kind == KIND_HOST_POINTER || kind == KIND_USE_AFTER_FREE)
        finding_add_place(finding, access->block->grid->span.issued, "launched");
    region_explain(finding, region);
    finding_end(finding);
}

// ---- Each of these returns false if several lanes have to be looked at one by one.

static bool is_single(const Access *access) { return !(access->lanes & (access->lanes - 1)); }

// `start` and `end` count from the start of shared or local memory, which has `total` bytes.
static bool is_inside(const Access *access, int64_t start, int64_t end, uint64_t base,
                      const char *space, uint32_t total) {
    int64_t low = 0, high = total;
    if (is_variable(base)) {
        uint32_t bytes = variable_bytes(base);
        low = *space == 's' ? (uint32_t)base % ABI_SHARED_WINDOW : (uint32_t)base;
        if (bytes) high = MIN(low + bytes, high);
    }
    if (start >= low && end <= high) return true;
    if (is_single(access))
        report(
            access, KIND_OUT_OF_BOUNDS, NULL,
            is_variable(base) && !variable_bytes(base)
                ? "Check the index, and the launch's third argument, which gives this array's size in bytes."
                : "Check the index against the array's declared length.",
            "at offset %jd of a %s array of %jd bytes", (intmax_t)(start - low), space,
            (intmax_t)MAX(high - low, 0));
    return false;
}

static void check_shadow(Access *access, const Shadow *shadow, uintptr_t to_generic, void *taints) {
    if (!shadow->writes || !access->block->serial) return;
    access->shadow = shadow;
    access->offset = to_generic - shadow->memory;
    uint32_t suspect = races_check(access);
    if (access->site->tainted) undefined_store(access);
    if (suspect && access->site->opcode != ABI_STORE) undefined_load(access, suspect, taints);
}

static void release_flags(const Access *access, Block *owner, uintptr_t to_generic) {
    if (access->site->strength == CHECK_PLAIN || access->site->opcode == ABI_LOAD ||
        !access->block->grid->table->synchronises)
        return;
    EACH_LANE (lane, access->lanes)
        flag_release(access->block, access->first_thread + lane, access->site, owner,
                     access->operands->address[lane] + to_generic);
}

// The lanes' bytes lie in this range of the shadow's memory, at `offset` from their addresses.
static bool are_defined(const Access *access, const Shadow *shadow, uintptr_t offset, size_t start,
                        size_t size) {
    size_t words = divide_up(access->site->bytes, WORD),
           span = divide_up(start + size, WORD) - start / WORD;
    if (span <= 2 * ABI_WARP * words && shadow_is_defined(shadow, start / WORD, span)) return true;
    unsigned held = ALL_BYTES;
    for (size_t i = 0; i < words; i++)
        EACH_LANE (lane, access->lanes)
            held &= shadow->states[(access->operands->address[lane] + offset) / WORD + i];
    return held == ALL_BYTES;
}

static bool check_shared(Access *access, Extent extent, uintptr_t to_generic, void *taints) {
    Block *block = access->block;
    uintptr_t offset = extent.start - (uintptr_t)block->abi->shared,
              window = offset / ABI_SHARED_WINDOW;
    Block *owner = window < ABI_MAX_CLUSTER && block->leader->cluster[window]
                       ? block->leader->cluster[window]
                       : block;
    int64_t start = (int32_t)(extent.start - owner->shared.memory);
    if (!is_inside(access, start, start + (int64_t)(extent.end - extent.start), extent.base,
                   "shared", block->grid->shared_bytes))
        return is_single(access);
    access->region = NULL;
    if (access->site->quiet) block_grow_range(block, extent.base);
    if (access->site->quiet &&
        are_defined(access, &block->shared, 0, start, extent.end - extent.start))
        return true;
    check_shadow(access, &owner->shared, to_generic, taints);
    release_flags(access, owner, to_generic);
    return true;
}

static bool check_local(const Access *access, Extent extent, uintptr_t origin, void *taints) {
    int64_t start = (int32_t)(extent.start - origin);
    if (!is_inside(access, start, start + (int64_t)(extent.end - extent.start), extent.base,
                   "local", access->block->abi->local_bytes))
        return is_single(access);
    undefined_local(access, origin, taints);
    return true;
}

// The allocation that the base points into, if the access is not in that one.
static const Region *intended_region(const Region *actual, uint64_t base, Tick tick) {
    if (base < NEARBY || base >> 62 ||
        (actual && base - actual->memory.address <= actual->memory.size))
        return NULL;
    const Region *region = region_find(base, 1, tick);
    if (!region || !actual) return region;
    bool biased = actual->memory.address - base <= BIASED_POINTER && base != region->memory.address;
    return biased || region->died <= tick || region->memory.origin == MEMORY_MAPPED ? NULL : region;
}

static bool is_mapped(uintptr_t address) {
    uintptr_t page = sysconf(_SC_PAGESIZE);
    return !msync((void *)(address / page * page), 1, MS_ASYNC);
}

// Memory that the launch itself supplies.
static bool is_of_launch(const Block *block, Extent extent) {
    const AbiLaunch *launch = &block->abi->launch;
    return extent.start - (uintptr_t)launch->parameters <
               block->grid->command->device.launch.parameter_bytes ||
           (launch->grid_workspace && extent.start - launch->grid_workspace < WORKSPACE_BYTES) ||
           block->grid->table->launches_children;
}

__attribute__((noinline)) static void report_global(const Access *access, Extent extent,
                                                    const Region *actual) {
    Tick tick = access->block->grid->command->tick;
    const Region *region = intended_region(actual, extent.base, tick),
                 *near = region_find(extent.start - NEARBY, 2 * NEARBY, tick);
    if (!region) region = actual ? actual : near;
    bool stray = !near;
    if (region && region->died <= tick) {
        report(access, KIND_USE_AFTER_FREE, region,
               "Free the memory after the last kernel that uses it.",
               "in memory that has been freed");
    } else if (region) {
        report(access, KIND_OUT_OF_BOUNDS, region, INDEX_CURE, "at offset %jd of %s of %zu bytes%s",
               (intmax_t)(extent.start - region->memory.address),
               region->memory.origin == MEMORY_VARIABLE ? "a variable" : "an allocation",
               region->memory.size,
               actual && actual != region && actual->died > tick ? ", which lands in another" : "");
    } else if (extent.start < NEARBY || (!extent.base && extent.start < UINT32_MAX)) {
        report(access, KIND_OUT_OF_BOUNDS, NULL,
               "Check that the pointer was allocated, and that cudaMalloc succeeded.",
               "through a null pointer");
    } else if (is_mapped(extent.start)) {
        report(
            access, KIND_HOST_POINTER, NULL,
            "Pass the kernel a pointer from cudaMalloc or cudaMallocManaged. Pointers inside a struct need that too.",
            "in the host's own memory, which a kernel cannot reach");
    } else {
        report(access, KIND_OUT_OF_BOUNDS, NULL,
               "Check the index, and that the pointer was given a value.",
               "at address %#jx, which is in no allocation", (uintmax_t)extent.start);
    }
    if (stray && access->site->opcode != ABI_LOAD)
        access->block->abi->raise(ABI_FAULT_ILLEGAL_ADDRESS);
}

static inline bool fits(const Region *region, Extent extent, Tick tick) {
    return region && extent.start >= region->memory.address && extent.end <= region_end(region) &&
           region->died > tick;
}

// Nothing can race with such a load, so it need not be remembered.
static bool only_reads(const Grid *grid, const Region *region) {
    bool read_only = grid->knows_written && region->memory.origin <= MEMORY_POOLED &&
                     !region->pages && region->last_written < grid->horizon;
    for (size_t i = 0; i < MOST_WRITTEN; i++) read_only &= grid->written[i] != region;
    return read_only;
}

static bool check_global(Access *access, Extent extent, void *taints) {
    Block *block = access->block;
    Tick tick = block->grid->command->tick;
    // A short pointer to a constant holds the low half of its address.
    if (is_variable(extent.base))
        extent.base = extent.start - (int32_t)(extent.start - extent.base);
    Region **cached = &block->regions[access->id % CACHED_REGIONS], *region = *cached;
    if (!fits(region, extent, tick)) region = *cached = region_find(extent.start, 1, tick);
    if (!region && is_of_launch(block, extent)) {
        release_flags(access, NULL, 0);
        return true;
    }
    if (!region || !fits(region, extent, tick) || intended_region(region, extent.base, tick)) {
        if (is_single(access)) report_global(access, extent, region);
        return is_single(access);
    }
    if (access->site->space == ABI_CONSTANT && !block->head.probes_constants) return true;
    access->region = region;
    if (region->unread_since && region->unread_since != block->grid->identity &&
        access->site->opcode == ABI_LOAD)
        region->unread_since = 0;
    if (access->site->opcode == ABI_LOAD && only_reads(block->grid, region) &&
        (region->is_filled || !region->shadow.states ||
         are_defined(access, &region->shadow, -region->shadow.memory,
                     extent.start - region->shadow.memory, extent.end - extent.start)))
        return true;
    check_shadow(access, &region->shadow, 0, taints);
    release_flags(access, NULL, 0);
    bool writes = access->site->opcode != ABI_LOAD;
    if (region->pages) {
        bool dense = extent.end - extent.start <= HOST_PAGE;
        EACH_LANE (lane, dense ? 0 : access->lanes)
            host_note_use(region, access->operands->address[lane],
                          access->operands->address[lane] + 1, block->serial, writes);
        if (dense) host_note_use(region, extent.start, extent.end, block->serial, writes);
    }
    if (writes && block->grid->digest) digest_note(block->grid->digest, region, access->site);
    return true;
}

static bool check_extent(Access *access, Extent extent, void *taints) {
    const AbiBlock *abi = access->block->abi;
    uintptr_t shared = (uintptr_t)abi->shared, local = (uintptr_t)abi->local;
    if (access->site->space == ABI_LOCAL) return check_local(access, extent, 0, taints);
    if (access->site->space == ABI_SHARED)
        return check_shared(access,
                            (Extent){extent.start + shared, extent.end + shared, extent.base},
                            shared, taints);
    if (access->site->space != ABI_GENERIC) return check_global(access, extent, taints);
    if (extent.start - shared + NEARBY < ABI_MAX_CLUSTER * ABI_SHARED_WINDOW)
        return check_shared(access, extent, 0, taints);
    if (local && extent.start - local + NEARBY < abi->local_total + 2 * NEARBY)
        return is_single(access) && check_local(access, extent,
                                                local + (uintptr_t)(access->first_thread +
                                                                    __builtin_ctz(access->lanes)) *
                                                            abi->local_bytes,
                                                taints);
    return check_global(access, extent, taints);
}

// ---- The probes

__attribute__((noinline)) static void check_each_lane(Access *access, void *taints) {
    EACH_LANE (lane, access->lanes) {
        uintptr_t address = access->operands->address[lane];
        unsigned bytes = access->site->bytes;
        access->lanes = 1u << lane;
        if (address % bytes == 0)
            check_extent(access, (Extent){address, address + bytes, access->operands->base[lane]},
                         taints);
        else
            report(
                access, KIND_MISALIGNED,
                region_find(address, 1, access->block->grid->command->tick),
                "Keep the pointer a multiple of its type's size. After a cast to a wider type such as float4, that takes an offset that is a multiple of the width.",
                "at an address %u past a multiple of %u", (unsigned)(address % bytes), bytes);
    }
}

// Whether the lanes have consecutive addresses from one base, and have used nothing undefined.
static inline bool is_dense(const CheckAccess *in, uint32_t lanes, unsigned bytes) {
    unsigned first = __builtin_ctz(lanes), shift = __builtin_ctz(bytes);
    uint64_t origin = in->address[first] - (first << shift), base = in->base[first],
             odd = origin & (bytes - 1);
    if (lanes >> first & 2 && in->address[first + 1] - in->address[first] != bytes) return false;
    for (uint64_t lane = 0; lane < ABI_WARP; lane++)
        odd |= ((in->address[lane] ^ (origin + (lane << shift))) | (in->base[lane] ^ base) |
                in->used[lane]) &
               (lanes & LANE_BITS[lane] ? UINT64_MAX : 0);
    return !odd;
}

// False if the lanes differ in their base, or one is misaligned.
static inline bool find_extent(Access *access, Extent *extent) {
    const CheckAccess *in = access->operands;
    uint32_t lanes = access->lanes;
    unsigned first = __builtin_ctz(lanes), bytes = access->site->bytes;
    uint64_t start = in->address[first], last = start, base = in->base[first], some = start,
             odd = 0, used = 0;
    access->dense = is_dense(in, lanes, bytes);
    if (access->dense) {
        last = in->address[ABI_WARP - 1 - __builtin_clz(lanes)];
    } else {
        for (unsigned lane = 0; lane < ABI_WARP; lane++) {
            uint64_t on = lanes & LANE_BITS[lane] ? UINT64_MAX : 0,
                     address = (in->address[lane] & on) | (some & ~on);
            start = MIN(start, address);
            last = MAX(last, address);
            odd |= (address & (bytes - 1)) | ((in->base[lane] ^ base) & on);
            used |= in->used[lane];
        }
    }
    if (used) report_uses(access->block, access->first_thread, lanes, in->used);
    *extent = (Extent){start, last + bytes, base};
    return !odd && !((start | last) >> 62);
}

VECTORISED static void check_warp(Block *block, uint32_t first_thread, uint32_t lanes,
                                  const CheckAccess *in, uint32_t (*taints)[ABI_WARP]) {
    const CheckSite *site = &block->grid->table->sites[in->site[__builtin_ctz(lanes)]];
    Access access = {block, site, site_in(block, site), in, first_thread, lanes};
    Extent extent;
    bool together = find_extent(&access, &extent);
    if (site->past_barriers & ~block->past || site->past_warp_operations)
        note_progress(block, site, first_thread, lanes);
    if (site->opcode == ABI_LOAD && site->space <= ABI_LOCAL)
        for (unsigned i = 0; i < site->elements; i++) memset(taints[i], 0, sizeof *taints);
    if (!together || !check_extent(&access, extent, taints)) check_each_lane(&access, taints);
}

void probe_access(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                  void *out) {
    check_warp(block_of(abi), first_thread, lanes, in, out);
}

void probe_allocate(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                    void *out) {
    (void)first_thread, (void)out;
    const CheckAccess *call = in;
    EACH_LANE (lane, lanes)
        if (call->address[lane])
            region_add(&(ToolMemory){call->address[lane], call->base[lane]},
                       block_of(abi)->grid->first_site + call->site[lane], true);
}

void probe_release(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                   void *out) {
    (void)first_thread, (void)out;
    const CheckAccess *call = in;
    EACH_LANE (lane, lanes)
        region_free(call->address[lane], block_of(abi)->grid->first_site + call->site[lane], true,
                    false);
}
