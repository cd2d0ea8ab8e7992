// Barriers and warp operations: the order that they give, and the threads that miss them.
#include "base/bits.h"
#include "check/blocks.h"
#include <string.h>

typedef struct {
    uint32_t site[ABI_WARP], barrier[ABI_WARP], threads[ABI_WARP];
} AtBarrier;

typedef struct {
    uint32_t site[ABI_WARP], members[ABI_WARP], present[ABI_WARP];
} AtWarpOperation;

static const char BARRIER_CURE[] =
    "Move __syncthreads() out of the branch or loop, so that every thread of the block reaches the same one.";

static const char GOES_ON[] = "names a lane that goes on without calling it";

static bool has_bit(uint64_t bits, unsigned bit) { return bit != CHECK_NO_BIT && bits >> bit & 1; }

static uint32_t lanes_of_warp(const Block *block, unsigned first_thread) {
    return low_bits(MIN(ABI_WARP, block->grid->threads - first_thread));
}

// ---- Warps

// A fence that one lane made counts for those that meet it afterwards.
static void pool_lanes(Block *block, unsigned first_thread, uint32_t lanes, bool all) {
    Warp *warp = &block->warps[first_thread / ABI_WARP];
    Knowledge *pooled = NULL;
    EACH_LANE (lane, lanes) {
        Thread *thread = &block->threads[first_thread + lane];
        for (unsigned reach = 0; reach < REACHES; reach++) {
            warp->fenced[reach].warp = MAX(warp->fenced[reach].warp, thread->fenced[reach].thread);
            warp->fenced[reach].block = MAX(warp->fenced[reach].block, thread->fenced[reach].block);
        }
        knowledge_join(&block->polled, thread->polled);
        if (!thread->knowledge) continue;
        knowledge_join(all ? &warp->knowledge : &pooled, thread->knowledge);
        knowledge_clear(&thread->knowledge);
    }
    EACH_LANE (lane, pooled ? lanes : 0)
        knowledge_join(&block->threads[first_thread + lane].knowledge, pooled);
    knowledge_clear(&pooled);
}

static void meet(Block *block, unsigned first_thread, uint32_t lanes) {
    Warp *warp = &block->warps[first_thread / ABI_WARP];
    bool all = lanes == lanes_of_warp(block, first_thread);
    warp->some_met = ++block->time;
    if (block->threads_used) pool_lanes(block, first_thread, lanes, all);
    if (all) {
        warp->all_met = block->time;
        return;
    }
    if (!warp->met && !(warp->met = heap_allocate(ABI_WARP, sizeof *warp->met))) return;
    uint32_t known[ABI_WARP] = {0};
    EACH_LANE (lane, lanes)
        for (unsigned other = 0; other < ABI_WARP; other++)
            known[other] = MAX(known[other], warp->met[lane][other]);
    EACH_LANE (lane, lanes) known[lane] = block->time;
    EACH_LANE (lane, lanes) memcpy(warp->met[lane], known, sizeof known);
}

static void report_mask(const Block *block, Site site, unsigned thread, uint32_t members,
                        const char *flaw, unsigned lane) {
    json_t *finding = finding_begin(
        KIND_BARRIER, site, 0,
        "Give a mask of exactly the lanes that make this call: 0xffffffff for a whole warp, or what __ballot_sync returns before the branch.",
        "a warp operation's mask, 0x%08x, %s (lane %u)", members, flaw, lane);
    block_explain(finding, block, site, thread, "called");
    finding_end(finding);
}

void probe_converge(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                    void *out) {
    (void)out;
    const AtWarpOperation *at = in;
    Block *block = block_of(abi);
    Warp *warp = &block->warps[first_thread / ABI_WARP];
    for (uint32_t rest = lanes; rest;) {
        unsigned first = __builtin_ctz(rest), thread = first_thread + first;
        const CheckSite *site = &block->grid->table->sites[at->site[first]];
        uint32_t members = at->members[first], alike = 0;
        for (unsigned lane = 0; lane < ABI_WARP; lane++)
            alike |= (uint32_t)(at->members[lane] == members) << lane;
        alike &= rest;
        rest &= ~alike;
        uint32_t absent = members & ~at->present[first] & lanes_of_warp(block, first_thread);
        uint32_t astray = absent & (warp->waiting[block->phase % 2] |
                                    (has_bit(warp->past, site->bit) ? warp->past_lanes : 0));
        if (alike & ~members)
            report_mask(block, site_in(block, site), first_thread + __builtin_ctz(alike & ~members),
                        members, "leaves out a lane that calls it",
                        __builtin_ctz(alike & ~members));
        else if (members & lanes & ~alike)
            report_mask(block, site_in(block, site), thread, members,
                        "names a lane that gives another mask",
                        __builtin_ctz(members & lanes & ~alike));
        else if (astray)
            report_mask(block, site_in(block, site), thread, members, GOES_ON,
                        __builtin_ctz(astray));
        else if (absent)
            warp->short_call = (__typeof__(warp->short_call)){site, thread, members, absent};
        // Lanes that are named and absent have exited, or are on their way out.
        meet(block, first_thread, (members | alike) & lanes_of_warp(block, first_thread));
    }
}

// ---- Threads that go on

void note_progress(Block *block, const CheckSite *site, uint32_t first_thread, uint32_t lanes) {
    if (site->past_barriers & ~block->past) {
        block->past |= site->past_barriers;
        block->past_site = site_in(block, site);
        block->past_thread = first_thread + __builtin_ctz(lanes);
    }
    if (!site->past_warp_operations) return;
    Warp *warp = &block->warps[first_thread / ABI_WARP];
    if (site->past_warp_operations & ~warp->past) warp->past_lanes = 0;
    warp->past |= site->past_warp_operations;
    warp->past_lanes |= lanes;
    uint32_t astray = warp->short_call.absent & lanes;
    if (!astray || !has_bit(site->past_warp_operations, warp->short_call.site->bit)) return;
    report_mask(block, site_in(block, warp->short_call.site), warp->short_call.thread,
                warp->short_call.members, GOES_ON, __builtin_ctz(astray));
    warp->short_call.absent = 0;
}

void probe_bypass(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                  void *out) {
    (void)out;
    Block *block = block_of(abi);
    const CheckSite *site =
        &block->grid->table->sites[((const uint32_t *)in)[__builtin_ctz(lanes)]];
    note_progress(block, site, first_thread, lanes);
    if (!site->ends_lap) return;
    if (!block->has_laps) memset(block->laps, 0, block->grid->threads * sizeof *block->laps);
    block->has_laps = true;
    for (unsigned lane = 0; lane < ABI_WARP; lane++)
        block->laps[first_thread + lane] += lanes >> lane & 1;
}

// A thread that never came, and went further round the loop than those that did; or the count of
// threads if there is none.
static unsigned find_lapper(const Block *block) {
    unsigned thread = 0;
    for (; thread < block->grid->threads; thread++)
        if (block->laps[thread] > block->laps[block->arrived_thread] &&
            !(block->warps[thread / ABI_WARP].waiting[block->phase % 2] >> thread % ABI_WARP & 1))
            break;
    return thread;
}

// ---- Blocks

static bool is_of_whole_block(const CheckSite *site, uint32_t threads) {
    return site->opcode <= ABI_BARRIER_COUNT && !threads;
}

static Knowledge **barrier_knowledge(Block *block, const CheckSite *site, uint32_t barrier) {
    return site->opcode >= ABI_CLUSTER_ARRIVE ? &block->leader->cluster_barrier
                                              : &block->named[barrier % ABI_BARRIERS];
}

// The unaligned form lets a block meet at several copies of one line, as a compiler may make.
static bool is_same_barrier(const Block *block, unsigned a, unsigned b) {
    const JitKernel *kernel = block->grid->kernel;
    const char *opcode =
        (const char *)kernel->sites + kernel->sites[block->grid->table->sites[a].site].opcode;
    return a == b ||
           (!strncmp(opcode, "barrier", strlen("barrier")) && !strstr(opcode, "aligned") &&
            sites_share_line(block->grid->first_site + a, block->grid->first_site + b));
}

void probe_arrive(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                  void *out) {
    (void)out;
    const AtBarrier *at = in;
    Block *block = block_of(abi);
    unsigned lane = __builtin_ctz(lanes), index = at->site[lane];
    const CheckSite *site = &block->grid->table->sites[index];
    if (!is_of_whole_block(site, at->threads[lane])) {
        warp_release(block, first_thread / ABI_WARP,
                     barrier_knowledge(block, site, at->barrier[lane]));
        return;
    }
    block->warps[first_thread / ABI_WARP].waiting[block->phase % 2] |= lanes;
    if (!block->arrived_site) {
        block->arrived_site = index;
        block->arrived_thread = first_thread + lane;
    }
    if (index == block->arrived_site || is_same_barrier(block, index, block->arrived_site)) return;
    Site here = site_in(block, site), there = block->grid->first_site + block->arrived_site;
    json_t *finding = finding_begin(KIND_BARRIER, here, there, BARRIER_CURE,
                                    "the threads of a block wait at different barriers");
    block_explain(finding, block, there, block->arrived_thread, "reached");
    block_explain(finding, block, here, first_thread + lane, "reached instead");
    finding_end(finding);
}

static void pool_block(Block *block) {
    for (unsigned first = 0; first < block->grid->threads; first += ABI_WARP) {
        Warp *warp = &block->warps[first / ABI_WARP];
        pool_lanes(block, first, lanes_of_warp(block, first), true);
        knowledge_join(&block->knowledge, warp->knowledge);
        knowledge_clear(&warp->knowledge);
        for (unsigned reach = 0; reach < REACHES; reach++)
            block->fenced[reach].block = MAX(block->fenced[reach].block, warp->fenced[reach].warp);
    }
}

// A thread that returns early has arrived, as far as a card cares. One that skips the barrier and
// goes on working has not.
static void complete_barrier(Block *block) {
    const CheckSite *site = &block->grid->table->sites[block->arrived_site];
    unsigned lapper = block->has_laps ? find_lapper(block) : block->grid->threads;
    block->has_laps = false;
    if (lapper < block->grid->threads || has_bit(block->past, site->bit)) {
        json_t *finding =
            finding_begin(KIND_BARRIER, site_in(block, site), 0, BARRIER_CURE,
                          "some threads of a block skip a barrier that others wait at");
        block_explain(finding, block, site_in(block, site), block->arrived_thread, "reached");
        bool lapped = lapper < block->grid->threads;
        block_explain(finding, block, site_in(block, site), lapped ? lapper : block->past_thread,
                      "skipped");
        if (!lapped && block->grid->table->sites[block->past_site - block->grid->first_site].opcode)
            finding_add_place(finding, block->past_site, "which went on to here");
        finding_end(finding);
    }
    block->arrived_site = 0;
    block->barrier_time = ++block->time;
    block->phase++;
    for (unsigned i = 0; i * ABI_WARP < block->grid->threads; i++)
        block->warps[i].waiting[block->phase % 2] = 0;
    if (block->threads_used) pool_block(block);
    EACH_LANE (i, block->ranges_in_use) block_grow_range(block, block->head.ranges[i].base);
}

// The first lanes to leave a barrier show that it is complete.
void probe_depart(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                  void *out) {
    (void)out;
    const AtBarrier *at = in;
    Block *block = block_of(abi);
    unsigned lane = __builtin_ctz(lanes);
    const CheckSite *site = &block->grid->table->sites[at->site[lane]];
    Warp *warp = &block->warps[first_thread / ABI_WARP];
    if (!is_of_whole_block(site, at->threads[lane])) {
        knowledge_join(&warp->knowledge, *barrier_knowledge(block, site, at->barrier[lane]));
        block->has_knowledge = block->threads_used = true;
    } else if (warp->waiting[block->phase % 2] & lanes) {
        complete_barrier(block);
    }
}
