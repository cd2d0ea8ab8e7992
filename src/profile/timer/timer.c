// Times a card's work by an event before and after each command, which needs no privilege. The
// events are read later, in batches, so that the program keeps its pace.
#include "base/clock.h"
#include "base/log.h"
#include "profile/allocations.h"
#include "profile/timing.h"
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum { BATCH = 1024, BATCH_NANOSECONDS = 250000000 };

typedef struct Interval {
    DeviceEvent *start, *end;
    Timing timing;
    char *symbol;
    STAILQ_ENTRY(Interval) link;
} Interval;

typedef struct Context {
    DeviceContext *native;
    STAILQ_HEAD(, Interval) pending, spare;
    size_t unread;
    // Times between events are floats, so each is taken from the one before.
    Interval *latest;
    LIST_ENTRY(Context) link;
} Context;

typedef struct {
    DeviceQueue *native; // first, for compare_queues
    Context *context;
    bool is_legacy;
    uint32_t number;
} Queue;

// Guards all this against the exit handler. Never held while a call suspends the API lock.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const DeviceInterface *device;
static LIST_HEAD(, Context) contexts;
static void *queues;
static FILE *record;
static pid_t owner;
static uint64_t last_reading;

static void lose(void) { LOG_ONCE("some of the card's work could not be timed"); }

// ---- Reading the events.

static void write_interval(Context *context, Interval *interval) {
    Timing *timing = &interval->timing;
    float since = 0, length = 0;
    if (context->latest) {
        device->event_interval(context->latest->start, interval->start, &since);
        timing->start = context->latest->timing.start + since / 1e3;
        STAILQ_INSERT_TAIL(&context->spare, context->latest, link);
    }
    context->latest = interval;
    device->event_interval(interval->start, interval->end, &length);
    timing->end = timing->start + length / 1e3;
    const char *symbol = interval->symbol ?: "";
    fwrite(timing, sizeof *timing, 1, record);
    fwrite(symbol, strlen(symbol) + 1, 1, record);
}

static void read_finished(Context *context) {
    for (Interval *first;
         (first = STAILQ_FIRST(&context->pending)) && !device->event_wait(first->end, false);) {
        STAILQ_REMOVE_HEAD(&context->pending, link);
        write_interval(context, first);
    }
    context->unread = 0;
    last_reading = clock_nanoseconds();
    if (fflush(record)) lose();
}

static void read_all(void) {
    if (getpid() != owner || !device) return;
    pthread_mutex_lock(&mutex);
    Context *context;
    LIST_FOREACH (context, &contexts, link) read_finished(context);
    pthread_mutex_unlock(&mutex);
}

// The card is likely to be idle now, and a program that is killed keeps what has been read.
static void waited(void *token, bool over) {
    (void)token;
    if (over && clock_nanoseconds() - last_reading > BATCH_NANOSECONDS) read_all();
}

static void start(const Device *devices, unsigned count) {
    (void)devices, (void)count;
    char path[PATH_MAX];
    owner = getpid();
    last_reading = clock_nanoseconds();
    snprintf(path, sizeof path, "%s/%020lu-%d" TIMING_SUFFIX, getenv(RECORD_FOLDER) ?: ".",
             last_reading, owner);
    if (!(record = fopen(path, "we")))
        log_message("cannot write the profile to %s: %s", path, strerror(errno));
}

// ---- Queues and memory.

static int compare_queues(const void *first, const void *second) {
    uintptr_t a = *(const uintptr_t *)first, b = *(const uintptr_t *)second;
    return (a > b) - (a < b);
}

static Queue *queue_find(DeviceQueue *native) {
    Queue **found = tfind(&native, &queues, compare_queues);
    return found ? *found : NULL;
}

static Context *context_for(DeviceContext *native) {
    Context *context;
    LIST_FOREACH (context, &contexts, link) {
        if (context->native == native) return context;
    }
    if (!(context = calloc(1, sizeof *context))) return NULL;
    context->native = native;
    STAILQ_INIT(&context->pending);
    STAILQ_INIT(&context->spare);
    LIST_INSERT_HEAD(&contexts, context, link);
    return context;
}

static void queue_created(DeviceQueue *native, DeviceContext *context, DeviceQueueKind kind) {
    static uint32_t count;
    if (!record) return;
    // After the vendor's driver has a context, so that this runs before its own handlers.
    if (!count) atexit(read_all);
    pthread_mutex_lock(&mutex);
    Queue *queue = malloc(sizeof *queue);
    if (queue) *queue = (Queue){native, context_for(context), kind == QUEUE_LEGACY, ++count};
    if (!queue || !queue->context || !tsearch(queue, &queues, compare_queues)) {
        free(queue);
        lose();
    }
    pthread_mutex_unlock(&mutex);
}

static void interval_destroy(Interval *interval) {
    if (interval->start) device->event_destroy(interval->start);
    if (interval->end) device->event_destroy(interval->end);
    free(interval->symbol);
    free(interval);
}

// The legacy queue ends with its context, whose work is over.
static void queue_destroyed(DeviceQueue *native) {
    Queue *queue = queue_find(native);
    if (!queue) return;
    if (queue->is_legacy) {
        Context *context = queue->context;
        read_all();
        pthread_mutex_lock(&mutex);
        LIST_REMOVE(context, link);
        pthread_mutex_unlock(&mutex);
        STAILQ_CONCAT(&context->spare, &context->pending);
        if (context->latest) interval_destroy(context->latest);
        for (Interval *each = STAILQ_FIRST(&context->spare), *next; each; each = next) {
            next = STAILQ_NEXT(each, link);
            interval_destroy(each);
        }
        free(context);
    }
    tdelete(queue, &queues, compare_queues);
    free(queue);
}

// Pinned memory counts as the host's.
static void allocated(const ToolMemory *memory) {
    if (memory->kind != DEVICE_PINNED_MEMORY && !allocations_add(memory)) lose();
}

// ---- Commands.

static uint64_t bytes_named(const DeviceCommand *command) {
    enum { MOST = 32 };
    const ToolMemory *seen[MOST];
    uint64_t bytes = 0, address;
    for (size_t at = 0, count = 0;
         count < MOST && at + sizeof address <= command->launch.parameter_bytes;
         at += sizeof address) {
        memcpy(&address, (const char *)command->launch.parameters + at, sizeof address);
        const ToolMemory *memory = allocation_at(address);
        for (size_t i = 0; i < count; i++)
            if (seen[i] == memory) memory = NULL;
        if (memory) bytes += (seen[count++] = memory)->size;
    }
    return bytes;
}

static Timing describe(const DeviceCommand *command) {
    if (command->kind == COMMAND_FILL)
        return (Timing){.kind = SPAN_FILL,
                        .bytes =
                            command->fill.width * command->fill.height * command->fill.elementSize};
    if (command->kind == COMMAND_LAUNCH) {
        const unsigned *block = command->launch.shape.block;
        return (Timing){.kind = SPAN_KERNEL,
                        .bytes = bytes_named(command),
                        .block = {block[0], block[1], block[2]},
                        .registers = command->launch.attributes[CU_FUNC_ATTRIBUTE_NUM_REGS]};
    }
    const DeviceCopy *copy = &command->copy;
    bool to = copy->to.array || allocation_at(copy->to.address);
    bool from = copy->from.array || allocation_at(copy->from.address);
    return (Timing){.kind = !to    ? SPAN_TO_HOST
                            : from ? SPAN_ON_DEVICE
                                   : SPAN_TO_DEVICE,
                    .bytes = copy->width * copy->height * copy->depth};
}

static Interval *take_interval(Context *context) {
    pthread_mutex_lock(&mutex);
    if (++context->unread > BATCH) read_finished(context);
    Interval *interval = STAILQ_FIRST(&context->spare);
    if (interval) STAILQ_REMOVE_HEAD(&context->spare, link);
    pthread_mutex_unlock(&mutex);
    if (interval || !(interval = calloc(1, sizeof *interval))) return interval;
    if (!device->event_create(context->native, true, &interval->start) &&
        !device->event_create(context->native, true, &interval->end))
        return interval;
    interval_destroy(interval);
    return NULL;
}

static CUresult submit(const DeviceInterface *plain, DeviceQueue *native,
                       const DeviceCommand *command) {
    const Queue *queue = queue_find(native);
    device = plain;
    if (!queue || command->kind > COMMAND_FILL) return plain->submit(native, command);
    Interval *interval = take_interval(queue->context);
    if (!interval) {
        lose();
        return plain->submit(native, command);
    }
    free(interval->symbol);
    interval->symbol = command->kind == COMMAND_LAUNCH ? strdup(command->launch.facts->name) : NULL;
    interval->timing = describe(command);
    interval->timing.stream = queue->number;
    interval->timing.start = (double)clock_nanoseconds() / 1e9;
    plain->submit(native, &(DeviceCommand){COMMAND_RECORD, .event = interval->start});
    CUresult result = plain->submit(native, command);
    if (result || !(queue = queue_find(native)) ||
        plain->submit(native, &(DeviceCommand){COMMAND_RECORD, .event = interval->end})) {
        interval_destroy(interval);
        return result;
    }
    pthread_mutex_lock(&mutex);
    STAILQ_INSERT_TAIL(&queue->context->pending, interval, link);
    pthread_mutex_unlock(&mutex);
    return result;
}

__attribute__((visibility("default"))) const Tool heddle_tool = {
    .start = start,
    .allocated = allocated,
    .freed = allocations_remove,
    .queue_created = queue_created,
    .queue_destroyed = queue_destroyed,
    .submit = submit,
    .waited = waited,
};
