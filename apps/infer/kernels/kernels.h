// What the C side asks of the device. A function returns NULL, or CUDA's words for the failure.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MAX_RANK = 6,
    MAX_PARTS = 8,      // of one concatenation
    CHANNEL_ALIGN = 16, // so that a pixel is whole chunks in any type
    CHUNK_BYTES = 16,
    STAGE_BYTES = 128, // of each row, that a convolution multiplies between two barriers
    PANEL = 64,        // output channels whose weights read the same input channels
    COLUMN_ALIGN = 128,
    SPLIT_SUMS = 32, // the most in each thread of a tile that can be split
    HISTOGRAM_BINS = 2048,
    ERROR_PARTS = 1024,
};

typedef enum { WAY_FP32, WAY_FP16, WAY_DP4A, WAY_INT8, WAY_COUNT } Way;

// A tensor that is [outer][channels][inner] to ONNX is stored as [outer][inner][pitch]. Each of
// the outer * inner rows is padded with finite values.
typedef struct {
    unsigned outer, channels, inner, pitch;
} Layout;

typedef struct {
    unsigned rank, sizes[MAX_RANK];
} Shape;

// Takes coordinates in a Shape to an index in ONNX's order.
typedef struct {
    int first, steps[MAX_RANK];
} View;

// A value x becomes the byte nearest to x * inverse_steps[channel] + zero.
typedef struct {
    const float *inverse_steps; // padded to a multiple of COLUMN_ALIGN
    float zero;
} Quantizer;

typedef struct {
    const void *data; // NULL for none
    bool is_half;
    Layout layout;
} Source;

typedef enum {
    ACTIVATION_NONE,
    ACTIVATION_CLIP,  // to [a, b]
    ACTIVATION_LEAKY, // with slope a
    ACTIVATION_SIGMOID,
    ACTIVATION_SILU,
    ACTIVATION_HARD_SIGMOID, // a * x + b, clipped to [0, 1]
    ACTIVATION_HARD_SWISH,
} ActivationKind;

typedef struct {
    ActivationKind kind;
    float a, b;
} Activation;

// How a kernel ends: it writes activation(x * scale + shift + residual) in each type that is
// wanted.
typedef struct {
    Layout layout;
    const float *scale, *shift; // for each channel, or both NULL
    Source residual;
    Activation activation;
    float *floats;
    uint16_t *halves;
    int8_t *bytes;
    Quantizer quantizer;
} Sink;

// One axis of a sliding window.
typedef struct {
    int input, output, size, stride, dilation, before, after;
} Slide;

// Each X is a name, then rows and columns of a block, the same of a warp, and stages in flight.
#define TENSOR_TILES(X)                                                                            \
    X(TILE_32X32, 32, 32, 16, 16, 6)                                                               \
    X(TILE_64X64, 64, 64, 32, 32, 3)                                                               \
    X(TILE_128X64, 128, 64, 64, 32, 2)                                                             \
    X(TILE_128X128, 128, 128, 64, 32, 3)
#define SCALAR_TILES(X)                                                                            \
    X(TILE_SCALAR_SMALL, 32, 64, 4, 64, 2)                                                         \
    X(TILE_SCALAR_WIDE, 64, 128, 16, 128, 2)                                                       \
    X(TILE_SCALAR_TALL, 128, 64, 32, 64, 2)

typedef enum {
#define X(name, ...) name,
    TENSOR_TILES(X) SCALAR_TILES(X)
#undef X
        TILE_COUNT
} TileName;

typedef struct {
    TileName tile;
    unsigned splits; // blocks that share the sum of one tile
} Schedule;

// Weights are in the order that engine/weights.c describes.
typedef struct {
    const void *input, *weights;
    unsigned input_pitch;
    unsigned window; // input channels that a panel reads
    unsigned group_inputs, group_outputs;
    int8_t padding; // each byte of a pixel outside the image
    Slide y, x;
    Way way;
    Schedule schedule;
    void *partial_sums;
    unsigned *arrivals; // zeros, one for each tile
    Sink sink;
} Convolution;

typedef struct {
    const void *input;
    const float *weights; // [tap][channel]
    Way way;
    float zero;
    Slide y, x;
    Sink sink;
} Depthwise;

typedef enum { POOL_MAX, POOL_MEAN, POOL_MEAN_WITH_PADDING } PoolKind;

typedef struct {
    Source input;
    PoolKind kind;
    Slide y, x;
    Sink sink;
} Pool;

typedef struct {
    int first, second;
    float weight; // of the second
} Blend;

typedef struct {
    Source input;
    const Blend *blends; // for each output row, then each column
    Slide y, x;
    Sink sink;
} Resize;

typedef enum {
    COMBINE_COPY,
    COMBINE_ADD,
    COMBINE_SUBTRACT,
    COMBINE_MULTIPLY,
    COMBINE_DIVIDE,
    COMBINE_DOT, // sums `depth` products
} CombineKind;

typedef struct {
    Source source;
    View view;
    int depth_step;
    unsigned repeat; // if not 0, output row r is made from this operand's row r / repeat
} Operand;

typedef struct {
    CombineKind kind;
    Shape shape;
    unsigned depth;
    Operand a, b;
    Sink sink;
} Combination;

// In ONNX's order, the output repeats a run of lengths[i] elements from each part in turn.
typedef struct {
    Source parts[MAX_PARTS];
    unsigned lengths[MAX_PARTS], total;
    Sink sink;
} Concatenation;

typedef struct {
    Source input;
    unsigned outer, length, inner;
    float *output; // in ONNX's order
} Softmax;

// Makes each 2x2 block of an image into one pixel with four times the channels.
typedef struct {
    Source input;
    unsigned channels;
    Slide y, x;
    Sink sink;
} Packing;

typedef enum { NEGATIVE, POSITIVE, SIGNS } Sign;

// Of one channel of one sample.
typedef struct {
    float peaks[SIGNS]; // the largest magnitudes
    float sum;
} ChannelSummary;

typedef struct {
    double error, signal; // sums of squares
    double clipped;
} ErrorSums;

typedef struct {
    char name[256];
    unsigned multiprocessors;
    size_t shared_bytes; // the most for a block
    bool is_cpu;
} Device;

typedef struct Graph Graph;

// All work goes to one stream, which device_open makes. Copies wait for it.
const char *device_open(Device *device);
const char *device_allocate(void **memory, size_t bytes); // of zeros
const char *device_free(void *memory);
const char *device_copy(void *to, const void *from, size_t bytes);
const char *graph_begin(void);
const char *graph_end(Graph **graph);
const char *graph_launch(Graph *graph, unsigned times, float *milliseconds); // and wait
const char *graph_free(Graph *graph);

const char *launch_convolution(const Convolution *convolution);
const char *launch_depthwise(const Depthwise *depthwise);
const char *launch_pool(const Pool *pool);
const char *launch_resize(const Resize *resize);
const char *launch_combination(const Combination *combination);
const char *launch_concatenation(const Concatenation *concatenation);
const char *launch_softmax(const Softmax *softmax);
const char *launch_packing(const Packing *packing);

// These read floats. The first parts the rows evenly among the samples, and gives each of those
// `layout.pitch` summaries.
const char *launch_summary(const float *values, Layout layout, unsigned samples,
                           ChannelSummary *summaries);
// Counts the magnitudes that are not 0, in bins from 0 to `limit`.
const char *launch_histogram(const float *values, Layout layout, float limit,
                             unsigned long long *bins);
// Adds to each of ERROR_PARTS sums. `clipped` counts the expected values outside [low, high] times
// their channel's share, which is 1 if `shares` is NULL.
const char *launch_comparison(const float *values, const float *expected, Layout layout, float low,
                              float high, const float *shares, ErrorSums *sums);

#ifdef __cplusplus
}
#endif
