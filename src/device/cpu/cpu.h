// The CPU's side of the device interface: what its files share. device.h has the contracts.
#pragma once
#include "device/cpu/services/services.h"
#include "device/device.h"
#include "device/images.h"
#include <sys/queue.h>

struct DeviceContext {
    Device *device;
    CpuServices *services;
    atomic_int fault; // a CUresult
    size_t limits[CU_LIMIT_MAX];
    unsigned references; // the driver's, and one for each thread that has suspended the API lock
    // Destroyed, and kept until the work that may use them has ended.
    LIST_HEAD(, DeviceModule) unloaded;
    STAILQ_HEAD(, KeptTexture) discarded;

    // Under the queues' lock.
    DeviceQueue *legacy;
    LIST_HEAD(, DeviceQueue) busy;
    struct Task *gate; // all new work waits for this
};

// device.c
void cpu_describe(Device *device, unsigned ordinal);

// context.c
CUresult cpu_context_create(Device *device, DeviceContext **created);
void cpu_context_destroy(DeviceContext *context);
void cpu_context_release(DeviceContext *context);
// What every wait does at its end. Returns the context's fault.
CUresult cpu_context_settle(DeviceContext *context);
CUresult cpu_get_limit(DeviceContext *context, CUlimit limit, size_t *value);
CUresult cpu_set_limit(DeviceContext *context, CUlimit limit, size_t value);

// queue.c
CUresult cpu_queue_create(DeviceContext *context, DeviceQueueKind kind, int priority,
                          DeviceQueue **created);
void cpu_queue_destroy(DeviceQueue *queue);
CUresult cpu_submit(DeviceQueue *queue, const DeviceCommand *command);
CUresult cpu_queue_wait(DeviceQueue *queue, bool block);
CUresult cpu_context_wait(DeviceContext *context);
CUresult cpu_event_create(DeviceContext *context, bool timed, DeviceEvent **created);
void cpu_event_destroy(DeviceEvent *event);
CUresult cpu_event_wait(DeviceEvent *event, bool block);
CUresult cpu_event_interval(DeviceEvent *start, DeviceEvent *end, float *milliseconds);
CUresult cpu_context_record(DeviceContext *context, DeviceEvent *event);
CUresult cpu_context_await(DeviceContext *context, DeviceEvent *event); // NULL: for nothing more
// A point in the order of all submissions, and whether a context's work up to one has ended.
uint64_t cpu_last_submission(void);
bool cpu_context_reached(DeviceContext *context, uint64_t submission);

// heap.c
size_t cpu_total_memory(void);
size_t cpu_available_memory(Device *device);
CUresult cpu_allocate(Device *device, DeviceMemoryKind kind, size_t size, CUdeviceptr *address);
void cpu_release(Device *device, DeviceMemoryKind kind, size_t size, CUdeviceptr address);
void *cpu_allocate_zeroed(DeviceMemoryKind kind, size_t size); // NULL without memory
CUresult cpu_share(Device *device, CUdeviceptr address, size_t size, bool idle,
                   CUipcMemHandle *handle);
CUresult cpu_open_shared(Device *device, const CUipcMemHandle *handle, CUdeviceptr *address,
                         size_t *size);
void cpu_close_shared(Device *device, CUdeviceptr address, size_t size);
// Counts memory against the device's size, or stops counting it.
bool cpu_memory_charge(size_t size);
void cpu_memory_refund(size_t size);

// pages.c
enum { HUGE_PAGE = 2 << 20 };
CUresult cpu_reserve(size_t size, size_t alignment, CUdeviceptr hint, CUdeviceptr *address);
void cpu_unreserve(CUdeviceptr address, size_t size);
CUresult cpu_pages_create(Device *device, size_t size, bool shareable, DevicePages **created);
CUresult cpu_pages_export(DevicePages *pages, int *descriptor);
CUresult cpu_pages_import(Device *device, int descriptor, DevicePages **created, size_t *size);
void cpu_pages_destroy(DevicePages *pages);
CUresult cpu_map(CUdeviceptr address, size_t size, DevicePages *pages, size_t offset);
CUresult cpu_protect(CUdeviceptr address, size_t size, CUmemAccess_flags access);
void cpu_unmap(CUdeviceptr address, size_t size);

// arrays.c
CUresult cpu_array_create(DeviceContext *context, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                          unsigned levels, DeviceArray **created);
void cpu_array_destroy(DeviceArray *array);
// The same place, as an address and pitches.
DevicePlace cpu_linear_place(DevicePlace place);
CUresult cpu_texture_create(DeviceContext *context, const DeviceTexture *texture,
                            CUtexObject *object);
void cpu_texture_destroy(DeviceContext *context, CUtexObject object);
void cpu_textures_collect(DeviceContext *context);

// program.c
// The variables of one kind, in one block.
typedef struct {
    char *memory;
    size_t bytes;
} CpuStorage;

struct DeviceProgram {
    const GpuArchitecture *gpu;
    FatbinUnits units;
    PtxProgram *ptx;
    struct CpuKernelFacts **kernels; // each made when it is first asked for
    uint8_t *registers;     // of each kernel, by the machine code beside the PTX; 0 if it has none
    bool registers_certain; // a card like this device would run that code
    CpuStorage managed;
    unsigned modules;
    bool destroyed;
};

typedef struct CpuKernelFacts {
    KernelFacts common;
    uint32_t dynamic_shared_offset;
    DeviceParameter parameters[];
} CpuKernelFacts;

CUresult cpu_program_create(Device *device, const void *image, DeviceProgram **created,
                            Error *error);
// It lasts until its modules have gone; the last of them calls this again.
void cpu_program_destroy(DeviceProgram *program);
size_t cpu_kernel_count(DeviceProgram *program);
bool cpu_find_kernel(DeviceProgram *program, const char *name, size_t *index);
const KernelFacts *cpu_kernel_facts(DeviceProgram *program, size_t index);
uint64_t cpu_function_address(DeviceProgram *program, const char *name);

// module.c
CUresult cpu_module_create(DeviceContext *context, DeviceProgram *program, DeviceModule **created,
                           Error *error);
void cpu_module_destroy(DeviceModule *module);
void cpu_modules_collect(DeviceContext *context);
const DeviceVariable *cpu_variable_at(DeviceModule *module, size_t index);
const DeviceVariable *cpu_find_variable(DeviceModule *module, const char *name);
DeviceKernel *cpu_kernel_at(DeviceModule *module, size_t index);
CUresult cpu_kernel_prepare(DeviceKernel *kernel, const unsigned block[3], Error *error);
// Gives a launch the code that was last prepared.
void cpu_kernel_bind(const DeviceKernel *kernel, CpuLaunch *launch);
