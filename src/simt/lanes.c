// How many threads make a gang.
#include "base/bits.h"
#include "base/settings.h"
#include "simt/flow.h"
#include "simt/ir.h"
#include "simt/stages.h"
#include "simt/target.h"
#include <stdlib.h>

enum {
    SMALL_KERNEL = 1500,
    LONG_CALCULATION = 150,
    MAX_DEPTH = 6,
    MANY_BRANCHES = 12,
    VERY_MANY_BRANCHES = 40,
    REGISTERS_PER_VECTOR = 6 // four for itself, and a share of what the loop computes
};

// Rough cycles. A gather costs the same however few of its lanes are on.
static const double SCALAR_STEP = 0.3, SCALAR_MISPREDICTION = 5, VECTOR_STEP = 0.6,
                    GATHERED_LANE = 1.7, STRIDED_LANE = 0.5;
static const double TRIPS = 8, RAGGED_USE = 0.35, SCALAR_MARGIN = 1.5, MOSTLY = 0.6;

static unsigned register_lanes(const Simt *simt) { return simt->target->vector_bytes / 4; }

static unsigned forced_lanes(void) {
    for (DebugFlag flag = DEBUG_LANES_8; flag <= DEBUG_LANES_64; flag++)
        if (debugging(flag)) return 8u << (flag - DEBUG_LANES_8);
    return debugging(DEBUG_LANES_1);
}

static void set_lanes(Simt *simt, unsigned lanes) {
    simt->lanes = lanes;
    simt->gangs = divide_up(simt->threads, lanes);
}

static unsigned preferred_lanes(const Simt *simt) {
    // Several registers' worth hides latency, while that costs neither spills nor compile time.
    unsigned least = register_lanes(simt), lanes = least * (simt->size <= SMALL_KERNEL ? 4 : 2);
    // A gang should hold few enough rows of the block for each to have its own scalar base.
    unsigned width = simt->thread.block_size[0], row = width & -width;
    while (lanes > least && width < simt->threads && row >= 4 && lanes > row * MAX_SEGMENTS)
        lanes /= 2;
    while (lanes > least && simt->threads % lanes) lanes /= 2;
    return lanes;
}

void choose_lanes(Simt *simt, unsigned most) {
    unsigned lanes = MIN(forced_lanes() ? forced_lanes() : preferred_lanes(simt), most);
    while (lanes > 8 && lanes / 2 >= simt->threads) lanes /= 2;
    while (lanes < 8 || lanes * ABI_MAX_GANGS < simt->threads) lanes *= 2;
    set_lanes(simt, simt->needs_warps ? ABI_WARP : lanes);
}

// ---- Second thoughts, once shapes are known.

typedef struct {
    double scalar, vector, gathers, strided; // for one thread
    double pipelined;                        // the part of `vector` that is best done in stages
    bool ragged_gathers;
    unsigned branches; // that diverge
} Cost;

static bool is_irregular(const Flow *flow, LLVMValueRef ir) {
    const Value *value = flow_value(flow, ir);
    return value && !value->guess.regular;
}

// Such an access is spelt out nearly lane by lane, so a wider gang only makes more code.
static bool is_strided(const Flow *flow, const Value *access) {
    enum { WIDEST_ELEMENT = 16 };
    const Value *address = flow_value(flow, value_operand(access, 0));
    return address && !shape_varies(&address->shape) && address->shape.segment > 1 &&
           llabs(shape_distance(&address->shape, 1)) >= WIDEST_ELEMENT;
}

// Each lane's trip count comes from its own data, so many lanes wait for the slowest.
static bool is_ragged(const Flow *flow, const Loop *loop) {
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++) {
        const Block *block = flow->blocks.items[i];
        if (!block->diverges[LANE_LEVEL] || (loop_contains(loop, block->successors[0]) &&
                                             loop_contains(loop, block->successors[1])))
            continue;
        const Value *condition = flow_value(flow, block->condition);
        for (unsigned o = 0;
             condition && !condition->guess.bounds && o < value_operand_count(condition); o++)
            if (is_irregular(flow, value_operand(condition, o))) return true;
    }
    return false;
}

// How many vectors stay in registers throughout the loop.
static unsigned vectors_held(const Simt *simt, const Flow *flow, const Loop *loop) {
    Map held = {0};
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++) {
        ARRAY_EACH (user, flow->blocks.items[i]->values) {
            for (unsigned o = 0; !value_is_phi(*user) && o < value_operand_count(*user); o++) {
                Value *value = flow_value(flow, value_operand(*user, o));
                bool lasts = value && (!loop_contains(loop, value->block) ||
                                       (value->block == loop->header && value_is_phi(value)));
                if (lasts && shape_varies(&value->shape))
                    map_put_address(simt->arena, &held, value, value);
            }
        }
    }
    return held.count;
}

static void add_cost(const Simt *simt, const Flow *flow, const Block *block, const bool *ragged_at,
                     Cost *cost) {
    double weight = 1, use = 1;
    unsigned depth = 0;
    for (const Loop *loop = block->loop; loop && depth++ < MAX_DEPTH; loop = loop->parent) {
        weight *= TRIPS;
        if (ragged_at[loop->header->index]) use = RAGGED_USE;
    }
    cost->branches += block->diverges[LANE_LEVEL];
    if (block->diverges[LANE_LEVEL] && !(block->loop && block == block->loop->latch))
        cost->scalar += weight * SCALAR_MISPREDICTION;
    bool is_pipelined = simt->target->pipelines && block->loop && block == block->loop->header &&
                        stages_would_pay(simt->arena, flow, block->loop);
    double step = weight / use * VECTOR_STEP / register_lanes(simt);
    ARRAY_EACH (item, block->values) {
        const Value *value = *item;
        if (value_is_phi(value)) continue;
        cost->scalar += weight * SCALAR_STEP;
        cost->vector += step;
        if (is_pipelined) cost->pipelined += step;
        if (!abi_is_access(value->op.opcode)) continue;
        if (is_strided(flow, value)) cost->strided += weight * STRIDED_LANE;
        if (!is_irregular(flow, value_operand(value, 0))) continue;
        cost->gathers += weight / use * GATHERED_LANE;
        cost->ragged_gathers |= use < 1;
    }
}

// Without a loop, the CPU overlaps one gang with the next, unless each is a long calculation.
static bool is_brief(const Simt *simt, const Flow *flow) {
    bool is_long = simt->size > LONG_CALCULATION && simt->lanes <= ABI_WARP;
    return !flow->loops.count && !flow->waits.count && !is_long;
}

bool reconsider_lanes(Simt *simt) {
    const Flow *flow = simt->functions.items[0];
    if (simt->needs_warps || forced_lanes() > 1) return false;
    bool *ragged_at = ARENA_NEW_ARRAY(simt->arena, bool, flow->blocks.count), can_be_single = true;
    ARRAY_EACH (loop, flow->loops) ragged_at[(*loop)->header->index] = is_ragged(flow, *loop);
    ARRAY_EACH (wait, flow->waits) can_be_single &= (*wait)->value->op.opcode == ABI_TURN;
    unsigned held = 0;
    ARRAY_EACH (loop, flow->loops)
        if (!(*loop)->header->fallback) held = MAX(held, vectors_held(simt, flow, *loop));
    Cost cost = {0};
    ARRAY_EACH (block, flow->blocks)
        if (!(*block)->fallback) add_cost(simt, flow, *block, ragged_at, &cost);
    bool is_crowded = held * REGISTERS_PER_VECTOR > simt->target->registers;
    unsigned lanes = simt->lanes;
    if (can_be_single &&
        (forced_lanes() ||
         cost.scalar * (cost.ragged_gathers ? 1 : SCALAR_MARGIN) < cost.vector + cost.gathers))
        lanes = 1;
    else if (cost.ragged_gathers || cost.strided > cost.vector ||
             cost.branches > VERY_MANY_BRANCHES ||
             (is_crowded && cost.pipelined > MOSTLY * cost.vector))
        lanes = MAX(register_lanes(simt), 8);
    else if (cost.gathers > cost.vector || cost.branches > MANY_BRANCHES || is_brief(simt, flow) ||
             is_crowded)
        lanes = 2 * register_lanes(simt);
    while (lanes > 1 && lanes * ABI_MAX_GANGS < simt->threads) lanes *= 2;
    if (lanes >= simt->lanes) return false;
    set_lanes(simt, lanes);
    return true;
}
