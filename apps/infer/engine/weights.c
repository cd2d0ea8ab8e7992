// Rounds a layer's weights, and puts them in the order that its kernel reads.
//
// An output channel of a convolution is a column of taps times window elements, cut into stages. A
// stage holds all the columns, just as a block wants them in shared memory:
//   tensor cores   [column][chunk ^ column % 8]
//   otherwise      [panel][32-bit word][column in the panel]
// Groups need no kernel of their own. A panel's window spans the groups of all its columns, and a
// column is zero outside its own group.
//
// In int8, an input channel with a share of the range has bytes that are so much finer. Its weights
// are multiplied by that share, so the kernel still sums plain products of bytes.
#include "engine/state.h"

#include "base/bits.h"
#include <float.h>
#include <math.h>

enum { MAX_INT8_DEPTH = INT32_MAX / (128 * 127) };

// Of a channel that has the whole range.
static float input_step(Choice choice) {
    return fmaxf(choice.high / 255 - choice.low / 255, 1e-30f);
}

static size_t count_taps(const Node *layer) { return (size_t)layer->y.size * layer->x.size; }

static unsigned group_inputs(const Node *layer) {
    return layer->inputs[0]->layout.channels / layer->groups;
}

// The first input channel of an output's group.
static unsigned first_input(const Node *layer, unsigned output) {
    return output / (layer->output->layout.channels / layer->groups) * group_inputs(layer);
}

static unsigned panel_start(const Node *layer, unsigned output) {
    return first_input(layer, output / PANEL * PANEL) / CHANNEL_ALIGN * CHANNEL_ALIGN;
}

unsigned window_of(const Node *layer) {
    unsigned outputs = layer->output->layout.channels, window = 0;
    for (unsigned first = 0; first < outputs; first += PANEL) {
        unsigned end = first_input(layer, MIN(first + PANEL, outputs) - 1) + group_inputs(layer);
        window = MAX(window, end - panel_start(layer, first));
    }
    return round_up(window, CHANNEL_ALIGN);
}

// For fp16 the step is a power of two, which only keeps weights away from the ends of its range.
static float step_for(const Node *layer, const float *weights, size_t count, Way way) {
    float largest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(weights[i]))
            fail("the layer '%s' has a weight that is not finite", layer->name);
        largest = MAX(largest, fabsf(weights[i]));
    }
    if (way == WAY_FP32 || largest < 127 * FLT_MIN) return 1;
    return way == WAY_FP16 ? ldexpf(1, ilogbf(largest)) : largest / 127;
}

// By how much the rounded weights exceed the exact ones, in all.
static float excess_of(const float *exact, const float *rounded, size_t count) {
    float excess = 0;
    for (size_t i = 0; i < count; i++) excess += rounded[i] - exact[i];
    return excess;
}

// Takes one step off an excess, from the weight that was rounded furthest in its direction.
static float round_back(const float *exact, float *rounded, size_t count, float excess) {
    float sign = excess > 0 ? 1 : -1;
    size_t worst = 0;
    for (size_t i = 1; i < count; i++)
        if (sign * (rounded[i] - exact[i]) > sign * (rounded[worst] - exact[worst])) worst = i;
    rounded[worst] = fminf(fmaxf(rounded[worst] - sign, -127), 127);
    return sign;
}

// Neighbouring pixels are alike, and after a Relu all are positive, so rounding errors of one sign
// add up. This makes them cancel: within each input channel's taps, and then over the whole column.
static void round_to_bytes(const float *exact, float *rounded, float *excesses, size_t inputs,
                           size_t taps) {
    float total = 0;
    for (size_t i = 0; i < inputs * taps; i++) rounded[i] = rintf(exact[i]);
    for (size_t i = 0, at = 0; i < inputs; i++, at += taps) {
        float excess = excess_of(exact + at, rounded + at, taps);
        while (fabsf(excess) > 0.5f) excess -= round_back(exact + at, rounded + at, taps, excess);
        total += excesses[i] = excess;
    }
    while (fabsf(total) > 0.5f) {
        size_t worst = 0;
        for (size_t i = 1; i < inputs; i++)
            if (total * excesses[i] > total * excesses[worst]) worst = i;
        float taken = round_back(exact + worst * taps, rounded + worst * taps, taps, total);
        excesses[worst] -= taken;
        total -= taken;
    }
}

// Room for round_column to work in.
static float *column_new(Arena *scratch, const Node *layer) {
    return ARENA_NEW_ARRAY(scratch, float, group_inputs(layer) * (2 * count_taps(layer) + 1));
}

// Fills `column` with one output's weights, in units of its step.
static void round_column(Weights *kept, const Node *layer, unsigned output, float *column) {
    Choice choice = kept->choice;
    size_t inputs = group_inputs(layer), taps = count_taps(layer), count = inputs * taps;
    unsigned first = first_input(layer, output);
    bool in_bytes = way_is_int8(choice.way);
    float *exact = in_bytes ? column + count : column;
    const float *weights = layer->weights + output * count;
    for (size_t i = 0; i < inputs; i++) {
        float share = in_bytes ? choice_share(choice, first + i) : 1;
        for (size_t at = i * taps; at < (i + 1) * taps; at++) exact[at] = weights[at] * share;
    }
    float step = kept->steps[output] = step_for(layer, exact, count, choice.way);
    for (size_t i = 0; i < count; i++) exact[i] /= step;
    if (!in_bytes) return;

    round_to_bytes(exact, column, exact + count, inputs, taps);
    for (size_t i = 0; i < count; i++) kept->sums[output] += (int)column[i];
    for (size_t i = 0; choice.means && i < inputs; i++)
        kept->drifts[output] += excess_of(exact + i * taps, column + i * taps, taps) *
                                choice.means[first + i] / choice.shares[first + i];
}

// `byte` is the place within the column.
static size_t packed_place(Way way, size_t columns, size_t column, size_t byte) {
    size_t stage = byte / STAGE_BYTES * columns * STAGE_BYTES, rest = byte % STAGE_BYTES;
    if (uses_tensor_cores(way))
        return stage + column * STAGE_BYTES + (rest ^ column % 8 * CHUNK_BYTES);
    return stage + column / PANEL * PANEL * STAGE_BYTES + (rest / 4 * PANEL + column % PANEL) * 4 +
           rest % 4;
}

static void put(void *place, Type type, float value) {
    if (type == TYPE_FLOAT) *(float *)place = value;
    if (type == TYPE_HALF) *(_Float16 *)place = (_Float16)value;
    if (type == TYPE_BYTE) *(int8_t *)place = (int8_t)value;
}

static void pack_convolution(Arena *scratch, Weights *kept, const Node *layer) {
    Way way = kept->choice.way;
    Type type = type_of(way);
    size_t taps = count_taps(layer), inputs = group_inputs(layer);
    size_t window = window_of(layer), size = type_bytes(type);
    size_t columns = round_up(layer->output->layout.pitch, COLUMN_ALIGN);
    if (type == TYPE_BYTE && taps * inputs > MAX_INT8_DEPTH)
        fail("the layer '%s' sums too many products for int8; keep it in fp16", layer->name);
    size_t bytes = round_up(taps * window * size, STAGE_BYTES) * columns;
    char *packed = arena_alloc(scratch, bytes, 1);
    float *column = column_new(scratch, layer);
    for (unsigned output = 0; output < layer->output->layout.channels; output++) {
        round_column(kept, layer, output, column);
        size_t start = MIN(panel_start(layer, output), layer->inputs[0]->layout.pitch - window);
        size_t first = first_input(layer, output) - start;
        for (size_t tap = 0; tap < taps; tap++)
            for (size_t i = 0; i < inputs; i++)
                put(packed + packed_place(way, columns, output, (tap * window + first + i) * size),
                    type, column[i * taps + tap]);
    }
    kept->packed = device_clone(packed, bytes);
}

static void pack_depthwise(Arena *scratch, Weights *kept, const Node *layer) {
    Layout layout = layer->output->layout;
    size_t taps = count_taps(layer);
    float *packed = ARENA_NEW_ARRAY(scratch, float, taps *layout.pitch);
    float *column = column_new(scratch, layer);
    for (unsigned output = 0; output < layout.channels; output++) {
        round_column(kept, layer, output, column);
        for (size_t tap = 0; tap < taps; tap++)
            packed[tap * layout.pitch + output] =
                kept->choice.way == WAY_FP16 ? (float)(_Float16)column[tap] : column[tap];
        kept->sums[output] = 0; // its kernel subtracts the zero itself
    }
    kept->packed = device_clone(packed, taps * layout.pitch * sizeof *packed);
}

static const Weights *weights_for(Engine *engine, Arena *scratch, const Node *layer) {
    Step *step = step_of(engine, layer);
    Choice choice = way_is_int8(step->choice.way) ? step->choice : (Choice){step->choice.way};
    Weights *kept = &step->weights[choice.way];
    if (kept->packed && kept->choice.shares == choice.shares) return kept;
    if (kept->packed) device_check(device_free(kept->packed));
    unsigned outputs = layer->output->layout.channels;
    *kept = (Weights){.choice = choice,
                      .steps = ARENA_NEW_ARRAY(engine->arena, float, outputs),
                      .sums = ARENA_NEW_ARRAY(engine->arena, int32_t, outputs),
                      .drifts = ARENA_NEW_ARRAY(engine->arena, float, outputs)};
    (layer->kind == NODE_DEPTHWISE ? pack_depthwise : pack_convolution)(scratch, kept, layer);
    return kept;
}

static void prepare_quantizer(Arena *scratch, Step *step, Layout input) {
    size_t count = round_up(input.pitch, COLUMN_ALIGN), bytes = count * sizeof(float);
    float *inverse_steps = ARENA_NEW_ARRAY(scratch, float, count), whole = input_step(step->choice);
    for (unsigned c = 0; c < input.channels; c++)
        inverse_steps[c] = 1 / (whole * choice_share(step->choice, c));
    Quantizer *quantizer = &step->quantizer;
    if (!quantizer->inverse_steps) quantizer->inverse_steps = device_new(bytes);
    device_check(device_copy((float *)quantizer->inverse_steps, inverse_steps, bytes));
    quantizer->zero = rintf(-step->choice.low / whole) - 128;
}

void weights_prepare(Engine *engine, const Node *node) {
    Step *step = step_of(engine, node);
    if (node->kind == NODE_RESIZE && !step->blends)
        step->blends =
            device_clone(node->blends, (node->y.output + node->x.output) * sizeof(Blend));
    if (!is_layer(node) && (!node->scale || step->scale)) return;

    Arena scratch = {0};
    const Weights *weights = is_layer(node) ? weights_for(engine, &scratch, node) : NULL;
    bool in_bytes = way_is_int8(step->choice.way);
    if (in_bytes) prepare_quantizer(&scratch, step, node->inputs[0]->layout);
    size_t columns = round_up(node->output->layout.pitch, COLUMN_ALIGN);
    float *scales = ARENA_NEW_ARRAY(&scratch, float, 2 * columns), *shifts = scales + columns;
    for (unsigned c = 0; c < node->output->layout.channels; c++) {
        scales[c] = node->scale ? node->scale[c] : 1;
        shifts[c] = node->scale ? node->shift[c] : 0;
        if (!weights) continue;
        shifts[c] -= scales[c] * weights->steps[c] * weights->drifts[c];
        scales[c] *= weights->steps[c] * (in_bytes ? input_step(step->choice) : 1);
        shifts[c] -= (double)scales[c] * step->quantizer.zero * weights->sums[c];
    }
    if (!step->scale) step->scale = device_new(2 * columns * sizeof *scales);
    step->shift = step->scale + columns;
    device_check(device_copy(step->scale, scales, 2 * columns * sizeof *scales));
    arena_free(&scratch);
}
