// The host's threads share one clock, since how they order themselves cannot be seen.
#include "check/commands.h"

#include "base/bits.h"
#include "base/log.h"
#include <pthread.h>
#include <search.h>
#include <string.h>

enum { PATIENCE_NANOSECONDS = 100000000, SECOND = 1000000000 };

// A destroyed stream's place is used again once the host knows that its work has ended.
typedef struct {
    DeviceQueue *queue; // NULL once destroyed
    DeviceContext *context;
    DeviceQueueKind kind;
    StreamClock clock;  // of its last command
    size_t known_spans; // the first so many are ordered before its next command
} Stream;

typedef struct {
    DeviceEvent *event;
    StreamClock clock;
} Event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Stream *streams;
static Span *spans; // since the host last knew everything
static size_t stream_count, span_count, waiting_count, host_call_count;
static void *events;
static StreamClock host;
static StreamClock released; // by host functions and memory words, to all that starts after them
static TAILQ_HEAD(, Command) unfinished = TAILQ_HEAD_INITIALIZER(unfinished);
static Serial next_serial = 1;
static _Atomic Tick ticks, oldest = UINT64_MAX;
static bool gave_up;

// ---- Clocks

static uint64_t *count_in(StreamClock *clock, size_t stream) {
    static uint64_t nowhere;
    while (clock->size <= stream)
        if (!HEAP_APPEND(clock->counts, clock->size, 0)) return &nowhere;
    return &clock->counts[stream];
}

static void join(StreamClock *to, const StreamClock *from) {
    for (size_t i = from->size; i--;)
        if (from->counts[i] > *count_in(to, i)) *count_in(to, i) = from->counts[i];
}

static bool covers(const StreamClock *clock, const Span *span) {
    return span->number <= (span->stream < clock->size ? clock->counts[span->stream] : 0);
}

static bool host_knows_stream(size_t i) {
    return *count_in(&host, i) >= *count_in(&streams[i].clock, i);
}

// Of the context's streams that are of at most this kind.
static void join_streams(StreamClock *to, const DeviceContext *context, DeviceQueueKind kind) {
    for (size_t i = 0; i < stream_count; i++)
        if (streams[i].context == context && streams[i].kind <= kind) join(to, &streams[i].clock);
}

// ---- Streams and events

static Stream *stream_of(const DeviceQueue *queue) {
    Stream *stream = streams;
    while (stream->queue != queue) stream++;
    return stream;
}

void commands_queue_created(DeviceQueue *queue, DeviceContext *context, DeviceQueueKind kind) {
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < stream_count && (streams[i].queue || !host_knows_stream(i))) i++;
    if (i < stream_count || HEAP_APPEND(streams, stream_count, (Stream){0}))
        streams[i] = (Stream){queue, context, kind, streams[i].clock};
    pthread_mutex_unlock(&lock);
}

void commands_queue_destroyed(DeviceQueue *queue) {
    if (checking_stopped) return;
    pthread_mutex_lock(&lock);
    stream_of(queue)->queue = NULL;
    pthread_mutex_unlock(&lock);
}

static int compare_events(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const Event *)first)->event,
              b = (uintptr_t)((const Event *)second)->event;
    return (a > b) - (a < b);
}

static Event *find_event(DeviceEvent *native) {
    Event **found = tfind(&(Event){native}, &events, compare_events);
    return found ? *found : NULL;
}

static Event *event_of(DeviceEvent *native) {
    static Event nowhere;
    Event *event = find_event(native);
    if (event) return event;
    if ((event = malloc(sizeof *event))) *event = (Event){native};
    if (event && tsearch(event, &events, compare_events)) return event;
    free(event);
    heap_exhausted();
    return &nowhere;
}

static StreamClock *emptied(StreamClock *clock) {
    if (clock->size) memset(clock->counts, 0, clock->size * sizeof *clock->counts);
    return clock;
}

void commands_event_destroyed(DeviceEvent *native) {
    Event *event = find_event(native);
    if (!event) return;
    tdelete(event, &events, compare_events);
    free(event->clock.counts);
    free(event);
}

void commands_context_event(DeviceContext *context, DeviceEvent *event, bool awaits) {
    if (!event) return;
    pthread_mutex_lock(&lock);
    if (!awaits) join_streams(emptied(&event_of(event)->clock), context, QUEUE_INDEPENDENT);
    for (size_t i = 0; awaits && i < stream_count; i++)
        if (streams[i].context == context) join(&streams[i].clock, &event_of(event)->clock);
    pthread_mutex_unlock(&lock);
}

// ---- Commands

Tick next_tick(void) { return ++ticks; }
Tick oldest_command(void) { return oldest; }
bool commands_are_idle(void) { return oldest == UINT64_MAX; }

static bool runs_on_host(const Command *command) {
    return command->device.kind == COMMAND_HOST_CALL || command->device.kind == COMMAND_MEMORY_WORD;
}

static Command *add_command(Stream *stream, const DeviceCommand *device, Site site) {
    Command *command = heap_allocate(1, sizeof *command);
    if (!command) return NULL;
    *command = (Command){*device, next_tick(), site, stream - streams};
    ++*count_in(&stream->clock, command->stream);
    join(&command->clock, &stream->clock);
    command->solitary = stream->kind == QUEUE_LEGACY;
    for (const Stream *other = streams; command->solitary && other < streams + stream_count;
         other++)
        command->solitary = !other->queue ||
                            (other->context == stream->context && other->kind != QUEUE_INDEPENDENT);
    // cudaMemcpy from pageable memory may return early, but programs rightly count it as done.
    if (device->kind == COMMAND_COPY && device->copy.snapshot && stream->kind == QUEUE_LEGACY)
        join(&host, &stream->clock);
    host_call_count += runs_on_host(command);
    TAILQ_INSERT_TAIL(&unfinished, command, link);
    oldest = TAILQ_FIRST(&unfinished)->tick;
    return command;
}

void *commands_submitted(DeviceQueue *queue, const DeviceCommand *device) {
    Site site = device->kind <= COMMAND_FILL ? site_of_caller() : 0;
    if (checking_stopped) return NULL;
    Command *command = NULL;
    pthread_mutex_lock(&lock);
    Stream *stream = stream_of(queue);
    join(&stream->clock, &host);
    if (stream->kind != QUEUE_INDEPENDENT)
        join_streams(&stream->clock, stream->context,
                     stream->kind == QUEUE_LEGACY ? QUEUE_BLOCKING : QUEUE_LEGACY);
    if (device->kind == COMMAND_RECORD)
        join(emptied(&event_of(device->event)->clock), &stream->clock);
    else if (device->kind == COMMAND_WAIT)
        join(&stream->clock, &event_of(device->event)->clock);
    else
        command = add_command(stream, device, site);
    pthread_mutex_unlock(&lock);
    return command;
}

// A host function can tell the host's threads how far its stream has come.
void commands_started(Command *command) {
    pthread_mutex_lock(&lock);
    join(&command->clock, &released);
    if (runs_on_host(command)) join(&host, &command->clock);
    pthread_mutex_unlock(&lock);
}

void commands_finished(Command *command) {
    pthread_mutex_lock(&lock);
    if (runs_on_host(command)) join(&released, &host);
    // Any store so far may have been the one that ended the wait.
    for (size_t i = 0; command->device.kind == COMMAND_MEMORY_WORD && i < span_count; i++)
        if (!covers(&released, &spans[i])) *count_in(&released, spans[i].stream) = spans[i].number;
    host_call_count -= runs_on_host(command);
    waiting_count -= command->may_wait;
    TAILQ_REMOVE(&unfinished, command, link);
    oldest = TAILQ_EMPTY(&unfinished) ? UINT64_MAX : TAILQ_FIRST(&unfinished)->tick;
    gave_up &= !commands_are_idle();
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    free(command->clock.counts);
    free(command);
}

void command_may_wait(Command *command) {
    pthread_mutex_lock(&lock);
    waiting_count += !command->may_wait;
    command->may_wait = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

bool commands_drain(void) {
    pthread_mutex_lock(&lock);
    while (!commands_are_idle() && !host_call_count && !gave_up && !checking_stopped) {
        struct timespec limit;
        clock_gettime(CLOCK_REALTIME, &limit);
        limit.tv_sec += (limit.tv_nsec + PATIENCE_NANOSECONDS) / SECOND;
        limit.tv_nsec = (limit.tv_nsec + PATIENCE_NANOSECONDS) % SECOND;
        gave_up = pthread_cond_timedwait(&changed, &lock, &limit) && waiting_count;
    }
    pthread_mutex_unlock(&lock);
    return commands_are_idle();
}

// ---- Serial numbers

Serial command_take_serials(Command *command, uint64_t count, Span *span) {
    pthread_mutex_lock(&lock);
    size_t *known = &streams[command->stream].known_spans;
    while (*known < span_count && covers(&command->clock, &spans[*known])) ++*known;
    Serial horizon = *known < span_count ? spans[*known].first : next_serial;
    span->first = next_serial;
    span->count = MIN(count, LAST_SERIAL - next_serial);
    span->stream = command->stream;
    span->number = command->clock.counts[command->stream];
    span->issued = command->issued;
    if (span->count < count)
        LOG_ONCE(
            "so many blocks have run since the program last waited that races in some go unchecked");
    if (span->count) HEAP_APPEND(spans, span_count, *span);
    next_serial += span->count;
    pthread_mutex_unlock(&lock);
    return horizon;
}

// All zero, and so ordered before anything, where it is too old to be remembered.
static Span find_span(Serial serial) {
    size_t low = 0, high = span_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (serial - spans[middle].first < spans[middle].count) return spans[middle];
        if (serial < spans[middle].first)
            high = middle;
        else
            low = middle + 1;
    }
    return (Span){0};
}

Span span_of(Serial serial) {
    pthread_mutex_lock(&lock);
    Span span = find_span(serial);
    pthread_mutex_unlock(&lock);
    return span;
}

bool command_follows(const Command *command, const Span *span) {
    return covers(&command->clock, span);
}

// ---- The host

bool host_follows(Serial serial) {
    pthread_mutex_lock(&lock);
    Span span = find_span(serial);
    bool follows = covers(&host, &span);
    pthread_mutex_unlock(&lock);
    return follows;
}

void host_learn(Serial serial) {
    pthread_mutex_lock(&lock);
    Span span = find_span(serial);
    if (!covers(&host, &span)) *count_in(&host, span.stream) = span.number;
    pthread_mutex_unlock(&lock);
}

void *commands_waiting(DeviceContext *context, DeviceQueue *queue, DeviceEvent *event, bool block) {
    (void)block;
    StreamClock *clock = checking_stopped ? NULL : heap_allocate(1, sizeof *clock);
    if (!clock) return NULL;
    pthread_mutex_lock(&lock);
    if (context)
        join_streams(clock, context, QUEUE_INDEPENDENT);
    else if (event)
        join(clock, &event_of(event)->clock);
    else if (stream_of(queue)->kind == QUEUE_LEGACY)
        join_streams(clock, stream_of(queue)->context, QUEUE_BLOCKING);
    else
        join(clock, &stream_of(queue)->clock);
    pthread_mutex_unlock(&lock);
    return clock;
}

bool commands_waited(void *token, bool over) {
    StreamClock *clock = token;
    if (!clock) return false;
    pthread_mutex_lock(&lock);
    if (over) join(&host, clock);
    bool all = commands_are_idle();
    for (size_t i = 0; all && i < stream_count; i++) all = host_knows_stream(i);
    for (size_t i = 0; all && i < stream_count; i++) streams[i].known_spans = 0;
    if (all) span_count = 0;
    bool renumber = all && next_serial > LAST_SERIAL / 2;
    if (renumber) next_serial = 1;
    pthread_mutex_unlock(&lock);
    if (renumber) regions_forget_accesses();
    free(clock->counts);
    free(clock);
    return all;
}
