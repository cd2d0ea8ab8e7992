#include "profile/report/measured.h"
#include "base/bits.h"
#include "base/demangle.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 12, NAME_WIDTH = 22 };

// ---- Reading.

static Activity *find_activity(const Measured *measured, const char *symbol,
                               const uint32_t block[3]) {
    Activity *activity = map_get(&measured->by_symbol, symbol, strlen(symbol));
    while (activity && memcmp(activity->block, block, sizeof activity->block) != 0)
        activity = activity->next;
    return activity;
}

static Activity *activity_of(Measured *measured, const Timing *timing, const char *symbol) {
    Arena *arena = measured->arena;
    if (timing->kind != SPAN_KERNEL) symbol = span_kind_name(timing->kind);
    Activity *activity = find_activity(measured, symbol, timing->block);
    if (activity) return activity;
    const char *signature = demangle(arena, symbol);
    activity = ARENA_NEW(arena, Activity);
    *activity = (Activity){timing->kind,
                           symbol,
                           text_short_name(arena, text_clean(arena, signature, strlen(signature))),
                           .registers = timing->registers,
                           .shortest = INFINITY,
                           .next = map_get(&measured->by_symbol, symbol, strlen(symbol))};
    memcpy(activity->block, timing->block, sizeof activity->block);
    map_put(arena, &measured->by_symbol, symbol, strlen(symbol), activity);
    ARRAY_PUSH(arena, measured->activities, activity);
    return activity;
}

void measured_add_record(Measured *measured, const char *bytes, size_t size) {
    const char *end = bytes + size;
    for (Timing timing; (size_t)(end - bytes) > sizeof timing;) {
        memcpy(&timing, bytes, sizeof timing);
        const char *symbol = bytes + sizeof timing, *last = memchr(symbol, 0, end - symbol);
        if (!last || timing.kind > SPAN_FILL) return;
        bytes = last + 1;
        Activity *activity = activity_of(measured, &timing, symbol);
        double seconds = timing.end - timing.start;
        activity->count++;
        activity->seconds += seconds;
        activity->shortest = fmin(activity->shortest, seconds);
        activity->longest = fmax(activity->longest, seconds);
        activity->bytes += (double)timing.bytes;
        ARRAY_PUSH(measured->arena, measured->commands, (TimedCommand){timing, activity});
    }
}

static int earlier_first(const void *first, const void *second) {
    double later =
        ((const TimedCommand *)first)->timing.start - ((const TimedCommand *)second)->timing.start;
    return (later > 0) - (later < 0);
}

static int longer_first(const void *first, const void *second) {
    double longer = (*(Activity *const *)second)->seconds - (*(Activity *const *)first)->seconds;
    return (longer > 0) - (longer < 0);
}

void measured_finish(Measured *measured) {
    if (!measured->commands.count) return;
    qsort(measured->commands.items, measured->commands.count, sizeof(TimedCommand), earlier_first);
    qsort(measured->activities.items, measured->activities.count, sizeof(Activity *), longer_first);
    double origin = measured->commands.items->timing.start, kernels_until = 0;
    ARRAY_EACH (command, measured->commands) {
        Timing *timing = &command->timing;
        timing->start -= origin;
        timing->end -= origin;
        double gap = fmax(0, timing->start - measured->seconds);
        command->activity->gap_seconds += gap;
        measured->gaps += gap > 0;
        measured->longest_gap = fmax(measured->longest_gap, gap);
        measured->busy_seconds += cover(&measured->seconds, timing->start, timing->end);
        if (timing->kind == SPAN_KERNEL)
            measured->kernel_busy_seconds += cover(&kernels_until, timing->start, timing->end);
    }
}

// The runs may launch a kernel different numbers of times, so each takes the other's mean.
void measured_join(Measured *measured, Profile *profile) {
    ARRAY_EACH (each, profile->kernels) {
        const KernelRecord *record = &(*each)->record;
        Activity *activity = find_activity(measured, (*each)->symbol, record->block);
        if (!activity) continue;
        double scale = (double)record->work.launches / (double)activity->count;
        (*each)->measured_seconds = activity->seconds * scale;
        activity->bytes = (double)record->work.footprint / scale;
        activity->counted = true;
    }
}

void measured_give_spans(const Measured *measured, Profile *profile) {
    profile->spans.count = 0;
    profile->measured_card = measured->card;
    profile->totals.spans_left_out = MAX(measured->commands.count, MAX_SPANS) - MAX_SPANS;
    for (size_t i = 0; i < MIN(measured->commands.count, MAX_SPANS); i++) {
        const TimedCommand *command = &measured->commands.items[i];
        const Timing *timing = &command->timing;
        Span span = {timing->start, timing->end, timing->bytes, timing->kind, timing->stream};
        ARRAY_PUSH(profile->arena, profile->spans,
                   (NamedSpan){span, .name = command->activity->name});
    }
}

// ---- Showing.

// A copy on the card both reads and writes its bytes.
static double bandwidth(const Activity *activity) {
    return ratio(activity->kind == SPAN_ON_DEVICE ? 2 * activity->bytes : activity->bytes,
                 activity->seconds, 0);
}

static double percent_of_peak(const Measured *measured, const Activity *activity) {
    bool crosses = activity->kind == SPAN_TO_DEVICE || activity->kind == SPAN_TO_HOST;
    double peak =
        crosses ? measured->link_peaks[activity->kind - SPAN_TO_DEVICE] : measured->memory_peak;
    return 100 * bandwidth(activity) / peak;
}

static bool is_guessed(const Activity *activity) {
    return activity->kind == SPAN_KERNEL && !activity->counted;
}

static void print_activity(const Measured *measured, const Activity *activity, FILE *out) {
    Arena *arena = measured->arena;
    double count = (double)activity->count;
    fprintf(out, "%-*s %7s %8s %8s %8s", NAME_WIDTH,
            text_shorten(arena, activity->name, NAME_WIDTH), text_amount(arena, count, ""),
            text_seconds(arena, activity->seconds), text_seconds(arena, activity->seconds / count),
            text_seconds(arena, activity->gap_seconds / count));
    if (activity->bytes > 0)
        fprintf(out, " %10s %6.0f%%%s", text_amount(arena, bandwidth(activity), "B/s"),
                percent_of_peak(measured, activity), is_guessed(activity) ? " *" : "");
    fputc('\n', out);
}

void measured_print(const Measured *measured, FILE *out) {
    Arena *arena = measured->arena;
    fprintf(out, "\nMeasured on %s.\nPeaks: memory %s, copies to it %s and back %s\n",
            measured->card, text_amount(arena, measured->memory_peak, "B/s"),
            text_amount(arena, measured->link_peaks[0], "B/s"),
            text_amount(arena, measured->link_peaks[1], "B/s"));
    if (!measured->commands.count) {
        fputs("No kernel, copy or fill finished on the card.\n", out);
        return;
    }
    fprintf(out, "Busy %.0f%% of %s, with kernels %.0f%%; idle %s in %lu gaps, the longest %s\n",
            100 * ratio(measured->busy_seconds, measured->seconds, 0),
            text_seconds(arena, measured->seconds),
            100 * ratio(measured->kernel_busy_seconds, measured->seconds, 0),
            text_seconds(arena, fmax(0, measured->seconds - measured->busy_seconds)),
            measured->gaps, text_seconds(arena, measured->longest_gap));
    fprintf(out, "\n%-*s %7s %8s %8s %8s %10s %7s\n", NAME_WIDTH, "", "calls", "time", "each",
            "gap", "bandwidth", "of peak");
    bool guessed = false;
    for (size_t i = 0; i < MIN(measured->activities.count, ROWS); i++) {
        const Activity *activity = measured->activities.items[i];
        print_activity(measured, activity, out);
        guessed |= is_guessed(activity) && activity->bytes > 0;
    }
    if (measured->activities.count > ROWS)
        fprintf(out, "--json gives all %zu rows.\n", measured->activities.count);
    if (guessed)
        fputs(
            "* If it passes once over each array that it is given. --counts finds the true bytes.\n",
            out);
}

static json_t *activity_json(const Measured *measured, const Activity *activity) {
    json_t *object = json_pack(
        "{ss sI sf sf sf sf sI sf sf}", "name", activity->name, "count",
        (json_int_t)activity->count, "seconds", activity->seconds, "shortest_seconds",
        activity->shortest, "longest_seconds", activity->longest, "gap_seconds",
        activity->gap_seconds, "bytes", (json_int_t)llround(activity->bytes), "bytes_per_second",
        bandwidth(activity), "peak_percent", percent_of_peak(measured, activity));
    if (activity->kind == SPAN_KERNEL)
        json_object_update_new(
            object,
            json_pack("{so s[iii] si sb}", "symbol", text_json(measured->arena, activity->symbol),
                      "block", activity->block[0], activity->block[1], activity->block[2],
                      "registers", activity->registers, "counted", activity->counted));
    return object;
}

json_t *measured_json(const Measured *measured) {
    json_t *kernels = json_array(), *copies = json_array();
    ARRAY_EACH (each, measured->activities)
        json_array_append_new((*each)->kind == SPAN_KERNEL ? kernels : copies,
                              activity_json(measured, *each));
    return json_pack(
        "{so s{sf sf sf} sf sf sf sI sf so so}", "card", text_json(measured->arena, measured->card),
        "peak_bytes_per_second", "memory", measured->memory_peak, "to_device",
        measured->link_peaks[0], "to_host", measured->link_peaks[1], "seconds", measured->seconds,
        "busy_percent", 100 * ratio(measured->busy_seconds, measured->seconds, 0),
        "kernel_busy_percent", 100 * ratio(measured->kernel_busy_seconds, measured->seconds, 0),
        "gaps", (json_int_t)measured->gaps, "longest_gap_seconds", measured->longest_gap, "kernels",
        kernels, "copies", copies);
}
