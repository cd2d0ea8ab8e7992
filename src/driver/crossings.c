// One queue is ordered after another by a pair of host calls, so nothing blocks the program. A
// card makes every copy that has an end in its memory.
#include "driver/crossings.h"
#include "driver/arrays.h"
#include <semaphore.h>
#include <stdatomic.h>

Device *host_memory_card(void) {
    Device *first;
    return !device_find(0, &first) && first->is_card ? first : NULL;
}

CUresult allocation_pin(Allocation *allocation, unsigned flags) {
    Device *card = host_memory_card();
    if (!card || allocation->pinned) return CUDA_SUCCESS;
    TRY(card->calls->pin(card, allocation->address, allocation->size, flags));
    allocation->pinned = true;
    return CUDA_SUCCESS;
}

// ---- Order.

typedef struct {
    sem_t reached;
    atomic_int users;
} Baton;

static void drop(Baton *baton) {
    if (--baton->users) return;
    sem_destroy(&baton->reached);
    free(baton);
}

static void pass(void *data, CUresult fault) {
    (void)fault;
    Baton *baton = data;
    sem_post(&baton->reached);
    drop(baton);
}

static void receive(void *data, CUresult fault) {
    (void)fault;
    Baton *baton = data;
    while (sem_wait(&baton->reached)) {
    }
    drop(baton);
}

// Streams go by their handles, since any submission may wait.
static CUresult submit(CUstream handle, const DeviceCommand *command) {
    Stream *stream;
    TRY(stream_find(handle, &stream));
    return stream->context->calls->submit(stream->queue, command);
}

static CUresult follow(CUstream later, CUstream earlier) {
    Baton *baton = malloc(sizeof *baton);
    REQUIRE(baton, CUDA_ERROR_OUT_OF_MEMORY);
    sem_init(&baton->reached, 0, 0);
    baton->users = 2;
    CUresult result = submit(
        earlier, &(DeviceCommand){COMMAND_HOST_CALL, .host_call = {pass, baton, HOST_CALL_PLAIN}});
    if (result)
        baton->users--;
    else
        result = submit(later, &(DeviceCommand){COMMAND_HOST_CALL, .host_call = {receive, baton}});
    if (result) drop(baton);
    return result; // NOLINT(clang-analyzer-unix.Malloc): the two calls free it
}

CUresult crossing_await(Stream *stream, Event *event) {
    if (event->context->calls->event_wait(event->native, false) == CUDA_SUCCESS)
        return CUDA_SUCCESS;
    CUstream waiter = stream->handle, relay;
    TRY(stream_open_side(event->context, &relay));
    DeviceCommand wait = {COMMAND_WAIT, .event = event->native};
    return stream_close_side(relay, submit(relay, &wait) ?: follow(waiter, relay));
}

// ---- Copies.

typedef struct {
    Device *device;   // whose own memory this is; NULL for the host's
    Context *context; // NULL too where the memory outlives contexts
    Allocation *allocation;
} End;

static End end_of(const DevicePlace *place, CUarray handle) {
    if (place->array) {
        const Array *array = handle_find(handle, HANDLE_ARRAY);
        return (End){array->context->device, array->context};
    }
    Allocation *allocation = allocation_at(place->address);
    if (!allocation || allocation_memory_kind(allocation) != DEVICE_MEMORY) return (End){0};
    return (End){allocation->device, allocation->context, allocation};
}

static bool on_card(End end) { return end.device && end.device->is_card; }

// A card copies the CPU's device memory in a stream's order only once it is pinned.
static CUresult offer_to_card(End end, DevicePlace *place) {
    if (!end.device || end.device->is_card) return CUDA_SUCCESS;
    if (!end.allocation)
        return driver_explain(CUDA_ERROR_NOT_SUPPORTED,
                              "a card cannot copy to or from an array on the CPU; copy through "
                              "host memory, with the CPU as the current device");
    place->pageable =
        end.allocation->kind != ALLOCATION_DEVICE || allocation_pin(end.allocation, 0);
    return CUDA_SUCCESS;
}

static Context *context_for(End end) {
    if (end.context) return end.context;
    EACH_OBJECT (Context, context, HANDLE_CONTEXT) {
        if (context->device == end.device && context->native) return context;
    }
    return NULL;
}

CUresult crossing_copy(Stream *stream, const CUDA_MEMCPY3D *asked, DeviceCommand *command) {
    DeviceCopy *copy = &command->copy;
    End to = end_of(&copy->to, asked->dstArray), from = end_of(&copy->from, asked->srcArray);
    bool card_stream = stream->context->device->is_card;
    if (card_stream || on_card(to) || on_card(from)) {
        TRY(offer_to_card(to, &copy->to));
        TRY(offer_to_card(from, &copy->from));
    }
    if (card_stream || !(on_card(to) || on_card(from))) return submit(stream->handle, command);

    Context *card = context_for(on_card(to) ? to : from);
    REQUIRE(card, CUDA_ERROR_INVALID_CONTEXT);
    CUstream asker = stream->handle, side;
    TRY(stream_open_side(card, &side));
    return stream_close_side(side,
                             follow(side, asker) ?: submit(side, command) ?: follow(asker, side));
}
