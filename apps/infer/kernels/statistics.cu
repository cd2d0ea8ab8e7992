// What calibration and the accuracy report measure of a tensor.
#include "common.cuh"

namespace {

constexpr unsigned PER_THREAD = 64; // at least, so that a block's totals cost little

unsigned blocks_for(const Layout &layout) {
    unsigned blocks = parts_of(rows_of(layout) * layout.pitch, THREADS * PER_THREAD);
    return blocks < ERROR_PARTS ? blocks : unsigned(ERROR_PARTS);
}

// Calls `visit` with the thread's share of the places that are not padding, and their channels.
template <class Visit> DEVICE void each_place(const Layout &layout, Divisor pitch, Visit visit) {
    await_inputs();
    unsigned count = rows_of(layout) * layout.pitch;
    for (unsigned at = blockIdx.x * THREADS + threadIdx.x; at < count; at += gridDim.x * THREADS) {
        unsigned row = at, channel = pitch.take(row);
        if (channel < layout.channels) visit(at, channel);
    }
}

// A block takes CHANNEL_ALIGN channels of one sample, which has `rows` rows.
__global__ void __launch_bounds__(THREADS)
    summarize(const float *values, unsigned rows, Divisor pitch, ChannelSummary *summaries) {
    __shared__ ChannelSummary parts[THREADS];
    await_inputs();
    unsigned place = blockIdx.x * CHANNEL_ALIGN + threadIdx.x % CHANNEL_ALIGN;
    unsigned sample = place, channel = pitch.take(sample);
    ChannelSummary own = {};
    auto add = [&](ChannelSummary part) {
        own = {{fmaxf(own.peaks[NEGATIVE], part.peaks[NEGATIVE]),
                fmaxf(own.peaks[POSITIVE], part.peaks[POSITIVE])},
               own.sum + part.sum};
    };
    for (unsigned row = threadIdx.x / CHANNEL_ALIGN; row < rows; row += THREADS / CHANNEL_ALIGN) {
        float x = values[(sample * rows + row) * pitch.value + channel];
        add({{-x, x}, x});
    }
    parts[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x >= CHANNEL_ALIGN) return;
    NO_UNROLL for (unsigned i = threadIdx.x + CHANNEL_ALIGN; i < THREADS; i += CHANNEL_ALIGN)
        add(parts[i]);
    summaries[place] = own;
}

__global__ void __launch_bounds__(THREADS)
    count_magnitudes(const float *values, Layout layout, Divisor pitch, float limit,
                     unsigned long long *bins) {
    __shared__ unsigned counts[HISTOGRAM_BINS];
    for (unsigned i = threadIdx.x; i < HISTOGRAM_BINS; i += THREADS) counts[i] = 0;
    __syncthreads();
    each_place(layout, pitch, [&](unsigned at, unsigned) {
        float bin = fminf(fabsf(values[at]) / limit * HISTOGRAM_BINS, HISTOGRAM_BINS - 1);
        if (values[at] != 0) atomicAdd(&counts[(int)bin], 1);
    });
    __syncthreads();
    for (unsigned i = threadIdx.x; i < HISTOGRAM_BINS; i += THREADS)
        if (counts[i]) atomicAdd(&bins[i], (unsigned long long)counts[i]);
}

// Each block has sums of its own, so that the totals do not depend on timing.
__global__ void __launch_bounds__(THREADS)
    compare(const float *values, const float *expected, Layout layout, Divisor pitch, float low,
            float high, const float *shares, ErrorSums *sums) {
    __shared__ ErrorSums parts[THREADS];
    ErrorSums own = {};
    each_place(layout, pitch, [&](unsigned at, unsigned channel) {
        float share = shares ? shares[channel] : 1;
        double right = expected[at], error = values[at] - right;
        own.error += error * error;
        own.signal += right * right;
        own.clipped += expected[at] < low * share || expected[at] > high * share;
    });
    parts[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x) return;
    ErrorSums total = sums[blockIdx.x];
    NO_UNROLL for (const ErrorSums &part : parts)
        total.error += part.error, total.signal += part.signal, total.clipped += part.clipped;
    sums[blockIdx.x] = total;
}

} // namespace

const char *launch_summary(const float *values, Layout layout, unsigned samples,
                           ChannelSummary *summaries) {
    return launch(summarize, samples * layout.pitch / CHANNEL_ALIGN, THREADS, 0, values,
                  rows_of(layout) / samples, Divisor(layout.pitch), summaries);
}

const char *launch_histogram(const float *values, Layout layout, float limit,
                             unsigned long long *bins) {
    return launch(count_magnitudes, blocks_for(layout), THREADS, 0, values, layout,
                  Divisor(layout.pitch), limit, bins);
}

const char *launch_comparison(const float *values, const float *expected, Layout layout, float low,
                              float high, const float *shares, ErrorSums *sums) {
    return launch(compare, blocks_for(layout), THREADS, 0, values, expected, layout,
                  Divisor(layout.pitch), low, high, shares, sums);
}
