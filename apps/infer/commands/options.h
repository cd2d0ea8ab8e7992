// The command line.
#pragma once
#include "accuracy/calibration.h"
#include "accuracy/study.h"

typedef enum { COMMAND_RUN, COMMAND_BENCH, COMMAND_ACCURACY, COMMAND_COUNT } Command;

// A path that was not given is NULL, and a number 0, unless said otherwise.
typedef struct {
    Command command;
    const char *model;
    ARRAY(const char *) inputs, outputs;

    Way way; // WAY_COUNT if not given
    const char *plan, *calibration;
    Method method;
    double percentile;

    unsigned batch;
    Shape shape;
    Preparation preparation;
    bool has_mean, has_deviation, has_crop;

    const char *json, *labels, *plot, *new_plan;
    unsigned top, probe;
    double seconds;
    bool shows_nodes, has_tolerance;
    Tolerance tolerance;
} Options;

// Whether some layer may run in int8. `bench` tries every way if none is given.
static inline bool needs_ranges(const Options *o) {
    return o->way == WAY_COUNT || way_is_int8(o->way);
}

// A bad command line, --help and --version end the process.
Options options_parse(Arena *arena, int argc, char **argv);
__attribute__((noreturn, format(printf, 1, 2))) void misused(const char *format, ...);
