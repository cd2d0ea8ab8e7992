// Convolution as a matrix product whose left side is never stored: a row is an output pixel, a
// column an output channel, and the depth runs over taps and then input channels.
//
// The four ways move the same 16-byte chunks through the same pipeline and share the ending, which
// is why the two int8 ways give the same bits. They differ only in their Multiplier.
#include "instructions.cuh"

namespace {

constexpr int CHUNKS = STAGE_BYTES / CHUNK_BYTES; // in a row of a stage

template <int ROWS_, int COLUMNS_, int WARP_ROWS_, int WARP_COLUMNS_, int STAGES_> struct Tile {
    static constexpr int ROWS = ROWS_, COLUMNS = COLUMNS_, STAGES = STAGES_;
    static constexpr int WARP_ROWS = WARP_ROWS_, WARP_COLUMNS = WARP_COLUMNS_;
    static constexpr int ACROSS = COLUMNS / WARP_COLUMNS, THREADS = 32 * ACROSS * ROWS / WARP_ROWS;
    static constexpr int STAGE = (ROWS + COLUMNS) * CHUNKS;
    static constexpr int SUMS = WARP_ROWS * WARP_COLUMNS / 32; // of a thread
    static constexpr int PITCH = COLUMNS + 8;                  // of the sums in shared memory
    static constexpr int PIPELINE_BYTES = STAGES * STAGE * CHUNK_BYTES;
    static constexpr int ENDING_BYTES = ROWS * (PITCH * 4 + COLUMNS * 2);
    static constexpr int BYTES = PIPELINE_BYTES > ENDING_BYTES ? PIPELINE_BYTES : ENDING_BYTES;

    static DEVICE unsigned warp_row() { return threadIdx.x / 32 / ACROSS * WARP_ROWS; }
    static DEVICE unsigned warp_column() { return threadIdx.x / 32 % ACROSS * WARP_COLUMNS; }
};

template <class Sum> struct alignas(8) Pair {
    Sum first, second;
};
template <class Sum> struct alignas(16) Quad {
    Sum at[4];
};

// fp16 or int8 on tensor cores.
template <class Sum_, class T> struct TensorMultiplier {
    using Sum = Sum_;
    static constexpr int DOWN = T::WARP_ROWS / 16, ACROSS = T::WARP_COLUMNS / 8;
    Sum sums[T::SUMS] = {};

    // The eight rows of a fragment then lie in different banks.
    static DEVICE unsigned place(unsigned row, unsigned chunk) {
        return row * CHUNKS + (chunk ^ row % 8);
    }

    DEVICE void multiply(const uint4 *pixels, const uint4 *weights) {
        unsigned lane = threadIdx.x % 32;
        pixels += T::warp_row() * CHUNKS;
        weights += T::warp_column() * CHUNKS;
        UNROLL for (int chunk = 0; chunk < CHUNKS; chunk += 2) {
            unsigned a[DOWN][4], b[ACROSS / 2][4];
            const uint4 *own_pixel = pixels + place(lane % 16, chunk + lane / 16);
            const uint4 *own_weight =
                weights + place(lane % 8 + lane / 16 * 8, chunk + lane / 8 % 2);
            UNROLL for (int i = 0; i < DOWN; i++) load_fragments(a[i], own_pixel + i * 16 * CHUNKS);
            UNROLL for (int j = 0; j < ACROSS / 2; j++)
                load_fragments(b[j], own_weight + j * 16 * CHUNKS);
            UNROLL for (int i = 0; i < DOWN; i++)
                UNROLL for (int j = 0; j < ACROSS; j++)
                    multiply_fragments(&sums[(i * ACROSS + j) * 4], a[i], &b[j / 2][j % 2 * 2]);
        }
    }

    DEVICE void write(Sum *tile) const {
        unsigned lane = threadIdx.x % 32;
        tile += (T::warp_row() + lane / 4) * T::PITCH + T::warp_column() + lane % 4 * 2;
        UNROLL for (int i = 0; i < T::SUMS; i += 2) {
            int row = i / 4 / ACROSS * 16 + i % 4 * 4, column = i / 4 % ACROSS * 8;
            *(Pair<Sum> *)(tile + row * T::PITCH + column) = {sums[i], sums[i + 1]};
        }
    }
};

// fp32, or int8 by dp4a. A warp's lanes share each pixel and read neighbouring weights, which suits
// a card's banks and a CPU's vectors alike.
template <class Sum_, class T> struct ScalarMultiplier {
    using Sum = Sum_;
    static constexpr int ACROSS = T::WARP_COLUMNS / 32, WORDS = STAGE_BYTES / 4;
    Sum sums[T::SUMS] = {};

    static DEVICE unsigned place(unsigned row, unsigned chunk) { return row * CHUNKS + chunk; }

    DEVICE void multiply(const uint4 *pixels, const uint4 *weights) {
        const unsigned *own =
            (const unsigned *)weights + T::warp_column() * WORDS + threadIdx.x % 32;
        pixels += T::warp_row() * CHUNKS;
        NO_UNROLL for (int chunk = 0; chunk < CHUNKS; chunk++, own += 4 * PANEL) {
            unsigned b[ACROSS][4];
            UNROLL for (int j = 0; j < ACROSS; j++)
                UNROLL for (int k = 0; k < 4; k++)
                    b[j][k] = own[(j / 2 * WORDS + k) * PANEL + j % 2 * 32];
            UNROLL for (int i = 0; i < T::WARP_ROWS; i++) {
                uint4 packed = pixels[place(i, chunk)];
                unsigned a[] = {packed.x, packed.y, packed.z, packed.w};
                UNROLL for (int k = 0; k < 4; k++)
                    UNROLL for (int j = 0; j < ACROSS; j++)
                        sums[i * ACROSS + j] = multiply_words(a[k], b[j][k], sums[i * ACROSS + j]);
            }
        }
    }

    DEVICE void write(Sum *tile) const {
        tile += T::warp_row() * T::PITCH + T::warp_column() + threadIdx.x % 32;
        UNROLL for (int i = 0; i < T::SUMS; i++)
            tile[i / ACROSS * T::PITCH + i % ACROSS * 32] = sums[i];
    }
};

// What the host works out once.
struct Geometry {
    Divisor column_tiles, output_width, output_height, window_chunks, taps_across, group_outputs;
    unsigned channels_in_chunk, pixel_chunks, stages, stages_in_split, weight_columns;
};

// Adds the sums of the blocks that share this tile, always in the same order. True for the block
// that comes last, which has the total.
template <class T, class Sum>
DEVICE bool join_splits(const Convolution &c, Sum (&sums)[T::SUMS]) {
    constexpr int QUADS = T::SUMS / 4, BLOCK = QUADS * T::THREADS;
    Quad<Sum> *parts = (Quad<Sum> *)c.partial_sums + blockIdx.x * gridDim.y * BLOCK + threadIdx.x;
    UNROLL for (int i = 0; i < QUADS; i++)
        parts[blockIdx.y * BLOCK + i * T::THREADS] = {
            {sums[4 * i], sums[4 * i + 1], sums[4 * i + 2], sums[4 * i + 3]}};
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(&c.arrivals[blockIdx.x], gridDim.y - 1) == gridDim.y - 1;
        __threadfence();
    }
    if (!__syncthreads_or(last)) return false;
    UNROLL for (int i = 0; i < T::SUMS; i++) sums[i] = 0;
    _Pragma("unroll 4") for (unsigned split = 0; split < gridDim.y; split++, parts += BLOCK)
        UNROLL for (int i = 0; i < QUADS; i++) {
            Quad<Sum> part = parts[i * T::THREADS];
            UNROLL for (int j = 0; j < 4; j++) sums[4 * i + j] += part.at[j];
        }
    return true;
}

// The sums go through shared memory, so that each thread ends with neighbouring channels.
template <class T, class Multiplier>
DEVICE void finish_tile(const Sink &sink, const Multiplier &multiplier, uint4 *shared,
                        unsigned first_row, unsigned first_column) {
    using Sum = typename Multiplier::Sum;
    constexpr int ACROSS = T::COLUMNS / VECTOR, DOWN = T::THREADS / ACROSS;
    unsigned own_row = threadIdx.x / ACROSS, own_column = threadIdx.x % ACROSS * VECTOR;
    unsigned channel = first_column + own_column, pitch = sink.layout.pitch;
    unsigned rows = channel < pitch ? min(T::ROWS, rows_of(sink.layout) - first_row) : 0;
    uint4 *residuals = shared + T::ROWS * T::PITCH / 4 + threadIdx.x % ACROSS;
    bool staged = sink.residual.data && sink.residual.is_half;
    if (staged) {
        const __half *from = (const __half *)sink.residual.data + channel;
        NO_UNROLL for (unsigned row = own_row; row < rows; row += DOWN)
            copy_chunk(residuals + row * ACROSS, (const uint4 *)(from + (first_row + row) * pitch));
        commit_copies();
    }
    float scale[VECTOR], shift[VECTOR];
    load(sink.scale + channel, scale);
    load(sink.shift + channel, shift);
    multiplier.write((Sum *)shared);
    InverseSteps<VECTOR> steps(sink, channel);
    await_copies<0>();
    __syncthreads();

    NO_UNROLL for (unsigned row = own_row; row < rows; row += DOWN) {
        const Quad<Sum> *own = (const Quad<Sum> *)shared + (row * T::PITCH + own_column) / 4;
        Quad<Sum> sums[] = {own[0], own[1]};
        unsigned at = (first_row + row) * pitch + channel;
        float x[VECTOR], residual[VECTOR];
        UNROLL for (int i = 0; i < 8; i++)
            x[i] = fmaf((float)sums[i / 4].at[i % 4], scale[i], shift[i]);
        if (sink.residual.data) {
            if (staged) unpack_halves(residuals[row * ACROSS], residual);
            else load((const float *)sink.residual.data + at, residual);
            UNROLL for (int i = 0; i < 8; i++) x[i] += residual[i];
        }
        activate(sink.activation, x);
        store(sink, at, x, steps);
    }
}

template <class Multiplier, class T>
__global__ void __launch_bounds__(T::THREADS) convolve(const Convolution c, const Geometry g) {
    extern __shared__ uint4 shared[];
    constexpr int DOWN = T::THREADS / CHUNKS, PASSES = T::ROWS / DOWN;
    unsigned row_tile = blockIdx.x, first_column = g.column_tiles.take(row_tile) * T::COLUMNS;
    unsigned first_row = row_tile * T::ROWS;

    unsigned group = first_column / PANEL * PANEL;
    g.group_outputs.take(group);
    unsigned first_channel =
        min(group * c.group_inputs / CHANNEL_ALIGN * CHANNEL_ALIGN, c.input_pitch - c.window);
    const uint4 *input = (const uint4 *)c.input + first_channel / g.channels_in_chunk;

    // A thread copies the same chunk of PASSES rows. Rows past the end repeat the last.
    int top[PASSES], left[PASSES], corner[PASSES];
    UNROLL for (int i = 0; i < PASSES; i++) {
        unsigned n = min(first_row + threadIdx.x / CHUNKS + i * DOWN, rows_of(c.sink.layout) - 1);
        left[i] = g.output_width.take(n) * c.x.stride - c.x.before;
        top[i] = g.output_height.take(n) * c.y.stride - c.y.before;
        corner[i] = ((n * c.y.input + top[i]) * c.x.input + left[i]) * g.pixel_chunks;
    }
    unsigned own_place = Multiplier::place(threadIdx.x / CHUNKS, threadIdx.x % CHUNKS);
    unsigned fill = (uint8_t)c.padding * 0x01010101u;
    int first = blockIdx.y * g.stages_in_split, end = min(first + g.stages_in_split, g.stages);
    const uint4 *weights = (const uint4 *)c.weights + threadIdx.x +
                           ((size_t)first * g.weight_columns + first_column) * CHUNKS;
    Multiplier multiplier;
    await_inputs();

    unsigned slot = 0;
    NO_UNROLL for (int stage = first; stage < end + T::STAGES - 1; stage++) {
        bool primed = stage - first >= T::STAGES - 1;
        if (primed) {
            await_copies<T::STAGES - 2>();
            __syncthreads();
        }
        if (stage < end) {
            uint4 *to = shared + slot * T::STAGE;
            unsigned tap = stage * CHUNKS + threadIdx.x % CHUNKS, chunk = g.window_chunks.take(tap);
            int dx = g.taps_across.take(tap) * c.x.dilation, dy = tap * c.y.dilation;
            int offset = (dy * c.x.input + dx) * g.pixel_chunks + chunk;
            unsigned height = tap < c.y.size ? c.y.input : 0;
            UNROLL for (int i = 0; i < PASSES; i++) {
                uint4 *place = to + own_place + i * T::THREADS;
                if (unsigned(top[i] + dy) < height && unsigned(left[i] + dx) < c.x.input)
                    copy_chunk(place, input + (corner[i] + offset));
                else
                    *place = make_uint4(fill, fill, fill, fill);
            }
            to += T::ROWS * CHUNKS + threadIdx.x;
            UNROLL for (int i = 0; i < T::COLUMNS * CHUNKS; i += T::THREADS)
                copy_chunk(to + i, weights + i);
            weights += g.weight_columns * CHUNKS;
        }
        commit_copies();
        slot = slot + 1 < T::STAGES ? slot + 1 : 0;
        if (primed) {
            const uint4 *oldest = shared + slot * T::STAGE;
            multiplier.multiply(oldest, oldest + T::ROWS * CHUNKS);
        }
    }
    if constexpr (T::SUMS <= SPLIT_SUMS)
        if (gridDim.y > 1 && !join_splits<T>(c, multiplier.sums)) return;
    __syncthreads();
    finish_tile<T>(c.sink, multiplier, shared, first_row, first_column);
}

template <class Multiplier, class T> const char *launch_tiles(const Convolution &c) {
    static const char *failure = describe(cudaFuncSetAttribute(
        convolve<Multiplier, T>, cudaFuncAttributeMaxDynamicSharedMemorySize, T::BYTES));
    if (failure) return failure;
    unsigned in_chunk = c.way == WAY_FP32 ? 4 : c.way == WAY_FP16 ? 8 : 16;
    unsigned pitch = c.sink.layout.pitch, column_tiles = parts_of(pitch, T::COLUMNS);
    unsigned stages = parts_of(c.y.size * c.x.size * (c.window / in_chunk), CHUNKS);
    unsigned in_split = parts_of(stages, c.schedule.splits);
    Geometry geometry = {Divisor(column_tiles),
                         Divisor(c.x.output),
                         Divisor(c.y.output),
                         Divisor(c.window / in_chunk),
                         Divisor(c.x.size),
                         Divisor(c.group_outputs),
                         in_chunk,
                         c.input_pitch / in_chunk,
                         stages,
                         in_split,
                         parts_of(pitch, COLUMN_ALIGN) * COLUMN_ALIGN};
    dim3 blocks(parts_of(rows_of(c.sink.layout), T::ROWS) * column_tiles,
                parts_of(stages, in_split));
    return launch(convolve<Multiplier, T>, blocks, T::THREADS, T::BYTES, c, geometry);
}

template <template <class, class> class Multiplier, class T>
const char *launch_way(const Convolution &c) {
    return c.way == WAY_FP32 || c.way == WAY_FP16 ? launch_tiles<Multiplier<float, T>, T>(c)
                                                  : launch_tiles<Multiplier<int, T>, T>(c);
}

} // namespace

const char *launch_convolution(const Convolution *c) {
    switch (c->schedule.tile) {
#define X(name, ...)                                                                               \
    case name: return launch_way<TensorMultiplier, Tile<__VA_ARGS__>>(*c);
        TENSOR_TILES(X)
#undef X
#define X(name, ...)                                                                               \
    case name: return launch_way<ScalarMultiplier, Tile<__VA_ARGS__>>(*c);
        SCALAR_TILES(X)
#undef X
    default: return describe(cudaErrorInvalidValue);
    }
}
