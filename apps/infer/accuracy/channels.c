// A channel's peak on the calibration samples is too tight a limit: one that answers to a feature
// which they lack would be clipped on other inputs. So all get a margin, which grows with how much
// the layer's peaks differ from sample to sample.
#include "accuracy/channels.h"

#include <math.h>

enum { SHARE_PARTS = 1000 }; // a share is a whole number of these, and so is short in a plan

Channels channels_new(Arena *arena, Layout layout) {
    return (Channels){layout, .totals = ARENA_NEW_ARRAY(arena, ChannelTotals, layout.channels)};
}

bool channels_add(Channels *channels, const ChannelSummary *summaries, size_t rows) {
    channels->samples++;
    channels->rows += rows;
    for (unsigned c = 0; c < channels->layout.channels; c++) {
        ChannelTotals *totals = &channels->totals[c];
        if (!isfinite(summaries[c].sum)) return false;
        totals->sum += summaries[c].sum;
        for (Sign sign = 0; sign < SIGNS; sign++) {
            float peak = summaries[c].peaks[sign];
            totals->summed_peaks[sign] += peak;
            totals->peaks[sign] = fmaxf(totals->peaks[sign], peak);
            channels->peaks[sign] = fmaxf(channels->peaks[sign], peak);
        }
    }
    return true;
}

// By how much a channel's greatest peak exceeds its usual one: a root mean square over channels.
static double peak_spread(const Channels *channels, Sign sign, double limit) {
    double squares = 0;
    for (unsigned c = 0; c < channels->layout.channels; c++) {
        const ChannelTotals *totals = &channels->totals[c];
        double usual = totals->summed_peaks[sign] / (double)channels->samples;
        squares += pow(fmin(totals->peaks[sign], limit) - fmin(usual, limit), 2);
    }
    return sqrt(squares / channels->layout.channels);
}

// The fewer pixels a sample has, the more of a channel's peak is chance.
static double spreads_in_margin(const Channels *channels) {
    double pixels = (double)channels->rows / (double)channels->samples;
    return 1 + 10 / sqrt(pixels);
}

void channels_choose(Arena *arena, const Channels *channels, Choice *choice) {
    unsigned count = channels->layout.channels;
    float *shares = ARENA_NEW_ARRAY(arena, float, count);
    float *means = ARENA_NEW_ARRAY(arena, float, count);
    double limits[] = {[NEGATIVE] = -choice->low, [POSITIVE] = choice->high}, margins[SIGNS];
    for (Sign sign = 0; sign < SIGNS; sign++)
        margins[sign] = spreads_in_margin(channels) * peak_spread(channels, sign, limits[sign]);
    // Few samples say little of a channel, and one sample leaves it the whole range.
    double doubt = 2 / ((double)channels->samples + 1);
    for (unsigned c = 0; c < count; c++) {
        const ChannelTotals *totals = &channels->totals[c];
        double share = 0;
        for (Sign sign = 0; sign < SIGNS; sign++)
            if (limits[sign] > 0)
                share = fmax(share, (totals->peaks[sign] + margins[sign]) / limits[sign]);
        shares[c] = fmin(ceil((share + doubt * (1 - share)) * SHARE_PARTS) / SHARE_PARTS, 1);
        means[c] = totals->sum / (double)channels->rows;
    }
    choice->shares = shares;
    choice->means = means;
}
