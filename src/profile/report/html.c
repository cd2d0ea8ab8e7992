// The HTML report: the files in page/, and the JSON report with what only the page needs.
#include "base/bits.h"
#include "profile/report/report.h"
#include <string.h>

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" PAGE_FOLDER "/" file "\"\n.byte 0\n"  \
            ".popsection");                                                                        \
    extern const char symbol[] __attribute__((visibility("hidden")))
EMBED(page_style, "style.css");
EMBED(page_charts, "charts.js");
EMBED(page_script, "report.js");

enum { CONTEXT_LINES = 3, LONGEST_LINE = 400, WARP = 32 };

// The lines of each source, split once.
typedef ARRAY(const char *) Lines;

static const Lines *lines_of(Arena *arena, Map *split, const Source *source) {
    Lines *lines = map_get_address(split, source);
    if (lines) return lines;
    map_put_address(arena, split, source, lines = ARENA_NEW(arena, Lines));
    for (const char *at = source->text; at && *at; at += strcspn(at, "\n"), at += *at != 0)
        ARRAY_PUSH(arena, *lines, at);
    return lines;
}

// By file and then by number: the kernel's lines, and a few around each.
static json_t *listing_json(Arena *arena, Map *split, const Kernel *kernel) {
    json_t *files = json_object();
    ARRAY_EACH (line, kernel->lines) {
        const Lines *lines = lines_of(arena, split, line->source);
        if (!json_object_get(files, line->source->name))
            json_object_set_new(files, line->source->name, json_object());
        size_t middle = line->record.line, last = MIN(middle + CONTEXT_LINES, lines->count);
        for (size_t at = MAX(middle, CONTEXT_LINES + 1) - CONTEXT_LINES; at <= last; at++) {
            const char *text = lines->items[at - 1];
            json_object_set_new(
                json_object_get(files, line->source->name), arena_format(arena, "%zu", at),
                json_string(text_clean(arena, text, MIN(strcspn(text, "\r\n"), LONGEST_LINE))));
        }
    }
    return files;
}

static void add_point(json_t *curve, size_t x, const GpuArchitecture *gpu, GpuBlock block) {
    json_array_append_new(curve,
                          json_pack("[I f]", (json_int_t)x, 100 * gpu_occupancy_share(gpu, block)));
}

static json_t *curves_json(const GpuArchitecture *gpu, GpuBlock given) {
    enum { SHARED_STEPS = 64 };
    json_t *threads = json_array(), *registers = json_array(), *shared = json_array();
    for (unsigned n = WARP; n <= gpu->threads_per_block; n += WARP)
        add_point(threads, n, gpu, (GpuBlock){n, given.registers, given.shared});
    for (unsigned n = 1; n <= gpu->registers_per_thread; n += 4)
        add_point(registers, n, gpu, (GpuBlock){given.threads, n, given.shared});
    for (size_t n = 0; n <= gpu->shared_per_block_opt_in;
         n += gpu->shared_per_block_opt_in / SHARED_STEPS)
        add_point(shared, n, gpu, (GpuBlock){given.threads, given.registers, n});
    return json_pack("{so so so}", "threads", threads, "registers", registers, "shared", shared);
}

// A span is [kind, track, start, duration, index of its name], in microseconds.
static json_t *timeline_json(const Profile *profile) {
    json_t *spans = json_array(), *names = json_array();
    Map indices = {0};
    ARRAY_EACH (each, profile->spans) {
        uintptr_t number = (uintptr_t)map_get(&indices, each->name, strlen(each->name));
        if (!number) {
            json_array_append_new(names, text_json(profile->arena, each->name));
            number = json_array_size(names);
            map_put(profile->arena, &indices, each->name, strlen(each->name), (void *)number);
        }
        const Span *span = &each->span;
        json_array_append_new(spans,
                              json_pack("[ii ff i]", span->kind, span->track, span->start * 1e6,
                                        (span->end - span->start) * 1e6, (int)number - 1));
    }
    return json_pack("{so so sI}", "spans", spans, "names", names, "left_out",
                     (json_int_t)profile->totals.spans_left_out);
}

// With no "<" in it, no text can end the script element that holds the data.
static int write_inert(const char *text, size_t size, void *out) {
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(text[i], out);
    return 0;
}

void profile_write_html(const Profile *profile, FILE *out) {
    json_t *report = profile_json(profile), *kernels = json_object_get(report, "kernels");
    Map split = {0};
    for (size_t i = 0; i < profile->kernels.count; i++) {
        const Kernel *kernel = profile->kernels.items[i];
        json_object_update_new(
            json_array_get(kernels, i),
            json_pack("{so so}", "listing", listing_json(profile->arena, &split, kernel), "curves",
                      curves_json(profile->gpu->architecture, kernel_block(kernel))));
    }
    json_object_set_new(report, "timeline", timeline_json(profile));
    fprintf(out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width\">\n"
            "<title>Heddle profile</title>\n<link rel=\"icon\" href=\"data:,\">\n"
            "<style>\n%s</style>\n<body>\n<noscript>This report needs JavaScript.</noscript>\n"
            "<script id=\"data\" type=\"application/json\">",
            page_style);
    json_dump_callback(report, write_inert, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fprintf(out, "</script>\n<script>\n%s%s</script>\n</html>\n", page_charts, page_script);
    json_decref(report);
}
