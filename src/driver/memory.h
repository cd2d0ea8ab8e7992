// Every range of addresses that the driver knows.
#pragma once
#include "driver/driver.h"

typedef enum {
    ALLOCATION_DEVICE,
    ALLOCATION_PINNED,
    ALLOCATION_MANAGED,
    ALLOCATION_REGISTERED,
    ALLOCATION_POOLED,
    ALLOCATION_GRAPH,
    ALLOCATION_VARIABLE,
    ALLOCATION_MAPPED,   // by cuMemMap
    ALLOCATION_IMPORTED, // from another process
} AllocationKind;

typedef struct Allocation {
    CUdeviceptr address;
    size_t size;
    AllocationKind kind;
    CUmemorytype type; // CU_MEMORYTYPE_HOST or CU_MEMORYTYPE_DEVICE
    bool managed, sync_memops;
    bool used_elsewhere; // another context has copied to or from it
    bool pinned;         // the host's memory, which the cards have been made to map
    unsigned flags;      // as the program gave them; a mapping's access; an import's count of opens
    unsigned long long id;
    Device *device;
    Context *context; // NULL where it outlives contexts
    void *owner;      // what its kind keeps about it
    const char *name; // of a variable
    struct Advice *advice;
    LIST_ENTRY(Allocation) link;
} Allocation;

// The one that holds `address`, or NULL.
Allocation *allocation_at(CUdeviceptr address);
// Any one that overlaps the range, or NULL.
Allocation *allocation_within(CUdeviceptr address, size_t size);
// Records a range described by the first fields of `description`. `added` is optional. Fails with
// CUDA_ERROR_ALREADY_MAPPED if it overlaps another.
CUresult allocation_add(Allocation description, Allocation **added);
// Forgets the range; its memory is the caller's to release.
void allocation_remove(Allocation *allocation);

// Whether known memory covers the range. It may span mappings that cuMemMap put side by side.
bool memory_covers(CUdeviceptr address, size_t size);
// The same, where the memory must also allow an access.
bool memory_allows(CUdeviceptr address, size_t size, CUmemAccess_flags access);

// Takes memory from `description.device`, and records it as allocation_add does.
CUresult allocation_create(Allocation description, CUdeviceptr *address);
// Undoes that. No work may be using it.
void allocation_release(Allocation *allocation);
DeviceMemoryKind allocation_memory_kind(const Allocation *allocation);

// A device's ordinal, or CU_DEVICE_CPU for any place on the host.
CUresult location_find(CUmemLocation location, CUdevice *ordinal);

// The same as an index, where the host comes after every device.
enum { HOST_SLOT = DEVICE_LIMIT };
CUresult location_slot(CUmemLocation location, int *slot);
// Whether memory can be made there, to be shared by these kinds of handle.
CUresult location_check_home(CUmemLocation location, CUmemAllocationHandleType handles);

// For tsearch, on structs that begin with an address and a size. Ranges that overlap are equal.
int compare_ranges(const void *first, const void *second);

// ---- Pools.

CUresult pool_allocate(Stream *stream, CUmemoryPool handle, size_t size, CUdeviceptr *address);
// Of pooled or ordinary device memory, once the stream's work so far is over, or without a stream
// the context's.
CUresult pool_free(Context *context, Stream *stream, Allocation *allocation);
// An ALLOCATION_POOLED that no work is using.
void pool_release(Allocation *allocation);
// After a wait: gives back the idle memory that the pools may not keep.
void pools_trim(void);
CUmemoryPool pool_handle_of(const Allocation *allocation);
// What the device gave for it, which a pool may have made larger.
size_t allocation_block_size(const Allocation *allocation);
// Of a pool that exists.
const CUmemPoolProps *pool_properties(CUmemoryPool handle);
// Of an ALLOCATION_POOLED.
CUmemAccess_flags pool_access(const Allocation *allocation, CUdevice ordinal);
CUmemAllocationHandleType pool_handle_types(const Allocation *allocation);

// Whether the context's kernels may use it.
CUmemAccess_flags allocation_access(const Allocation *allocation, const Context *context);

// Of an ALLOCATION_MAPPED.
CUmemAccess_flags mapping_access(const Allocation *allocation, CUdevice ordinal);
CUmemAllocationHandleType mapping_handle_types(const Allocation *allocation);
// The reserved range that holds the address; false if there is none.
bool reservation_at(CUdeviceptr address, CUdeviceptr *start, size_t *size);

// Maps another process's allocation, or counts one more use of it.
CUresult memory_import(Device *device, Context *context, const CUipcMemHandle *handle,
                       CUdeviceptr *address);
void imported_memory_close(Allocation *allocation);
CUresult memory_export(CUdeviceptr address, CUipcMemHandle *handle); // waits

// Waits for the work of every context that may be using it; for NULL, of all.
CUresult memory_wait_for_users(const Allocation *allocation);
// Waits, and frees the allocation that starts there if its kind's bit is set in `kinds`.
CUresult memory_free(CUdeviceptr address, unsigned kinds);
