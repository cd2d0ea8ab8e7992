// One lookup of any kind: choosing its level and its texels.
#include "device/cpu/services/footprint.h"

#include "base/bits.h"
#include <math.h>

enum { FACES = 6, BORDER = -1 };
static const double NORMALISED_STEPS = 1 << NORMALISED_BITS, FARTHEST = 0x1p30;

typedef struct {
    const Sampler *sampler;
    Channel at[3];
    int offsets[3];
    int64_t slice; // the layer and face
} Lookup;

// The texels on one axis, and the second's weight out of ONE.
typedef struct {
    int64_t index[2];
    int weight;
} Span;

static bool is_seamless(const Sampler *sampler) {
    return sampler->mode.cube && sampler->texture->seamless_cube && sampler->texture->linear_filter;
}

static int64_t address(const Sampler *sampler, unsigned axis, int64_t index, int64_t size) {
    if ((index >= 0 && index < size) || is_seamless(sampler)) return index;
    CpuAddressMode mode = sampler_address_mode(sampler, axis);
    if (mode == CPU_BORDER) return BORDER;
    if (mode == CPU_CLAMP || size <= 1) return index < 0 ? 0 : size - 1;
    int64_t period = mode == CPU_WRAP ? size : 2 * size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

static Span span(const Lookup *lookup, const CpuTextureLevel *level, unsigned axis) {
    const Sampler *sampler = lookup->sampler;
    bool linear = sampler->linear;
    int64_t size = level->size[axis], fixed = (int64_t)lookup->at[axis].integer * ONE;
    if (!sampler->mode.integer_coordinates) {
        float given = lookup->at[axis].real;
        double x = isnormal(given) || isinf(given) ? MAX(MIN(given, FARTHEST), -FARTHEST) : 0;
        if (sampler_is_normalised(sampler))
            x = floor(x * NORMALISED_STEPS) / NORMALISED_STEPS * (double)size;
        fixed = (int64_t)floor(x * ONE + (linear ? 0.5 - ONE / 2.0 : 0));
    }
    int64_t first = (fixed >> FRACTION_BITS) + lookup->offsets[axis];
    Span span = {{address(sampler, axis, first, size)}};
    if (!linear) return span;
    span.index[1] = address(sampler, axis, first + 1, size);
    bool clamped =
        span.index[0] == span.index[1] && sampler_address_mode(sampler, axis) == CPU_CLAMP;
    span.weight = clamped ? 0 : fixed & (ONE - 1);
    return span;
}

// Turns a direction into a face and a place on it.
static void project_on_cube(Lookup *lookup) {
    float x = lookup->at[0].real, y = lookup->at[1].real, z = lookup->at[2].real;
    unsigned axis = fabsf(z) >= MAX(fabsf(x), fabsf(y)) ? 2 : fabsf(y) >= fabsf(x);
    float major = lookup->at[axis].real, sign = major < 0 ? -1 : 1;
    float s = axis == 0 ? -sign * z : axis == 1 ? x : sign * x, t = axis == 1 ? sign * z : -y;
    lookup->at[0].real = (s / fabsf(major) + 1) / 2;
    lookup->at[1].real = (t / fabsf(major) + 1) / 2;
    lookup->slice += 2 * axis + (major < 0);
}

// Moves a texel that lies just off its face to the face next door.
static void cross_seam(const CpuTextureLevel *level, int64_t index[3]) {
    float size = (float)level->size[0], sign = index[2] % 2 ? -1 : 1;
    float s = (float)(2 * index[0] + 1) / size - 1, t = (float)(2 * index[1] + 1) / size - 1;
    const float directions[][3] = {
        {sign, -t, -sign * s}, {s, sign, sign * t}, {sign * s, -t, sign}};
    Lookup other = {.slice = index[2] - index[2] % FACES};
    for (unsigned axis = 0; axis < 3; axis++)
        other.at[axis].real = directions[index[2] % FACES / 2][axis];
    project_on_cube(&other);
    for (unsigned axis = 0; axis < 2; axis++)
        index[axis] = (int64_t)fminf(other.at[axis].real * size, size - 1);
    index[2] = other.slice;
}

static const char *texel_at(const Lookup *lookup, const CpuTextureLevel *level, const Span *spans,
                            unsigned corner) {
    const Sampler *sampler = lookup->sampler;
    int64_t index[3] = {0, 0, lookup->slice};
    bool outside = false;
    for (unsigned axis = 0; axis < sampler->axes; axis++) {
        index[axis] = spans[axis].index[corner >> axis & 1];
        outside |= index[axis] < 0 || index[axis] >= level->size[axis];
    }
    if (outside && !is_seamless(sampler)) return TEXEL_BORDER;
    if (outside) cross_seam(level, index);
    return texel_row(level, index[1], index[2]) + index[0] * texel_bytes(sampler->texture);
}

static void place_taps(const Lookup *lookup, const CpuTextureLevel *level, int weight,
                       unsigned lane, Tap *taps) {
    Span spans[3] = {0};
    for (unsigned axis = 0; axis < lookup->sampler->axes; axis++)
        spans[axis] = span(lookup, level, axis);
    for (unsigned corner = 0; corner < lookup->sampler->corners; corner++) {
        taps[corner].weight[lane] =
            corner_weight(weight, spans[0].weight, spans[1].weight, spans[2].weight, corner);
        taps[corner].address[lane] = (uintptr_t)texel_at(lookup, level, spans, corner);
    }
}

// A card's estimate of a vector's length.
static double rough_length(const double *a, double sign, const double *b) {
    double longest = 0, sum = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        double length = fabs(a[axis] + sign * b[axis]);
        longest = MAX(longest, length);
        sum += length;
    }
    return longest + (sum - longest) * 11 / 32;
}

// The texels that a pixel spans, along its sides or its diagonals.
static double pixel_span(const Sampler *sampler, const AbiLanes *in, unsigned lane) {
    double steps[2][3];
    for (unsigned i = 0; i < 6; i++)
        steps[i / 3][i % 3] = (double)(Channel){in[ABI_TEXTURE_EXTRA + i][lane]}.real *
                              sampler->texture->levels->size[sampler->mode.cube ? 0 : i % 3];
    double side = MAX(rough_length(steps[0], 0, steps[1]), rough_length(steps[1], 0, steps[0]));
    double diagonal =
        MAX(rough_length(steps[0], 1, steps[1]), rough_length(steps[0], -1, steps[1]));
    return MAX(side, diagonal * 11 / 16);
}

// The level of detail, out of ONE.
static int choose_level(const Sampler *sampler, const AbiLanes *in, unsigned lane) {
    const CpuTexture *texture = sampler->texture;
    if (texture->level_count == 1) return 0;
    double level = 0;
    if (sampler->mode.level_choice == ABI_GIVEN_LEVEL) {
        Channel given = {in[ABI_TEXTURE_EXTRA][lane]};
        level =
            trunc((sampler->mode.integer_coordinates ? (double)given.integer : given.real) * ONE);
    } else if (sampler->mode.level_choice == ABI_GRADIENTS) {
        level = round(log2(pixel_span(sampler, in, lane)) * ONE);
    }
    level = fmin(fmax(level + truncf(texture->level_bias * ONE), texture->min_level * ONE),
                 texture->max_level * ONE);
    return (int)fmin(fmax(level, 0), (texture->level_count - 1) * ONE);
}

static Lookup read_lookup(const Sampler *sampler, const AbiLanes *in, unsigned lane) {
    Lookup lookup = {sampler};
    for (unsigned axis = 0; axis < sampler->mode.axes; axis++) {
        lookup.at[axis].bits = in[ABI_TEXTURE_X + axis][lane];
        lookup.offsets[axis] = (int)sign_extend(in[ABI_TEXTURE_OFFSETS][lane] >> 8 * axis, 4);
    }
    int64_t faces = sampler->mode.cube ? FACES : 1,
            layers = sampler->texture->levels->size[2] / faces;
    if (!layers) cpu_raise_fault(ABI_FAULT_ILLEGAL_ADDRESS);
    lookup.slice = MIN((uint32_t)in[ABI_TEXTURE_LAYER][lane], layers - 1) * faces;
    if (sampler->mode.cube) project_on_cube(&lookup);
    return lookup;
}

void find_footprint(const Sampler *sampler, const AbiLanes *in, unsigned lane,
                    Footprint *footprint) {
    Lookup lookup = read_lookup(sampler, in, lane);
    int detail = sampler->mode.gather ? 0 : choose_level(sampler, in, lane);
    if (sampler->levels == 1) detail = (detail + ONE / 2) & -ONE;
    const CpuTextureLevel *level = &sampler->texture->levels[detail / ONE];
    footprint->blended[lane] = sampler->linear || detail % ONE;
    place_taps(&lookup, level, ONE - detail % ONE, lane, footprint->taps);
    if (detail % ONE)
        place_taps(&lookup, level + 1, detail % ONE, lane, footprint->taps + sampler->corners);
}
