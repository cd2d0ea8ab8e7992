// Each kernel's totals, and the tallies of its running grids.
#include "base/bits.h"
#include "profile/tool/session.h"
#include "profile/tool/tally.h"
#include <limits.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct Kernel {
    const char *name;
    const CountTable *table;
    KernelRecord record;
    uint32_t index;
    struct Kernel *next;
    Tally *total, *launch, *idle;
    Extent *extents;
    char ptx_path[];
} Kernel;

typedef struct {
    Kernel *kernel;
    uint64_t serial, blocks;
    atomic_uint_fast64_t blocks_done; // roughly
    Tally *tallies, *spare;
} Run;

static void *kernels_by_code;
static Kernel *first_kernel, **last_kernel = &first_kernel;
static uint64_t run_count;
static Run *latest_run;

// Between a worker's blocks, its tally waits here and needs no lock.
static _Thread_local struct {
    uint64_t serial;
    Tally *tally;
    unsigned blocks;
} resting;

// ---- Kernels. Code may be unloaded and loaded again, so one is known by its contents.

static int compare_kernels(const void *first, const void *second) {
    const Kernel *a = first, *b = second;
    return strcmp(a->name, b->name)
               ?: memcmp(a->record.block, b->record.block, sizeof a->record.block)
               ?: memcmp(a->table, b->table, MIN(a->table->bytes, b->table->bytes));
}

static const char *unit_defining(const JitKernel *code) {
    size_t length = strlen(code->name);
    for (size_t i = 0; i < code->unit_count; i++) {
        for (const char *at = code->units[i]; (at = strstr(at, ".entry"));) {
            at += strlen(".entry");
            at += strspn(at, " \t\r\n");
            if (!strncmp(at, code->name, length) && strchr("( \t\r\n{", at[length]))
                return code->units[i];
        }
    }
    return "";
}

// Kernels of one unit share a file, which is named for its text.
static void save_ptx(const JitKernel *code, char path[PATH_MAX]) {
    const char *text = unit_defining(code);
    uint64_t hash = 0;
    for (const char *at = text; *at; at++) hash = hash * 1000003 + *at;
    char suffix[32];
    snprintf(suffix, sizeof suffix, "-%016lx.ptx", hash);
    FILE *file = session_path(path, PATH_MAX, suffix) ? fopen(path, "wxe") : NULL;
    if (!file) return;
    fputs(text, file);
    fclose(file);
}

static Kernel *add_kernel(const ToolGrid *grid, const Kernel *key) {
    const CountTable *table = key->table;
    char path[PATH_MAX] = "";
    save_ptx(grid->kernel, path);
    Kernel *kernel = session_allocate(sizeof *kernel + strlen(path) + 1);
    char *copies = session_allocate(table->bytes + strlen(key->name) + 1);
    Extent *extents = session_allocate(table->instruction_count * sizeof *extents);
    Tally *total = tally_create(table), *launch = tally_create(table);
    if (kernel && copies && extents && total && launch) {
        *kernel = (Kernel){strcpy(copies + table->bytes, key->name),
                           memcpy(copies, table, table->bytes),
                           key->record,
                           session.kernel_count,
                           .total = total,
                           .launch = launch,
                           .extents = extents};
        strcpy(kernel->ptx_path, path);
        if (tsearch(kernel, &kernels_by_code, compare_kernels)) return kernel;
    }
    free(kernel), free(copies), free(extents), free(total), free(launch);
    return NULL;
}

static Kernel *find_kernel(const ToolGrid *grid) {
    static Kernel key; // too large to clear for each launch
    key.name = grid->kernel->name;
    key.table = grid->kernel->probes;
    memcpy(key.record.block, grid->kernel->block_size, sizeof key.record.block);
    Kernel **found = tfind(&key, &kernels_by_code, compare_kernels);
    Kernel *kernel = found ? *found : add_kernel(grid, &key);
    if (found || !kernel) return kernel;
    KernelRecord *record = &kernel->record;
    record->static_shared = grid->static_shared_bytes;
    record->registers = key.table->registers;
    record->target = grid->program->target;
    record->instructions = key.table->instruction_count;
    for (uint32_t i = 0; i < record->instructions; i++)
        record->machine_instructions += key.table->instructions[i].slots;
    *last_kernel = kernel;
    last_kernel = &kernel->next;
    session.kernel_count++;
    return kernel;
}

// ---- Grids and blocks.

void kernels_grid_started(const ToolGrid *grid) {
    HOLD_SESSION();
    Kernel *kernel = find_kernel(grid);
    Run *run = grid->launch->tool = kernel ? session_allocate(sizeof *run) : NULL;
    session.lost_data |= !run;
    if (!run) return;
    *run = (Run){kernel, ++run_count, volume(grid->launch->grid_size)};
    latest_run = run;
}

static Tally *take_tally(Run *run) {
    HOLD_SESSION();
    Tally *tally = run->spare;
    if (tally) {
        run->spare = tally->next_spare;
        return tally;
    }
    if ((tally = run->kernel->idle))
        run->kernel->idle = tally->next;
    else if (!(tally = tally_create(run->kernel->table)))
        return NULL;
    tally->next = run->tallies;
    return run->tallies = tally;
}

void kernels_block_started(AbiBlock *block, const AbiBlock *leader) {
    (void)leader;
    Run *run = block->launch.tool;
    Tally *tally = NULL;
    if (run && resting.serial == run->serial) {
        tally = resting.tally;
        resting.serial = 0;
    } else if (run) {
        tally = take_tally(run);
    }
    block->tool = tally ? tally->flows : NULL;
    if (!tally) block->raise(ABI_FAULT_OUT_OF_MEMORY);
}

void kernels_block_finished(AbiBlock *block, bool completed) {
    (void)completed;
    Run *run = block->launch.tool;
    if (!run || !block->tool) return;
    enum { BATCH = 8 };
    if (++resting.blocks % BATCH == 0)
        atomic_fetch_add_explicit(&run->blocks_done, BATCH, memory_order_relaxed);
    if (resting.serial != run->serial) {
        resting.serial = run->serial;
        resting.tally = tally_of(block);
        return;
    }
    HOLD_SESSION();
    tally_of(block)->next_spare = run->spare;
    run->spare = tally_of(block);
}

static void time_launch(const ToolGrid *grid, Kernel *kernel, const Work *work) {
    KernelRecord *record = &kernel->record;
    const GpuModel *model = gpu_default_model();
    GpuBlock block = {volume(record->block), record->registers,
                      record->static_shared + grid->launch->dynamic_shared_bytes};
    Estimate estimate = estimate_work(model, block, work);
    record->estimate.seconds += estimate.seconds;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        record->estimate.by_limit[limit] += estimate.by_limit[limit];
    Step *step = grid->note;
    if (!step) return;
    step->seconds += estimate.seconds;
    if (grid->parent) return;
    record->own_launches += !step->batched;
    if (step->site) record->launch_site = *step->site;
    step->span.subject = kernel->index;
    step->card_share = MIN(1, (double)work->blocks / model->multiprocessors);
}

void kernels_grid_finished(const ToolGrid *grid, AbiFault fault) {
    (void)fault;
    Run *run = grid->launch->tool;
    if (!run) return;
    HOLD_SESSION();
    Kernel *kernel = run->kernel;
    for (Tally *tally; (tally = run->tallies); kernel->idle = tally) {
        tally_move(kernel->table, kernel->launch, tally);
        run->tallies = tally->next;
        tally->next = kernel->idle;
    }
    Work work = {.launches = 1, .blocks = run->blocks};
    size_t extents = tally_work(kernel->table, kernel->launch, &work, kernel->extents);
    tally_move(kernel->table, kernel->total, kernel->launch);
    Step *step = grid->note;
    for (const Extent *extent = kernel->extents; step && extent < kernel->extents + extents;
         extent++)
        step->host_sees |= memory_place(extent->low) != PLACE_DEVICE;

    KernelRecord *record = &kernel->record;
    work_add(&record->work, &work);
    if (run->blocks > volume(record->grid))
        memcpy(record->grid, grid->launch->grid_size, sizeof record->grid);
    record->dynamic_shared = MAX(record->dynamic_shared, grid->launch->dynamic_shared_bytes);
    time_launch(grid, kernel, &work);
    session.launches++;
    if (latest_run == run) latest_run = NULL;
    free(run);
}

void kernels_describe_progress(char *text, size_t size) {
    const Run *run = latest_run;
    snprintf(text, size, "launch %lu, %.0f%% of its blocks", session.launches + (run != NULL),
             run ? MIN(100, 100.0 * (double)run->blocks_done / (double)run->blocks) : 100);
}

// ---- Lines.

static uint32_t line_of(const CountedInstruction *instruction) {
    return instruction->file ? instruction->line : instruction->ptx_line;
}

static void add_sample(WarpSample *kept, WarpSample sample, int32_t displacement) {
    EACH_LANE (lane, sample.lanes) sample.addresses[lane] += displacement;
    sample_keep_worse(kept, &sample);
}

// Each run of instructions from one line makes a record. The reader joins those of the same line.
static uint32_t write_lines(const Kernel *kernel, FILE *file) {
    const CountTable *table = kernel->table;
    const CountedInstruction *next = table->instructions, *end = next + table->instruction_count;
    uint32_t count = 0;
    while (next < end) {
        const CountedInstruction *first = next;
        LineRecord line = {line_of(first)};
        for (; next < end && next->file == first->file && line_of(next) == line.line; next++) {
            tally_read(kernel->total, next, &line.counts);
            for (uint32_t i = 0; i < next->accesses; i++) {
                const AccessCounter *counter = &kernel->total->accesses[next->access + i];
                add_sample(&line.global, counter->worst_global, next->displacement);
                add_sample(&line.shared, counter->worst_shared, next->displacement);
            }
        }
        count += line.counts.warp_instructions > 0;
        if (!file || !line.counts.warp_instructions) continue;
        fwrite(&line, sizeof line, 1, file);
        session_write_text(file, first->file ? (const char *)table + first->file : "");
    }
    return count;
}

void kernels_write(FILE *file) {
    for (Kernel *kernel = first_kernel; kernel; kernel = kernel->next) {
        kernel->record.line_count = write_lines(kernel, NULL);
        fwrite(&kernel->record, sizeof kernel->record, 1, file);
        session_write_text(file, kernel->name);
        session_write_text(file, kernel->ptx_path);
        write_lines(kernel, file);
    }
}
