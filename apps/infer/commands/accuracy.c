// `heddle-infer accuracy`
#include "commands/session.h"

#include "accuracy/plan.h"
#include "accuracy/report.h"
#include "base/bits.h"
#include <string.h>

static int worst_first(const void *a, const void *b) {
    const Blame *x = *(const Blame *const *)a, *y = *(const Blame *const *)b;
    if (x->output_error != y->output_error) return x->output_error < y->output_error ? 1 : -1;
    if (x->own_error != y->own_error) return x->own_error < y->own_error ? 1 : -1;
    return (x > y) - (x < y);
}

static void study_further(Session *s, Study *study, Report *r) {
    size_t layers = s->network->layers.count;
    r->blames = study_layers(study, s->choices, r->probed);
    r->ranked = ARENA_NEW_ARRAY(s->arena, const Blame *, layers);
    for (size_t i = 0; i < layers; i++) r->ranked[i] = &r->blames[i];
    qsort(r->ranked, layers, sizeof *r->ranked, worst_first);
    Choice *mended = ARENA_NEW_ARRAY(s->arena, Choice, layers);
    r->mended = memcpy(mended, s->choices, layers * sizeof *mended);
    r->mended_agreement = study_mend(study, r->blames, r->tolerance, r->agreement, mended);
}

int command_accuracy(Session *s) {
    const Options *o = s->options;
    if (!s->network->layers.count) fail("%s has no layer with weights to study", o->model);
    double share = int8_share(s->network, s->choices);
    if (share < o->tolerance.int8_share)
        fail("only %g%% of the arithmetic is in int8 to begin with, so --int8-share cannot be %g",
             100 * share, 100 * o->tolerance.int8_share);
    Study study = study_begin(s->arena, s->engine, s->network, &s->inputs);
    Report r = {.network = s->network,
                .subject = o->plan ? printable(s->arena, o->plan) : WAY_NAMES[o->way],
                .samples = s->inputs.list.count,
                .probed = MIN(o->probe, s->inputs.list.count),
                .choices = s->choices,
                .mended = s->choices,
                .agreement = study_agreement(&study, s->choices),
                .tolerance = o->tolerance};
    r.mended_agreement = r.agreement;
    if (r.probed) study_further(s, &study, &r);

    if (s->prints) report_print(&r);
    if (o->json) report_write_json(&r, o->json);
    if (o->plot) report_write_plot(&r, o->plot);
    fflush(stdout);
    if (!is_tolerable(r.mended_agreement, r.tolerance) && (o->has_tolerance || o->new_plan))
        fail("the tolerance is not met%s", o->new_plan ? ", so no plan is written" : "");
    if (o->new_plan) plan_write(o->new_plan, s->network, &s->inputs.preparation, r.mended);
    return EXIT_SUCCESS;
}
