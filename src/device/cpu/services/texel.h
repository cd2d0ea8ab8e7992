// Texels in memory, and the conversions of their channels.
#pragma once
#include "abi/block.h"
#include "device/cpu/services/texture.h"
#include <stddef.h>

enum { TEXEL_CHANNELS = 4 };

typedef union {
    uint32_t bits;
    int32_t integer;
    float real;
} Channel;

typedef union {
    uint32_t bits[ABI_WARP];
    int32_t integer[ABI_WARP];
    float real[ABI_WARP];
} ChannelLanes;

// One texel for each lane, with its weight out of 256.
typedef struct {
    uint64_t address[ABI_WARP];
    int32_t weight[ABI_WARP];
} Tap;

// The address that stands for any texel outside the texture. It holds zeros.
extern const char TEXEL_BORDER[];

static inline size_t texel_bytes(const CpuTexture *texture) {
    return (size_t)texture->channels * texture->channel_bytes;
}

static inline char *texel_row(const CpuTextureLevel *level, int64_t y, int64_t z) {
    return level->data + z * level->slice_bytes + y * level->row_bytes;
}

// Whether the channels are integers that read as fractions of their range.
static inline bool texel_is_fraction(const CpuTexture *texture) {
    return texture->kind != CPU_TEXEL_FLOAT && !texture->read_as_integer &&
           texture->channel_bytes < 4;
}

// As a texture gives them, except that the least signed fraction is just below -1. Channels that
// the texels lack are left alone. Without `coloured_border`, the border is zero.
void texels_read(const CpuTexture *texture, const Tap *tap, bool coloured_border,
                 ChannelLanes *channels);

// The weighted sum of one channel, with the precision that a card gives the format. Each `square`
// of taps in turn are neighbours in x and y.
void texels_blend(const CpuTexture *texture, const Tap *taps,
                  ChannelLanes (*texels)[TEXEL_CHANNELS], unsigned count, unsigned square,
                  unsigned channel, ChannelLanes *blend);

// Saturates or rounds each channel to the texel's format.
void texel_write(const CpuTexture *texture, char *texel, const Channel channels[4]);
