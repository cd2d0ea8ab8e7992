// What the files on memory pools share.
#pragma once
#include "driver/memory.h"

typedef struct IdleBlock {
    CUdeviceptr address;
    size_t size;
    unsigned long long stream; // its id
    Context *context;
    DeviceEvent *freed; // NULL once reached
    TAILQ_ENTRY(IdleBlock) link;
} IdleBlock;

typedef struct Pool {
    CUmemoryPool handle; // NULL once destroyed; it lasts until its memory is freed
    CUmemPoolProps properties;
    Allocation pattern; // of its allocations
    bool is_default, imported;
    uint64_t identity; // the same in every process that has it
    uint64_t attributes[CU_MEMPOOL_ATTR_USED_MEM_HIGH + 1];
    CUmemAccess_flags access[HOST_SLOT + 1];
    TAILQ_HEAD(IdleBlocks, IdleBlock) idle; // the oldest first
    size_t idle_count;
    LIST_ENTRY(Pool) link;
} Pool;

#define POOL_ATTRIBUTE(pool, name) (pool)->attributes[CU_MEMPOOL_ATTR_##name]
#define ENTER_POOL(pool, handle)                                                                   \
    ENTER();                                                                                       \
    Pool *pool = handle_find(handle, HANDLE_POOL);                                                 \
    REQUIRE_VALUE(pool)

// ---- pool_blocks.c

// From here on pools_trim looks after it, and frees it once it has neither handle nor memory.
void pool_enlist(Pool *pool);
// NULL unless it is an ALLOCATION_POOLED.
Pool *pool_of(const Allocation *allocation);
// Adds to the bytes in use and reserved, and raises their high-water marks.
void pool_count_bytes(Pool *pool, int64_t used, int64_t reserved);
// Gives back idle blocks, the oldest first, until either amount is reached.
void pool_trim(Pool *pool, size_t keep_bytes, size_t keep_blocks);
