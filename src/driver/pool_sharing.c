// Pools that processes share. The descriptor carries only the pool's properties; each pointer
// brings its memory.
#include "driver/pools.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXPORT_FORMAT = 0x48454402 };

typedef struct {
    uint64_t format, identity;
    CUmemPoolProps properties;
} ExportedPool;

// An exported pointer ends with its pool's identity, where a device's handle has room to spare.
enum { IDENTITY_OFFSET = sizeof(CUipcMemHandle) - sizeof(uint64_t) };

CUresult cuMemPoolExportToShareableHandle(void *descriptor, CUmemoryPool handle,
                                          CUmemAllocationHandleType type,
                                          unsigned long long flags) {
    ENTER_POOL(pool, handle);
    REQUIRE_VALUE(descriptor && !flags && type && type == pool->properties.handleTypes);
    ExportedPool exported = {EXPORT_FORMAT, pool->identity, pool->properties};
    int file = memfd_create("heddle-pool", 0);
    REQUIRE(file >= 0, CUDA_ERROR_OPERATING_SYSTEM);
    if (write(file, &exported, sizeof exported) != sizeof exported) {
        close(file);
        return CUDA_ERROR_OPERATING_SYSTEM;
    }
    *(int *)descriptor = file;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *handle, void *descriptor,
                                            CUmemAllocationHandleType type,
                                            unsigned long long flags) {
    ENTER();
    ExportedPool exported;
    REQUIRE_VALUE(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && !flags);
    REQUIRE_VALUE(pread((intptr_t)descriptor, &exported, sizeof exported, 0) == sizeof exported &&
                  exported.format == EXPORT_FORMAT);
    TRY(cuMemPoolCreate(handle, &exported.properties));
    Pool *pool = handle_find(*handle, HANDLE_POOL);
    pool->imported = true;
    pool->identity = exported.identity;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData *data, CUdeviceptr address) {
    ENTER();
    const Allocation *allocation = allocation_at(address);
    const Pool *pool = allocation ? pool_of(allocation) : NULL;
    REQUIRE_VALUE(data && pool && pool->properties.handleTypes &&
                  allocation_memory_kind(allocation) == DEVICE_MEMORY);
    uint64_t identity = pool->identity;
    TRY(memory_export(address, (CUipcMemHandle *)data));
    memcpy(data->reserved + IDENTITY_OFFSET, &identity, sizeof identity);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolImportPointer(CUdeviceptr *address, CUmemoryPool handle,
                                CUmemPoolPtrExportData *data) {
    ENTER_POOL(pool, handle);
    REQUIRE_VALUE(
        address && data && pool->imported &&
        memcmp(data->reserved + IDENTITY_OFFSET, &pool->identity, sizeof pool->identity) == 0);
    return memory_import(pool->pattern.device, NULL, (CUipcMemHandle *)data, address);
}
