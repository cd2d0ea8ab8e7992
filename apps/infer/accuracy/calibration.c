#include "accuracy/calibration.h"

#include "accuracy/channels.h"
#include "base/bits.h"
#include <math.h>

const char *const METHOD_NAMES[] = {"max", "percentile", "entropy"};

// Zeros are not counted: a byte holds them exactly, and after a Relu they would drown the rest.
typedef unsigned long long Histogram[HISTOGRAM_BINS];

static bool is_by_sample(const Network *network, const Tensor *tensor) {
    return tensor->layout.outer % network->batch == 0;
}

Layout fresh_part(const Network *network, const Tensor *tensor, unsigned fresh) {
    Layout layout = tensor->layout;
    if (is_by_sample(network, tensor)) layout.outer = layout.outer / network->batch * fresh;
    return layout;
}

static double sum_of(const unsigned long long *bins, unsigned first, unsigned end) {
    unsigned long long sum = 0;
    while (first < end) sum += bins[first++];
    return (double)sum;
}

unsigned bins_by_percentile(const unsigned long long *bins, double percentile) {
    double spare = sum_of(bins, 0, HISTOGRAM_BINS) * (1 - percentile / 100);
    unsigned kept = HISTOGRAM_BINS;
    while (kept > 1 && (spare -= (double)bins[kept - 1]) >= 0) kept--;
    return kept;
}

// The Kullback-Leibler divergence between the histogram clipped to `kept` bins, and the same bins
// with each level's count spread evenly over those of them that are in use.
static double divergence(const unsigned long long *bins, unsigned kept, unsigned levels) {
    double inside = sum_of(bins, 0, kept), clipped = sum_of(bins, kept, HISTOGRAM_BINS), result = 0;
    if (!inside) return INFINITY;
    for (unsigned level = 0; level < levels; level++) {
        unsigned first = level * kept / levels, end = (level + 1) * kept / levels, used = 0;
        for (unsigned i = first; i < end; i++) used += bins[i] > 0;
        double spread = used ? sum_of(bins, first, end) / used : 1e-4;
        for (unsigned i = first; i < end; i++) {
            double p = ((double)bins[i] + (i == kept - 1 ? clipped : 0)) / (inside + clipped);
            // Dividing by the total, not by what is inside, charges for the clipped values even
            // where all that is kept lies in one level.
            if (p > 0) result += p * log(p * (inside + clipped) / spread);
        }
    }
    return result;
}

unsigned bins_by_entropy(const unsigned long long *bins, unsigned levels) {
    unsigned best = HISTOGRAM_BINS;
    double least = INFINITY;
    for (unsigned kept = HISTOGRAM_BINS; kept >= levels; kept -= 8) {
        double loss = divergence(bins, kept, levels);
        if (loss < least) least = loss, best = kept;
    }
    return best;
}

typedef struct {
    Arena scratch;
    Engine *engine;
    const Network *network;
    Samples *samples;
    float *input;       // of one batch
    Channels *channels; // for each layer
} Survey;

static float peak_of(const Channels *channels) {
    return MAX(channels->peaks[NEGATIVE], channels->peaks[POSITIVE]);
}

static void summarize_channels(Survey *s) {
    const Network *network = s->network;
    size_t widest = 1;
    ARRAY_EACH (layer, network->layers) widest = MAX(widest, (*layer)->inputs[0]->layout.pitch);
    ChannelSummary *summaries =
        ARENA_NEW_ARRAY(&s->scratch, ChannelSummary, widest * network->batch);
    ChannelSummary *on_device = device_new(widest * network->batch * sizeof *summaries);
    for (size_t first = 0; first < s->samples->list.count; first += network->batch) {
        unsigned fresh = samples_read(s->samples, first, network->batch, s->input);
        engine_run(s->engine, s->input);
        for (size_t i = 0; i < network->layers.count; i++) {
            const Tensor *tensor = network->layers.items[i]->inputs[0];
            Layout layout = fresh_part(network, tensor, fresh);
            size_t samples = is_by_sample(network, tensor) ? fresh : 1;
            device_check(
                launch_summary(engine_floats(s->engine, tensor), layout, samples, on_device));
            device_check(
                device_copy(summaries, on_device, samples * layout.pitch * sizeof *summaries));
            for (size_t k = 0; k < samples; k++)
                if (!channels_add(&s->channels[i], summaries + k * layout.pitch,
                                  layout.outer / samples * layout.inner))
                    fail("the input of the layer '%s' is not finite on the calibration samples",
                         network->layers.items[i]->name);
        }
    }
    device_check(device_free(on_device));
}

// A second pass, since the bins reach up to the peaks.
static Histogram *count_magnitudes(Survey *s) {
    const Network *network = s->network;
    size_t bytes = network->layers.count * sizeof(Histogram);
    Histogram *histograms = arena_alloc(&s->scratch, bytes, 1), *on_device = device_new(bytes);
    for (size_t first = 0; first < s->samples->list.count; first += network->batch) {
        unsigned fresh = samples_read(s->samples, first, network->batch, s->input);
        if (s->samples->list.count > network->batch) engine_run(s->engine, s->input);
        for (size_t i = 0; i < network->layers.count; i++) {
            const Tensor *tensor = network->layers.items[i]->inputs[0];
            device_check(launch_histogram(engine_floats(s->engine, tensor),
                                          fresh_part(network, tensor, fresh),
                                          peak_of(&s->channels[i]), on_device[i]));
        }
    }
    device_check(device_copy(histograms, on_device, bytes));
    device_check(device_free(on_device));
    return histograms;
}

void calibrate(Arena *arena, Engine *engine, const Network *network, Samples *samples,
               Method method, double percentile, Choice *choices) {
    size_t count = network->layers.count;
    if (!count) return;
    Survey s = {.engine = engine, .network = network, .samples = samples};
    s.input = ARENA_NEW_ARRAY(&s.scratch, float, shape_count(network->input.shape));
    s.channels = ARENA_NEW_ARRAY(&s.scratch, Channels, count);
    for (size_t i = 0; i < count; i++)
        s.channels[i] = channels_new(&s.scratch, network->layers.items[i]->inputs[0]->layout);
    engine_use_reference(engine);
    summarize_channels(&s);
    Histogram *histograms = method == METHOD_MAX ? NULL : count_magnitudes(&s);
    for (size_t i = 0; i < count; i++) {
        const float *peaks = s.channels[i].peaks;
        float limit = peak_of(&s.channels[i]);
        unsigned levels = limit ? 256 * (limit / (peaks[NEGATIVE] + peaks[POSITIVE])) : 256;
        unsigned kept = method == METHOD_MAX ? HISTOGRAM_BINS
                        : method == METHOD_PERCENTILE
                            ? bins_by_percentile(histograms[i], percentile)
                            : bins_by_entropy(histograms[i], levels);
        limit *= (float)kept / HISTOGRAM_BINS;
        choices[i].low = 0 - MIN(peaks[NEGATIVE], limit);
        choices[i].high = MIN(peaks[POSITIVE], limit);
        channels_choose(arena, &s.channels[i], &choices[i]);
    }
    arena_free(&s.scratch);
}
