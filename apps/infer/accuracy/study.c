#include "accuracy/study.h"

#include "accuracy/calibration.h"
#include "accuracy/classes.h"
#include "base/bits.h"
#include <math.h>

static const float HALF_LIMIT = 65520; // from which fp16 rounds to infinity

static size_t per_sample(const Network *network, size_t output) {
    return shape_count(network->outputs.items[output].shape) / network->batch;
}

static double relative(ErrorSums sums) {
    if (sums.error == 0) return 0;
    return isfinite(sums.error) && sums.signal > 0 ? sqrt(sums.error / sums.signal) : INFINITY;
}

double agreement_percent(Agreement a) { return 100.0 * (double)a.same / (double)a.all; }

bool is_tolerable(Agreement a, Tolerance tolerance) {
    return isfinite(a.error) && a.error <= tolerance.error &&
           agreement_percent(a) >= tolerance.agreement;
}

static unsigned run_batch(Study *s, size_t first) {
    unsigned fresh = samples_read(s->samples, first, s->network->batch, s->input);
    engine_run(s->engine, s->input);
    return fresh;
}

Study study_begin(Arena *arena, Engine *engine, const Network *network, Samples *samples) {
    size_t outputs = network->outputs.count, largest = 0;
    Study s = {arena,
               engine,
               network,
               samples,
               ARENA_NEW_ARRAY(arena, float, shape_count(network->input.shape)),
               .expected = ARENA_NEW_ARRAY(arena, float *, outputs)};
    for (size_t i = 0; i < outputs; i++) {
        size_t size = per_sample(network, i);
        s.expected[i] =
            ARENA_NEW_ARRAY(arena, float, size *round_up(samples->list.count, network->batch));
        largest = MAX(largest, size * network->batch);
    }
    s.output = ARENA_NEW_ARRAY(arena, float, largest);
    engine_use_reference(engine);
    for (size_t first = 0; first < samples->list.count; first += network->batch) {
        unsigned fresh = run_batch(&s, first);
        for (size_t i = 0; i < outputs; i++) {
            size_t size = per_sample(network, i);
            float *values = s.expected[i] + first * size;
            engine_read(engine, &network->outputs.items[i], values);
            for (size_t k = 0; k < fresh * size; k++)
                if (!isfinite(values[k]))
                    fail("even in fp32, the output for %s is not finite",
                         samples->list.items[first + k / size].name);
        }
    }
    return s;
}

static Scores expected_scores(const Study *s, size_t first, size_t count) {
    size_t size = per_sample(s->network, 0);
    return (Scores){s->network->outputs.items[0].shape, s->expected[0] + first * size,
                    count * size};
}

// Adds the outputs that are on the device now to the sums of each, and returns the error so far. It
// leaves the first output in `s->output`.
static double compare_outputs(Study *s, size_t first, unsigned fresh, ErrorSums *sums,
                              double *largest) {
    double error = 0;
    for (size_t i = s->network->outputs.count; i--;) {
        const Port *port = &s->network->outputs.items[i];
        size_t size = per_sample(s->network, i);
        const float *expected = s->expected[i] + first * size;
        engine_read(s->engine, port, s->output);
        for (size_t k = 0; k < fresh * size; k++) {
            double difference = fabs((double)s->output[k] - expected[k]);
            sums[i].error += difference * difference;
            sums[i].signal += (double)expected[k] * expected[k];
            *largest = isnan(difference) ? INFINITY : MAX(*largest, difference);
        }
        error = fmax(error, relative(sums[i]));
    }
    return error;
}

Agreement study_agreement(Study *s, const Choice *choices) {
    Agreement agreement = {0};
    ErrorSums *sums = ARENA_NEW_ARRAY(s->arena, ErrorSums, s->network->outputs.count);
    engine_use(s->engine, choices);
    for (size_t first = 0; first < s->samples->list.count; first += s->network->batch) {
        unsigned fresh = run_batch(s, first);
        agreement.error = compare_outputs(s, first, fresh, sums, &agreement.largest);
        Scores expected = expected_scores(s, first, fresh);
        agreement.same += classes_shared(expected, s->output);
        agreement.all += classes_picked(expected);
    }
    return agreement;
}

// ---- Layers, one at a time.

// What a layer's probes add up on the device.
typedef struct {
    ErrorSums input[ERROR_PARTS], output[ERROR_PARTS];
} Tally;

static ErrorSums total_of(const ErrorSums *on_device) {
    ErrorSums parts[ERROR_PARTS], total = {0};
    device_check(device_copy(parts, on_device, sizeof parts));
    for (const ErrorSums *part = parts; part < parts + ERROR_PARTS; part++)
        total.error += part->error, total.signal += part->signal, total.clipped += part->clipped;
    return total;
}

static void count_clipped(Study *s, const Tensor *input, Choice choice, unsigned fresh,
                          ErrorSums *sums) {
    // Values within half a step of the range are only rounded.
    float margin = (choice.high - choice.low) / 510;
    bool in_bytes = way_is_int8(choice.way);
    float *shares = in_bytes && choice.shares
                        ? device_clone(choice.shares, input->layout.channels * sizeof *shares)
                        : NULL;
    const float *values = engine_floats(s->engine, input);
    device_check(launch_comparison(values, values, fresh_part(s->network, input, fresh),
                                   in_bytes ? choice.low - margin : -HALF_LIMIT,
                                   in_bytes ? choice.high + margin : HALF_LIMIT, shares, sums));
    device_check(device_free(shares));
}

static void probe(Study *s, const Node *layer, Choice choice, unsigned fresh, float *saved,
                  Tally *tally) {
    const float *output = engine_floats(s->engine, layer->output);
    count_clipped(s, layer->inputs[0], choice, fresh, tally->input);
    device_check(device_copy(saved, output, layout_places(layer->output->layout) * sizeof *saved));
    engine_probe(s->engine, layer, choice);
    device_check(launch_comparison(output, saved, fresh_part(s->network, layer->output, fresh), 0,
                                   0, NULL, tally->output));
}

Blame *study_layers(Study *s, const Choice *choices, size_t count) {
    const Network *network = s->network;
    size_t layers = network->layers.count, outputs = network->outputs.count, places = 1;
    ARRAY_EACH (layer, network->layers)
        places = MAX(places, layout_places((*layer)->output->layout));
    Blame *blames = ARENA_NEW_ARRAY(s->arena, Blame, layers);
    ErrorSums *sums = ARENA_NEW_ARRAY(s->arena, ErrorSums, layers * outputs);
    double *seen = ARENA_NEW_ARRAY(s->arena, double, layers);
    Risk *risks = ARENA_NEW_ARRAY(s->arena, Risk, layers);
    Risk none = risk_begin(expected_scores(s, 0, count));
    for (size_t i = 0; i < layers; i++) risks[i] = none;
    float *saved = device_new(places * sizeof *saved);
    Tally *tallies = device_new(layers * sizeof *tallies);

    engine_use_reference(s->engine);
    for (size_t first = 0; first < count; first += network->batch) {
        unsigned fresh = run_batch(s, first);
        fresh = MIN(fresh, count - first);
        for (size_t i = layers; i--;) {
            const Node *layer = network->layers.items[i];
            if (choices[i].way == WAY_FP32) continue;
            double largest = 0;
            probe(s, layer, choices[i], fresh, saved, &tallies[i]);
            blames[i].output_error = compare_outputs(s, first, fresh, &sums[i * outputs], &largest);
            risk_add(&risks[i], expected_scores(s, first, fresh), s->output);
            Layout input = fresh_part(network, layer->inputs[0], fresh);
            seen[i] += (double)input.outer * input.channels * input.inner;
        }
    }
    for (size_t i = 0; i < layers; i++) {
        blames[i].layer = network->layers.items[i];
        blames[i].risk = risk_share(risks[i]);
        blames[i].own_error = relative(total_of(tallies[i].output));
        blames[i].clipped = total_of(tallies[i].input).clipped / MAX(seen[i], 1);
    }
    device_check(device_free(saved));
    device_check(device_free(tallies));
    return blames;
}
