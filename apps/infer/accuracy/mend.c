// Chooses the layers of a mixed plan.
#include "accuracy/study.h"

#include "accuracy/plan.h"
#include <math.h>

// So that a layer of almost no arithmetic is not raised for an error of almost nothing.
static const double COST_OF_ANY_LAYER = 0.01;

// Gains are squares over arithmetic, since that is how errors add.
typedef struct {
    unsigned layer;
    double gain, error_gain; // the second settles ties
} Candidate;

static int by_gain(const void *a, const void *b) {
    const Candidate *x = a, *y = b;
    if (x->gain != y->gain) return x->gain < y->gain ? 1 : -1;
    if (x->error_gain != y->error_gain) return x->error_gain < y->error_gain ? 1 : -1;
    return (int)x->layer - (int)y->layer;
}

// Most of a layer's error may fall on samples whose class is in no doubt. So unless the error
// itself is limited, the risk decides.
static Candidate *rank(Study *s, const Blame *blames, Tolerance tolerance) {
    size_t layers = s->network->layers.count;
    Candidate *order = ARENA_NEW_ARRAY(s->arena, Candidate, layers);
    for (unsigned i = 0; i < layers; i++) {
        double cost = network_share(s->network, blames[i].layer) + COST_OF_ANY_LAYER;
        double error = blames[i].output_error;
        double harm = isfinite(tolerance.error) ? error : blames[i].risk;
        order[i] = (Candidate){i, harm * harm / cost, error * error / cost};
    }
    qsort(order, layers, sizeof *order, by_gain);
    return order;
}

static void raise_first(Choice *choices, const Choice *original, const Candidate *order,
                        size_t layers, size_t count) {
    for (size_t i = 0; i < layers; i++) {
        Way way = original[order[i].layer].way;
        choices[order[i].layer].way = i >= count ? way : way_is_int8(way) ? WAY_FP16 : WAY_FP32;
    }
}

static Agreement raise_until_tolerable(Study *s, const Candidate *order, Tolerance tolerance,
                                       Choice *choices) {
    size_t layers = s->network->layers.count, too_few = 0, enough = layers;
    Choice *original = ARENA_NEW_ARRAY(s->arena, Choice, layers);
    for (size_t i = 0; i < layers; i++) original[i] = choices[i];
    raise_first(choices, original, order, layers, layers);
    Agreement best = study_agreement(s, choices);
    while (is_tolerable(best, tolerance) && enough - too_few > 1) {
        size_t count = (too_few + enough) / 2;
        raise_first(choices, original, order, layers, count);
        Agreement trial = study_agreement(s, choices);
        if (is_tolerable(trial, tolerance))
            enough = count, best = trial;
        else
            too_few = count;
    }
    raise_first(choices, original, order, layers, enough);
    return best;
}

static Agreement raise_down_to_share(Study *s, const Candidate *order, double share,
                                     Choice *choices) {
    for (size_t i = 0; i < s->network->layers.count; i++) {
        Way *way = &choices[order[i].layer].way, before = *way;
        if (way_is_int8(before)) *way = WAY_FP16;
        if (int8_share(s->network, choices) < share) *way = before;
    }
    return study_agreement(s, choices);
}

Agreement study_mend(Study *s, const Blame *blames, Tolerance tolerance, Agreement whole,
                     Choice *choices) {
    const Candidate *order = rank(s, blames, tolerance);
    if (tolerance.int8_share) return raise_down_to_share(s, order, tolerance.int8_share, choices);
    if (is_tolerable(whole, tolerance)) return whole;
    return raise_until_tolerable(s, order, tolerance, choices);
}
