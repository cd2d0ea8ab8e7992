#include "engine/state.h"

#include "base/bits.h"

enum { TIMINGS = 9 };

void device_check(const char *failure) {
    if (failure) fail("the device failed: %s", failure);
}

void *device_new(size_t bytes) {
    void *memory;
    const char *failure = device_allocate(&memory, bytes);
    if (failure)
        fail("cannot get %.0f MB on the device: %s; try a smaller --batch", bytes / 1e6, failure);
    return memory;
}

void *device_clone(const void *host, size_t bytes) {
    void *memory = device_new(bytes);
    device_check(device_copy(memory, host, bytes));
    return memory;
}

// The input and the constants keep their places for good.
static void house(Engine *engine, const Tensor *tensor) {
    void **floats = &engine->homes[tensor->index].copies[TYPE_FLOAT];
    size_t bytes = layout_places(tensor->layout) * sizeof(float);
    if (!tensor->producer && !*floats)
        *floats = tensor->constant ? device_clone(tensor->constant, bytes) : device_new(bytes);
}

Engine *engine_create(Arena *arena, const Network *network) {
    Engine *engine = ARENA_NEW(arena, Engine);
    *engine = (Engine){arena, network, .homes = ARENA_NEW_ARRAY(arena, Home, network->tensor_count),
                       .steps = ARENA_NEW_ARRAY(arena, Step, network->tensor_count)};
    device_check(device_open(&engine->device));
    house(engine, network->input.tensor);
    ARRAY_EACH (port, network->outputs) house(engine, port->tensor);
    ARRAY_EACH (node, network->nodes)
        for (unsigned i = 0; i < MAX_PARTS && (*node)->inputs[i]; i++)
            house(engine, (*node)->inputs[i]);
    return engine;
}

const Device *engine_device(const Engine *engine) { return &engine->device; }
size_t engine_tensor_bytes(const Engine *engine) { return engine->tensor_bytes; }
void engine_force(Engine *engine, Schedule schedule) { engine->forced = schedule; }

static void choose(Engine *engine, const Node *layer, Choice choice) {
    Step *step = step_of(engine, layer);
    step->choice = choice;
    step->schedule = schedule_for(engine, layer, choice.way);
    if (step->schedule.splits > 1 && !engine->partial_sums) {
        engine->partial_sums = device_new(MAX_PARTIAL_BYTES);
        engine->arrivals = device_new(MAX_SPLIT_TILES * sizeof *engine->arrivals);
    }
    weights_prepare(engine, layer);
}

// With no choices, this is the reference.
void engine_use(Engine *engine, const Choice *choices) {
    const Network *network = engine->network;
    engine->between_layers = network->layers.count ? TYPE_HALF : TYPE_FLOAT;
    ARRAY_EACH (place, network->nodes) {
        const Node *node = *place;
        if (!is_layer(node)) {
            weights_prepare(engine, node);
            continue;
        }
        Choice choice = choices ? choices[node->layer] : (Choice){WAY_FP32};
        choose(engine, node, choice);
        if (choice.way == WAY_FP32) engine->between_layers = TYPE_FLOAT;
        if (way_is_int8(choice.way))
            engine->homes[node->inputs[0]->index].quantizer = step_of(engine, node)->quantizer;
    }
    memory_plan(engine, !choices);
    if (engine->graph) device_check(graph_free(engine->graph));
    device_check(graph_begin());
    ARRAY_EACH (node, network->nodes) step_launch(engine, *node, NULL);
    device_check(graph_end(&engine->graph));
}

void engine_use_reference(Engine *engine) { engine_use(engine, NULL); }

const float *engine_floats(const Engine *engine, const Tensor *tensor) {
    return engine->homes[tensor->index].copies[TYPE_FLOAT];
}

static float replay(Graph *graph, unsigned times) {
    float milliseconds = 0;
    device_check(graph_launch(graph, times, &milliseconds));
    return milliseconds / times;
}

void engine_run(Engine *engine, const float *input) {
    const Tensor *tensor = engine->network->input.tensor;
    device_check(device_copy(engine->homes[tensor->index].copies[TYPE_FLOAT], input,
                             layout_places(tensor->layout) * sizeof *input));
    replay(engine->graph, 1);
}

void engine_read(Engine *engine, const Port *output, float *values) {
    Arena scratch = {0};
    Layout layout = output->tensor->layout;
    float *stored = ARENA_NEW_ARRAY(&scratch, float, layout_places(layout));
    device_check(device_copy(stored, engine_floats(engine, output->tensor),
                             layout_places(layout) * sizeof *stored));
    for (size_t outer = 0; outer < layout.outer; outer++)
        for (size_t channel = 0; channel < layout.channels; channel++)
            for (size_t inner = 0; inner < layout.inner; inner++)
                *values++ = stored[(outer * layout.inner + inner) * layout.pitch + channel];
    arena_free(&scratch);
}

void engine_probe(Engine *engine, const Node *layer, Choice choice) {
    const Network *network = engine->network;
    if (!engine->probe_input) {
        size_t places = 0;
        ARRAY_EACH (each, network->layers)
            places = MAX(places, layout_places((*each)->inputs[0]->layout));
        engine->probe_input = device_new(places * type_bytes(TYPE_HALF));
    }
    const Tensor *input = layer->inputs[0];
    Type type = type_of(choice.way);
    choose(engine, layer, choice);
    device_check(launch_combination(&(Combination){
        COMBINE_COPY, .a = {{engine_floats(engine, input), false, input->layout}, .repeat = 1},
        .sink = {input->layout, .halves = type == TYPE_HALF ? engine->probe_input : NULL,
                 .bytes = type == TYPE_BYTE ? engine->probe_input : NULL,
                 .quantizer = step_of(engine, layer)->quantizer}}));
    step_launch(engine, layer, type == TYPE_FLOAT ? NULL : engine->probe_input);
    choose(engine, layer, (Choice){WAY_FP32});
    bool follows = false;
    ARRAY_EACH (node, network->nodes) {
        if (follows) step_launch(engine, *node, NULL);
        follows |= *node == layer;
    }
}

static int ascending(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

float median_of(float *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static double time_graph(Graph *graph, double seconds) {
    replay(graph, 1); // kernels are loaded or compiled here
    float times[TIMINGS], once = MAX(replay(graph, 1), 1e-3f);
    unsigned repeats = MAX(seconds * 1000 / TIMINGS / once, 1);
    for (unsigned i = 0; i < TIMINGS; i++) times[i] = replay(graph, repeats);
    return median_of(times, TIMINGS);
}

double engine_time(Engine *engine, double seconds) { return time_graph(engine->graph, seconds); }

double engine_time_node(Engine *engine, const Node *node) {
    // On a card, one small kernel costs less than the launch of its graph.
    unsigned copies = engine->device.is_cpu ? 1 : 8;
    Graph *graph;
    device_check(graph_begin());
    for (unsigned i = 0; i < copies; i++) step_launch(engine, node, NULL);
    device_check(graph_end(&graph));
    double milliseconds = time_graph(graph, 0) / copies;
    device_check(graph_free(graph));
    return milliseconds;
}
