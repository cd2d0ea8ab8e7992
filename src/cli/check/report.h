// The findings of a run, as the JSON report holds them, and the forms that they are written in.
#pragma once
#include "base/arena.h"
#include "check/kinds.h"
#include "cli/launch.h"
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

static inline const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
static inline long number_of(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}
#define EACH_ITEM(item, array)                                                                     \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)           \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

// ---- records.c

// What one run of the program leaves.
typedef struct {
    int status;
    bool is_complete; // no process's checking stopped early
    json_t *findings, *launches;
} CheckedRun;

CheckedRun run_checked(Arena *arena, const Launch *launch);
void run_release(CheckedRun *run);

// ---- findings.c

// KIND_COUNT if there is none of this name.
Kind kind_named(const char *name);
// With source lines for their places, repeats folded, and the gravest first.
json_t *findings_resolve(Arena *arena, json_t *findings);

// ---- suppressions.c

typedef struct {
    const char *kind, *pattern;
} Suppression;
typedef ARRAY(Suppression) Suppressions;

// Appends the text's rules. Returns NULL, or a line's number and what is wrong with it.
const char *suppressions_parse(Arena *arena, const char *text, size_t size,
                               Suppressions *suppressions);
// A file that is missing or wrong ends the process with a message.
void suppressions_read(Arena *arena, const char *path, Suppressions *suppressions);
bool is_suppressed(Arena *arena, const Suppressions *suppressions, const json_t *finding);

// ---- orders.c

// Runs the program again in other orders. Adds any finding to the run in the fixed order.
void compare_orders(Arena *arena, const Launch *launch, CheckedRun *fixed);

// ---- text.c and sarif.c

void print_findings(FILE *out, const json_t *findings, size_t suppressed, bool is_complete);
json_t *sarif_report(Arena *arena, const json_t *findings, bool is_complete);
