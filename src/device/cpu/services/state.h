// What the services share. A service that follows a kernel's pointer may fault and never return,
// so it does that with no lock held.
#pragma once
#include "abi/services.h"
#include "device/cpu/services/services.h"
#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    char *text;
    _Atomic size_t length;
    size_t capacity;
    atomic_bool used;
} PrintBuffer;

// Its bookkeeping is apart from its memory, where a kernel's overrun cannot reach.
typedef struct {
    pthread_mutex_t lock;
    size_t bytes;
    char *memory;          // NULL until first used
    uint64_t *used, *last; // a bit for each granule: whether it is allocated, and ends its block
    size_t next;           // the granule where the next search starts
} KernelHeap;

struct CpuServices {
    CpuDeviceFacts device;
    PrintBuffer printed;
    KernelHeap heap;
    atomic_size_t waiting_children;
};

// The threads that call a service.
typedef struct {
    const AbiBlock *block;
    CpuLaunch *launch;
    uint32_t first_thread, lanes;
    const AbiLanes *in;
    AbiLanes *out;
} ServiceCall;

// Each serves one lane, whose operands are call->in[i][lane], and gives its first result.
#define X(name) uint64_t serve_##name(const ServiceCall *call, unsigned lane);
ABI_SERVICES(X)
#undef X

#define X(name) void serve_##name(const ServiceCall *call);
ABI_WARP_SERVICES(X)
#undef X

// The runtime's errors that a kernel can get.
typedef enum {
    DEVICE_SUCCESS = 0,
    DEVICE_INVALID_VALUE = 1,
    DEVICE_OUT_OF_MEMORY = 2,
    DEVICE_INVALID_CONFIGURATION = 9,
    DEVICE_TOO_MANY_LAUNCHES = 69,
    DEVICE_INVALID_FUNCTION = 98,
    DEVICE_INVALID_DEVICE = 101,
} DeviceError;

// Makes it the thread's last error, unless it is DEVICE_SUCCESS, and gives it back.
DeviceError note_error(const ServiceCall *call, unsigned lane, DeviceError error);

void kernel_heap_destroy(KernelHeap *heap);
