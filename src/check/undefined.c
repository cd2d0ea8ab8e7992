// Where taints begin, where they go back into memory, and where they are reported.
#include "base/bits.h"
#include "base/vectors.h"
#include "check/races.h"

static Origin *origin_slot(Block *block, Site load) {
    return &block->origins[load % COUNT_OF(block->origins)];
}

static Site source_of(const Grid *grid, Site site) {
    return site - grid->first_site < grid->table->site_count
               ? grid->sources[site - grid->first_site]
               : site_source(site);
}

static void report_shuffle(const Block *block, unsigned thread, Site shuffle) {
    json_t *finding = finding_begin(
        KIND_BARRIER, shuffle, 0,
        "Let the whole warp make the call, with a neutral value in the spare lanes; or ignore the result where the source lane is absent.",
        "a shuffle reads from a lane that takes no part in it, and the undefined result is used");
    block_explain(finding, block, shuffle, thread, "used");
    finding_end(finding);
}

// `site` is where it is used; 0 for a branch or an address.
static void report(Block *block, unsigned thread, Site site, uint32_t taint, bool in_doubt) {
    const CheckSite *source = &block->grid->table->sites[taint >> TAINT_ORIGIN_SHIFT];
    Site load = site_in(block, source);
    if (source->opcode == ABI_SHUFFLE) {
        report_shuffle(block, thread, load);
        return;
    }
    Site first = source_of(block->grid, load) ?: load;
    if (!in_doubt && finding_confirm(KIND_UNINITIALIZED, first)) return;
    Origin origin =
        origin_slot(block, load)->load == load ? *origin_slot(block, load) : (Origin){0};
    bool shared = source->space == ABI_SHARED || (origin.load && !origin.region);
    json_t *finding = finding_begin(
        KIND_UNINITIALIZED, in_doubt ? first : load, in_doubt ? first : 0,
        shared
            ? "Shared memory starts with no value in each block. Write every element that is read, then call __syncthreads()."
            : "cudaMalloc does not clear memory. Fill it first, with cudaMemset, cudaMemcpy or a kernel.",
        "%s memory that was never given a value %s", shared ? "shared" : "global",
        site == load ? "is updated by an atomic"
        : site       ? "goes into a result"
                     : "decides a branch or an address");
    block_explain(finding, block, load, thread, "read");
    if (site != load) finding_add_place(finding, site, "the result is stored");
    finding_add_place(finding, origin.store, "an undefined value was put there");
    finding_add_place(finding, site_source(load), "it was first read");
    region_explain(finding, origin.region);
    (in_doubt ? finding_end_in_doubt : finding_end)(finding);
}

void report_uses(Block *block, unsigned first_thread, uint32_t lanes, const uint32_t *taints) {
    EACH_LANE (lane, lanes)
        if (taints[lane]) report(block, first_thread + lane, 0, taints[lane], false);
}

void probe_use(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
               void *out) {
    (void)out;
    const uint32_t *taints = (const uint32_t *)in + ABI_WARP;
    uint32_t any = 0;
    for (unsigned lane = 0; lane < ABI_WARP; lane++) any |= taints[lane];
    if (any) report_uses(block_of(abi), first_thread, lanes, taints);
}

// A bit for each byte of the lane's access.
static unsigned undefined_bytes(const Access *access, uintptr_t offset) {
    unsigned bytes = access->site->bytes, undefined = 0;
    if (bytes < WORD)
        return shadow_undefined(access->shadow, offset / WORD, low_bits(bytes) << offset % WORD) >>
               offset % WORD;
    for (unsigned i = 0; i < bytes; i += WORD)
        undefined |= shadow_undefined(access->shadow, (offset + i) / WORD, ALL_BYTES) << i;
    return undefined;
}

void undefined_load(const Access *access, uint32_t lanes, uint32_t (*taints)[ABI_WARP]) {
    const CheckSite *site = access->site;
    const Shadow *shadow = access->shadow;
    const Grid *grid = access->block->grid;
    unsigned size = site->bytes / site->elements;
    uint32_t origin = (uint32_t)(site - grid->table->sites) << TAINT_ORIGIN_SHIFT;
    EACH_LANE (lane, lanes) {
        uintptr_t offset = access->operands->address[lane] + access->offset;
        unsigned undefined = undefined_bytes(access, offset);
        if (!undefined) continue;
        size_t word = (offset + __builtin_ctz(undefined)) / WORD;
        bool copied = shadow->states[word] & STATE_COPIED && site->opcode == ABI_LOAD;
        grid->sources[access->id - grid->first_site] =
            copied ? source_of(grid, shadow->write_sites[word]) : 0;
        *origin_slot(access->block, access->id) =
            (Origin){access->id, copied ? shadow->write_sites[word] : 0, offset, access->region};
        for (unsigned i = 0; site->opcode == ABI_LOAD && i < site->elements; i++) {
            unsigned own = undefined >> i * size & low_bits(size);
            taints[i][lane] =
                own ? origin | own | (shadow->states[word] & STATE_COMPUTED ? TAINT_COMPUTED : 0)
                    : 0;
        }
        if (site->opcode == ABI_LOAD) continue;
        if (site->variant != ABI_ATOMIC_EXCHANGE)
            report(access->block, access->first_thread + lane, access->id, origin | TAINT_BYTES,
                   false);
        for (unsigned i = 0; i < site->bytes; i += WORD)
            shadow->states[(offset + i) / WORD] = ALL_BYTES;
    }
}

static void note_source(const Access *access, uint32_t taint) {
    const Grid *grid = access->block->grid;
    Site load = grid->first_site + (taint >> TAINT_ORIGIN_SHIFT);
    grid->sources[access->id - grid->first_site] = source_of(grid, load) ?: load;
}

// Scratch values in shared memory may never be used, but global memory holds results. True if this
// one stays undefined there, and its finding awaits a use; see results.c.
static bool follow_result(const Access *access, unsigned lane, uint32_t taint) {
    const Grid *grid = access->block->grid;
    Region *region = access->region;
    bool follows = region->shadow.states && !region->pages &&
                   grid->table->sites[taint >> TAINT_ORIGIN_SHIFT].opcode != ABI_SHUFFLE;
    report(access->block, access->first_thread + lane, access->id, taint, follows);
    if (follows && region->unread_since != grid->identity) {
        region->holds_undefined_result = true;
        region->unread_since = grid->identity;
    }
    return follows;
}

static void store_lane(const Access *access, unsigned lane) {
    const CheckSite *site = access->site;
    unsigned size = site->bytes / site->elements, undefined = 0, computed = 0;
    for (unsigned i = 0; i < site->elements; i++) {
        uint32_t taint = access->operands->rest[i][lane];
        if (!taint ||
            (taint & TAINT_COMPUTED && access->region && !follow_result(access, lane, taint)))
            continue;
        if (taint & TAINT_COMPUTED) computed = STATE_COMPUTED;
        undefined |= (taint & low_bits(size)) << i * size;
        note_source(access, taint);
    }
    uint8_t *states = access->shadow->states,
            flags =
                STATE_COPIED | computed | (undefined == low_bits(site->bytes) ? STATE_WHOLE : 0);
    uintptr_t offset = access->operands->address[lane] + access->offset;
    undefined <<= offset % WORD;
    if (undefined && !access->region) block_forget_ranges(access->block);
    if (undefined && access->region &&
        (access->region->is_filled || !access->region->holds_undefined_copy)) {
        access->region->holds_undefined_copy = true;
        access->region->is_filled = false;
    }
    for (size_t word = offset / WORD; states && undefined; word++, undefined >>= WORD) {
        if (!(undefined & ALL_BYTES)) continue;
        __atomic_fetch_and(&states[word], ~((undefined & ALL_BYTES) | STATE_COMPUTED),
                           __ATOMIC_RELAXED);
        __atomic_fetch_or(&states[word], flags, __ATOMIC_RELAXED);
    }
}

VECTORISED static uint32_t tainted_lanes(const Access *access) {
    uint32_t lanes = 0;
    for (unsigned i = 0; i < access->site->elements; i++)
        for (unsigned lane = 0; lane < ABI_WARP; lane++)
            lanes |= access->operands->rest[i][lane] ? LANE_BITS[lane] : 0;
    return lanes & access->lanes;
}

void undefined_store(const Access *access) {
    EACH_LANE (lane, tainted_lanes(access)) store_lane(access, lane);
}

// `held` has a taint for each byte, in which only the lowest of TAINT_BYTES is used.
static void move_local_taint(uint32_t *held, unsigned size, bool loads, uint32_t *taint) {
    for (unsigned i = 0; i < size; i++) {
        if (!loads)
            held[i] = *taint >> i & 1 ? (*taint & ~TAINT_BYTES) | 1 : 0;
        else if (held[i])
            *taint = (held[i] & ~TAINT_BYTES) | (*taint & TAINT_BYTES) | 1u << i;
    }
}

void undefined_local(const Access *access, uintptr_t origin, uint32_t (*taints)[ABI_WARP]) {
    Block *block = access->block;
    const CheckSite *site = access->site;
    size_t bytes = block->abi->local_bytes;
    if (!block->local_taints && site->tainted && tainted_lanes(access))
        block->local_taints =
            heap_allocate(block->grid->threads * bytes, sizeof *block->local_taints);
    if (!block->local_taints) return;
    unsigned size = site->bytes / site->elements;
    EACH_LANE (lane, access->lanes) {
        uint32_t *held = block->local_taints + (access->first_thread + lane) * bytes +
                         (uint32_t)(access->operands->address[lane] - origin);
        for (unsigned i = 0; i < site->elements; i++) {
            uint32_t stored = site->tainted ? access->operands->rest[i][lane] : 0;
            bool loads = site->opcode == ABI_LOAD;
            move_local_taint(held + i * size, size, loads, loads ? &taints[i][lane] : &stored);
        }
    }
}
