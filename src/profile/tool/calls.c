// Turns what the driver tells a tool into steps on the timeline.
#include "base/clock.h"
#include "base/tool.h"
#include "profile/tool/session.h"
#include "profile/tool/tally.h"
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// ---- The host's own time: what passes between calls.

static _Thread_local struct {
    unsigned depth;
    uint64_t left_at_cpu;
    double seconds;
    bool does_more; // than wait
    bool has_queued;
    Step wait; // held back to the call's end, when that is known
} call;
static uint64_t left_at;
static bool left_idle;

static uint64_t cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void mark_host_time(void) {
    left_at = clock_nanoseconds();
    left_idle = timeline_is_idle();
    call.left_at_cpu = cpu_nanoseconds();
}

// While kernels run here they take the host's cores, so only its processor time then counts.
static void measure_host_time(void) {
    uint64_t passed = left_at ? clock_nanoseconds() - left_at : 0;
    if (!left_idle) passed = fmin((double)passed, (double)(cpu_nanoseconds() - call.left_at_cpu));
    call.seconds += (double)passed / 1e9;
}

double calls_take_host_seconds(void) {
    if (!call.depth) {
        measure_host_time();
        mark_host_time();
    }
    double seconds = call.seconds;
    call.seconds = 0;
    return seconds;
}

static Step *add(Step step) {
    step.host_seconds = calls_take_host_seconds();
    Step *added = timeline_add(step);
    if (!added) free(step.site);
    if (!step.pending) timeline_advance();
    return step.pending ? added : NULL;
}

static void add_held_wait(void) {
    if (call.wait.kind != STEP_WAIT) return;
    static uint64_t waits;
    call.wait.implicit = call.does_more;
    if (!call.wait.implicit) call.wait.site = call_site_sample(&waits);
    add(call.wait);
    call.wait.kind = STEP_HOST;
}

static void call_started(void) {
    if (call.depth++) return;
    HOLD_SESSION();
    measure_host_time();
    call.does_more = call.has_queued = false;
}

static void call_finished(void) {
    if (call.depth == 1) {
        HOLD_SESSION();
        add_held_wait();
        mark_host_time();
    }
    call.depth--;
}

// ---- Streams, events and contexts. Their clocks are kept for good, and serve whatever next has
// the same address.

static int compare_keys(const void *first, const void *second) {
    uintptr_t a = *(const uintptr_t *)first, b = *(const uintptr_t *)second;
    return (a > b) - (a < b);
}

static void *clock_for(void **tree, const void *key, size_t bytes) {
    void **found = key ? tfind(&key, tree, compare_keys) : NULL;
    if (found || !key) return found ? *found : NULL;
    const void **clock = session_allocate(bytes);
    if (clock) *clock = key;
    if (!clock || tsearch(clock, tree, compare_keys)) return clock;
    free(clock);
    return NULL;
}

static void *contexts, *streams, *events;

static ContextClock *context_clock(const DeviceContext *context) {
    return clock_for(&contexts, context, sizeof(ContextClock));
}

static Clock *event_clock(const DeviceEvent *event) {
    return clock_for(&events, event, sizeof(Clock));
}

static Clock *stream_clock(const DeviceQueue *queue) {
    Clock *clock = clock_for(&streams, queue, sizeof(Clock));
    return clock && clock->context ? clock : NULL;
}

static void queue_created(DeviceQueue *queue, DeviceContext *context, DeviceQueueKind kind) {
    static uint32_t tracks;
    HOLD_SESSION();
    Clock *clock = clock_for(&streams, queue, sizeof(Clock));
    if (clock) *clock = (Clock){queue, context_clock(context), kind, ++tracks, clock->time};
}

// ---- Work.

static void describe_copy(const DeviceCopy *copy, Step *step) {
    MemoryPlace from = copy->from.array ? PLACE_DEVICE : memory_place(copy->from.address);
    MemoryPlace to = copy->to.array ? PLACE_DEVICE : memory_place(copy->to.address);
    step->host_sees = from != PLACE_DEVICE || to != PLACE_DEVICE;
    if (from <= PLACE_PINNED && to <= PLACE_PINNED) return;
    CopyDirection direction = from <= PLACE_PINNED ? COPY_TO_DEVICE
                              : to <= PLACE_PINNED ? COPY_TO_HOST
                                                   : COPY_ON_DEVICE;
    uint64_t bytes = copy->width * copy->height * copy->depth;
    step->pageable = from == PLACE_PAGEABLE || to == PLACE_PAGEABLE;
    step->host_sees &= !step->pageable; // such a copy is over when its call returns
    step->span.kind = SPAN_TO_DEVICE + direction;
    step->span.subject = bytes;
    step->seconds = estimate_copy(gpu_default_model(), direction, step->pageable, (double)bytes);
    static uint64_t largest;
    if (direction != COPY_ON_DEVICE && bytes > largest) {
        largest = bytes;
        call_site_take(&session.largest_copy_site);
    }
    CopyTotals *totals = &session.copies[direction];
    totals->count++;
    totals->bytes += bytes;
    totals->pageable_bytes += step->pageable ? bytes : 0;
    totals->seconds += step->seconds;
}

static void describe_fill(const CUDA_MEMSET_NODE_PARAMS *fill, Step *step) {
    step->span.kind = SPAN_FILL;
    step->span.subject = fill->width * fill->height * fill->elementSize;
    step->host_sees = memory_place(fill->dst) != PLACE_DEVICE;
    step->seconds =
        estimate_copy(gpu_default_model(), COPY_ON_DEVICE, false, (double)step->span.subject / 2);
    session.fills++;
}

static void *submitted(DeviceQueue *queue, const DeviceCommand *command) {
    static uint64_t launches;
    HOLD_SESSION();
    call.does_more = true;
    add_held_wait();
    Step step = {.kind = STEP_WORK, .stream = stream_clock(queue), .card_share = 1};
    if (!step.stream) return NULL;
    step.span.track = step.stream->track;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        step.pending = true;
        step.site = call_site_sample(&launches);
        break;
    case COMMAND_COPY: describe_copy(&command->copy, &step); break;
    case COMMAND_FILL: describe_fill(&command->fill, &step); break;
    case COMMAND_RECORD:
    case COMMAND_WAIT:
        step.kind = command->kind == COMMAND_RECORD ? STEP_RECORD : STEP_AWAIT;
        if (!(step.event = event_clock(command->event))) return NULL;
        break;
    default: step.kind = STEP_HOST_CALL; session.host_calls += command->kind == COMMAND_HOST_CALL;
    }
    step.batched = call.has_queued;
    call.has_queued |= step.kind == STEP_WORK;
    return add(step);
}

static void command_finished(void *note) {
    HOLD_SESSION();
    ((Step *)note)->pending = false;
    timeline_advance();
}

static void context_event(DeviceContext *context, DeviceEvent *event, bool awaits) {
    HOLD_SESSION();
    Step step = {.kind = awaits ? STEP_AWAIT : STEP_RECORD,
                 .context = context_clock(context),
                 .event = event_clock(event)};
    if (step.context && step.event) add(step);
}

// Asking whether work is over counts as a wait once the answer is yes.
static void *waiting(DeviceContext *context, DeviceQueue *queue, DeviceEvent *event, bool block) {
    (void)block;
    HOLD_SESSION();
    add_held_wait();
    Step step = {.kind = STEP_WAIT,
                 .context = context_clock(context),
                 .stream = stream_clock(queue),
                 .event = event_clock(event),
                 .span.kind = SPAN_WAIT};
    if (step.context || step.stream || step.event) call.wait = step;
    return NULL;
}

static void waited(void *token, bool over) {
    (void)token;
    if (!over) call.wait.kind = STEP_HOST;
}

static void allocated(const ToolMemory *memory) {
    HOLD_SESSION();
    session.lost_data |= !allocations_add(memory);
}

static void freed(const ToolMemory *memory) {
    HOLD_SESSION();
    call.does_more = true;
    allocations_remove(memory);
}

static void start(const Device *devices, unsigned count) {
    (void)devices, (void)count;
    session_start();
}

static void *resolve(const char *name) {
    return strcmp(name, COUNT_ACCESS_PROBE) == 0 ? (void *)tally_access : NULL;
}

EXPORT const Tool heddle_tool = {
    .start = start,
    .call_started = call_started,
    .call_finished = call_finished,
    .allocated = allocated,
    .freed = freed,
    .queue_created = queue_created,
    .submitted = submitted,
    .context_event = context_event,
    .waiting = waiting,
    .waited = waited,
    .command_finished = command_finished,
    .grid_started = kernels_grid_started,
    .grid_finished = kernels_grid_finished,
    .block_started = kernels_block_started,
    .block_finished = kernels_block_finished,
    .resolve = resolve,
};

static void failed(unsigned code, const char *name, const char *text) {
    (void)text;
    HOLD_SESSION();
    if (code != CUDA_ERROR_NOT_READY && !session.failed_calls++)
        snprintf(session.first_failure, sizeof session.first_failure, "%s", name);
}

static void noticed(unsigned code) { (void)code; }

EXPORT const ToolErrors heddle_tool_errors = {failed, noticed};
