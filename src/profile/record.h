// What each profiled process leaves for the command: a file in the folder that RECORD_FOLDER names.
// One build writes and reads it, and it lasts only as long as the command.
//
// It holds a ProcessRecord; then each KernelRecord, followed by its name, its PTX file's name and
// its LineRecords, each with its file's name; then the Spans; then the ranges' names.
#pragma once
#include "profile/estimate.h"
#include <math.h>

#define RECORD_FOLDER "HEDDLE_PROFILE_FOLDER"
#define RECORD_PROGRESS "HEDDLE_PROFILE_PROGRESS" // set if the terminal is to show progress
#define RECORD_SUFFIX ".record"

enum { MAX_SPANS = 50000, CALL_SITE_FRAMES = 8 };

typedef struct {
    uint64_t address; // within the module
    char module[512];
} CallFrame;

// The host's calls that led into Heddle, the innermost first.
typedef struct {
    uint32_t count;
    CallFrame frames[CALL_SITE_FRAMES];
} CallSite;

// The costliest access that one warp made.
typedef struct {
    uint64_t addresses[32];
    uint32_t lanes;       // none where there was no access
    uint32_t cost, ideal; // in sectors or wavefronts
    uint8_t bytes, kind;
} WarpSample;

static inline void sample_keep_worse(WarpSample *kept, const WarpSample *other) {
    int more = (int)(other->cost - other->ideal) - (int)(kept->cost - kept->ideal);
    if (more > 0 || (more == 0 && other->cost > kept->cost)) *kept = *other;
}

// Without line information, the line is the PTX's and the file's name is empty.
typedef struct {
    uint32_t line;
    Counts counts;
    WarpSample global, shared;
} LineRecord;

static inline uint64_t volume(const uint32_t size[3]) {
    return (uint64_t)size[0] * size[1] * size[2];
}

// One kernel at one block size.
typedef struct {
    uint32_t block[3], grid[3]; // the largest grid
    uint32_t static_shared, dynamic_shared;
    uint32_t registers; // estimated
    uint32_t target;    // of its PTX, as in sm_90
    uint32_t instructions, machine_instructions, line_count;
    Work work;
    Estimate estimate;     // launch by launch
    uint64_t own_launches; // those that cost the host a call, as those in a graph do not
    CallSite launch_site;
} KernelRecord;

typedef enum {
    SPAN_KERNEL,
    SPAN_TO_DEVICE, // these three are in the order of CopyDirection
    SPAN_TO_HOST,
    SPAN_ON_DEVICE,
    SPAN_FILL,
    SPAN_WAIT,
    SPAN_RANGE,
} SpanKind;

static inline const char *span_kind_name(SpanKind kind) {
    static const char *const NAMES[] = {
        "kernel", "copy to device", "copy to host", "copy on device", "fill", "wait", "range"};
    return NAMES[kind < SPAN_RANGE ? kind : SPAN_RANGE];
}

// How much of this interval is past `until`, which moves to its end.
static inline double cover(double *until, double start, double end) {
    double added = fmax(0, end - fmax(start, *until));
    *until = fmax(*until, end);
    return added;
}

// Times are on the card's estimated timeline, in seconds.
typedef struct {
    double start, end;
    uint64_t subject; // the index of a kernel or of a range's name, or else bytes
    uint32_t kind;
    uint32_t track; // a stream from 1, or for the host a thread from 0
} Span;

typedef struct {
    uint64_t count, bytes, pageable_bytes;
    double seconds;
} CopyTotals;

typedef struct {
    uint64_t launches, fills, host_calls, waits, needless_waits, failed_calls, spans_left_out;
    CopyTotals copies[COPY_DIRECTIONS];
    double seconds;      // from the first call to the last
    double host_seconds; // in the program's own code, as measured here
    double busy_seconds, kernel_busy_seconds, needless_wait_seconds;
    double unordered_seconds; // of copies and kernels that nothing kept from overlapping
    uint64_t needless_kernel; // the index of a kernel that a needless wait followed
    CallSite needless_wait_site, largest_copy_site;
    char first_failure[64];
    uint32_t kernel_count, span_count, name_count;
    bool finished;  // false if the process ended without running its exit handlers
    bool lost_data; // for lack of memory
} ProcessRecord;
