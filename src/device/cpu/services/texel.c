#include "device/cpu/services/texel.h"

#include "base/bits.h"
#include "base/vectors.h"
#include <float.h>
#include <math.h>
#include <string.h>

enum { WHOLE_WEIGHT = 256, MANTISSA_BITS = FLT_MANT_DIG - 1, EXPONENT = 0xFF << MANTISSA_BITS };

_Alignas(uint32_t) const char TEXEL_BORDER[TEXEL_CHANNELS * sizeof(uint32_t)];

// The significant bits of a result and of the terms of its sum, and the exponent of its least step.
typedef struct {
    int bits, term_bits, least_step;
} Precision;

static const Precision FLOAT = {24, 28, -149}, HALF = {11, 15, -24}, SRGB = {8, 8, -16};

typedef union {
    double real;
    uint64_t bits;
} Wide;

// These two do the work of frexp and ldexp, for the range of floats, without their calls.
static int exponent_of(double value) { return (int)((Wide){value}.bits >> 52 & 0x7FF) - 1022; }
static double power_of_two(int exponent) {
    return (Wide){.bits = (uint64_t)(exponent + 1023) << 52}.real;
}

static int last_step(double value, Precision precision) {
    return MAX(MIN(exponent_of(value), FLT_MAX_EXP) - precision.bits, precision.least_step);
}

// `bias` is 0 to round towards zero, or NEAREST. Compilers will not vectorise round().
static const double NEAREST = 0.5 - 0x1p-54;
static float rounded(double bias, double value, Precision precision) {
    int step = last_step(value, precision);
    return (float)(trunc(value * power_of_two(-step) + copysign(bias, value)) * power_of_two(step));
}

static float from_srgb(double value) {
    return rounded(NEAREST, value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4),
                   SRGB);
}

// A NaN keeps its bits.
static uint32_t from_half(uint32_t bits) {
    uint32_t sign = bits >> 15 << 31, magnitude = (bits & 0x7FFF) << 13;
    if (magnitude >= 0x7C00 << 13) return sign | magnitude | 0x7F800000;
    return sign | (Channel){.real = (Channel){magnitude}.real * 0x1p112f}.bits;
}

static float largest_integer(const CpuTexture *texture, unsigned bits) {
    return (float)low_bits(bits - (texture->kind == CPU_TEXEL_SIGNED));
}

// Takes channel `index` out of the texels' words, and widens it to 32 bits.
static void decode(const CpuTexture *texture, const ChannelLanes *words, unsigned index,
                   ChannelLanes *restrict channel) {
    unsigned bits = 8 * texture->channel_bytes, spare = 32 - bits,
             above = spare - index * bits % 32;
    const uint32_t *word = words[index * bits / 32].bits;
    if (texture->kind == CPU_TEXEL_SIGNED)
        EACH_WARP_LANE (l) channel->integer[l] = (int32_t)(word[l] << above) >> spare;
    else
        EACH_WARP_LANE (l) channel->bits[l] = word[l] << above >> spare;
    if (texture->kind == CPU_TEXEL_FLOAT && bits == 16)
        EACH_WARP_LANE (l) channel->bits[l] = from_half(channel->bits[l]);
    if (!texel_is_fraction(texture)) return;
    float most = largest_integer(texture, bits);
    EACH_WARP_LANE (l) channel->real[l] = (float)channel->integer[l] / most;
    if (texture->srgb && index < 3)
        EACH_WARP_LANE (l) channel->real[l] = from_srgb(channel->real[l]);
}

// The border's colour first takes the texels' format.
static Channel border_channel(const CpuTexture *texture, unsigned index) {
    unsigned bits = 8 * texture->channel_bytes;
    Channel colour = {.real = texture->border[index]};
    float most = largest_integer(texture, bits), least = texture->kind == CPU_TEXEL_SIGNED ? -1 : 0;
    if (texture->kind == CPU_TEXEL_FLOAT)
        return bits == 16 ? (Channel){.real = rounded(0, colour.real, HALF)} : colour;
    if (texel_is_fraction(texture))
        return (Channel){.real = rintf(fminf(fmaxf(colour.real, least), 1) * most) / most};
    return (Channel){texture->kind == CPU_TEXEL_SIGNED ? (uint32_t)sign_extend(colour.bits, bits)
                                                       : colour.bits & low_bits(bits)};
}

VECTORISED void texels_read(const CpuTexture *texture, const Tap *tap, bool coloured_border,
                            ChannelLanes *channels) {
    ChannelLanes words[TEXEL_CHANNELS];
    size_t bytes = texel_bytes(texture);
    if (bytes == 1)
        EACH_WARP_LANE (l) words->bits[l] = *(const uint8_t *)tap->address[l];
    else if (bytes == 2)
        EACH_WARP_LANE (l) words->bits[l] = *(const uint16_t *)tap->address[l];
    else
        EACH_WARP_LANE (l) words->bits[l] = *(const uint32_t *)tap->address[l];
    for (size_t i = 1; i < bytes / 4; i++)
        EACH_WARP_LANE (l) words[i].bits[l] = ((const uint32_t *)tap->address[l])[i];
    for (unsigned i = 0; i < texture->channels; i++) {
        decode(texture, words, i, &channels[i]);
        if (!coloured_border || !(Channel){.real = texture->border[i]}.bits) continue;
        uint32_t colour = border_channel(texture, i).bits;
        EACH_WARP_LANE (l)
            channels[i].bits[l] =
                tap->address[l] == (uintptr_t)TEXEL_BORDER ? colour : channels[i].bits[l];
    }
}

typedef ChannelLanes Texels[TEXEL_CHANNELS];

// Fractions are filtered as integers of 16 bits.
static void blend_fractions(const CpuTexture *texture, const Tap *taps, Texels *texels,
                            unsigned count, unsigned channel, ChannelLanes *restrict blend) {
    float stored = largest_integer(texture, 8 * texture->channel_bytes),
          most = largest_integer(texture, 16);
    int32_t sums[ABI_WARP] = {0};
    for (unsigned t = 0; t < count; t++)
        EACH_WARP_LANE (l)
            sums[l] += (int32_t)rintf(texels[t][channel].real[l] * stored) * taps[t].weight[l];
    EACH_WARP_LANE (l)
        blend->real[l] = (float)floor((double)sums[l] * most / stored / WHOLE_WEIGHT + 0.5) / most;
}

// Terms lose the bits that lie too far below the largest texel of their square.
static void add_square(const Tap *taps, Texels *texels, unsigned count, unsigned channel,
                       Precision precision, double *restrict sums) {
    ChannelLanes terms[4], steps = {0};
    for (unsigned t = 0; t < count; t++) {
        EACH_WARP_LANE (l) {
            int32_t bits = texels[t][channel].integer[l];
            bits = (taps[t].weight[l] != 0) & ((bits & EXPONENT) != 0) ? bits : 0;
            terms[t].integer[l] = bits;
            steps.integer[l] = MAX(steps.integer[l], bits & EXPONENT);
        }
    }
    EACH_WARP_LANE (l)
        steps.integer[l] =
            (steps.integer[l] >> MANTISSA_BITS) + FLT_MIN_EXP - 1 - precision.term_bits;
    double square[ABI_WARP] = {0};
    for (unsigned t = 0; t < count; t++)
        EACH_WARP_LANE (l)
            square[l] +=
                trunc(terms[t].real[l] * power_of_two(-steps.integer[l])) * taps[t].weight[l];
    EACH_WARP_LANE (l) sums[l] += square[l] * power_of_two(steps.integer[l]);
}

VECTORISED void texels_blend(const CpuTexture *texture, const Tap *taps, Texels *texels,
                             unsigned count, unsigned square, unsigned channel,
                             ChannelLanes *blend) {
    if (texture->kind != CPU_TEXEL_FLOAT && !(texture->srgb && channel < 3)) {
        blend_fractions(texture, taps, texels, count, channel, blend);
        return;
    }
    Precision precision = texture->channel_bytes == 4 ? FLOAT : HALF;
    uint32_t nan = texture->channel_bytes == 4 ? 0x7FFFFFFF : 0x7FFFE000;
    double sums[ABI_WARP] = {0};
    for (unsigned t = 0; t < count; t += square)
        add_square(taps + t, texels + t, square, channel, precision, sums);
    EACH_WARP_LANE (l) blend->real[l] = rounded(NEAREST, sums[l] / WHOLE_WEIGHT, precision);
    EACH_WARP_LANE (l) {
        uint32_t magnitude = blend->bits[l] & INT32_MAX, bits = blend->bits[l];
        bits = magnitude - 1 < (1 << MANTISSA_BITS) - 1 ? 0 : bits; // subnormal
        blend->bits[l] = magnitude > EXPONENT ? nan : bits;
    }
}

void texel_write(const CpuTexture *texture, char *texel, const Channel channels[4]) {
    unsigned bytes = texture->channel_bytes;
    for (unsigned i = 0; i < texture->channels; i++) {
        Channel channel = channels[i];
        int32_t most = (int32_t)low_bits(8 * bytes - 1);
        if (texture->kind == CPU_TEXEL_UNSIGNED)
            channel.bits = MIN(channel.bits, low_bits(8 * bytes));
        else if (texture->kind == CPU_TEXEL_SIGNED)
            channel.integer = MAX(MIN(channel.integer, most), -most - 1);
        else if (bytes == 2)
            memcpy(&channel, &(_Float16){(_Float16)channel.real}, bytes);
        memcpy(texel + i * bytes, &channel, bytes);
    }
}
