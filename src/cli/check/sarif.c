// The report in SARIF 2.1.0, which code hosts show beside the lines.
#include "cli/check/report.h"
#include "cli/files.h"
#include <ctype.h>
#include <string.h>

// A code host knows a file by its path from the top of the checkout.
static json_t *file_uri(Arena *arena, const char *path) {
    const char *here = full_path(arena, "");
    if (!has_suffix(here, "/")) here = arena_format(arena, "%s/", here);
    if (has_prefix(path, here)) path += strlen(here);
    char *uri = arena_alloc(arena, 3 * strlen(path) + 1, 1), *end = uri;
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        end += sprintf(end, isalnum(*c) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
    return json_sprintf("%s%s", *path == '/' ? "file://" : "", uri);
}

static json_t *result_of(Arena *arena, const json_t *finding) {
    json_t *first = json_array(), *related = json_array();
    EACH_ITEM (place, json_object_get(finding, "locations")) {
        if (!number_of(place, "line")) continue;
        json_t *location = json_pack(
            "{si s{s{so} s{si}} s{ss}}", "id", (int)place_index, "physicalLocation",
            "artifactLocation", "uri", file_uri(arena, text_of(place, "file")), "region",
            "startLine", (int)number_of(place, "line"), "message", "text", text_of(place, "role"));
        json_array_append_new(json_array_size(first) ? related : first, location);
    }
    const char *kind = text_of(finding, "kind");
    return json_pack(
        "{ss ss s{so} sO so so}", "ruleId", kind, "level",
        kind_named(kind) == KIND_LEAK ? "warning" : "error", "message", "text",
        json_sprintf("%s: %s. %s", kind, text_of(finding, "message"), text_of(finding, "cure")),
        "occurrenceCount", json_object_get(finding, "count"), "locations", first,
        "relatedLocations", related);
}

json_t *sarif_report(Arena *arena, const json_t *findings, bool is_complete) {
    json_t *rules = json_array(), *results = json_array();
#define X(id, name, summary)                                                                       \
    json_array_append_new(                                                                         \
        rules, json_pack("{ss s{ss}}", "id", name, "shortDescription", "text", summary));
    KINDS(X)
#undef X
    EACH_ITEM (finding, findings) json_array_append_new(results, result_of(arena, finding));
    return json_pack("{ss ss s[{s{s{ss ss so}} s[{sb}] so}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                     "tool", "driver", "name", "heddle check", "version", HEDDLE_VERSION, "rules",
                     rules, "invocations", "executionSuccessful", is_complete, "results", results);
}
