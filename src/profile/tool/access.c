#include "profile/tool/access.h"

#include "base/bits.h"
#include "base/vectors.h"

enum { BANKS = 32, BANK_BYTES = 4 };

// Keys of 32 bits that share a cache line, a sector or an address wherever the addresses do.
static void make_keys(uint32_t lanes, const uint64_t *addresses, uint32_t *keys) {
    uint64_t first = addresses[__builtin_ctz(lanes)], differs = 0;
    for (uint64_t lane = 0; lane < ABI_WARP; lane++) {
        keys[lane] = addresses[lane];
        differs |= (addresses[lane] ^ first) & -((uint64_t)lanes >> lane & 1);
    }
    if (differs <= UINT32_MAX) return;
    EACH_LANE (lane, lanes) {
        unsigned other = 0;
        while (!(lanes >> other & 1) || (addresses[other] ^ addresses[lane]) >= CACHE_LINE_BYTES)
            other++;
        keys[lane] = other * CACHE_LINE_BYTES + keys[lane] % CACHE_LINE_BYTES;
    }
}

// Each lane's least exclusive-or with the key of a lower lane, or 0 if it is off. A lane is the
// first in its aligned piece of memory if this is at least the piece's size.
static void find_nearest(uint32_t lanes, const uint32_t *restrict keys,
                         uint32_t *restrict nearest) {
    // A window on this hides the lanes up to a given one.
    static const uint32_t HIDDEN[2 * ABI_WARP] = {[0 ... ABI_WARP - 1] = UINT32_MAX};
    for (int lane = 0; lane < ABI_WARP; lane++) nearest[lane] = -(lanes >> lane & 1);
    EACH_LANE (lower, lanes) {
        uint32_t key = keys[lower];
        const uint32_t *hidden = HIDDEN + ABI_WARP - 1 - lower;
#pragma GCC unroll 4
        for (int lane = 0; lane < ABI_WARP; lane++) {
            uint32_t distance = (keys[lane] ^ key) | hidden[lane];
            nearest[lane] = distance < nearest[lane] ? distance : nearest[lane];
        }
    }
}

static unsigned count_pieces(const uint32_t *nearest, uint32_t bytes) {
    unsigned count = 0;
    for (int lane = 0; lane < ABI_WARP; lane++) count += nearest[lane] >= bytes;
    return count;
}

// Atomics on one address take turns, and each turn moves its own sectors.
static unsigned later_atomic_sectors(uint32_t lanes, const uint32_t *keys, uint32_t *nearest) {
    for (unsigned sectors = 0;; sectors += count_pieces(nearest, SECTOR_BYTES)) {
        for (int lane = 0; lane < ABI_WARP; lane++) lanes ^= (uint32_t)(nearest[lane] > 0) << lane;
        if (!lanes) return sectors;
        find_nearest(lanes, keys, nearest);
    }
}

static AccessCost global_cost(CountedAccess form, uint32_t lanes, const uint64_t *addresses) {
    uint32_t keys[ABI_WARP], nearest[ABI_WARP];
    make_keys(lanes, addresses, keys);
    find_nearest(lanes, keys, nearest);
    unsigned threads = __builtin_popcount(lanes), elements = count_pieces(nearest, 1);
    AccessCost cost = {1, threads, count_pieces(nearest, SECTOR_BYTES),
                       divide_up((uint64_t)elements * form.bytes, SECTOR_BYTES),
                       count_pieces(nearest, CACHE_LINE_BYTES)};
    if (form.kind != ACCESS_ATOMIC) return cost;
    cost.collisions = threads - elements;
    cost.units += elements == 1 ? cost.collisions : later_atomic_sectors(lanes, keys, nearest);
    return cost;
}

// Whether every lane agrees with the one `distance` away, where both are on.
static bool lanes_pair_up(uint32_t lanes, const uint64_t *addresses, unsigned distance) {
    EACH_LANE (lane, lanes) {
        if (lanes >> (lane ^ distance) & 1 && addresses[lane] != addresses[lane ^ distance])
            return false;
    }
    return true;
}

// A wavefront carries 128 bytes, so wide accesses go by half or quarter warps. A load takes twice
// as many lanes at once if they read in pairs.
static unsigned lanes_at_once(CountedAccess form, uint32_t lanes, const uint64_t *addresses) {
    if (form.bytes <= BANK_BYTES) return ABI_WARP;
    bool paired = form.kind == ACCESS_LOAD && !form.by_matrix &&
                  (lanes_pair_up(lanes, addresses, 1) || lanes_pair_up(lanes, addresses, 2));
    return BANKS * BANK_BYTES / form.bytes << paired;
}

// Aligned elements of one size share all their banks or none, so the first bank stands for them.
static AccessCost shared_cost(CountedAccess form, uint32_t lanes, const uint64_t *addresses) {
    AccessCost cost = {1, __builtin_popcount(lanes)};
    unsigned width = lanes_at_once(form, lanes, addresses);
    uint32_t keys[ABI_WARP], nearest[ABI_WARP];
    for (int lane = 0; lane < ABI_WARP; lane++) keys[lane] = addresses[lane];
    for (unsigned first = 0; first < ABI_WARP; first += width) {
        uint32_t group = lanes & low_bits(width) << first;
        uint32_t banks = 0;
        for (int lane = 0; lane < ABI_WARP; lane++)
            banks |= (group >> lane & 1) << keys[lane] / BANK_BYTES % BANKS;
        cost.ideal += group != 0;
        if (__builtin_popcount(banks) == __builtin_popcount(group)) {
            cost.units += group != 0;
            continue;
        }
        uint8_t depths[BANKS] = {0}, deepest = 0;
        find_nearest(group, keys, nearest);
        EACH_LANE (lane, group)
            depths[keys[lane] / BANK_BYTES % BANKS] +=
                nearest[lane] >= BANK_BYTES || form.kind == ACCESS_ATOMIC;
        for (int bank = 0; bank < BANKS; bank++) deepest = MAX(deepest, depths[bank]);
        if (form.kind == ACCESS_ATOMIC)
            cost.collisions += __builtin_popcount(group) - count_pieces(nearest, 1);
        cost.units += deepest;
    }
    return cost;
}

static inline void add(AccessTotals *total, const AccessCost *cost, uint64_t low, uint64_t high) {
    total->low = total->cost.requests ? MIN(total->low, low) : low;
    total->high = MAX(total->high, high);
    total->cost.requests += cost->requests;
    total->cost.threads += cost->threads;
    total->cost.units += cost->units;
    total->cost.ideal += cost->ideal;
    total->cost.lines += cost->lines;
    total->cost.collisions += cost->collisions;
}

void access_totals_add(AccessTotals *total, const AccessTotals *more) {
    if (more->cost.requests) add(total, &more->cost, more->low, more->high);
}

static void learn(AccessCounter *counter, bool shared, uint32_t lanes, const uint64_t *addresses) {
    uint64_t base = addresses[__builtin_ctz(lanes)];
    int64_t low = 0, high = 0;
    for (uint64_t lane = 0; lane < ABI_WARP; lane++) {
        int64_t offset = (addresses[lane] - base) & -((uint64_t)lanes >> lane & 1);
        counter->last.offsets[lane] = offset;
        low = MIN(low, offset);
        high = MAX(high, offset);
    }
    counter->last.lanes = lanes;
    counter->last.low = low;
    counter->last.high = high + counter->form.bytes;
    AccessCost cost = counter->last.cost = shared ? shared_cost(counter->form, lanes, addresses)
                                                  : global_cost(counter->form, lanes, addresses);
    WarpSample *worst = shared ? &counter->worst_shared : &counter->worst_global;
    if (cost.units <= worst->cost && cost.units - cost.ideal <= worst->cost - worst->ideal) return;
    WarpSample sample = {
        {0}, lanes, cost.units, cost.ideal, counter->form.bytes, counter->form.kind};
    EACH_LANE (lane, lanes) sample.addresses[lane] = addresses[lane];
    sample_keep_worse(worst, &sample);
}

// Within a sector, or a word, a pattern's place matters. Shared patterns get numbers of their own.
static inline void count(AccessCounter *counter, bool shared, uint32_t lanes,
                         const uint64_t *addresses) {
    uint64_t base = addresses[__builtin_ctz(lanes)];
    uint32_t alignment = shared ? SECTOR_BYTES + base % BANK_BYTES : base % SECTOR_BYTES;
    uint64_t differs = lanes != counter->last.lanes || alignment != counter->last.alignment;
    if (lanes == UINT32_MAX)
        for (unsigned lane = 0; lane < ABI_WARP; lane++)
            differs |= addresses[lane] - base - counter->last.offsets[lane];
    else if (!differs)
        for (uint64_t lane = 0; lane < ABI_WARP; lane++)
            differs |= (addresses[lane] - base - counter->last.offsets[lane]) &
                       -((uint64_t)lanes >> lane & 1);
    if (differs) learn(counter, shared, lanes, addresses);
    counter->last.alignment = alignment;
    add(shared ? &counter->shared : &counter->global, &counter->last.cost, base + counter->last.low,
        base + counter->last.high);
}

VECTORISED void access_count_global(AccessCounter *counter, uint32_t lanes,
                                    const uint64_t *addresses) {
    if (lanes) count(counter, false, lanes, addresses);
}

VECTORISED void access_count_shared(AccessCounter *counter, uint32_t lanes,
                                    const uint32_t *addresses) {
    uint64_t wide[ABI_WARP];
    for (unsigned lane = 0; lane < ABI_WARP; lane++) wide[lane] = addresses[lane];
    if (lanes) count(counter, true, lanes, wide);
}
