// `heddle-infer bench`
#include "commands/session.h"

#include "accuracy/plan.h"

// Zeros would run faster than real data.
static float *random_input(Session *s) {
    size_t count = shape_count(s->network->input.shape);
    float *input = ARENA_NEW_ARRAY(s->arena, float, count);
    unsigned short seed[] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) input[i] = erand48(seed) * 4 - 2;
    return input;
}

static void calibrate_on(Session *s, float *input) {
    Samples one = {s->arena, s->inputs.shape};
    ARRAY_PUSH(s->arena, one.list, (Sample){.cached = input});
    calibrate(s->arena, s->engine, s->network, &one, METHOD_MAX, 0, s->choices);
}

static json_t *time_kernels(Session *s) {
    json_t *list = json_array();
    ARRAY_EACH (place, s->network->nodes) {
        const Node *node = *place;
        double milliseconds = engine_time_node(s->engine, node);
        if (s->prints) printf("  %18.4f  %s (%s)\n", milliseconds, node->name, node->operations);
        json_array_append_new(list, json_pack("{s:s, s:s, s:f}", "name", node->name, "operators",
                                              node->operations, "milliseconds", milliseconds));
    }
    return list;
}

static json_t *time_choices(Session *s, const char *name, const float *input, double multiplies) {
    engine_use(s->engine, s->choices);
    engine_run(s->engine, input);
    double milliseconds = engine_time(s->engine, s->options->seconds);
    double rate = s->network->batch / milliseconds * 1000;
    size_t bytes = engine_tensor_bytes(s->engine);
    if (s->prints)
        printf("%-9s  %9.4f  %10.1f  %9.1f  %10.1f\n", name, milliseconds, rate,
               2 * multiplies / milliseconds / 1e6, bytes / 1e6);
    fflush(stdout);
    return json_pack("{s:s, s:f, s:f, s:I, s:o*}", "precision", name, "milliseconds", milliseconds,
                     "samples_per_second", rate, "tensor_bytes", (json_int_t)bytes, "kernels",
                     s->options->shows_nodes ? time_kernels(s) : NULL);
}

int command_bench(Session *s) {
    const Options *o = s->options;
    const Network *network = s->network;
    const char *device = engine_device(s->engine)->name;
    float *input = random_input(s);
    if (!o->plan && !o->calibration && needs_ranges(o)) calibrate_on(s, input);
    double multiplies = 0;
    ARRAY_EACH (layer, network->layers) multiplies += (*layer)->multiplies;
    if (s->prints)
        printf("%s: input %s, %zu kernels\n\n"
               "precision   ms/batch   samples/s      GOP/s  tensors, MB\n",
               device, shape_text(s->arena, network->input.shape), network->nodes.count);

    json_t *results = json_array();
    if (o->plan) json_array_append_new(results, time_choices(s, "plan", input, multiplies));
    for (Way way = 0; way < WAY_COUNT && !o->plan; way++) {
        if (o->way != WAY_COUNT && way != o->way) continue;
        for (size_t i = 0; i < network->layers.count; i++) s->choices[i].way = way;
        json_array_append_new(results, time_choices(s, WAY_NAMES[way], input, multiplies));
    }
    if (o->json)
        file_write_json(o->json, json_pack("{s:i, s:s, s:i, s:O}", "format", 1, "device", device,
                                           "batch", network->batch, "results", results));
    json_decref(results);
    return EXIT_SUCCESS;
}
