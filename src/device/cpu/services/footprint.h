// The texels that a warp's lookups in one texture touch, and their weights. The fixed-point steps
// follow what an H200 was seen to give.
#pragma once
#include "device/cpu/services/state.h"
#include "device/cpu/services/texel.h"

enum { FRACTION_BITS = 8, ONE = 1 << FRACTION_BITS, MAX_TAPS = 16, NORMALISED_BITS = 21 };

// What is the same for all the lanes.
typedef struct {
    const CpuTexture *texture;
    AbiTextureMode mode;
    unsigned axes;    // that are filtered: 2 for a cube map
    bool linear;      // each axis has two texels
    bool blends;      // the format and the coordinates allow filtering
    unsigned corners; // taps in each level; bit n of a corner picks the second texel on axis n
    unsigned levels;
} Sampler;

typedef struct {
    Tap taps[MAX_TAPS];        // by level, then by corner
    int32_t blended[ABI_WARP]; // else the lane's result is its first tap, as it is
} Footprint;

static inline bool sampler_is_normalised(const Sampler *sampler) {
    return sampler->texture->normalised_coordinates || sampler->texture->level_count > 1 ||
           sampler->mode.cube;
}

static inline CpuAddressMode sampler_address_mode(const Sampler *sampler, unsigned axis) {
    CpuAddressMode mode = sampler->texture->address_modes[axis];
    if (mode == CPU_BORDER || sampler->mode.integer_coordinates) return CPU_BORDER;
    return sampler_is_normalised(sampler) ? mode : CPU_CLAMP;
}

static inline int weight_share(int whole, int fraction) {
    return (whole * fraction + ONE / 2) >> FRACTION_BITS;
}

// A weight is split along z, then x, then y, and each part is a whole number. `x`, `y` and `z` are
// the weights of the second texels.
static inline int corner_weight(int weight, int x, int y, int z, unsigned corner) {
    int far = weight_share(weight, z);
    weight = corner & 4 ? far : weight - far;
    int right = weight_share(weight, x);
    weight = corner & 1 ? right : weight - right;
    int top = corner & 1 ? weight - weight_share(weight, y) : weight_share(weight, ONE - y);
    return corner & 2 ? weight - top : top;
}

// footprint_plain.c: fills in every lane at once. Gives those of `lanes` that it could not place.
uint32_t find_plain_footprints(const Sampler *sampler, const AbiLanes *in, uint32_t lanes,
                               Footprint *footprint);

// footprint.c: any one lane.
void find_footprint(const Sampler *sampler, const AbiLanes *in, unsigned lane,
                    Footprint *footprint);
