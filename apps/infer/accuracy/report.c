#include "accuracy/report.h"

#include "accuracy/plan.h"
#include "base/bits.h"
#include <math.h>
#include <string.h>

bool raises_any(const Report *r) {
    ARRAY_EACH (layer, r->network->layers)
        if (is_raised(r, *layer)) return true;
    return false;
}

static void print_agreement(const Report *r, Agreement a, const Choice *choices) {
    printf("  top-1 agreement     %.2f%% (%zu of %zu)\n", agreement_percent(a), a.same, a.all);
    printf("  output error        %.3g%%, and at most %.3g in one value\n", 100 * a.error,
           a.largest);
    printf("  arithmetic in int8  %.1f%%\n", 100 * int8_share(r->network, choices));
}

static void print_layers(const Report *r) {
    int width = strlen("layer");
    ARRAY_EACH (layer, r->network->layers) width = MAX(width, (int)strlen((*layer)->name));
    printf("\nEach layer alone, with the rest in fp32, on %zu sample%s; the worst first:\n",
           r->probed, r->probed == 1 ? "" : "s");
    printf("  %-*s  precision  output error  top-1 risk  own error   clipped  arithmetic\n", width,
           "layer");
    for (size_t i = 0; i < r->network->layers.count; i++) {
        const Blame *b = r->ranked[i];
        printf("  %-*s  %-9s  %11.3f%%  %9.2f%%  %8.3f%%  %7.4f%%  %9.1f%%\n", width,
               b->layer->name, precision_name(r->choices[b->layer->layer].way),
               100 * b->output_error, 100 * b->risk, 100 * b->own_error, 100 * b->clipped,
               100 * network_share(r->network, b->layer));
    }
}

static void print_goal(Tolerance t) {
    const char *before = "\nFor";
    if (t.agreement > 0) printf("%s an agreement of %g%%", before, t.agreement), before = " and";
    if (isfinite(t.error))
        printf("%s an output error of %g%%", before, 100 * t.error), before = " and";
    if (t.int8_share)
        printf("%s %g%% of the arithmetic in int8", before, 100 * t.int8_share), before = " and";
    if (before[0] == '\n') printf("%s finite outputs", before);
}

static void print_advice(const Report *r) {
    print_goal(r->tolerance);
    bool is_met = is_tolerable(r->mended_agreement, r->tolerance);
    if (is_met && !raises_any(r)) {
        puts(r->tolerance.int8_share ? ", no layer can change." : ", no layer needs to change.");
        return;
    }
    if (!is_met) {
        puts(r->tolerance.int8_share ? ", it is not enough to raise the layers that may be."
                                     : ", it is not enough to raise every layer by one precision.");
    } else {
        puts(", keep:");
        for (size_t i = 0; i < r->network->layers.count; i++) {
            const Node *layer = r->ranked[i]->layer;
            if (is_raised(r, layer))
                printf("  %s in %s\n", layer->name, precision_name(r->mended[layer->layer].way));
        }
    }
    puts("That gives:");
    print_agreement(r, r->mended_agreement, r->mended);
}

void report_print(const Report *r) {
    printf("%s against fp32, on %zu sample%s:\n", r->subject, r->samples,
           r->samples == 1 ? "" : "s");
    print_agreement(r, r->agreement, r->choices);
    if (!r->blames) return;
    print_layers(r);
    print_advice(r);
}

// JSON has no infinity.
static json_t *number(double x) { return isfinite(x) ? json_real(x) : json_null(); }

static json_t *agreement_json(const Report *r, Agreement a, const Choice *choices) {
    return json_pack("{s:f, s:o, s:o, s:f}", "agreement_percent", agreement_percent(a),
                     "error_percent", number(100 * a.error), "largest_difference",
                     number(a.largest), "int8_percent", 100 * int8_share(r->network, choices));
}

void report_write_json(const Report *r, const char *path) {
    json_t *layers = json_array();
    for (size_t i = 0; r->blames && i < r->network->layers.count; i++) {
        const Blame *b = r->ranked[i];
        json_array_append_new(
            layers, json_pack("{s:s, s:s, s:s, s:o, s:f, s:o, s:f, s:f}", "name", b->layer->name,
                              "precision", precision_name(r->choices[b->layer->layer].way),
                              "advised", precision_name(r->mended[b->layer->layer].way),
                              "output_error_percent", number(100 * b->output_error), "risk_percent",
                              100 * b->risk, "own_error_percent", number(100 * b->own_error),
                              "clipped_percent", 100 * b->clipped, "arithmetic_percent",
                              100 * network_share(r->network, b->layer)));
    }
    file_write_json(path,
                    json_pack("{s:i, s:I, s:o, s:o, s:b, s:o}", "format", 1, "samples",
                              (json_int_t)r->samples, "studied",
                              agreement_json(r, r->agreement, r->choices), "advised",
                              agreement_json(r, r->mended_agreement, r->mended), "tolerance_met",
                              is_tolerable(r->mended_agreement, r->tolerance), "layers", layers));
}
