// The timeline in the Trace Event format. The host and the card are its processes, and streams its
// threads.
#include "profile/report/report.h"
#include <math.h>

static void write_event(json_t *event, FILE *out) {
    fputs(",\n", out);
    json_dumpf(event, out, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(event);
}

static void write_name(const char *what, unsigned pid, unsigned tid, const char *name, FILE *out) {
    write_event(json_pack("{ss ss si si s{ss}}", "ph", "M", "name", what, "pid", pid, "tid", tid,
                          "args", "name", name),
                out);
}

typedef ARRAY(const Span *) Spans;

// A viewer drops a slice that crosses another on its track. Ranges come in the order that they end.
static bool nests(Arena *arena, Spans *outermost, const Span *span) {
    size_t before = outermost->count;
    while (before && outermost->items[before - 1]->start >= span->start) before--;
    if (before && outermost->items[before - 1]->end > span->start) return false;
    outermost->count = before;
    ARRAY_PUSH(arena, *outermost, span);
    return true;
}

void profile_write_trace(const Profile *profile, FILE *out) {
    enum { HOST = 1, CARD, LONGEST_NAME = 120 };
    Arena *arena = profile->arena;
    fprintf(out,
            "{\"otherData\":{\"format\":%d,\"events_left_out\":%lu},\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"host\"}}",
            FORMAT_VERSION, profile->totals.spans_left_out, HOST);
    write_name("process_name", CARD, 0,
               profile->measured_card ?: arena_format(arena, "%s (estimated)", profile->gpu->name),
               out);
    Map named = {0};
    ARRAY_EACH (each, profile->spans) {
        const Span *span = &each->span;
        unsigned pid = span->kind >= SPAN_WAIT ? HOST : CARD;
        // Thread ids are unique across processes, as viewers expect.
        unsigned tid = 4 * span->track + (span->kind == SPAN_RANGE ? 3 : pid);
        Spans *outermost = map_get_address(&named, (void *)(uintptr_t)tid);
        if (!outermost) {
            outermost = ARENA_NEW(arena, Spans);
            map_put_address(arena, &named, (void *)(uintptr_t)tid, outermost);
            const char *track = pid == CARD ? "stream" : span->kind == SPAN_WAIT ? "waits" : "NVTX";
            write_name("thread_name", pid, tid, arena_format(arena, "%s %u", track, span->track),
                       out);
        }
        // Rounded first, so that neighbours do not come to overlap.
        double start = round(span->start * 1e9) / 1e3, end = round(span->end * 1e9) / 1e3;
        json_t *name = text_json(arena, arena_format(arena, "%.*s", LONGEST_NAME, each->name));
        json_t *event = json_pack("{ss so si si sf}", "ph", "X", "name", name, "pid", pid, "tid",
                                  tid, "ts", start);
        if (span->kind == SPAN_RANGE && !nests(arena, outermost, span)) {
            json_object_update_new(event, json_pack("{ss ss so}", "ph", "b", "cat", "NVTX", "id",
                                                    json_integer(each - profile->spans.items)));
            write_event(json_incref(event), out);
            json_object_update_new(event, json_pack("{ss sf}", "ph", "e", "ts", end));
        } else {
            json_object_set_new(event, "dur", json_real(round((end - start) * 1e3) / 1e3));
        }
        if (span->kind != SPAN_KERNEL && pid == CARD)
            json_object_set_new(
                event, "args", json_pack("{so}", "bytes", json_integer((json_int_t)span->subject)));
        write_event(event, out);
    }
    fputs("]}\n", out);
}
