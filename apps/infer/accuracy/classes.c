#include "accuracy/classes.h"

#include "engine/engine.h"
#include <float.h>
#include <math.h>

// The places of the scores from which one class is picked.
typedef struct {
    size_t first, end, step;
} Line;

static unsigned class_axis(Shape shape) { return shape.rank == 4 ? 1 : shape.rank - 1; }

static size_t count_classes(Shape shape) {
    return shape.rank > 1 ? shape.sizes[class_axis(shape)] : 1;
}

size_t classes_picked(Scores scores) { return scores.count / count_classes(scores.shape); }

static Line line_of(Shape shape, size_t pick) {
    size_t step = shape_span(shape, class_axis(shape) + 1, shape.rank);
    size_t length = count_classes(shape) * step, first = pick / step * length + pick % step;
    return (Line){first, first + length, step};
}

static size_t best_place(const float *values, Line line) {
    size_t best = line.first;
    for (size_t at = line.first; at < line.end; at += line.step)
        if (values[at] > values[best]) best = at;
    return best;
}

size_t classes_shared(Scores expected, const float *values) {
    size_t shared = 0;
    for (size_t pick = 0; pick < classes_picked(expected); pick++) {
        Line line = line_of(expected.shape, pick);
        size_t best = best_place(values, line);
        shared += isfinite(values[best]) && best == best_place(expected.values, line);
    }
    return shared;
}

static float least_gap(const float *values, Line line) {
    size_t best = best_place(values, line);
    float gap = INFINITY;
    for (size_t at = line.first; at < line.end; at += line.step)
        if (at != best) gap = fminf(gap, values[best] - values[at]);
    return gap;
}

Risk risk_begin(Scores expected) {
    Arena scratch = {0};
    size_t picks = classes_picked(expected);
    float *gaps = ARENA_NEW_ARRAY(&scratch, float, picks);
    for (size_t pick = 0; pick < picks; pick++)
        gaps[pick] = least_gap(expected.values, line_of(expected.shape, pick));
    Risk risk = {fmaxf(median_of(gaps, picks), FLT_MIN)};
    arena_free(&scratch);
    return risk;
}

void risk_add(Risk *risk, Scores expected, const float *values) {
    for (size_t pick = 0; pick < classes_picked(expected); pick++) {
        Line line = line_of(expected.shape, pick);
        size_t best = best_place(expected.values, line);
        for (size_t at = line.first; at < line.end; at += line.step) {
            if (at == best) continue;
            double gap = (double)expected.values[best] - expected.values[at];
            double weight = exp(-gap / risk->usual_gap);
            risk->moved += weight * fabs((double)values[best] - values[at] - gap);
            risk->weight += weight;
        }
    }
}

// Gaps are taken to be spread exponentially, so ln 2 / median is their density near 0. Half of the
// moves narrow a gap. fmin makes a NaN into 1.
double risk_share(Risk risk) {
    return risk.weight ? fmin(risk.moved / risk.weight * M_LN2 / risk.usual_gap / 2, 1) : 0;
}
