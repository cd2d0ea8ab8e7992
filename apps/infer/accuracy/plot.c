// The report as SVG: a row for each layer in the network's order, and a column of bars for each
// measure.
#include "accuracy/report.h"

#include "accuracy/plan.h"
#include "base/bits.h"
#include <math.h>
#include <string.h>

enum { MARGIN = 16, TOP = 96, ROW = 18, BAR = 150, COLUMN = BAR + 70, LETTER = 7, MEASURES = 5 };

static const char *const TITLES[MEASURES] = {"error at the outputs", "top-1 risk",
                                             "error of its own", "inputs clipped", "arithmetic"};
static const char RAISED[] = "#d55e00", KEPT[] = "#0072b2";

static double measure(const Report *r, const Blame *b, int which) {
    double all[] = {b->output_error, b->risk, b->own_error, b->clipped,
                    network_share(r->network, b->layer)};
    return all[which];
}

static void write_escaped(FILE *file, const char *text) {
    for (; *text; text++)
        if (strchr("<>&", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
}

static void write_column(FILE *file, const Report *r, int which, int left) {
    double largest = 1e-12;
    for (size_t i = 0; i < r->network->layers.count; i++) {
        double x = measure(r, &r->blames[i], which);
        if (isfinite(x)) largest = MAX(largest, x);
    }
    fprintf(file, "<text x='%d' y='%d' font-weight='bold'>%s</text>\n", left, TOP - 8,
            TITLES[which]);
    for (size_t i = 0; i < r->network->layers.count; i++) {
        double x = measure(r, &r->blames[i], which), length = BAR * MIN(x / largest, 1);
        int top = TOP + (int)i * ROW;
        fprintf(file, "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>", left, top + 2,
                MAX(length, 0.5), ROW - 4, is_raised(r, r->blames[i].layer) ? RAISED : KEPT);
        fprintf(file, "<text x='%.1f' y='%d' fill='#555'>%.*f%%</text>\n", left + length + 4,
                top + ROW - 5,
                largest < 0.01  ? 3
                : largest < 0.1 ? 2
                                : 1,
                100 * x);
    }
}

static void write_heading(FILE *file, const Report *r) {
    fprintf(file, "<text x='%d' y='28' font-size='16' font-weight='bold'>", MARGIN);
    write_escaped(file, r->subject);
    fprintf(file, " against fp32: top-1 agreement %.2f%%, output error %.3g%%</text>\n",
            agreement_percent(r->agreement), 100 * r->agreement.error);
    fprintf(file, "<text x='%d' y='50'>Each layer alone, with the rest in fp32.", MARGIN);
    if (raises_any(r))
        fprintf(
            file,
            " Raising <tspan fill='%s' font-weight='bold'>these layers</tspan> gives %.2f%% and "
            "%.3g%%, with %.0f%% of the arithmetic in int8.",
            RAISED, agreement_percent(r->mended_agreement), 100 * r->mended_agreement.error,
            100 * int8_share(r->network, r->mended));
    fputs("</text>\n", file);
}

void report_write_plot(const Report *r, const char *path) {
    int left = 0, count = r->network->layers.count;
    ARRAY_EACH (layer, r->network->layers) left = MAX(left, (int)strlen((*layer)->name) * LETTER);
    left += 2 * MARGIN;
    int width = left + MEASURES * COLUMN, height = TOP + count * ROW + MARGIN;
    FILE *file = file_create(path);
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12'>\n<rect width='100%%' height='100%%' "
            "fill='white'/>\n",
            width, height, width, height);
    write_heading(file, r);
    for (int i = 0; i < count; i++) {
        fprintf(file, "<text x='%d' y='%d' text-anchor='end'%s>", left - 8, TOP + i * ROW + ROW - 5,
                is_raised(r, r->blames[i].layer) ? " font-weight='bold'" : "");
        write_escaped(file, r->blames[i].layer->name);
        fputs("</text>\n", file);
    }
    for (int which = 0; which < MEASURES; which++)
        write_column(file, r, which, left + which * COLUMN);
    fputs("</svg>\n", file);
    file_finish(file, path);
}
