// Compares choices of precision with fp32, on the user's samples.
#pragma once
#include "engine/engine.h"
#include "files/samples.h"

// An error here is relative: the norm of the difference from fp32, over the norm in fp32. It is
// infinite where a value is.
typedef struct {
    double error;     // of the output that has most
    double largest;   // difference
    size_t same, all; // top classes of the first output
} Agreement;

// With one layer as chosen, and all the others in fp32.
typedef struct {
    const Node *layer;
    double own_error, output_error;
    double risk;    // of a change in the best class; see classes.h
    double clipped; // the share of its input that lies outside the range
} Blame;

typedef struct {
    double error;      // the most
    double agreement;  // the least, in percent
    double int8_share; // of the arithmetic, to keep; 0 for no such limit
} Tolerance;

typedef struct {
    Arena *arena;
    Engine *engine;
    const Network *network;
    Samples *samples;
    float *input, *output; // of one batch
    float **expected;      // for each output, on all the samples
} Study;

// Runs the samples in fp32.
Study study_begin(Arena *arena, Engine *engine, const Network *network, Samples *samples);
Agreement study_agreement(Study *study, const Choice *choices);
// A Blame for each layer in order, from the first `count` samples.
Blame *study_layers(Study *study, const Choice *choices, size_t count);

double agreement_percent(Agreement agreement);
bool is_tolerable(Agreement agreement, Tolerance tolerance);
// Raises layers by one precision, those that do most harm for their arithmetic first, and returns
// the agreement of the result. It stops when the tolerance is met, or all are raised. With an int8
// share to keep, it raises instead all the int8 layers that this allows. `whole` is the agreement
// of the choices as they stand.
Agreement study_mend(Study *study, const Blame *blames, Tolerance tolerance, Agreement whole,
                     Choice *choices);
