// Sites outlive the modules that they come from, so their text is copied.
#include "base/code_place.h"
#include "base/map.h"
#include "check/findings.h"
#include <execinfo.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FRAMES = 32 };

typedef struct {
    const char *kernel, *file, *opcode;
    unsigned line, ptx_line;
    void *const *frames;
    unsigned frame_count;
    _Atomic Site *source;
    bool writes;
} Place;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static Map texts, kernels, stacks;
static ARRAY(Place) places;

static const char *keep_text(const char *text) {
    char *kept = map_get(&texts, text, strlen(text));
    if (!kept) {
        kept = arena_strndup(&arena, text, strlen(text));
        map_put(&arena, &texts, kept, strlen(kept), kept);
    }
    return kept;
}

static Site add_place(Place place) {
    ARRAY_PUSH(&arena, places, place);
    return places.count;
}

static Place place_of(Site site) {
    pthread_mutex_lock(&lock);
    Place place = site && site <= places.count ? places.items[site - 1] : (Place){0};
    pthread_mutex_unlock(&lock);
    return place;
}

static Site keep_kernel(const void *what) {
    const JitKernel *kernel = what;
    const CheckTable *table = kernel->probes;
    const char *text = (const char *)kernel->sites;
    const void *key = (void *)(table->digest | 1);
    Site first = (uintptr_t)map_get_address(&kernels, key);
    if (first) return first;
    const char *name = keep_text(kernel->name);
    _Atomic Site *sources = ARENA_NEW_ARRAY(&arena, _Atomic Site, table->site_count);
    first = add_place((Place){name, .source = sources});
    for (unsigned i = 1; i < table->site_count; i++) {
        AbiSiteRecord record = kernel->sites[table->sites[i].site];
        add_place((Place){name, record.file ? keep_text(text + record.file) : NULL,
                          record.opcode ? keep_text(text + record.opcode) : NULL, record.line,
                          record.ptx_line, .source = sources + i,
                          .writes = table->sites[i].opcode != ABI_LOAD});
    }
    map_put_address(&arena, &kernels, key, (void *)(uintptr_t)first);
    return first;
}

static Site keep_stack(const void *what) {
    Place place = *(const Place *)what;
    size_t bytes = place.frame_count * sizeof *place.frames;
    Site site = (uintptr_t)map_get(&stacks, (const char *)place.frames, bytes);
    if (site) return site;
    place.frames = memcpy(arena_alloc(&arena, bytes, 1), place.frames, bytes);
    site = add_place(place);
    map_put(&arena, &stacks, (const char *)place.frames, bytes, (void *)(uintptr_t)site);
    return site;
}

static Site keep(Site (*keeper)(const void *), const void *what) {
    jmp_buf exhausted;
    volatile Site site = 0;
    pthread_mutex_lock(&lock);
    arena.on_exhaustion = &exhausted;
    if (setjmp(exhausted))
        heap_exhausted();
    else if (!checking_stopped)
        site = keeper(what);
    arena.on_exhaustion = NULL;
    pthread_mutex_unlock(&lock);
    return site;
}

Site sites_of_kernel(const JitKernel *kernel) { return keep(keep_kernel, kernel); }

Site site_of_caller(void) {
    void *frames[MAX_FRAMES];
    return keep(keep_stack,
                &(Place){.frames = frames, .frame_count = backtrace(frames, MAX_FRAMES)});
}

_Atomic Site *site_sources(Site first) { return place_of(first).source; }

Site site_source(Site store) {
    Place place = place_of(store);
    return place.source ? *place.source : 0;
}

bool site_writes(Site site) { return place_of(site).writes; }

bool sites_share_line(Site a, Site b) {
    Place one = place_of(a), other = place_of(b);
    return one.file == other.file && one.line == other.line;
}

ResultUse site_result_use(Site site) {
    Place place = place_of(site);
    for (unsigned i = 0; i < place.frame_count; i++) {
        if (code_place(place.frames[i]).is_ours) continue;
        ResultUse use = result_use(place.frames[i]);
        if (use != RESULT_RETURNED) return use;
    }
    return RESULT_UNKNOWN;
}

// JSON holds only UTF-8, and a path may be any bytes; each goes as the character of that number.
static json_t *path_text(const char *path) {
    char text[2 * PATH_MAX], *end = text;
    for (const uint8_t *c = (const uint8_t *)path; *c && end < text + sizeof text - 2; c++) {
        if (*c >= 0x80) *end++ = (char)(0xC0 | *c >> 6);
        *end++ = (char)(*c >= 0x80 ? 0x80 | (*c & 0x3F) : *c);
    }
    return json_stringn(text, end - text);
}

json_t *site_describe(Site site) {
    Place place = place_of(site);
    if (place.kernel)
        return json_pack("{ss so* si si ss*}", "kernel", place.kernel, "path",
                         place.file ? path_text(place.file) : NULL, "line", place.line, "ptx_line",
                         place.ptx_line, "opcode", place.opcode);
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) *program = 0;
    json_t *frames = json_array();
    for (unsigned i = 0; i < place.frame_count; i++) {
        CodePlace code = code_place(place.frames[i]);
        if (code.module && !code.is_ours)
            json_array_append_new(frames,
                                  json_pack("[oI]", path_text(*code.module ? code.module : program),
                                            (json_int_t)code.offset));
    }
    return json_pack("{so}", "frames", frames);
}
