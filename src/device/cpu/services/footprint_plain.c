// The common lookups, for all lanes at once: one level, no cube, and a place near the texture.
#include "base/bits.h"
#include "base/vectors.h"
#include "device/cpu/services/footprint.h"
#include <float.h>
#include <math.h>

enum { LARGEST_SIZE = 1 << 30, OUTSIDE = -1 };
static const float FARTHEST_TEXEL = 0x1p21f; // so that its halves of a step fit 32 bits

// The texels on one axis, and the second's weight.
typedef struct {
    int32_t index[2][ABI_WARP], weight[ABI_WARP];
} Spans;

// The coordinates in halves of a step, rounded down. Gives the lanes where that is not exact.
static uint32_t read_half_steps(const Sampler *sampler, const uint64_t *given, int32_t size,
                                int32_t *half_steps) {
    bool normalised = sampler_is_normalised(sampler);
    float limit = normalised ? MIN(FARTHEST_TEXEL / (float)size, 256) : FARTHEST_TEXEL,
          scale = normalised ? 1 << NORMALISED_BITS : 2 * ONE;
    uint32_t far = 0;
    EACH_WARP_LANE (l) {
        float x = (Channel){given[l]}.real;
        far |= fabsf(x) < limit ? 0 : LANE_BITS[l];
        half_steps[l] = (int32_t)floorf((fabsf(x) < limit) & (fabsf(x) >= FLT_MIN) ? x * scale : 0);
    }
    double stretch = (double)size * 2 * ONE / (1 << NORMALISED_BITS);
    if (normalised)
        EACH_WARP_LANE (l) half_steps[l] = (int32_t)floor(half_steps[l] * stretch);
    return far;
}

// Gives the lanes that are more than one repeat away.
static uint32_t bring_inside(CpuAddressMode mode, int32_t size, int32_t *index) {
    uint32_t far = 0;
    if (mode == CPU_BORDER) {
        EACH_WARP_LANE (l) index[l] = (uint32_t)index[l] < (uint32_t)size ? index[l] : OUTSIDE;
    } else if (mode == CPU_CLAMP) {
        EACH_WARP_LANE (l) index[l] = MIN(MAX(index[l], 0), size - 1);
    } else {
        EACH_WARP_LANE (l) {
            int32_t i = index[l], wrapped = i < 0 ? i + size : i - size;
            i = (uint32_t)i < (uint32_t)size ? i : mode == CPU_WRAP ? wrapped : size - 1 - wrapped;
            far |= (uint32_t)i < (uint32_t)size ? 0 : LANE_BITS[l];
            index[l] = i;
        }
    }
    return far;
}

static uint32_t find_spans(const Sampler *sampler, const uint64_t *given, unsigned axis,
                           Spans *spans) {
    int32_t size = (int32_t)sampler->texture->levels->size[axis], *first = spans->index[0],
            *second = spans->index[1];
    CpuAddressMode mode = sampler_address_mode(sampler, axis);
    uint32_t far = 0;
    if (sampler->mode.integer_coordinates) {
        EACH_WARP_LANE (l) first[l] = (int32_t)given[l];
        return bring_inside(mode, size, first);
    }
    far |= read_half_steps(sampler, given, size, first);
    if (!sampler->linear) {
        EACH_WARP_LANE (l) first[l] >>= FRACTION_BITS + 1;
        return far | bring_inside(mode, size, first);
    }
    EACH_WARP_LANE (l) {
        int32_t fixed = ((first[l] + 1) >> 1) - ONE / 2;
        first[l] = fixed >> FRACTION_BITS;
        second[l] = first[l] + 1;
        spans->weight[l] = fixed & (ONE - 1);
    }
    far |= bring_inside(mode, size, first) | bring_inside(mode, size, second);
    if (mode == CPU_CLAMP)
        EACH_WARP_LANE (l) spans->weight[l] = first[l] == second[l] ? 0 : spans->weight[l];
    return far;
}

static void place_tap(const Sampler *sampler, const Spans *spans, unsigned corner, uint32_t lanes,
                      Tap *restrict tap) {
    const CpuTextureLevel *level = sampler->texture->levels;
    const int32_t *x = spans[0].index[corner & 1], *y = spans[1].index[corner >> 1 & 1],
                  *z = spans[2].index[corner >> 2];
    uint32_t bytes = texel_bytes(sampler->texture), row = level->row_bytes,
             slice = level->slice_bytes;
    EACH_WARP_LANE (l) {
        uint64_t address = (uintptr_t)level->data + (uint64_t)(uint32_t)x[l] * bytes +
                           (uint64_t)(uint32_t)y[l] * row + (uint64_t)(uint32_t)z[l] * slice;
        tap->address[l] = ((x[l] | y[l] | z[l]) >= 0) & ((lanes & LANE_BITS[l]) != 0)
                              ? address
                              : (uintptr_t)TEXEL_BORDER;
    }
    if (sampler->linear)
        EACH_WARP_LANE (l)
            tap->weight[l] = corner_weight(ONE, spans[0].weight[l], spans[1].weight[l],
                                           spans[2].weight[l], corner);
}

static bool is_plain(const Sampler *sampler) {
    const CpuTextureLevel *level = sampler->texture->levels;
    for (unsigned axis = 0; axis < 3; axis++)
        if (level->size[axis] - 1 >= LARGEST_SIZE) return false;
    return !sampler->mode.cube && sampler->texture->level_count == 1 &&
           MAX(level->row_bytes, level->slice_bytes) <= UINT32_MAX &&
           !(sampler->linear && sampler->mode.integer_coordinates);
}

VECTORISED uint32_t find_plain_footprints(const Sampler *sampler, const AbiLanes *in,
                                          uint32_t lanes, Footprint *footprint) {
    uint32_t others = is_plain(sampler) ? 0 : lanes;
    Spans spans[3];
    for (unsigned axis = 0; axis < 3 && others != lanes; axis++) {
        if (axis < sampler->axes)
            others |= lanes & find_spans(sampler, in[ABI_TEXTURE_X + axis], axis, &spans[axis]);
        else
            EACH_WARP_LANE (l) spans[axis].index[0][l] = spans[axis].weight[l] = 0;
    }
    if (others == lanes) {
        for (unsigned t = 0; t < sampler->corners * sampler->levels; t++)
            EACH_WARP_LANE (l) {
                footprint->taps[t].address[l] = (uintptr_t)TEXEL_BORDER;
                footprint->taps[t].weight[l] = footprint->blended[l] = 0;
            }
        return lanes;
    }
    uint32_t last_layer = sampler->texture->levels->size[2] - 1;
    if (sampler->mode.layered)
        EACH_WARP_LANE (l)
            spans[2].index[0][l] = (int32_t)MIN((uint32_t)in[ABI_TEXTURE_LAYER][l], last_layer);
    EACH_WARP_LANE (l) {
        others |= (uint32_t)in[ABI_TEXTURE_OFFSETS][l] ? lanes & LANE_BITS[l] : 0;
        footprint->blended[l] = sampler->linear;
    }
    for (unsigned corner = 0; corner < sampler->corners; corner++)
        place_tap(sampler, spans, corner, lanes & ~others, &footprint->taps[corner]);
    return others;
}
