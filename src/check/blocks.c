#include "check/blocks.h"

#include "abi/kernel.h"
#include "base/bits.h"
#include <string.h>

enum { CACHE_LINE = 64 };

static _Thread_local Block *spare_blocks;
static atomic_bool failed;
static _Atomic uint64_t grids, last_unseen_reader;
// What a block has in place of a Block once checking has stopped.
static CheckBlockHead unchecked;

bool any_grid_failed(void) { return failed; }

void note_unseen_reads(void) { last_unseen_reader = ++grids; }
bool has_unseen_reads_after(uint64_t identity) { return last_unseen_reader > identity; }

static bool find_written(Grid *grid, const ToolGrid *launch) {
    if (grid->table->writes_anywhere || !grid->command->solitary || launch->parent) return false;
    size_t count = 0;
    EACH_LANE (word, grid->table->written_parameters) {
        uint64_t pointer = ((const uint64_t *)launch->launch->parameters)[word];
        if (pointer < LOWEST_POINTER) continue;
        const Region *region = region_find(pointer, 1, grid->command->tick);
        if (!region || count == MOST_WRITTEN) return false;
        grid->written[count++] = region;
    }
    return true;
}

void grid_started(const ToolGrid *launch) {
    const JitKernel *kernel = launch->kernel;
    const uint32_t *size = launch->launch->grid_size, *threads = launch->launch->block_size;
    if (((const CheckTable *)kernel->probes)->samples_textures) note_unseen_reads();
    Site first_site = sites_of_kernel(kernel);
    Grid *grid = launch->launch->tool = first_site ? heap_allocate(1, sizeof *grid) : NULL;
    if (!grid) return;
    *grid =
        (Grid){launch->note,
               kernel->probes,
               kernel,
               first_site,
               .identity = ++grids,
               .threads = threads[0] * threads[1] * threads[2],
               .shared_bytes = launch->static_shared_bytes + launch->launch->dynamic_shared_bytes,
               .digest = options.digests ? digest_begin(kernel->probes) : NULL};
    grid->sources = site_sources(grid->first_site);
    memcpy(grid->span.grid_size, size, sizeof grid->span.grid_size);
    memcpy(grid->span.block_size, launch->launch->block_size, sizeof grid->span.block_size);
    grid->horizon =
        command_take_serials(grid->command, (uint64_t)size[0] * size[1] * size[2], &grid->span);
    for (uint32_t i = 1; i < kernel->layout->wait_count; i++)
        if (kernel->layout->waits[i].opcode == ABI_SPIN) command_may_wait(grid->command);
    grid->knows_written = find_written(grid, launch);
}

void grid_finished(const ToolGrid *launch, AbiFault fault) {
    Grid *grid = launch->launch->tool;
    if (fault) failed = true;
    if (!grid) return;
    if (fault == ABI_FAULT_DEADLOCK && !findings_explain_fault()) {
        json_t *finding = finding_begin(KIND_BARRIER, grid->first_site, 0,
                                        "Check each barrier's number and its count of threads.",
                                        "every thread waits at a barrier that cannot complete");
        for (uint32_t i = 1; i < grid->table->site_count; i++)
            if (abi_is_barrier(grid->table->sites[i].opcode))
                finding_add_place(finding, grid->first_site + i, "a barrier");
        finding_end(finding);
    }
    if (grid->digest) digest_end(grid);
    free(grid);
}

static Block *take_block(const Grid *grid) {
    Block *block = spare_blocks;
    if (!block && !(block = spare_blocks = heap_allocate(1, sizeof *block))) return NULL;
    size_t bytes = shadow_bytes(divide_up(grid->shared_bytes, WORD)) + CACHE_LINE;
    if (bytes > block->shadow_size) {
        free(block->shadow_space);
        block->shadow_size = (block->shadow_space = heap_allocate(1, bytes)) ? bytes : 0;
        if (!block->shadow_space) return NULL;
    }
    spare_blocks = block->next_spare;
    memset(&block->grid, 0,
           offsetof(Block, warps) - offsetof(Block, grid) +
               divide_up(grid->threads, ABI_WARP) * sizeof(Warp));
    block_forget_ranges(block);
    if (block->cached_grid != grid->identity) {
        block->ranges_in_use = 0;
        memset(block->regions, 0, sizeof block->regions);
    }
    block->cached_grid = grid->identity;
    return block;
}

static void clear_shared_shadow(Block *block) {
    size_t words = divide_up(block->grid->shared_bytes, WORD);
    Shadow *shadow = &block->shared;
    *shadow = shadow_lay_out((void *)round_up((uintptr_t)block->shadow_space, CACHE_LINE),
                             (uintptr_t)block->abi->shared, words);
    if (!words) return;
    memset(shadow->writes, 0, (char *)shadow->write_sites - (char *)shadow->writes);
    memset(shadow->states, 0, words);
}

void block_started(AbiBlock *abi, const AbiBlock *leader) {
    const Grid *grid = abi->launch.tool;
    const uint32_t *at = abi->block_index, *size = abi->launch.grid_size;
    uint64_t index = at[0] + size[0] * (at[1] + (uint64_t)size[1] * at[2]);
    Block *block = checking_stopped ? NULL : take_block(grid);
    abi->tool = block ? &block->head : &unchecked;
    if (!block) return;
    block->grid = grid;
    block->abi = abi;
    block->serial = index < grid->span.count ? grid->span.first + index : 0;
    // Only another stream can race with a read of a constant, and blocks mostly read the same ones.
    block->head.probes_constants = !index && !grid->command->solitary;
    block->leader = block_of(leader);
    clear_shared_shadow(block);
    unsigned window = leader == abi ? 0 : abi->cluster_rank;
    block->leader->cluster[window] = block;
    block->shared.memory += (uintptr_t)window * ABI_SHARED_WINDOW;
}

void block_finished(AbiBlock *abi, bool completed) {
    (void)completed;
    if (abi->tool == &unchecked) return;
    Block *block = block_of(abi);
    for (unsigned i = 0; block->threads_used && i < block->grid->threads; i++) {
        knowledge_clear(&block->threads[i].knowledge);
        knowledge_clear(&block->threads[i].polled);
        block->threads[i] = (Thread){0};
    }
    for (unsigned i = 0; i * ABI_WARP < block->grid->threads; i++) {
        if (block->has_knowledge) knowledge_clear(&block->warps[i].knowledge);
        free(block->warps[i].met);
    }
    for (unsigned i = 0; i < ABI_BARRIERS; i++)
        if (block->named[i]) knowledge_clear(&block->named[i]);
    knowledge_clear(&block->knowledge);
    knowledge_clear(&block->polled);
    knowledge_clear(&block->cluster_barrier);
    flags_destroy(block->flags);
    free(block->local_taints);
    block->threads_used = false;
    block->next_spare = spare_blocks;
    spare_blocks = block;
}

void block_explain(json_t *finding, const Block *block, Site site, unsigned thread,
                   const char *deed) {
    finding_add_thread(finding, site, deed, block->grid->span.block_size, thread,
                       block->abi->block_index);
}

void block_grow_range(Block *block, uint64_t base) {
    CheckRange *range =
        &block->head.ranges[(uint32_t)base * CHECK_RANGE_FACTOR >> (32 - CHECK_RANGE_BITS)];
    if (range->bytes && range->base != base) return;
    uint32_t start = is_variable(base) ? (uint32_t)base : 0, end = block->grid->shared_bytes;
    if (variable_bytes(base)) end = MIN(end, start + variable_bytes(base));
    uint32_t word = (start + range->bytes) / WORD;
    while (word < end / WORD && (block->shared.states[word] & ALL_BYTES) == ALL_BYTES) word++;
    block->ranges_in_use |= 1u << (range - block->head.ranges);
    *range = (CheckRange){base, start, MAX(word * WORD, start) - start};
}

void block_forget_ranges(Block *block) {
    EACH_LANE (i, block->ranges_in_use) block->head.ranges[i].bytes = 0;
}
