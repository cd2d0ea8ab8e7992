// Gives each channel of a layer's input its own share of the range, so that a quiet channel keeps
// its levels beside a loud one.
#pragma once
#include "engine/engine.h"

typedef struct {
    float peaks[SIGNS];
    double summed_peaks[SIGNS], sum; // over the samples
} ChannelTotals;

// What calibration has seen of one tensor.
typedef struct {
    Layout layout;
    size_t samples, rows;
    float peaks[SIGNS];
    ChannelTotals *totals;
} Channels;

Channels channels_new(Arena *arena, Layout layout);
// Adds one sample of so many rows. False if it has a value that is not finite.
bool channels_add(Channels *channels, const ChannelSummary *summaries, size_t rows);
// Sets the choice's shares and means. Its range must be set.
void channels_choose(Arena *arena, const Channels *channels, Choice *choice);
