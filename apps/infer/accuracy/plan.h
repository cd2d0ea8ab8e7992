// A plan: the precision of each layer, as JSON. docs/infer.md describes the format.
#pragma once
#include "engine/engine.h"
#include "files/image.h"

extern const char *const WAY_NAMES[WAY_COUNT];
// As a plan has it: dp4a is int8 too.
const char *precision_name(Way way);

typedef struct {
    const char *path;
    json_t *json;
} Plan;

// Also sets `preparation` to what the plan was calibrated with.
Plan plan_open(const char *path, Preparation *preparation);
// Fills a choice for each layer. Those in int8 get `int8_way`.
void plan_read(Arena *arena, Plan plan, const Network *network, Way int8_way, Choice *choices);
void plan_write(const char *path, const Network *network, const Preparation *preparation,
                const Choice *choices);

// The share of the multiplications that is in int8.
double int8_share(const Network *network, const Choice *choices);
