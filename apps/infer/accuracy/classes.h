// An output read as scores of classes. An image has its classes at each pixel.
#pragma once
#include "model/shape.h"

// `count` values of an output of this shape, from whole samples.
typedef struct {
    Shape shape;
    const float *values;
    size_t count;
} Scores;

// How many times a best class is picked.
size_t classes_picked(Scores scores);
// How many of those picks `values` shares. It is arranged like `expected`.
size_t classes_shared(Scores expected, const float *values);

// Estimates how often an error changes the best class. Counting the changes would take thousands of
// samples. This measures how far the error moves the gaps between classes that are close.
typedef struct {
    double usual_gap;     // the median, between the two best classes
    double moved, weight; // sums
} Risk;

Risk risk_begin(Scores expected);
void risk_add(Risk *risk, Scores expected, const float *values);
// From 0 to 1.
double risk_share(Risk risk);
