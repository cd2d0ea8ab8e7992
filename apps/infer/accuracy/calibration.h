// Finds the range that each layer's input has on the user's samples.
#pragma once
#include "engine/engine.h"
#include "files/samples.h"

typedef enum { METHOD_MAX, METHOD_PERCENTILE, METHOD_ENTROPY, METHOD_COUNT } Method;
extern const char *const METHOD_NAMES[METHOD_COUNT];

// Sets all but the way of each layer's choice. It leaves the engine on the reference.
void calibrate(Arena *arena, Engine *engine, const Network *network, Samples *samples,
               Method method, double percentile, Choice *choices);

// Where only `fresh` samples of the batch count: the rows of a tensor that hold them.
Layout fresh_part(const Network *network, const Tensor *tensor, unsigned fresh);

// Both give how many bins of a histogram of magnitudes to keep.
unsigned bins_by_percentile(const unsigned long long *bins, double percentile);
// `levels` is how many values a byte has for them.
unsigned bins_by_entropy(const unsigned long long *bins, unsigned levels);
