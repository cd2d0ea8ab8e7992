// What follows from a branch that threads take differently.
//
// Each way out of the branch gets a label, which flows forward along the edges. A block that two
// labels reach is a join, and starts a label of its own. The threads are together again where only
// one path is left. If a loop's back edge is still one of several paths, then threads leave that
// loop at different times, and each exit is a join: a value that is uniform inside varies after it.
#include "base/bits.h"
#include "simt/flow.h"

typedef struct {
    const Flow *flow;
    Block *branch;
    Level level;
    bool social_only;     // disregard threads that will meet no other again
    const Block **labels; // by block index; a loop's back edge has the slot of its header
    unsigned paths;
    unsigned first, end; // the labels that have been set lie between these
} Spread;

static bool matters(const Spread *spread, const Block *block) {
    return spread->social_only ? block->social : !block->traps;
}

static void mark_inside(const Spread *spread, Block *block) {
    (spread->social_only ? block->apart : block->partial)[spread->level] = true;
}

static void reach(Spread *spread, Block *block, const Block *label) {
    if (!matters(spread, block)) return;
    const Block **slot = &spread->labels[block->index];
    if (!*slot) {
        spread->paths++;
        *slot = label;
        spread->first = MIN(spread->first, block->index);
        spread->end = MAX(spread->end, block->index + 1);
    } else if (*slot != label) {
        block->joins[spread->level] = true;
        *slot = block;
    }
}

static void leave_at_different_times(Spread *spread, const Loop *loop) {
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
        mark_inside(spread, spread->flow->blocks.items[i]);
    spread->paths--;
    ARRAY_EACH (exit, loop->exits) {
        (*exit)->joins[spread->level] = true;
        reach(spread, *exit, *exit);
    }
}

// A path that returns, or ends at its last wait, never rejoins the others, so it goes on counting.
static bool goes_on(const Spread *spread, const Block *block) {
    const Loop *loop = block->loop;
    if (loop && block == loop->latch && !loop_contains(loop, spread->branch)) {
        ARRAY_EACH (exit, loop->exits)
            if (matters(spread, *exit)) return true;
        return false;
    }
    for (unsigned i = 0; i < block->successor_count; i++)
        if (!spread->social_only || block->successors[i]->social) return true;
    return false;
}

static void follow(Spread *spread) {
    Block *branch = spread->branch;
    for (unsigned i = 0; i < 2; i++) reach(spread, branch->successors[i], branch->successors[i]);
    const Loop *loop = branch->loop;
    for (unsigned index = branch->index; spread->paths > 1 && index < spread->flow->blocks.count;
         index++) {
        Block *block = spread->flow->blocks.items[index];
        const Block *label = spread->labels[index];
        if (label && block != branch) {
            mark_inside(spread, block);
            if (goes_on(spread, block)) spread->paths--;
            for (unsigned i = 0; i < block->successor_count; i++)
                reach(spread, block->successors[i], label);
        }
        if (!loop || block != loop->latch) continue;
        if (spread->labels[loop->header->index] && spread->paths > 1)
            leave_at_different_times(spread, loop);
        loop = loop->parent;
    }
}

void mark_divergence(const Flow *flow, Block *branch, Level level) {
    branch->diverges[level] = true;
    for (int social_only = 0; social_only < 2; social_only++) {
        Spread spread = {flow, branch, level, social_only, flow->labels, .first = branch->index};
        follow(&spread);
        for (unsigned i = spread.first; i < spread.end; i++) flow->labels[i] = NULL;
    }
}
