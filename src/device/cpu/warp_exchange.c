// Warp operations whose lanes arrived at different times, perhaps at different instructions.
#include "abi/opcodes.h"
#include "base/bits.h"
#include "device/cpu/warp_scheduler.h"
#include <string.h>

static uint32_t combined(AbiAtomic operation, uint32_t a, uint32_t b) {
    switch (operation) {
    case ABI_ATOMIC_ADD: return a + b;
    case ABI_ATOMIC_AND: return a & b;
    case ABI_ATOMIC_OR: return a | b;
    case ABI_ATOMIC_XOR: return a ^ b;
    case ABI_ATOMIC_SMIN: return MIN((int32_t)a, (int32_t)b);
    case ABI_ATOMIC_SMAX: return MAX((int32_t)a, (int32_t)b);
    case ABI_ATOMIC_UMIN: return MIN(a, b);
    default: return MAX(a, b);
    }
}

static uint32_t result_for(const AbiExchange *exchange, const AbiWait *wait, unsigned lane,
                           uint32_t team) {
    unsigned source = exchange->source[lane] % ABI_WARP;
    if (wait->opcode == ABI_SHUFFLE) return team >> source & 1 ? exchange->value[source] : 0;
    uint32_t result = wait->opcode == ABI_REDUCE ? exchange->value[lane] : 0;
    EACH_LANE (other, team) {
        if (wait->opcode == ABI_BALLOT)
            result |= (uint32_t)(exchange->value[other] & 1) << other;
        else if (wait->opcode == ABI_MATCH)
            result |= (uint32_t)(exchange->value[other] == exchange->value[lane]) << other;
        else if (wait->opcode == ABI_REDUCE && other != lane)
            result = combined(wait->variant, result, exchange->value[other]);
    }
    return result;
}

// Each group's record is kept under its lowest lane.
static void release_lanes(ScheduledBlock *block, unsigned index, uint64_t released) {
    AbiGang *gang = block_gang(block, index);
    EACH_LANE (first, gang->parked & ~gang->ready) {
        AbiGroup *group = block_group(block, index, first);
        uint64_t going = group->lanes & released, staying = group->lanes & ~released;
        if (!going) continue;
        if (staying) {
            uint64_t moved = going >> first & 1 ? staying : going;
            AbiGroup *other = memcpy(block_group(block, index, __builtin_ctzll(moved)), group,
                                     block->kernel->layout->group_bytes);
            other->lanes = moved;
            group->lanes &= ~moved;
            gang->parked |= moved & -moved;
        }
        gang->ready |= going & -going;
    }
}

void release_warp_operations(ScheduledBlock *block, unsigned index, bool regardless) {
    AbiGang *gang = block_gang(block, index);
    AbiExchange *exchange =
        (AbiExchange *)(block->abi.frame + block->kernel->layout->exchange_offset) + index;
    const AbiWait *waits[ABI_WARP] = {0};
    uint32_t waiting = 0, released = 0;
    EACH_LANE (first, gang->parked & ~gang->ready) {
        const AbiGroup *group = block_group(block, index, first);
        if (!abi_is_warp_wait(group_wait(block, group)->opcode)) continue;
        waiting |= group->lanes;
        EACH_LANE (lane, group->lanes) waits[lane] = group_wait(block, group);
    }
    while (waiting) {
        unsigned leader = __builtin_ctz(waiting);
        const AbiWait *wait = waits[leader];
        uint32_t members = exchange->members[leader], team = 0;
        EACH_LANE (lane, waiting)
            if (waits[lane]->opcode == wait->opcode && waits[lane]->variant == wait->variant &&
                (regardless || exchange->members[lane] == members))
                team |= 1u << lane;
        waiting &= ~team;
        if (!regardless && members & gang->alive & ~team) continue;
        EACH_LANE (lane, team)
            exchange->result[lane] =
                result_for(exchange, wait, lane, team & exchange->members[lane]);
        released |= team;
    }
    release_lanes(block, index, released);
}
