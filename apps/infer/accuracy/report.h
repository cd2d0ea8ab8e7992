// What `accuracy` found, as text, JSON and a plot.
#pragma once
#include "accuracy/study.h"

typedef struct {
    const Network *network;
    const char *subject; // the precision or plan that was studied
    size_t samples, probed;
    const Choice *choices, *mended;
    Agreement agreement, mended_agreement;
    Tolerance tolerance;
    const Blame *blames;  // in the network's order; NULL if the layers were not probed
    const Blame **ranked; // most output error first
} Report;

static inline bool is_raised(const Report *report, const Node *layer) {
    return report->mended[layer->layer].way != report->choices[layer->layer].way;
}

bool raises_any(const Report *report);

void report_print(const Report *report);
void report_write_json(const Report *report, const char *path);
void report_write_plot(const Report *report, const char *path);
