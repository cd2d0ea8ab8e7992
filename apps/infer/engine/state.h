// The inside of an Engine.
#pragma once
#include "engine/engine.h"
#include "files/files.h"

typedef enum { TYPE_FLOAT, TYPE_HALF, TYPE_BYTE, TYPE_COUNT } Type;

static inline unsigned type_bytes(Type type) { return 4 >> type; }
static inline Type type_of(Way way) {
    return way == WAY_FP32 ? TYPE_FLOAT : way == WAY_FP16 ? TYPE_HALF : TYPE_BYTE;
}

static inline bool uses_tensor_cores(Way way) { return way == WAY_FP16 || way == WAY_INT8; }

// Where a tensor is.
typedef struct {
    void *copies[TYPE_COUNT]; // NULL for a type that nothing reads
    Quantizer quantizer;
} Home;

// A layer's weights on the device, for one way.
typedef struct {
    void *packed;
    Choice choice; // that they were rounded for
    float *steps;  // for each output: a weight is this times what is stored
    int32_t *sums; // for each output, of the stored bytes
    float *drifts; // for each output, in its steps: what rounding adds on the mean input
} Weights;

// What a node has on the device.
typedef struct {
    float *scale, *shift;
    Quantizer quantizer; // of an int8 layer's input
    Blend *blends;
    Weights weights[WAY_COUNT];
    Choice choice;
    Schedule schedule;
} Step;

struct Engine {
    Arena *arena;
    const Network *network;
    Device device;
    Schedule forced;
    Home *homes; // for each tensor
    Step *steps; // for each node, by its output tensor
    Type between_layers;
    void *memory, *probe_input, *partial_sums;
    unsigned *arrivals;
    size_t memory_bytes, tensor_bytes;
    Graph *graph;
};

static inline Step *step_of(const Engine *engine, const Node *node) {
    return &engine->steps[node->output->index];
}

// ---- memory.c

// The type in which a node that is not a layer reads a tensor.
Type usual_type(const Engine *engine, const Tensor *tensor);
void memory_plan(Engine *engine, bool keeps_all);

// ---- weights.c

// The input channels that a panel of a convolution's outputs reads.
unsigned window_of(const Node *layer);
// Uploads what the node needs. A layer's choice must be set.
void weights_prepare(Engine *engine, const Node *node);

// ---- schedule.c

enum { MAX_SPLIT_TILES = 1024, MAX_PARTIAL_BYTES = 32 << 20 };
Schedule schedule_for(const Engine *engine, const Node *layer, Way way);

// ---- steps.c

// `layer_input` replaces a layer's own input, unless it is NULL.
void step_launch(const Engine *engine, const Node *node, const void *layer_input);
