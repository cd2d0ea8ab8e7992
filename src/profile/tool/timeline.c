// Plays the host's steps on a card, in the order that they were issued, with estimated durations.
// A card has one engine for kernels and one for copies each way.
#include "profile/tool/session.h"
#include <math.h>
#include <stdlib.h>

static Step *first, **last = &first;
static Span spans[MAX_SPANS];
static double host, busy_until, kernels_until, copies_until, waited_until;

// What has happened since the host last waited, to tell whether the next wait is needed.
static struct {
    const Clock *stream; // of the latest work
    uint64_t kernel;
    CallSite *site; // of the latest wait; often NULL
    bool launched, needs_wait;
    bool suspect; // the host has just waited, with nothing to wait for but that stream's kernels
} recent;

Step *timeline_add(Step step) {
    Step *added = session_allocate(sizeof *added);
    if (!added) return NULL;
    *added = step;
    *last = added;
    last = &added->next;
    return added;
}

static void keep(Span span, double start, double end) {
    span.start = start;
    span.end = end;
    if (session.span_count < MAX_SPANS)
        spans[session.span_count++] = span;
    else
        session.spans_left_out++;
}

// When a stream's earlier work will be over, with that of the streams that it follows.
static double stream_ready(const Clock *stream) {
    const ContextClock *context = stream->context;
    double ready = fmax(stream->time, context->floor);
    if (stream->kind == QUEUE_LEGACY) return fmax(ready, context->blocking);
    return stream->kind == QUEUE_BLOCKING ? fmax(ready, context->legacy) : ready;
}

static void occupy_stream(Clock *stream, double until) {
    ContextClock *context = stream->context;
    stream->time = until;
    context->everything = fmax(context->everything, until);
    if (stream->kind == QUEUE_LEGACY) context->legacy = until;
    if (stream->kind == QUEUE_BLOCKING) context->blocking = fmax(context->blocking, until);
}

// The stream would have kept the order by itself, and the card would not have stood idle.
static void judge_last_wait(const Step *step, double start) {
    bool is_kernel = step->span.kind == SPAN_KERNEL;
    if (recent.suspect && recent.stream == step->stream && !step->host_sees) {
        session.needless_waits++;
        session.needless_wait_seconds += fmax(0, start - step->stream->time - step->host_seconds);
        session.needless_kernel = recent.kernel;
        if (recent.site) session.needless_wait_site = *recent.site;
    }
    recent.needs_wait |= step->host_sees || (recent.launched && recent.stream != step->stream);
    recent.suspect = false;
    recent.stream = step->stream;
    recent.launched |= is_kernel;
    if (is_kernel) recent.kernel = step->span.subject;
}

// By the program's order alone, so that the speed of this machine's host does not decide it.
static void judge_overlap(const Step *step, double other_kind_until) {
    double ready = fmax(stream_ready(step->stream), waited_until);
    if (other_kind_until > ready) session.unordered_seconds += step->seconds / 2;
}

static void place_work(const Step *step) {
    ContextClock *context = step->stream->context;
    SpanKind kind = step->span.kind;
    bool is_copy = kind >= SPAN_TO_DEVICE && kind <= SPAN_ON_DEVICE;
    double *engine = is_copy ? &context->copies[kind - SPAN_TO_DEVICE] : &context->kernels;
    if (!step->batched) host += SUBMIT_SECONDS;
    double start = fmax(fmax(host + START_SECONDS, stream_ready(step->stream)), *engine);
    double end = start + step->seconds;
    judge_last_wait(step, start);
    if (kind == SPAN_KERNEL) judge_overlap(step, copies_until);
    if (kind == SPAN_TO_DEVICE || kind == SPAN_TO_HOST) {
        judge_overlap(step, kernels_until);
        copies_until = fmax(copies_until, end);
    }
    // A small grid leaves room for those of other streams.
    *engine = start + step->seconds * step->card_share;
    occupy_stream(step->stream, end);
    if (step->pageable) host = waited_until = end;
    session.busy_seconds += cover(&busy_until, start, end);
    if (kind == SPAN_KERNEL) session.kernel_busy_seconds += cover(&kernels_until, start, end);
    keep(step->span, start, end);
}

static void place_wait(Step *step) {
    double over = step->event    ? step->event->time
                  : step->stream ? stream_ready(step->stream)
                                 : step->context->everything;
    double start = host;
    waited_until = fmax(waited_until, over);
    if (over > host) host = over + WAKE_SECONDS;
    if (host > start) keep(step->span, start, host);
    session.waits += !step->implicit;
    recent.suspect = !step->implicit && !step->event && recent.launched && !recent.needs_wait;
    recent.launched = recent.needs_wait = false;
    free(recent.site);
    recent.site = step->site;
    step->site = NULL;
}

static void place_range(const Step *step) {
    if (step->range->started) {
        keep(step->span, step->range->start, host);
        free(step->range);
    } else {
        *step->range = (Range){host, true};
    }
}

static void place(Step *step) {
    host += step->host_seconds;
    session.host_seconds += step->host_seconds;
    switch (step->kind) {
    case STEP_HOST: break;
    case STEP_WORK:
        if (step->seconds > 0) place_work(step); // else it never ran
        break;
    case STEP_HOST_CALL:
        recent.needs_wait = true;
        recent.suspect = false;
        break;
    case STEP_RECORD:
        step->event->time =
            fmax(host, step->stream ? stream_ready(step->stream) : step->context->everything);
        recent.needs_wait |= recent.launched; // the host may read the event's time
        break;
    case STEP_AWAIT:
        if (step->stream)
            occupy_stream(step->stream, fmax(stream_ready(step->stream), step->event->time));
        else
            step->context->floor = fmax(step->context->floor, step->event->time);
        break;
    case STEP_WAIT: place_wait(step); break;
    case STEP_RANGE: place_range(step); break;
    }
    session.seconds = fmax(host, busy_until);
}

void timeline_advance(void) {
    for (Step *step; (step = first) && !step->pending; free(step)) {
        place(step);
        free(step->site);
        if (!(first = step->next)) last = &first;
    }
}

bool timeline_is_idle(void) { return !first; }

void timeline_write(FILE *file) { fwrite(spans, sizeof *spans, session.span_count, file); }
