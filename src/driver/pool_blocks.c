// Stream-ordered allocation. A freed block waits in its pool with an event: the same stream may
// reuse it at once, and any other once the event is reached.
#include "base/bits.h"
#include "driver/operation.h"
#include "driver/pools.h"

enum {
    SEARCH_LIMIT = 64,     // idle blocks that an allocation looks at
    LIMIT_UNIT = 32 << 20, // a card's pool grows by this much, and so rounds its limit up to it
};

// What an allocation's `owner` points at.
typedef struct {
    Pool *pool;
    size_t block_size; // a reused block may be larger than the allocation
} Pooled;

static LIST_HEAD(, Pool) pools;

void pool_enlist(Pool *pool) {
    TAILQ_INIT(&pool->idle);
    LIST_INSERT_HEAD(&pools, pool, link);
}

void pool_count_bytes(Pool *pool, int64_t used, int64_t reserved) {
    POOL_ATTRIBUTE(pool, USED_MEM_CURRENT) += used;
    POOL_ATTRIBUTE(pool, RESERVED_MEM_CURRENT) += reserved;
    POOL_ATTRIBUTE(pool, USED_MEM_HIGH) =
        MAX(POOL_ATTRIBUTE(pool, USED_MEM_HIGH), POOL_ATTRIBUTE(pool, USED_MEM_CURRENT));
    POOL_ATTRIBUTE(pool, RESERVED_MEM_HIGH) =
        MAX(POOL_ATTRIBUTE(pool, RESERVED_MEM_HIGH), POOL_ATTRIBUTE(pool, RESERVED_MEM_CURRENT));
}

static void release_block(Pool *pool, CUdeviceptr address, size_t size) {
    Device *device = pool->pattern.device;
    device->calls->release(device, allocation_memory_kind(&pool->pattern), size, address);
    pool_count_bytes(pool, 0, -(int64_t)size);
}

static void forget_event(IdleBlock *block) {
    if (block->freed) block->context->calls->event_destroy(block->freed);
    block->freed = NULL;
}

static bool is_unused(IdleBlock *block) {
    if (block->freed && block->context->calls->event_wait(block->freed, false) == CUDA_SUCCESS)
        forget_event(block);
    return !block->freed;
}

static void take_idle(Pool *pool, IdleBlock *block) {
    TAILQ_REMOVE(&pool->idle, block, link);
    pool->idle_count--;
    forget_event(block);
    free(block);
}

// Stops after a few blocks that are still in use, so that a long list costs no more.
void pool_trim(Pool *pool, size_t keep_bytes, size_t keep_blocks) {
    unsigned busy = 0;
    for (IdleBlock *block = TAILQ_FIRST(&pool->idle), *next; block; block = next) {
        next = TAILQ_NEXT(block, link);
        if (busy == SEARCH_LIMIT || pool->idle_count <= keep_blocks ||
            POOL_ATTRIBUTE(pool, RESERVED_MEM_CURRENT) <= keep_bytes)
            break;
        if (!is_unused(block)) {
            busy++;
            continue;
        }
        release_block(pool, block->address, block->size);
        take_idle(pool, block);
    }
}

void pools_trim(void) {
    for (Pool *pool = LIST_FIRST(&pools), *next; pool; pool = next) {
        next = LIST_NEXT(pool, link);
        pool_trim(pool, pool->handle ? POOL_ATTRIBUTE(pool, RELEASE_THRESHOLD) : 0, 0);
        if (pool->handle || POOL_ATTRIBUTE(pool, RESERVED_MEM_CURRENT)) continue;
        LIST_REMOVE(pool, link);
        free(pool);
    }
}

void pools_forget_context(Context *context) {
    Pool *pool;
    IdleBlock *block;
    LIST_FOREACH (pool, &pools, link) {
        TAILQ_FOREACH (block, &pool->idle, link) {
            if (block->context == context) forget_event(block);
        }
    }
    pools_trim();
}

static IdleBlock *find_idle(Pool *pool, const Stream *stream, size_t size) {
    IdleBlock *block = TAILQ_LAST(&pool->idle, IdleBlocks);
    for (int i = 0; block && i < SEARCH_LIMIT; i++, block = TAILQ_PREV(block, IdleBlocks, link)) {
        bool fits = block->size >= size && block->size / 2 <= size;
        if (fits && (block->stream == stream->id || is_unused(block))) return block;
    }
    return NULL;
}

static CUresult new_block(Pool *pool, size_t size, CUdeviceptr *address) {
    pool_trim(pool, 0, SEARCH_LIMIT);
    Device *device = pool->pattern.device;
    DeviceMemoryKind kind = allocation_memory_kind(&pool->pattern);
    if (device->calls->allocate(device, kind, size, address)) {
        pool_trim(pool, 0, 0);
        TRY(device->calls->allocate(device, kind, size, address));
    }
    pool_count_bytes(pool, 0, size);
    return CUDA_SUCCESS;
}

CUresult pool_allocate(Stream *stream, CUmemoryPool handle, size_t size, CUdeviceptr *address) {
    Pool *pool = handle_find(handle, HANDLE_POOL);
    REQUIRE_VALUE(!pool->imported);
    size_t limit = round_up(pool->properties.maxSize, LIMIT_UNIT);
    REQUIRE(!limit || size <= limit - POOL_ATTRIBUTE(pool, USED_MEM_CURRENT),
            CUDA_ERROR_OUT_OF_MEMORY);
    Pooled *pooled = malloc(sizeof *pooled);
    REQUIRE(pooled, CUDA_ERROR_OUT_OF_MEMORY);
    *pooled = (Pooled){pool, size};
    Allocation description = pool->pattern;
    description.size = size;
    description.owner = pooled;
    IdleBlock *idle = find_idle(pool, stream, size);
    if (idle) description.address = idle->address, pooled->block_size = idle->size;
    CUresult result = idle ? CUDA_SUCCESS : new_block(pool, size, &description.address);
    if (!result && (result = allocation_add(description, NULL)) && !idle)
        release_block(pool, description.address, size);
    if (result) {
        free(pooled);
        return result;
    }
    if (idle) take_idle(pool, idle);
    pool_count_bytes(pool, size, 0);
    *address = description.address;
    return CUDA_SUCCESS;
}

// Forgets the allocation, and returns the size of its block.
static size_t take_back(Pool *pool, Allocation *allocation) {
    Pooled *pooled = allocation->kind == ALLOCATION_POOLED ? allocation->owner : NULL;
    size_t size = pooled ? pooled->block_size : allocation->size;
    if (pooled)
        pool_count_bytes(pool, -(int64_t)allocation->size, 0);
    else
        pool_count_bytes(pool, 0, size);
    free(pooled);
    allocation_remove(allocation);
    return size;
}

Pool *pool_of(const Allocation *allocation) {
    return allocation->kind == ALLOCATION_POOLED ? ((Pooled *)allocation->owner)->pool : NULL;
}

CUmemoryPool pool_handle_of(const Allocation *allocation) {
    return pool_of(allocation) ? pool_of(allocation)->handle : NULL;
}

CUmemAccess_flags pool_access(const Allocation *allocation, CUdevice ordinal) {
    return pool_of(allocation)->access[ordinal];
}

CUmemAllocationHandleType pool_handle_types(const Allocation *allocation) {
    return pool_of(allocation)->properties.handleTypes;
}

size_t allocation_block_size(const Allocation *allocation) {
    return pool_of(allocation) ? ((Pooled *)allocation->owner)->block_size : allocation->size;
}

void pool_release(Allocation *allocation) {
    Pool *pool = pool_of(allocation);
    CUdeviceptr address = allocation->address;
    release_block(pool, address, take_back(pool, allocation));
}

CUresult pool_free(Context *context, Stream *stream, Allocation *allocation) {
    Pool *pool = pool_of(allocation);
    if (allocation->pinned) // unpinning cannot wait for the stream
        return memory_free(allocation->address, 1 << ALLOCATION_DEVICE);
    if (!pool) {
        CUmemoryPool standard;
        TRY(cuDeviceGetDefaultMemPool(&standard, allocation->device->ordinal));
        pool = handle_find(standard, HANDLE_POOL);
    }
    IdleBlock *block = calloc(1, sizeof *block);
    if (!block || context->calls->event_create(context->native, false, &block->freed)) {
        free(block);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    block->address = allocation->address;
    block->size = take_back(pool, allocation);
    block->stream = stream ? stream->id : 0;
    block->context = context;
    TAILQ_INSERT_TAIL(&pool->idle, block, link);
    pool->idle_count++;
    DeviceCommand record = {COMMAND_RECORD, .event = block->freed};
    CUresult result = stream ? context->calls->submit(stream->queue, &record)
                             : context->calls->context_record(context->native, block->freed);
    // Without its event the block looks unused, so it is given up for good.
    if (result) take_idle(pool, block);
    return result;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                 CUstream handle) {
    ENTER_STREAM(stream, handle);
    REQUIRE_VALUE(address);
    *address = 0;
    if (!size) return CUDA_SUCCESS;
    return stream_submit(stream,
                         &(Operation){OPERATION_ALLOCATE, .allocate = {pool, size, address}});
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream handle) {
    ENTER_STREAM(stream, handle);
    CUmemoryPool pool;
    TRY(cuDeviceGetMemPool(&pool, stream->context->device->ordinal));
    return cuMemAllocFromPoolAsync(address, size, pool, handle);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
    ENTER_STREAM(stream, handle);
    if (!address) return CUDA_SUCCESS;
    return stream_submit(stream, &(Operation){OPERATION_FREE, .free = address});
}
