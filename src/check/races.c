// The quick way. Most accesses are ordered by a launch, a barrier or a warp's meeting, which is a
// few comparisons of whole cells; what those cannot settle goes to check_word.
//
// A warp is cut into runs of lanes with consecutive addresses, which are compared as vectors.
// Lanes that load what the lane before them loads are folded into it.
#include "check/races.h"

#include "base/bits.h"
#include "base/vectors.h"
#include <string.h>

enum {
    SHORTEST_RUN = 4,
    FEWEST_SCATTERED = 6,
    CELLS_IN_LINE = 8,
    AHEAD = 64, // words to prefetch
    MOST_WORDS = ABI_WARP * 8,
    COMPANY_BITS = 3 << CELL_COMPANY,
    THREAD_BITS = (ABI_MAX_THREADS - 1) << CELL_THREAD
};
static const Cell SERIAL_BITS = (Cell)LAST_SERIAL << CELL_SERIAL, WARP_BITS = (Cell)(MAX_WARPS - 1)
                                                                              << CELL_WARP;

typedef struct {
    Cell horizon;           // cells below this are from commands that have ended
    Cell known, known_size; // and so are those in this range
    Cell grid, grid_size;   // the range of this grid's cells
    Cell block;             // the lowest of this block's
    Cell barrier, met; // those less than this far above it precede the barrier; the warp's meeting
    Cell stamp;        // this access's, for the warp's lane 0 and no bytes
    bool simple;       // what these do not order is not ordered
    bool reads, writes;
    bool no_reads, no_writes; // all that the allocation has had are from commands that have ended
    Cell settled;             // all cells below this are ordered before the whole block
} View;

// These have no branches, so that a loop over them can be vector code.
#define SAME(cell, mine, bits) ((((cell) ^ (mine)) & (bits)) == 0)
#define ENDED(v, cell) (((cell) < (v)->horizon) | ((cell) - (v)->known < (v)->known_size))
// Whether the access is ordered before every thread of the block.
#define SETTLED(v, cell)                                                                           \
    (ENDED(v, cell) |                                                                              \
     (((cell) - (v)->block < (v)->barrier) & (((cell) & COMPANY_BITS) != COMPANY_BITS)))
#define ORDERED(v, cell, mine)                                                                     \
    (SETTLED(v, cell) |                                                                            \
     (((cell) - (v)->block < (v)->met) & SAME(cell, mine, WARP_BITS) &                             \
      (((cell) & WITH_WARPS << CELL_COMPANY) == 0)) |                                              \
     SAME(cell, (mine) & ~(Cell)COMPANY_BITS, SERIAL_BITS | THREAD_BITS | COMPANY_BITS))

static inline View view_of(const Access *access) {
    const Block *block = access->block;
    const Grid *grid = block->grid;
    const Warp *warp = &block->warps[access->first_thread / ABI_WARP];
    Cell serial = (Cell)block->serial << CELL_SERIAL;
    View view = {(Cell)grid->horizon << CELL_SERIAL,
                 (Cell)block->ordered.first << CELL_SERIAL,
                 (Cell)block->ordered.count << CELL_SERIAL,
                 (Cell)grid->span.first << CELL_SERIAL,
                 (Cell)grid->span.count << CELL_SERIAL,
                 serial,
                 (Cell)MIN(block->barrier_time, LAST_TIME + 1) << CELL_TIME,
                 (Cell)MIN(warp->all_met, LAST_TIME + 1) << CELL_TIME,
                 serial | (Cell)MIN(block->time, LAST_TIME) << CELL_TIME |
                     access->first_thread << CELL_THREAD | access->site->strength << CELL_STRENGTH,
                 !block->has_knowledge && warp->some_met <= MAX(warp->all_met, block->barrier_time),
                 access->site->opcode == ABI_LOAD,
                 access->site->opcode != ABI_LOAD,
                 access->region && access->region->last_read < grid->horizon,
                 access->region && access->region->last_written < grid->horizon};
    bool is_private = !access->region && !grid->table->has_cluster_barrier;
    view.settled = is_private ? view.block + view.barrier : view.horizon;
    return view;
}

// Workers that update one counter soon stop writing to its shadow.
static inline bool settle_strong_write(const View *v, const Access *access, size_t word,
                                       Cell mine) {
    const Shadow *shadow = access->shadow;
    Cell write = shadow->writes[word];
    if (!SETTLED(v, shadow->reads[word])) return false;
    if (!(access->region ? ENDED(v, write) : SETTLED(v, write))) {
        if (!v->simple || cell_strength(mine) != CHECK_STRONG ||
            !SAME(write, mine, (1 << CELL_COMPANY) - 1) || write - v->grid >= v->grid_size)
            return false;
        Company company = ORDERED(v, write, mine) ? ALONE : company_of(write, mine);
        if (cell_company(write) >= (access->region ? WITH_BLOCKS : WITH_WARPS)) return true;
        mine |= (Cell)(company ? MAX(company, cell_company(write)) : ALONE) << CELL_COMPANY;
    }
    shadow->writes[word] = mine;
    shadow->write_sites[word] = access->id;
    return true;
}

// False if the word needs check_word.
static inline bool settle_word(const View *v, const Access *access, size_t word, Cell mine) {
    const Shadow *shadow = access->shadow;
    if (v->writes && cell_strength(mine)) return settle_strong_write(v, access, word, mine);
    Cell write = v->no_writes ? 0 : shadow->writes[word],
         read = v->no_reads ? 0 : shadow->reads[word];
    bool both_strong = cell_strength(mine) == CHECK_STRONG && cell_strength(write) == CHECK_STRONG;
    if (!both_strong && write & mine & ALL_BYTES && !ORDERED(v, write, mine)) return false;
    bool read_ordered = ORDERED(v, read, mine);
    if (v->writes) {
        if (!read_ordered && read & mine & ALL_BYTES) return false;
        shadow->writes[word] = SAME(write, mine, ~(Cell)ALL_BYTES) ? mine | write : mine;
        shadow->write_sites[word] = access->id;
    } else if (read_ordered || !SAME(read, mine, (1 << CELL_COMPANY) - 1)) {
        if (!read_ordered && read - v->grid >= v->grid_size) return false;
        shadow->reads[word] = mine;
        shadow->read_sites[word] = access->id;
    } else if (v->simple && read - v->grid < v->grid_size) {
        Company company = company_of(read, mine);
        if (company > cell_company(read))
            shadow->reads[word] = (read & ~(Cell)COMPANY_BITS) | company << CELL_COMPANY;
    } else {
        return false;
    }
    return true;
}

// The stamp of word i of a run, in which each lane has 1 << shift words.
static inline Cell stamp_at(Cell first, size_t i, unsigned shift) {
    return first + (i >> shift << CELL_THREAD);
}

// It looks at whole lines of cells, which spares the loop a scalar end.
static inline Cell any_open(const View *v, const Cell *cells, size_t count, Cell first,
                            unsigned shift) {
    Cell open = 0;
    for (size_t i = 0; i < round_up(count, CELLS_IN_LINE); i++)
        open |= ((cells[i] < v->settled) |
                 SAME(cells[i], stamp_at(first & ~(Cell)COMPANY_BITS, i, shift),
                      SERIAL_BITS | THREAD_BITS | COMPANY_BITS) |
                 (i >= count))
                    ? 0
                    : UINT64_MAX;
    if (!open) return 0;
    open = 0;
    for (size_t i = 0; i < round_up(count, CELLS_IN_LINE); i++)
        open |= (ORDERED(v, cells[i], stamp_at(first, i, shift)) | (i >= count)) ? 0 : UINT64_MAX;
    return open;
}

// The same for a run of whole words, in loops that become vector code. False, with nothing changed,
// if any needs more care.
static inline bool settle_run(const View *v, const Access *access, size_t word, size_t count,
                              Cell first, unsigned shift) {
    const Shadow *shadow = access->shadow;
    Cell *restrict writes = shadow->writes + word, *restrict reads = shadow->reads + word;
    Site *restrict sites = (v->writes ? shadow->write_sites : shadow->read_sites) + word,
                   id = access->id;
    for (size_t i = 0; access->region && i < count; i += CELLS_IN_LINE) {
        if (v->writes || !v->no_writes) __builtin_prefetch(writes + i + AHEAD);
        if (v->reads || !v->no_reads) __builtin_prefetch(reads + i + AHEAD);
        __builtin_prefetch(sites + i + AHEAD);
    }
    Cell open_writes = v->no_writes ? 0 : any_open(v, writes, count, first, shift),
         open_reads = v->no_reads ? 0 : any_open(v, reads, count, first, shift);
    if (open_writes || (open_reads && (v->writes || !v->simple))) return false;
    if (!open_reads) {
        Cell *restrict cells = v->writes ? writes : reads;
        for (size_t i = 0; i < count; i++) cells[i] = stamp_at(first, i, shift);
        for (size_t i = 0; i < count; i++) sites[i] = id;
        return true;
    }
    // Workers that read the same data soon stop writing to its shadow.
    Cell next[MOST_WORDS], strangers = 0, changes = 0;
    for (size_t i = 0; i < round_up(count, CELLS_IN_LINE); i++) {
        Cell read = reads[i], mine = stamp_at(first, i, shift), old = read & COMPANY_BITS;
        Cell company =
            SAME(read, mine, WARP_BITS) ? WITH_LANES << CELL_COMPANY : WITH_WARPS << CELL_COMPANY;
        company = SAME(read, mine, SERIAL_BITS) ? company : WITH_BLOCKS << CELL_COMPANY;
        next[i] = ORDERED(v, read, mine) ? mine : (read ^ old) | MAX(company, old);
        Cell within = i < count ? UINT64_MAX : 0;
        strangers |= within & (((next[i] ^ mine) & ((1 << CELL_COMPANY) - 1)) |
                               (next[i] - v->grid < v->grid_size ? 0 : UINT64_MAX));
        changes |= within & (next[i] ^ read);
    }
    if (strangers || !changes) return !strangers;
    for (size_t i = 0; i < count; i++) {
        reads[i] = next[i];
        sites[i] = next[i] == stamp_at(first, i, shift) ? id : sites[i];
    }
    return true;
}

// Returns whether the bytes may have held no value.
static inline bool touch_word(const View *v, const Access *access, size_t word, Cell mine) {
    if (!settle_word(v, access, word, mine)) check_word(access, word, mine);
    uint8_t *states = access->shadow->states;
    if (!states || !(mine & ALL_BYTES & ~states[word])) return false;
    if (access->site->opcode == ABI_STORE)
        __atomic_fetch_or(&states[word], mine & ALL_BYTES, __ATOMIC_RELAXED);
    return true;
}

static inline bool touch_run(const View *v, const Access *access, size_t word, size_t count,
                             Cell first, unsigned shift) {
    if ((v->writes && access->site->strength) || !settle_run(v, access, word, count, first, shift))
        for (size_t i = 0; i < count; i++)
            if (!settle_word(v, access, word + i, stamp_at(first, i, shift)))
                check_word(access, word + i, stamp_at(first, i, shift));
    uint8_t *states = access->shadow->states;
    if (!states || shadow_is_defined(access->shadow, word, count)) return false;
    if (access->site->opcode == ABI_STORE) memset(states + word, ALL_BYTES, count);
    return true;
}

// Lanes far apart miss the cache one after another, unless all are asked for first.
static inline void prefetch_lanes(const View *v, const Access *access, uint32_t lanes) {
    const Shadow *shadow = access->shadow;
    EACH_LANE (lane, lanes) {
        size_t word = (access->operands->address[lane] + access->offset) / WORD;
        if (v->writes || !v->no_writes) __builtin_prefetch(shadow->writes + word);
        if (v->reads || !v->no_reads) __builtin_prefetch(shadow->reads + word);
    }
}

// Settles the lanes of a scattered access whose word has been left alone since the last barrier, or
// has had only atomics that this one adds nothing to. Returns the rest.
static inline uint32_t settle_scattered(const View *v, const Access *access, uint32_t lanes) {
    const Shadow shadow = *access->shadow;
    Cell *cells = v->writes ? shadow.writes : shadow.reads, stamp = v->stamp | ALL_BYTES;
    Site *sites = v->writes ? shadow.write_sites : shadow.read_sites, id = access->id;
    Cell crowd = stamp | WITH_WARPS << CELL_COMPANY, limit = v->settled;
    bool atomic = v->writes && cell_strength(stamp), stores = access->site->opcode == ABI_STORE;
    uint32_t rest = 0;
    EACH_LANE (lane, lanes) {
        size_t word = (access->operands->address[lane] + access->offset) / WORD;
        Cell write = shadow.writes[word];
        bool is_plain = shadow.reads[word] < limit && (stores || shadow.states[word] == ALL_BYTES);
        if (is_plain && write < limit) {
            cells[word] = stamp | lane << CELL_THREAD;
            sites[word] = id;
            shadow.states[word] = ALL_BYTES;
        } else if (!is_plain || !atomic || stores || !SAME(write, crowd, ~(Cell)THREAD_BITS)) {
            rest |= 1u << lane;
        }
    }
    return rest;
}

VECTORISED uint32_t races_check(const Access *access) {
    if (access->region)
        region_note_access(access->region, access->block->grid->span.first,
                           access->site->opcode != ABI_LOAD);
    const View view = view_of(access), *v = &view;
    const uint64_t *addresses = access->operands->address;
    // Lane 0 is compared with the operand before the addresses, and the result masked out.
    const uint64_t *before =
        (const uint64_t *)((const char *)access->operands + offsetof(CheckAccess, address)) - 1;
    unsigned bytes = access->site->bytes, shift = bytes < WORD ? 0 : __builtin_ctz(bytes / WORD);
    uint32_t lanes = access->lanes, follows = access->dense ? lanes : 0, repeats = 0, suspect = 0;
    for (unsigned lane = 0; !access->dense && lane < ABI_WARP; lane++) {
        uint64_t step = addresses[lane] - before[lane];
        follows |= step == bytes ? LANE_BITS[lane] : 0;
        repeats |= step == 0 ? LANE_BITS[lane] : 0;
    }
    repeats &= v->reads ? lanes & lanes << 1 : 0;
    follows &= bytes >= WORD ? lanes & lanes << 1 & ~(repeats >> 1) & ~(repeats << 1) : 0;
    uint32_t starts = lanes & ~repeats & ~follows;
    if (__builtin_popcount(starts) >= FEWEST_SCATTERED) {
        uint32_t single = starts & ~((repeats | follows) >> 1);
        if (access->region)
            prefetch_lanes(v, access, starts);
        else if (bytes == WORD && !access->block->grid->table->has_cluster_barrier)
            starts = (starts & ~single) | settle_scattered(v, access, single);
    }
    for (; starts; starts &= starts - 1) {
        unsigned lane = __builtin_ctz(starts);
        unsigned run = 1 + __builtin_ctzll(~((uint64_t)follows >> lane >> 1)),
                 folded = __builtin_ctzll(~((uint64_t)repeats >> lane >> 1));
        uintptr_t offset = addresses[lane] + access->offset;
        size_t word = offset / WORD, words = run << shift;
        Cell mine = v->stamp | lane << CELL_THREAD |
                    (bytes < WORD ? low_bits(bytes) << offset % WORD : ALL_BYTES);
        if (folded) mine |= WITH_LANES << CELL_COMPANY;
        bool undefined = false;
        if (words >= SHORTEST_RUN)
            undefined = touch_run(v, access, word, words, mine, shift);
        else
            for (size_t i = 0; i < words; i++)
                undefined |= touch_word(v, access, word + i, stamp_at(mine, i, shift));
        if (undefined) suspect |= low_bits(run + folded) << lane;
    }
    return suspect;
}
