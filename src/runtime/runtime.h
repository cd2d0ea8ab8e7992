// What the runtime's files share. The runtime calls only the driver API.
//
// Steps are chained with `?:`, which gives the first failure: `report(first() ?: second())`.
#pragma once
#include <cuda.h>
#include <driver_types.h>
#include <stdbool.h>

// A cudaError_t or a CUresult: where both have a number, it means the same.
typedef unsigned Status;

// As CUDART_VERSION. Each front defines it.
extern const int runtime_version;

// Every entry point returns through here, which keeps a failure as the thread's last error.
cudaError_t remember_error(Status status);
static inline cudaError_t report(Status status) {
    return status ? remember_error(status) : cudaSuccess;
}

static inline Status require(bool condition) {
    return condition ? cudaSuccess : cudaErrorInvalidValue;
}

// Gives this thread a context if it has none: the primary one of the device that it chose.
Status enter_context(void);
#define IN_CONTEXT(...) report(enter_context() ?: (Status)(__VA_ARGS__))
// For calls that need no context.
Status start_driver(void);
// The same, but fails in a host function.
Status check_caller(void);
#define IN_DRIVER(...) report(start_driver() ?: (Status)(__VA_ARGS__))

// Asks the driver only once, so a host function may call it.
Status count_devices(int *count);

// A device's primary context, which is started if it is not running.
Status primary_context(CUcontext *context, int device);

static inline CUdeviceptr address_of(const void *pointer) { return (uintptr_t)pointer; }
static inline CUmemLocation driver_location(struct cudaMemLocation location) {
    return (CUmemLocation){(CUmemLocationType)location.type, location.id};
}

// The files of streamed/ are compiled twice. The second time, the public headers rename each call
// to its _ptsz or _ptds form; this does the same for the names that they do not declare.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define STREAMED(name) name##_ptsz
#else
#define STREAMED(name) name
#endif
