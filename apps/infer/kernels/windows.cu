// Kernels in which a thread makes VECTOR channels of one pixel from the pixels around it.
#include "common.cuh"

namespace {

struct Pixel {
    unsigned row, channel, image;
    int y, x;
};

// The thread's place in an output image.
struct Pixels {
    unsigned count;
    Divisor vectors, width, height;

    template <class Job>
    explicit Pixels(const Job &job)
        : count(rows_of(job.sink.layout) * (job.sink.layout.pitch / VECTOR)),
          vectors(job.sink.layout.pitch / VECTOR), width(job.x.output), height(job.y.output) {}

    DEVICE bool find(Pixel &pixel) const {
        unsigned n = blockIdx.x * THREADS + threadIdx.x;
        if (n >= count) return false;
        pixel.channel = vectors.take(n) * VECTOR;
        pixel.row = n;
        pixel.x = width.take(n);
        pixel.y = height.take(n);
        pixel.image = n;
        return true;
    }
};

template <class Job> const char *launch_pixels(void (*kernel)(Job, Pixels), const Job &job) {
    Pixels pixels(job);
    return launch(kernel, parts_of(pixels.count, THREADS), THREADS, 0, job, pixels);
}

DEVICE int tap_of(const Slide &slide, int output, int tap) {
    return output * slide.stride - slide.before + tap * slide.dilation;
}
DEVICE bool is_inside(const Slide &slide, int at) { return at >= 0 && at < slide.input; }

template <class Job> DEVICE unsigned input_at(const Job &job, const Pixel &pixel, int y, int x) {
    return ((pixel.image * job.y.input + y) * job.x.input + x) * job.sink.layout.pitch +
           pixel.channel;
}

// Products of bytes are whole numbers that floats hold exactly, so this serves both int8 ways.
__global__ void __launch_bounds__(THREADS) convolve_channels(Depthwise d, Pixels pixels) {
    await_inputs();
    Pixel pixel;
    if (!pixels.find(pixel)) return;
    float sums[VECTOR] = {}, value[VECTOR], weight[VECTOR];
    NO_UNROLL for (int i = 0; i < d.y.size; i++)
        NO_UNROLL for (int j = 0; j < d.x.size; j++) {
            int y = tap_of(d.y, pixel.y, i), x = tap_of(d.x, pixel.x, j);
            if (!is_inside(d.y, y) || !is_inside(d.x, x)) continue;
            unsigned at = input_at(d, pixel, y, x);
            if (d.way == WAY_FP32) load((const float *)d.input + at, value);
            else if (d.way == WAY_FP16) load((const __half *)d.input + at, value);
            else load((const int8_t *)d.input + at, value);
            load(d.weights + (i * d.x.size + j) * d.sink.layout.pitch + pixel.channel, weight);
            UNROLL for (int k = 0; k < 8; k++)
                sums[k] = fmaf(value[k] - d.zero, weight[k], sums[k]);
        }
    finish(d.sink, pixel.row, pixel.channel, sums);
}

// SIZE is that of a square window, or 0 for any. A known size lets the loads overlap.
template <int SIZE> __global__ void __launch_bounds__(THREADS) pool(Pool p, Pixels pixels) {
    await_inputs();
    Pixel pixel;
    if (!pixels.find(pixel)) return;
    float result[VECTOR], value[SIZE ? SIZE * SIZE : 1][VECTOR];
    UNROLL for (int k = 0; k < 8; k++) result[k] = p.kind == POOL_MAX ? -INFINITY : 0;
    if constexpr (SIZE > 0) {
        // The nearest pixel is in the window too, so it can stand in for padding.
        UNROLL for (int i = 0; i < SIZE * SIZE; i++) {
            int y = min(max(tap_of(p.y, pixel.y, i / SIZE), 0), p.y.input - 1);
            int x = min(max(tap_of(p.x, pixel.x, i % SIZE), 0), p.x.input - 1);
            load((const __half *)p.input.data + input_at(p, pixel, y, x), value[i]);
        }
        UNROLL for (int i = 0; i < SIZE * SIZE; i++)
            UNROLL for (int k = 0; k < 8; k++) result[k] = fmaxf(result[k], value[i][k]);
    } else {
        int count = 0;
        NO_UNROLL for (int i = 0; i < p.y.size; i++)
            NO_UNROLL for (int j = 0; j < p.x.size; j++) {
                int y = tap_of(p.y, pixel.y, i), x = tap_of(p.x, pixel.x, j);
                bool inside = is_inside(p.y, y) && is_inside(p.x, x);
                bool padded = y < p.y.input + p.y.after && x < p.x.input + p.x.after;
                count += p.kind == POOL_MEAN_WITH_PADDING ? padded : inside;
                if (!inside) continue;
                load(p.input, input_at(p, pixel, y, x), value[0]);
                UNROLL for (int k = 0; k < 8; k++)
                    result[k] = p.kind == POOL_MAX ? fmaxf(result[k], value[0][k])
                                                   : result[k] + value[0][k];
            }
        float share = p.kind == POOL_MAX ? 1 : 1.0f / max(count, 1);
        UNROLL for (int k = 0; k < 8; k++) result[k] *= share;
    }
    finish(p.sink, pixel.row, pixel.channel, result);
}

constexpr unsigned MEAN_VECTORS = 16, MEAN_SLICES = THREADS / MEAN_VECTORS;

// The mean of whole images. A block takes MEAN_VECTORS vectors of one image.
__global__ void __launch_bounds__(THREADS) average_images(Pool p) {
    __shared__ float parts[VECTOR][THREADS];
    await_inputs();
    const Layout &layout = p.input.layout;
    unsigned channel = (blockIdx.y * MEAN_VECTORS + threadIdx.x % MEAN_VECTORS) * VECTOR;
    unsigned count = channel < layout.pitch ? layout.inner : 0;
    float sums[VECTOR] = {}, value[VECTOR];
    _Pragma("unroll 2") for (unsigned i = threadIdx.x / MEAN_VECTORS; i < count; i += MEAN_SLICES) {
        load(p.input, (blockIdx.x * layout.inner + i) * layout.pitch + channel, value);
        UNROLL for (int k = 0; k < 8; k++) sums[k] += value[k];
    }
    UNROLL for (int k = 0; k < 8; k++) parts[k][threadIdx.x] = sums[k];
    __syncthreads();
    if (threadIdx.x >= MEAN_VECTORS || !count) return;
    NO_UNROLL for (unsigned slice = 1; slice < MEAN_SLICES; slice++)
        UNROLL for (int k = 0; k < 8; k++) sums[k] += parts[k][slice * MEAN_VECTORS + threadIdx.x];
    UNROLL for (int k = 0; k < 8; k++) sums[k] *= 1.0f / count;
    finish(p.sink, blockIdx.x, channel, sums);
}

__global__ void __launch_bounds__(THREADS) resize(Resize r, Pixels pixels) {
    await_inputs();
    Pixel pixel;
    if (!pixels.find(pixel)) return;
    Blend y = r.blends[pixel.y], x = r.blends[r.y.output + pixel.x];
    float sums[VECTOR] = {}, value[VECTOR];
    NO_UNROLL for (int i = 0; i < 4; i++) {
        float weight = (i / 2 ? y.weight : 1 - y.weight) * (i % 2 ? x.weight : 1 - x.weight);
        if (weight == 0) continue;
        load(r.input, input_at(r, pixel, i / 2 ? y.second : y.first, i % 2 ? x.second : x.first),
             value);
        UNROLL for (int k = 0; k < 8; k++) sums[k] = fmaf(weight, value[k], sums[k]);
    }
    finish(r.sink, pixel.row, pixel.channel, sums);
}

// The input is floats in ONNX's order.
__global__ void __launch_bounds__(THREADS) pack_blocks(Packing p, Pixels pixels) {
    await_inputs();
    Pixel pixel;
    if (!pixels.find(pixel)) return;
    InverseSteps<VECTOR> steps(p.sink, pixel.channel);
    float value[VECTOR];
    UNROLL for (int k = 0; k < 8; k++) {
        unsigned channel = pixel.channel / 4 + k / 4, plane = pixel.image * p.channels + channel;
        int y = tap_of(p.y, pixel.y, k / 2 % 2), x = tap_of(p.x, pixel.x, k % 2);
        bool inside = channel < p.channels && is_inside(p.y, y) && is_inside(p.x, x);
        unsigned at = (plane * p.y.input + y) * p.x.input + x;
        value[k] = inside ? ((const float *)p.input.data)[at] : 0;
    }
    store(p.sink, pixel.row * p.sink.layout.pitch + pixel.channel, value, steps);
}

bool covers(const Slide &s) {
    return s.output == 1 && s.size == s.input && s.before == 0 && s.dilation == 1;
}
bool is_three_wide(const Slide &s) { return s.size == 3 && s.dilation == 1; }

} // namespace

const char *launch_depthwise(const Depthwise *d) { return launch_pixels(convolve_channels, *d); }
const char *launch_resize(const Resize *r) { return launch_pixels(resize, *r); }
const char *launch_packing(const Packing *p) { return launch_pixels(pack_blocks, *p); }

const char *launch_pool(const Pool *p) {
    if (p->kind != POOL_MAX && covers(p->y) && covers(p->x)) {
        dim3 blocks(p->sink.layout.outer, parts_of(p->sink.layout.pitch, MEAN_VECTORS * VECTOR));
        return launch(average_images, blocks, THREADS, 0, *p);
    }
    bool usual =
        p->kind == POOL_MAX && p->input.is_half && is_three_wide(p->y) && is_three_wide(p->x);
    return launch_pixels(usual ? pool<3> : pool<0>, *p);
}
