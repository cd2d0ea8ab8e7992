// Runs a Network on the device.
//
// A layer in int8 rounds its input to bytes with a step for each input channel, and its weights
// with one for each output channel. Everything between layers stays in fp16, or in fp32 if any
// layer is. A kernel writes its output in each type that some reader wants, so no kernel exists
// only to convert.
#pragma once
#include "model/network.h"

typedef struct {
    Way way;
    float low, high; // what the bytes of an int8 layer's input cover; low <= 0 <= high
    // For each channel of that input, or both NULL. They must not change while the engine lives.
    const float *shares; // of the range, that its bytes cover; above 0
    const float *means;  // at which the errors of rounding the weights are made to cancel
} Choice;

static inline bool way_is_int8(Way way) { return way == WAY_DP4A || way == WAY_INT8; }

static inline float choice_share(Choice choice, unsigned channel) {
    return choice.shares ? choice.shares[channel] : 1;
}

typedef struct Engine Engine;

Engine *engine_create(Arena *arena, const Network *network);
const Device *engine_device(const Engine *engine);

// Plans memory and captures the graph, for a choice for each layer.
void engine_use(Engine *engine, const Choice *choices);
// The same for fp32, with every tensor kept so that engine_floats and engine_probe work.
void engine_use_reference(Engine *engine);
// For tests: from the next engine_use on, layers that can be run this way are. One of no splits
// ends that.
void engine_force(Engine *engine, Schedule schedule);

void engine_run(Engine *engine, const float *input);
// An output's values, in ONNX's order.
void engine_read(Engine *engine, const Port *output, float *values);
size_t engine_tensor_bytes(const Engine *engine);

// Milliseconds for one replay of the graph, or for one of its nodes: a median.
double engine_time(Engine *engine, double seconds);
double engine_time_node(Engine *engine, const Node *node);

// After a run of the reference: the tensor's address on the device.
const float *engine_floats(const Engine *engine, const Tensor *tensor);
// After a run of the reference: runs one layer as chosen and all that follows in fp32. That spoils
// the later tensors, so probe layers from the last to the first.
void engine_probe(Engine *engine, const Node *layer, Choice choice);

// Sorts the values.
float median_of(float *values, size_t count);

// The device's functions, ending the process where they fail.
void device_check(const char *failure);
void *device_new(size_t bytes);
void *device_clone(const void *host, size_t bytes);
