// The state of the profiler inside one process, and the parts that keep it.
#pragma once
#include "profile/allocations.h"
#include "profile/record.h"
#include <pthread.h>
#include <stdio.h>

#define EXPORT __attribute__((visibility("default")))

// ---- session.c

// One lock guards everything but the tallies of running blocks. This holds it to the scope's end.
#define HOLD_SESSION() __attribute__((cleanup(session_unlock))) const int held = session_lock()
int session_lock(void);
void session_unlock(const int *held);

extern ProcessRecord session;

// calloc, which on failure also marks the record as incomplete.
void *session_allocate(size_t bytes);
// A path in the record's folder that no other process uses. False if it does not fit.
bool session_path(char *path, size_t size, const char *suffix);
void session_write_text(FILE *file, const char *text);
void session_start(void);

// ---- call_site.c

void call_site_take(CallSite *site);
// Walking the stack is slow, so this gives NULL for most of the calls that it counts. Free the
// rest.
CallSite *call_site_sample(uint64_t *calls);

// ---- kernels.c

void kernels_grid_started(const ToolGrid *grid);
void kernels_grid_finished(const ToolGrid *grid, AbiFault fault);
void kernels_block_started(AbiBlock *block, const AbiBlock *leader);
void kernels_block_finished(AbiBlock *block, bool completed);
void kernels_write(FILE *file);
void kernels_describe_progress(char *text, size_t size);

// ---- timeline.c

// What orders work. Each is the time at which something is next free, or will have happened.
typedef struct {
    const void *key;
    double legacy, blocking, everything, floor;
    double kernels, copies[COPY_DIRECTIONS];
} ContextClock;

typedef struct {
    const void *key;
    ContextClock *context;
    DeviceQueueKind kind;
    uint32_t track;
    double time;
} Clock; // of a stream or an event

// One thing that the host asked for.
typedef struct Step {
    struct Step *next;
    enum {
        STEP_HOST,
        STEP_WORK,
        STEP_HOST_CALL,
        STEP_RECORD,
        STEP_AWAIT,
        STEP_WAIT,
        STEP_RANGE
    } kind;
    bool pending;        // the steps from here on cannot be placed until it has run
    double host_seconds; // since the last step
    ContextClock *context;
    Clock *stream, *event;
    Span span;
    double seconds, card_share;
    CallSite *site; // its own; often NULL
    bool pageable;
    bool batched;        // the same call has queued work before it
    bool host_sees;      // the host may be waiting for what it writes
    bool implicit;       // a wait inside a copy or a free
    struct Range *range; // STEP_RANGE starts it, or ends it if it has started
} Step;

typedef struct Range {
    double start;
    bool started;
} Range;

// Queues a copy of the step; NULL without memory.
Step *timeline_add(Step step);
// Places every step that it can.
void timeline_advance(void);
bool timeline_is_idle(void);
void timeline_write(FILE *file);

// ---- calls.c

// The time that this thread has spent in the program's own code since it was last asked.
double calls_take_host_seconds(void);

// ---- ranges.c

void ranges_write_names(FILE *file);
