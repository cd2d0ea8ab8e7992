// Order through memory. A strong write passes on what its thread's fences have made ready, and a
// strong read takes all that has been passed through that address.
//
// A reader that waits in a loop needs a fence of its own. One that draws a ticket does not: the
// last-block reduction in CUDA's programming guide has none, and cards run it correctly.
#include "base/bits.h"
#include "check/blocks.h"
#include <pthread.h>

// A key is a block's serial, a reach, and one of these.
enum {
    KEY_WARPS = ABI_MAX_THREADS,
    KEY_BLOCK = KEY_WARPS + MAX_WARPS,
    KEY_REACH = 11,
    KEY_SERIAL = 12
};

typedef struct {
    uintptr_t address;
    Knowledge *knowledge;
    Serial last; // to release through it
} Flag;

typedef struct Flags {
    size_t count, capacity;
    Flag items[];
} Flags;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // for the global flags
static Flags *_Atomic global_flags;

static uint64_t key(Serial serial, unsigned reach, unsigned who) {
    return (uint64_t)serial << KEY_SERIAL | reach << KEY_REACH | who;
}

bool thread_knows(const Block *block, unsigned thread, Serial serial, unsigned other,
                  uint32_t time) {
    const Knowledge *sources[] = {block->knowledge, block->warps[thread / ABI_WARP].knowledge,
                                  block->threads[thread].knowledge};
    unsigned whos[] = {KEY_BLOCK, KEY_WARPS + other / ABI_WARP, other};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (unsigned reach = serial == block->serial ? NARROW : WIDE;
             sources[i] && reach < REACHES; reach++)
            for (size_t k = 0; k < COUNT_OF(whos); k++)
                if (time < knowledge_time(sources[i], key(serial, reach, whos[k]))) return true;
    return false;
}

// ---- Tables

static Flag *slot_for(Flags *flags, uintptr_t address) {
    size_t i = address * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    while (flags->items[i &= flags->capacity - 1].address && flags->items[i].address != address)
        i++;
    return &flags->items[i];
}

// NULL, with the old table as it was, if checking has stopped.
static Flags *with_room(Flags *old) {
    if (old && 2 * old->count < old->capacity) return old;
    size_t capacity = old ? 2 * old->capacity : 16;
    Flags *flags = heap_allocate(1, sizeof *flags + capacity * sizeof(Flag));
    if (!flags) return NULL;
    flags->capacity = capacity;
    flags->count = old ? old->count : 0;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->items[i].address) *slot_for(flags, old->items[i].address) = old->items[i];
    free(old);
    return flags;
}

void flags_destroy(Flags *flags) {
    for (size_t i = 0; flags && i < flags->capacity; i++)
        knowledge_clear(&flags->items[i].knowledge);
    free(flags);
}

void flags_forget_global(void) { flags_destroy(atomic_exchange(&global_flags, NULL)); }

// ---- Releasing

static void fence(Block *block, unsigned thread, bool wide) {
    Warp *warp = &block->warps[thread / ABI_WARP];
    block->threads_used = true;
    for (unsigned reach = NARROW; reach <= wide; reach++)
        block->threads[thread].fenced[reach] =
            (Fenced){block->time + 1, warp->some_met, block->barrier_time};
}

void probe_fence(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                 void *out) {
    (void)out;
    Block *block = block_of(abi);
    EACH_LANE (lane, lanes) {
        Thread *thread = &block->threads[first_thread + lane];
        fence(block, first_thread + lane,
              block->grid->table->sites[((const uint32_t *)in)[lane]].wide);
        knowledge_join(&thread->knowledge, thread->polled);
        knowledge_join(&thread->knowledge, block->polled);
        knowledge_clear(&thread->polled);
    }
    block->time++;
}

// False if no fence is ordered before the thread.
static bool add_fenced(const Block *block, unsigned thread, Knowledge **to) {
    const Warp *warp = &block->warps[thread / ABI_WARP];
    Fenced wide = {0};
    for (unsigned reach = REACHES; reach--;) {
        Fenced fenced = block->threads[thread].fenced[reach];
        fenced.warp = MAX(fenced.warp, warp->fenced[reach].warp);
        fenced.block =
            MAX(MAX(fenced.block, warp->fenced[reach].block), block->fenced[reach].block);
        if (fenced.block > wide.block)
            knowledge_add(to, key(block->serial, reach, KEY_BLOCK), fenced.block);
        if (fenced.warp > MAX(wide.warp, fenced.block))
            knowledge_add(to, key(block->serial, reach, KEY_WARPS + thread / ABI_WARP),
                          fenced.warp);
        if (fenced.thread > MAX(wide.thread, MAX(fenced.warp, fenced.block)))
            knowledge_add(to, key(block->serial, reach, thread), fenced.thread);
        wide = fenced;
    }
    return wide.thread || wide.warp || wide.block;
}

static void pass_on(const Block *block, unsigned thread, Flags *flags, uintptr_t address,
                    Knowledge *released) {
    Flag *flag = slot_for(flags, address);
    flags->count += !flag->address;
    flag->address = address;
    if (flag->last < block->grid->horizon) knowledge_clear(&flag->knowledge);
    flag->last = block->serial;
    knowledge_join(&flag->knowledge, block->threads[thread].knowledge);
    knowledge_join(&flag->knowledge, block->warps[thread / ABI_WARP].knowledge);
    knowledge_join(&flag->knowledge, block->knowledge);
    knowledge_join(&flag->knowledge, released);
}

void flag_release(Block *block, unsigned thread, const CheckSite *site, Block *owner,
                  uintptr_t address) {
    if (site->releases) {
        fence(block, thread, site->wide);
        block->time++;
    }
    Knowledge *released = NULL;
    if (!block->threads_used || !add_fenced(block, thread, &released)) return;
    if (!owner) pthread_mutex_lock(&lock);
    Flags *flags = with_room(owner ? owner->flags : global_flags);
    if (flags && owner) owner->flags = flags;
    if (flags && !owner) global_flags = flags;
    if (flags) pass_on(block, thread, flags, address, released);
    if (!owner) pthread_mutex_unlock(&lock);
    knowledge_clear(&released);
}

void warp_release(Block *block, unsigned warp, Knowledge **to) {
    knowledge_add(to, key(block->serial, WIDE, KEY_WARPS + warp), ++block->time);
    knowledge_add(to, key(block->serial, WIDE, KEY_BLOCK), block->barrier_time);
    knowledge_join(to, block->knowledge);
    knowledge_join(to, block->warps[warp].knowledge);
    for (unsigned lane = 0; block->has_knowledge && lane < ABI_WARP; lane++)
        knowledge_join(to, block->threads[warp * ABI_WARP + lane].knowledge);
}

// ---- Acquiring

static void acquire(Block *block, Knowledge **to, Flags *flags, uintptr_t address) {
    const Flag *flag = flags ? slot_for(flags, address) : NULL;
    if (!flag || !flag->knowledge || flag->last < block->grid->horizon) return;
    knowledge_join(to, flag->knowledge);
    block->has_knowledge = block->threads_used = true;
}

void probe_acquire(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes, const void *in,
                   void *out) {
    (void)out;
    Block *block = block_of(abi);
    const CheckAccess *access = in;
    bool locked = false;
    EACH_LANE (lane, lanes) {
        uintptr_t address = access->address[lane];
        const CheckSite *site = &block->grid->table->sites[access->site[lane]];
        Thread *thread = &block->threads[first_thread + lane];
        if (site->space == ABI_SHARED) address += (uintptr_t)abi->shared;
        if (site->observes)
            *observation_at(block, address) =
                (Observation){address, (Cell)block->serial << CELL_SERIAL |
                                           (Cell)MIN(block->time, LAST_TIME) << CELL_TIME |
                                           (first_thread + lane) << CELL_THREAD};
        uintptr_t window = (address - (uintptr_t)abi->shared) / ABI_SHARED_WINDOW;
        if (window < ABI_MAX_CLUSTER && block->leader->cluster[window]) {
            acquire(block, &thread->knowledge, block->leader->cluster[window]->flags, address);
        } else if (global_flags) {
            if (!locked) pthread_mutex_lock(&lock);
            locked = true;
            acquire(block, site->polls ? &thread->polled : &thread->knowledge, global_flags,
                    address);
        }
    }
    if (locked) pthread_mutex_unlock(&lock);
}
