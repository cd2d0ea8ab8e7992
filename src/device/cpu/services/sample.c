// A warp's texture lookups: their footprints, then the texels' values, then the filter.
#include "base/bits.h"
#include "base/vectors.h"
#include "device/cpu/services/footprint.h"

static Sampler make_sampler(const CpuTexture *texture, AbiTextureMode mode) {
    Sampler sampler = {texture, mode, mode.cube ? 2 : mode.axes};
    // An array of one dimension is sampled as one of two, at y = 0, where a border shows.
    if (sampler.axes == 1 && !mode.layered && !texture->linear_memory) sampler.axes = 2;
    sampler.blends = (texture->kind == CPU_TEXEL_FLOAT || texel_is_fraction(texture)) &&
                     !mode.integer_coordinates && !texture->linear_memory && !mode.gather;
    sampler.linear = mode.gather || (sampler.blends && texture->linear_filter);
    sampler.corners = sampler.linear ? 1u << sampler.axes : 1;
    sampler.levels =
        sampler.blends && texture->linear_level_filter && texture->level_count > 1 ? 2 : 1;
    return sampler;
}

static void gather(const Sampler *sampler, const Footprint *footprint, ChannelLanes *channels) {
    static const unsigned CORNERS[] = {2, 3, 1, 0};
    for (unsigned i = 0; i < TEXEL_CHANNELS; i++) {
        ChannelLanes texel[TEXEL_CHANNELS] = {0};
        texels_read(sampler->texture, &footprint->taps[CORNERS[i]],
                    !sampler->mode.integer_coordinates, texel);
        channels[i] = texel[sampler->mode.gather - 1];
    }
}

static void filter(const Sampler *sampler, const Footprint *footprint, ChannelLanes *channels) {
    const CpuTexture *texture = sampler->texture;
    unsigned taps = sampler->corners * sampler->levels;
    texels_read(texture, footprint->taps, !sampler->mode.integer_coordinates, channels);
    if (taps == 1) return;
    ChannelLanes texels[MAX_TAPS][TEXEL_CHANNELS], blend;
    for (unsigned i = 0; i < texture->channels; i++) texels[0][i] = channels[i];
    for (unsigned t = 1; t < taps; t++) texels_read(texture, &footprint->taps[t], true, texels[t]);
    for (unsigned i = 0; i < texture->channels; i++) {
        texels_blend(texture, footprint->taps, texels, taps, MIN(sampler->corners, 4), i, &blend);
        EACH_WARP_LANE (l)
            channels[i].bits[l] = footprint->blended[l] ? blend.bits[l] : channels[i].bits[l];
    }
}

// Gives the number of channels that it has filled in.
static unsigned sample(const CpuTexture *texture, const ServiceCall *call, uint32_t lanes,
                       ChannelLanes *channels) {
    AbiTextureMode mode = {.word = call->in[ABI_TEXTURE_MODE][__builtin_ctz(lanes)]};
    Sampler sampler = make_sampler(texture, mode);
    Footprint footprint;
    EACH_LANE (lane, find_plain_footprints(&sampler, call->in, lanes, &footprint))
        find_footprint(&sampler, call->in, lane, &footprint);
    if (mode.gather)
        gather(&sampler, &footprint, channels);
    else
        filter(&sampler, &footprint, channels);
    unsigned count = mode.gather ? TEXEL_CHANNELS : texture->channels;
    for (unsigned i = 0;
         i < count && texture->kind == CPU_TEXEL_SIGNED && texel_is_fraction(texture); i++)
        EACH_WARP_LANE (l) channels[i].real[l] = MAX(channels[i].real[l], -1);
    return count;
}

VECTORISED void serve_sample(const ServiceCall *call) {
    const uint64_t *objects = call->in[ABI_TEXTURE_OBJECT];
    for (uint32_t left = call->lanes, lanes; left; left &= ~lanes) {
        uint64_t object = objects[__builtin_ctz(left)];
        lanes = 0;
        EACH_WARP_LANE (l) lanes |= objects[l] == object ? left & LANE_BITS[l] : 0;
        ChannelLanes channels[TEXEL_CHANNELS];
        // The null object reads as zero.
        unsigned count = object ? sample((const CpuTexture *)object, call, lanes, channels) : 0;
        for (unsigned i = 0; i < TEXEL_CHANNELS; i++) {
            uint64_t *restrict out = call->out[i];
            if (i >= count) channels[i] = (ChannelLanes){0};
            if (left == call->lanes)
                EACH_WARP_LANE (l) out[l] = channels[i].bits[l];
            else
                EACH_LANE (l, lanes) out[l] = channels[i].bits[l];
        }
    }
}
