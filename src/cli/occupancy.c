// `heddle occupancy`: how many blocks a card holds at once.
#include "base/bits.h"
#include "cli/output.h"
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WARP = 32 };

typedef struct {
    const GpuModel *model;
    GpuBlock block;
    uint64_t grid; // 0 where it is not given

    GpuOccupancy occupancy;
    char limits[80];
    unsigned warps;
    uint64_t at_once, waves, last_wave;
    GpuBlock better; // no threads where no size is better
} Answer;

static double percent(const Answer *a, GpuBlock block) {
    return 100 * gpu_occupancy_share(a->model->architecture, block);
}

// Of all the places for a block in all the waves, the share that stays empty.
static double idle_percent(const Answer *a) {
    return 100.0 * (a->at_once - a->last_wave) / (double)(a->waves * a->at_once);
}

static void work_out(Answer *a) {
    const GpuArchitecture *gpu = a->model->architecture;
    a->occupancy = gpu_occupancy(gpu, a->block);
    gpu_occupancy_limits(a->occupancy, a->limits, sizeof a->limits);
    a->warps = a->occupancy.blocks * divide_up(a->block.threads, WARP);
    a->at_once = (uint64_t)a->occupancy.blocks * a->model->multiprocessors;
    if (a->grid && a->at_once) {
        a->waves = divide_up(a->grid, a->at_once);
        a->last_wave = a->grid - (a->waves - 1) * a->at_once;
    }
    a->better = a->block;
    a->better.threads = gpu_best_block_size(gpu, a->block);
    if (percent(a, a->better) <= percent(a, a->block) && a->block.threads % WARP == 0)
        a->better.threads = 0;
}

static void print_refusal(const Answer *a) {
    const GpuArchitecture *gpu = a->model->architecture;
    puts("No block fits, so the launch would fail:");
    if (!a->occupancy.by_threads)
        printf("  a block has at most %u threads\n", gpu->threads_per_block);
    if (!a->occupancy.by_registers)
        printf("  a thread has at most %u registers, and a block %u\n", gpu->registers_per_thread,
               gpu->registers_per_block);
    if (!a->occupancy.by_shared)
        printf("  a block has at most %u bytes of shared memory\n", gpu->shared_per_block_opt_in);
}

static void print_allowance(const char *resource, unsigned blocks) {
    if (blocks != UINT_MAX) printf("    %-14s room for %u\n", resource, blocks);
}

static void print_residents(const Answer *a) {
    const GpuArchitecture *gpu = a->model->architecture;
    unsigned blocks = a->occupancy.blocks;
    printf("On each multiprocessor: %u block%s, %u of %u warps, %u threads\n", blocks,
           blocks == 1 ? "" : "s", a->warps, gpu->resident_threads / WARP,
           blocks * a->block.threads);
    printf("  occupancy %.0f%%, limited by %s\n", percent(a, a->block), a->limits);
    print_allowance("threads", a->occupancy.by_threads);
    print_allowance("registers", a->occupancy.by_registers);
    print_allowance("shared memory", a->block.shared ? a->occupancy.by_shared : UINT_MAX);
    print_allowance("block slots", a->occupancy.by_slots);
    printf("On the whole card: %lu blocks at once, %lu threads\n", a->at_once,
           a->at_once * a->block.threads);
    if (a->waves)
        printf("A grid of %lu: %lu wave%s, the last with %lu of %lu blocks; %.0f%% of the places "
               "stay idle\n",
               a->grid, a->waves, a->waves == 1 ? "" : "s", a->last_wave, a->at_once,
               idle_percent(a));
    if (a->block.shared > gpu->shared_per_block)
        printf("Over %u bytes, shared memory must be dynamic and asked for with "
               "cudaFuncSetAttribute.\n",
               gpu->shared_per_block);
}

static void print_text(const Answer *a) {
    const GpuArchitecture *gpu = a->model->architecture;
    printf("%s: compute capability %u.%u, %u multiprocessors\n", a->model->name, gpu->major,
           gpu->minor, a->model->multiprocessors);
    printf("A block: %u threads", a->block.threads);
    if (a->block.registers) printf(", %u registers each", a->block.registers);
    printf(", %zu bytes of shared memory\n\n", a->block.shared);
    (a->occupancy.blocks ? print_residents : print_refusal)(a);
    if (a->better.threads)
        printf("\nA better block size: %u threads, for an occupancy of %.0f%%\n", a->better.threads,
               percent(a, a->better));
    else if (a->occupancy.blocks)
        puts("\nNo block size gives a higher occupancy.");
}

static json_t *hundredths(double value) { return json_real(round(100 * value) / 100); }

static json_t *answer_json(const Answer *a) {
    json_t *answer =
        json_pack("{si ss si si si sI si si si so ss sI si}", "format", 1, "gpu", a->model->name,
                  "multiprocessors", a->model->multiprocessors, "threads", a->block.threads,
                  "registers", a->block.registers, "shared_bytes", (json_int_t)a->block.shared,
                  "blocks_per_sm", a->occupancy.blocks, "warps_per_sm", a->warps, "threads_per_sm",
                  a->occupancy.blocks * a->block.threads, "occupancy_percent",
                  hundredths(percent(a, a->block)), "limited_by", a->limits, "resident_blocks",
                  (json_int_t)a->at_once, "best_threads",
                  a->better.threads || !a->at_once ? a->better.threads : a->block.threads);
    if (a->waves)
        json_object_update_new(answer, json_pack("{sI sI so}", "waves", (json_int_t)a->waves,
                                                 "last_wave_blocks", (json_int_t)a->last_wave,
                                                 "idle_percent", hundredths(idle_percent(a))));
    return answer;
}

static int occupancy_main(Arena *arena, int argc, char **argv) {
    (void)arena;
    static const struct option options[] = {{"gpu", required_argument, NULL, 'g'},
                                            {"threads", required_argument, NULL, 't'},
                                            {"registers", required_argument, NULL, 'r'},
                                            {"shared", required_argument, NULL, 's'},
                                            {"blocks", required_argument, NULL, 'b'},
                                            {"json", required_argument, NULL, 'j'},
                                            {0}};
    const Command *self = &occupancy_command;
    const char *json = NULL;
    Answer a = {gpu_chosen_model()};
    for (int option; (option = command_option(self, argc, argv, options)) != -1;) {
        switch (option) {
        case 'g': a.model = command_gpu(self, optarg); break;
        case 't': a.block.threads = command_number(self, "--threads", optarg, 1, INT_MAX); break;
        case 'r': a.block.registers = command_number(self, "--registers", optarg, 0, 65536); break;
        case 's': a.block.shared = command_number(self, "--shared", optarg, 0, INT_MAX); break;
        case 'b': a.grid = command_number(self, "--blocks", optarg, 1, LONG_MAX); break;
        default: json = optarg;
        }
    }
    if (optind < argc) command_misused(self, "unexpected argument '%s'", argv[optind]);
    if (!a.model) command_misused(self, "name a card with --gpu");
    if (!a.block.threads) command_misused(self, "give the size of a block with --threads");
    work_out(&a);
    output_check(self, json, NULL);
    if (json) output_json(json, answer_json(&a), JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    if (!json || strcmp(json, "-") != 0) print_text(&a);
    return EXIT_SUCCESS;
}

const Command occupancy_command = {
    .name = "occupancy",
    .arguments = "--gpu MODEL --threads T [OPTIONS]",
    .summary = "work out how many blocks a card runs at once",
    .help = "Gives the resident blocks, warps and threads, what limits them, and a better block\n"
            "size.\n\n"
            "Options:\n"
            "  --gpu MODEL    the card; `heddle devices --list` names them\n"
            "  --threads T    threads in a block\n"
            "  --registers R  registers of one thread; by default, too few to matter\n"
            "  --shared B     bytes of shared memory in a block, static and dynamic\n"
            "  --blocks N     blocks in the grid, for its waves and idle tail\n"
            "  --json FILE    also write JSON; with -, print only that\n\n"
            "Example:\n"
            "  heddle occupancy --gpu rtx3060 --threads 256 --registers 48 --blocks 1000\n",
    .main = occupancy_main,
};
