// Gives the recorded findings their source lines, and folds those that then look alike.
#include "base/demangle.h"
#include "cli/check/report.h"
#include "cli/files.h"
#include "cli/host_lines.h"
#include "profile/report/report.h"
#include <string.h>

Kind kind_named(const char *name) {
    Kind kind = 0;
    while (kind < KIND_COUNT && strcmp(kind_name(kind), name) != 0) kind++;
    return kind;
}

// ---- Places

// Undoes the library's spelling of a path's bytes.
static char *path_bytes(Arena *arena, const json_t *text) {
    char *path = arena_format(arena, "%s", json_is_string(text) ? json_string_value(text) : ""),
         *end = path;
    for (const unsigned char *c = (unsigned char *)path; *c; c += *c < 0x80 ? 1 : 2)
        *end++ = (char)(*c < 0x80 ? *c : *c << 6 | (c[1] & 0x3F));
    *end = 0;
    return path;
}

static HostLine line_of_frames(Arena *arena, const json_t *frames) {
    CodePlace *places = ARENA_NEW_ARRAY(arena, CodePlace, json_array_size(frames));
    EACH_ITEM (frame, frames)
        places[frame_index] = (CodePlace){path_bytes(arena, json_array_get(frame, 0)),
                                          json_integer_value(json_array_get(frame, 1))};
    return host_line(arena, places, json_array_size(frames));
}

static json_t *source_line(Arena *arena, const char *path, long line) {
    static Map sources;
    const char *text = map_get(&sources, path, strlen(path));
    if (!text && (text = source_read(arena, path)))
        map_put(arena, &sources, path, strlen(path), (void *)text);
    for (; text && line > 1; line--) text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
    if (!text || !line) return NULL;
    text += strspn(text, " \t");
    return json_string(text_clean(arena, text, strcspn(text, "\r\n")));
}

static void resolve_place(Arena *arena, json_t *place) {
    HostLine at = {.line = (int)number_of(place, "line")};
    if (json_object_get(place, "frames"))
        at = line_of_frames(arena, json_object_get(place, "frames"));
    if (json_object_get(place, "path")) at.file = path_bytes(arena, json_object_get(place, "path"));
    json_object_del(place, "frames");
    json_object_del(place, "path");
    if (json_object_get(place, "kernel"))
        json_object_set_new(place, "kernel",
                            text_json(arena, demangle(arena, text_of(place, "kernel"))));
    if (at.function) json_object_set_new(place, "function", text_json(arena, at.function));
    json_object_set_new(place, "file", text_json(arena, at.file ?: ""));
    json_object_set_new(place, "line", json_integer(at.file ? at.line : 0));
    if (at.file) json_object_set_new(place, "text", source_line(arena, at.file, at.line));
}

static const char *place_key(Arena *arena, const json_t *place) {
    return arena_format(arena, "%s:%ld %s %s %ld", text_of(place, "file"), number_of(place, "line"),
                        text_of(place, "kernel"), text_of(place, "function"),
                        *text_of(place, "file") ? 0 : number_of(place, "ptx_line"));
}

// Findings are one if they have the same kind and lines; a race's two may come in either order.
static const char *finding_key(Arena *arena, const json_t *finding) {
    const json_t *places = json_object_get(finding, "locations");
    const char *kind = text_of(finding, "kind"),
               *first = place_key(arena, json_array_get(places, 0)),
               *second =
                   has_suffix(kind, "-race") ? place_key(arena, json_array_get(places, 1)) : "";
    bool swap = strcmp(first, second) > 0;
    return arena_format(arena, "%s %s %s %s", kind, swap ? second : first, swap ? first : second,
                        kind_named(kind) == KIND_API_ERROR ? text_of(finding, "message") : "");
}

static void add_field(json_t *to, const json_t *from, const char *key) {
    if (number_of(from, key))
        json_object_set_new(to, key, json_integer(number_of(to, key) + number_of(from, key)));
}

json_t *findings_resolve(Arena *arena, json_t *findings) {
    json_t *folded = json_array(), *by_key = json_object();
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        EACH_ITEM (finding, findings) {
            if (kind_named(text_of(finding, "kind")) != kind || !number_of(finding, "count"))
                continue;
            EACH_ITEM (place, json_object_get(finding, "locations")) {
                resolve_place(arena, place);
                if (!json_object_get(finding, "kernel"))
                    json_object_set(finding, "kernel", json_object_get(place, "kernel"));
            }
            const char *key = finding_key(arena, finding);
            json_t *same = json_object_get(by_key, key);
            if (same) {
                add_field(same, finding, "count");
                add_field(same, finding, "bytes");
            } else {
                json_object_set(by_key, key, finding);
                json_array_append(folded, finding);
            }
        }
    }
    json_decref(by_key);
    return folded;
}
