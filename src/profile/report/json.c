// The JSON report, whose fields docs/profile.md lists.
#include "base/bits.h"
#include "profile/report/report.h"

enum { WARP = 32 };

static json_t *count(uint64_t value) { return json_integer((json_int_t)value); }

static void set_ratio(json_t *object, const char *name, double scale, uint64_t part,
                      uint64_t whole) {
    if (whole) json_object_set_new(object, name, json_real(scale * (double)part / (double)whole));
}

// A line lists only the counters that are not zero.
static json_t *counters_json(const Counts *c, bool with_zeros) {
    json_t *object = json_object();
#define X(name)                                                                                    \
    if (with_zeros || c->name) json_object_set_new(object, #name, count(c->name));
    COUNTERS(X)
#undef X
    set_ratio(object, "coalescing_percent", 100, counts_ideal_sectors(c), counts_sectors(c));
    set_ratio(object, "branch_efficiency_percent", 100, c->branches - c->divergent_branches,
              c->branches);
    set_ratio(object, "active_threads_per_instruction", 1, c->thread_instructions,
              c->warp_instructions);
    set_ratio(object, "predicated_on_threads_per_instruction", 1,
              c->predicated_on_thread_instructions, c->warp_instructions);
    return object;
}

static json_t *mix_json(const Counts *c) {
    json_t *work = json_object(), *bookkeeping = json_object();
#define X(id, name, is_work)                                                                       \
    if (c->slots[CLASS_##id])                                                                      \
        json_object_set_new(is_work ? work : bookkeeping, #name, count(c->slots[CLASS_##id]));
    COUNT_CLASSES(X)
#undef X
    return json_pack("{so so}", "work", work, "bookkeeping", bookkeeping);
}

// Global addresses are given from the cache line of the lowest, so that runs agree.
static json_t *sample_json(const WarpSample *sample, bool is_global) {
    static const char *const KINDS[] = {"load", "store", "atomic"};
    if (!sample->lanes) return NULL;
    uint64_t base = is_global ? UINT64_MAX : 0;
    for (unsigned lane = 0; lane < WARP; lane++)
        if (sample->lanes >> lane & 1) base = MIN(base, sample->addresses[lane]);
    base -= base % CACHE_LINE_BYTES;
    json_t *offsets = json_array();
    for (unsigned lane = 0; lane < WARP; lane++)
        json_array_append_new(offsets, sample->lanes >> lane & 1
                                           ? count(sample->addresses[lane] - base)
                                           : json_null());
    return json_pack("{ss si si si so}", "kind", KINDS[sample->kind], "bytes", sample->bytes,
                     "cost", sample->cost, "ideal", sample->ideal, "offsets", offsets);
}

static json_t *lines_json(const Kernel *kernel) {
    json_t *lines = json_array();
    ARRAY_EACH (line, kernel->lines) {
        const LineRecord *record = &line->record;
        json_array_append_new(
            lines, json_pack("{ss si so so so* so*}", "file", line->source->name, "line",
                             record->line, "counters", counters_json(&record->counts, false),
                             "instruction_mix", mix_json(&record->counts), "worst_global_access",
                             sample_json(&record->global, true), "worst_shared_access",
                             sample_json(&record->shared, false)));
    }
    return lines;
}

static json_t *occupancy_json(const GpuModel *gpu, const Kernel *kernel) {
    GpuOccupancy occupancy = gpu_occupancy(gpu->architecture, kernel_block(kernel));
    char limits[80];
    gpu_occupancy_limits(occupancy, limits, sizeof limits);
    const Work *work = &kernel->record.work;
    double waves = ratio((double)work->blocks / (double)work->launches,
                         occupancy.blocks * gpu->multiprocessors, 0);
    return json_pack("{si ss sf}", "blocks_per_sm", occupancy.blocks, "limited_by", limits, "waves",
                     waves);
}

static json_t *time_json(const Profile *profile, const Kernel *kernel) {
    const KernelRecord *record = &kernel->record;
    json_t *limits = json_object();
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (record->estimate.by_limit[limit] > 0)
            json_object_set_new(limits, LIMIT_NAMES[limit],
                                json_real(record->estimate.by_limit[limit]));
    return json_pack("{sf so* sf ss so}", "estimated_seconds", record->estimate.seconds,
                     "measured_seconds",
                     kernel->measured_seconds > 0 ? json_real(kernel->measured_seconds) : NULL,
                     "roofline_seconds", kernel_bound(profile, kernel), "limited_by",
                     LIMIT_NAMES[estimate_limit(&record->estimate)], "seconds_by_limit", limits);
}

static json_t *kernel_json(const Profile *profile, const Kernel *kernel) {
    const KernelRecord *r = &kernel->record;
    GpuBlock block = kernel_block(kernel);
    json_t *counters = counters_json(&r->work.counts, true);
    if (!r->work.counts.branches) // as Nsight Compute has it
        json_object_set_new(counters, "branch_efficiency_percent", json_real(0));
    json_object_update_new(
        counters, json_pack("{so si si si si so sf}", "blocks", count(r->work.blocks), "threads",
                            block.threads, "registers", r->registers, "static_shared_bytes",
                            r->static_shared, "dynamic_shared_bytes", r->dynamic_shared,
                            "footprint_bytes", count(r->work.footprint), "occupancy_percent",
                            100 * gpu_occupancy_share(profile->gpu->architecture, block)));
    json_t *object =
        json_pack("{ss ss so so s[iii] s[iii] ss s{si si}}", "name", kernel->name, "signature",
                  kernel->signature, "symbol", text_json(profile->arena, kernel->symbol),
                  "launches", count(r->work.launches), "grid", r->grid[0], r->grid[1], r->grid[2],
                  "block", r->block[0], r->block[1], r->block[2], "registers_from",
                  kernel->assembled_for
                      ? arena_format(profile->arena, "ptxas for sm_%u", kernel->assembled_for)
                      : "estimated",
                  "code_size", "ptx_instructions", r->instructions,
                  "estimated_machine_instructions", r->machine_instructions);
    json_object_update_new(object,
                           json_pack("{so so so so so}", "counters", counters, "instruction_mix",
                                     mix_json(&r->work.counts), "occupancy",
                                     occupancy_json(profile->gpu, kernel), "time",
                                     time_json(profile, kernel), "lines", lines_json(kernel)));
    return object;
}

static json_t *program_json(const Profile *profile) {
    static const char *const DIRECTIONS[] = {"to_device", "to_host", "on_device"};
    const ProcessRecord *t = &profile->totals;
    json_t *copies = json_object();
    for (unsigned i = 0; i < COPY_DIRECTIONS; i++)
        json_object_set_new(copies, DIRECTIONS[i],
                            json_pack("{so so so sf}", "count", count(t->copies[i].count), "bytes",
                                      count(t->copies[i].bytes), "pageable_bytes",
                                      count(t->copies[i].pageable_bytes), "estimated_seconds",
                                      t->copies[i].seconds));
    return json_pack("{so so so so so so sf sf sf sf}", "name",
                     text_json(profile->arena, profile->program), "launches", count(t->launches),
                     "waits", count(t->waits), "fills", count(t->fills), "failed_calls",
                     count(t->failed_calls), "copies", copies, "estimated_seconds", t->seconds,
                     "host_seconds", t->host_seconds, "busy_percent",
                     100 * ratio(t->busy_seconds, t->seconds, 0), "kernel_busy_percent",
                     100 * ratio(t->kernel_busy_seconds, t->seconds, 0));
}

static json_t *advice_json(const Advice *advice) {
    Place place = advice->place;
    return json_pack("{ss ss ss* ss* so* ss ss sf}", "kind", advice->kind, "title", advice->title,
                     "kernel", advice->kernel ? advice->kernel->name : NULL, "file", place.file,
                     "line", place.file ? count(place.line) : NULL, "evidence", advice->evidence,
                     "cure", advice->cure, "estimated_gain_seconds", advice->gain_seconds);
}

static json_t *gpu_json(const GpuModel *gpu) {
    const GpuThroughput *unit = &gpu->architecture->per_clock;
    return json_pack("{ss si si sf sf sf sf}", "name", gpu->name, "capability",
                     gpu_capability(gpu->architecture), "multiprocessors", gpu->multiprocessors,
                     "bytes_per_second", gpu_bandwidth(gpu), "fp32_flops_per_second",
                     gpu_rate(gpu, 2.0 * unit->fp32), "fp64_flops_per_second",
                     gpu_rate(gpu, 2.0 * unit->fp64), "tensor_flops_per_second",
                     gpu_rate(gpu, gpu->tensor_flops));
}

json_t *profile_json(const Profile *profile) {
    json_t *kernels = json_array(), *advice = json_array(), *notes = json_array();
    ARRAY_EACH (each, profile->kernels) json_array_append_new(kernels, kernel_json(profile, *each));
    ARRAY_EACH (each, profile->advice) json_array_append_new(advice, advice_json(each));
    ARRAY_EACH (each, profile->notes)
        json_array_append_new(notes, text_json(profile->arena, *each));
    return json_pack("{si so so so so so}", "format", FORMAT_VERSION, "gpu", gpu_json(profile->gpu),
                     "program", program_json(profile), "notes", notes, "advice", advice, "kernels",
                     kernels);
}
