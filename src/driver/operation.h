// Stream work. Every piece is an Operation that passes through stream_submit, where a capture can
// take it; a graph keeps copies, and runs them with operation_run.
#pragma once
#include "driver/driver.h"

enum { MAX_PARAMETER_BYTES = 32764 };

typedef struct {
    CUfunction function; // never a CUkernel
    LaunchShape shape;
    const void *parameters; // laid out as the kernel wants; cuFuncGetParamInfo tells how
    unsigned parameter_bytes;
    bool packed; // the program gave the parameters in one buffer
    // For a capture to read. A clone has none.
    const CUlaunchAttribute *attributes;
    unsigned attribute_count;
} Launch;

typedef enum {
    OPERATION_LAUNCH,
    OPERATION_COPY,
    OPERATION_FILL,
    OPERATION_HOST_FUNCTION,
    OPERATION_MEMORY_WORDS,
    OPERATION_RECORD,
    OPERATION_WAIT,
    OPERATION_ALLOCATE,
    OPERATION_FREE,
} OperationKind;

// It names objects by their handles, so running it after one is destroyed is an error, no worse.
typedef struct {
    OperationKind kind;
    union {
        Launch launch;
        CUDA_MEMCPY3D copy;
        CUDA_MEMSET_NODE_PARAMS fill;
        struct {
            // One of the three is set. `internal` is the driver's own: it runs even after a
            // kernel has failed, and may call entry points and wait for other streams.
            CUhostFn function;
            CUstreamCallback callback;
            void (*internal)(void *data, CUresult fault);
            void *data;
            CUstream stream;   // as the program named it, for `callback`
            HostCallKind kind; // of `internal`
        } host;
        struct {
            const CUstreamBatchMemOpParams *items;
            unsigned count, flags;
        } words;
        struct {
            CUevent handle;
            bool external;        // a capture makes a node of it
            CUgraphEdgeData edge; // from the kernel whose launch records it
        } event;
        struct {
            CUmemoryPool pool;
            size_t size;
            CUdeviceptr *address; // receives the result
        } allocate;
        CUdeviceptr free;
    };
    bool snapshot; // the source of a copy is pageable memory, which the program may now reuse
} Operation;

// Hands the operation to the stream's capture if there is one, and otherwise runs it. May wait.
CUresult stream_submit(Stream *stream, const Operation *operation);
// Checks the operation and queues it. May wait.
CUresult operation_run(Stream *stream, const Operation *operation);
// The error that running it now would give for its arguments.
CUresult operation_check(const Operation *operation);

// A copy that owns its parameters or items, holds its event, and reads a copy's source each time it
// runs.
CUresult operation_clone(const Operation *operation, Operation *clone);
void operation_free_clone(Operation *clone);

// Checks a launch in `context` of a CUfunction or a CUkernel, and gathers its parameters, in
// `buffer` if need be. Fills in the cluster size that the kernel requires.
CUresult launch_describe(Context *context, CUfunction handle, LaunchShape shape, void **parameters,
                         void **extra, char buffer[MAX_PARAMETER_BYTES], Launch *launch);

// Whether it is a copy or a fill of nothing.
bool operation_is_empty(const Operation *operation);

// The parts of operation_check, each giving what the device needs.
CUresult copy_resolve(const Context *context, const CUDA_MEMCPY3D *copy, DeviceCopy *resolved);
CUresult fill_check_form(const CUDA_MEMSET_NODE_PARAMS *fill); // all but where it lies
CUresult fill_check(const CUDA_MEMSET_NODE_PARAMS *fill);
CUresult launch_run(Stream *stream, const Launch *launch);
