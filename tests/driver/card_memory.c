// Pools, virtual and managed memory, batches and arrays. card_memory.expected is what an H100
// printed.
#include "card.h"

static const CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE},
                           host = {CU_MEM_LOCATION_TYPE_HOST},
                           numa = {CU_MEM_LOCATION_TYPE_HOST_NUMA},
                           nearest = {CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT},
                           no_device = {CU_MEM_LOCATION_TYPE_DEVICE, 99},
                           no_numa = {CU_MEM_LOCATION_TYPE_HOST_NUMA, 9999}, nowhere = {0};
#define PINNED CU_MEM_ALLOCATION_TYPE_PINNED
#define MANAGED CU_MEM_ALLOCATION_TYPE_MANAGED
#define BY_FILE CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
#define READ_WRITE CU_MEM_ACCESS_FLAGS_PROT_READWRITE
static CUmemoryPool pool;
static CUmemGenericAllocationHandle pages;

static long long ask(CUpointer_attribute attribute, CUdeviceptr at) {
    unsigned long long value = 0;
    CUresult result = cuPointerGetAttribute(&value, attribute, at);
    return result ? -(long long)result : (long long)value;
}

// A negative number is an error.
static void describe(const char *what, CUdeviceptr at) {
#define ASK(name) ask(CU_POINTER_ATTRIBUTE_##name, at)
#define FLAG(value) ((value) < 0 ? (value) : (value) != 0)
    size = 0;
    CUresult ranged = cuMemGetAddressRange(NULL, &size, at);
    printf("%s: type %lld, managed %lld, context %lld, host %lld, pool %lld, mapped %lld, access "
           "%lld, handles %lld, ipc %lld, sync %lld, range %lld; size %zu (%d); host flags %d, "
           "device pointer %d\n",
           what, ASK(MEMORY_TYPE), ASK(IS_MANAGED), FLAG(ASK(CONTEXT)), FLAG(ASK(HOST_POINTER)),
           FLAG(ASK(MEMPOOL_HANDLE)), ASK(MAPPED), ASK(ACCESS_FLAGS), ASK(ALLOWED_HANDLE_TYPES),
           ASK(IS_LEGACY_CUDA_IPC_CAPABLE), ASK(SYNC_MEMOPS), ASK(RANGE_SIZE), size, ranged,
           cuMemHostGetFlags(&flags, (void *)at),
           cuMemHostGetDevicePointer(&(CUdeviceptr){0}, (void *)at, 0));
}

static CUresult make_pool(int type, int handles, CUmemLocation location) {
    return cuMemPoolCreate(&pool, &(CUmemPoolProps){type, handles, location});
}

static CUresult make_pages(int handles, CUmemLocation location) {
    return cuMemCreate(&pages, 4 * MIB, &(CUmemAllocationProp){PINNED, handles, location}, 0);
}

static CUresult allow(CUdeviceptr at, CUmemLocation location) {
    return cuMemSetAccess(at, 4 * MIB, &(CUmemAccessDesc){location, READ_WRITE}, 1);
}

static void kinds_of_pointer(void) {
    start();
    describe("device", memory);
    cuMemAllocManaged(&address, 1000, CU_MEM_ATTACH_GLOBAL);
    describe("managed", address);
    cuMemAllocHost(&pointer, 1000);
    describe("pinned", (CUdeviceptr)pointer);
    cuMemHostRegister(bytes, 1000, CU_MEMHOSTREGISTER_READ_ONLY);
    describe("registered", (CUdeviceptr)bytes);
    SHOW(cuMemcpyDtoH(bytes, memory, 4));
    cuModuleGetGlobal(&address, NULL, module, "counter");
    describe("variable", address);
    cuMemAllocAsync(&address, 1000, stream);
    describe("pooled", address);
    make_pool(PINNED, BY_FILE, device);
    cuMemAllocFromPoolAsync(&address, 1000, pool, stream);
    describe("shareable", address);
    make_pool(PINNED, 0, host);
    cuMemAllocFromPoolAsync(&address, 1000, pool, stream);
    describe("pooled on the host", address);
    make_pool(MANAGED, 0, device);
    cuMemAllocFromPoolAsync(&address, 1000, pool, stream);
    describe("pooled and managed", address);
    cuMemAddressReserve(&address, 8 * MIB, 0, 0, 0);
    describe("reserved", address);
    make_pages(BY_FILE, device);
    cuMemMap(address, 4 * MIB, 0, pages, 0);
    describe("mapped", address);
    make_pages(0, host);
    cuMemMap(address + 4 * MIB, 4 * MIB, 0, pages, 0);
    allow(address + 4 * MIB, host);
    describe("mapped on the host", address + 4 * MIB);
}

static CUresult pool_access(CUmemLocation location) {
    flags = 9;
    return cuMemPoolGetAccess(&flags, pool, &location);
}

static CUresult default_pool(CUmemLocation location, int type) {
    return cuMemGetDefaultMemPool(&pool, &location, type);
}

static void pools(void) {
    start();
    SHOW(make_pool(PINNED, BY_FILE, host));
    SHOW(make_pool(PINNED, BY_FILE, numa));
    SHOW(make_pool(PINNED, 0, nearest));
    SHOW(make_pool(PINNED, 0, no_numa));
    SHOW(make_pool(PINNED, 0, no_device));
    SHOW(make_pool(PINNED, 2, device));
    SHOW(make_pool(MANAGED, BY_FILE, device));
    SHOW(make_pool(MANAGED, 0, nowhere));
    SHOW(default_pool(nearest, PINNED));
    SHOW(default_pool(no_device, PINNED));
    SHOW(cuDeviceGetMemPool(&pool, 99));
    SHOW(default_pool(host, PINNED));
    SHOW(cuDeviceSetMemPool(0, pool));
    SHOW(pool_access(device));
    VALUE(flags);
    SHOW(pool_access(host));
    VALUE(flags);
    SHOW(cuMemPoolSetAccess(pool, &(CUmemAccessDesc){device, READ_WRITE}, 1));
    SHOW(default_pool(device, PINNED));
    SHOW(pool_access(host));
    SHOW(pool_access(no_device));
    SHOW(cuMemPoolSetAccess(pool, &(CUmemAccessDesc){host, READ_WRITE}, 1));
    SHOW(cuMemPoolSetAccess(pool, &(CUmemAccessDesc){no_device, READ_WRITE}, 1));
    SHOW(cuMemPoolSetAccess(pool, &(CUmemAccessDesc){device, 0}, 1));
    SHOW(cuMemPoolSetAccess(pool, &(CUmemAccessDesc){device, 1}, 1));
    SHOW(cuMemPoolSetAccess(pool, NULL, 0));
    SHOW(cuMemAllocFromPoolAsync(&address, 64, NULL, stream));
    cuMemAllocHost(&pointer, 64);
    SHOW(cuMemFreeAsync((CUdeviceptr)pointer, stream));
    cuMemAllocAsync(&address, 64, stream);
    SHOW(cuIpcGetMemHandle(&(CUipcMemHandle){0}, address));
    SHOW(cuMemFreeAsync(address, stream));
    SHOW(cuMemFreeAsync(address, stream));
    SHOW(cuMemPoolCreate(&pool, &(CUmemPoolProps){PINNED, 0, device, .maxSize = 1000}));
    SHOW(cuMemAllocFromPoolAsync(&address, 2000, pool, stream));
    SHOW(cuMemAllocFromPoolAsync(&address, 3 * MIB, pool, stream));
    SHOW(cuMemAllocFromPoolAsync(&address, 28 * MIB, pool, stream));
    SHOW(cuMemAllocFromPoolAsync(&address, 2 * MIB, pool, stream));
    make_pool(PINNED, 0, host);
    cuMemAllocFromPoolAsync(&address, 64, pool, stream);
    SHOW(cuMemFreeHost((void *)address));
    SHOW(cuMemFree(address));
}

static void virtual_memory(void) {
    start();
    unsigned long long access = 9;
    CUdeviceptr next;
    SHOW(make_pages(BY_FILE, host));
    SHOW(make_pages(BY_FILE, numa));
    SHOW(make_pages(0, nearest));
    SHOW(make_pages(0, no_numa));
    SHOW(make_pages(0, no_device));
    SHOW(make_pages(0, nowhere));
    SHOW(make_pages(2, device));
    SHOW(cuMemGetAllocationGranularity(&size, &(CUmemAllocationProp){0}, 0));
    SHOW(cuMemAddressReserve(&address, 2 * MIB, 0, 4096, 0));
    SHOW(cuMemAddressReserve(&address, 2 * MIB, 64 * MIB, 0, 0));
    VALUE(address % (64 * MIB));
    cuMemAddressReserve(&address, 8 * MIB, 0, 0, 0);
    make_pages(0, device);
    SHOW(cuMemMap(address, 2 * MIB, 0, pages, 0));
    cuMemUnmap(address, 2 * MIB);
    SHOW(cuMemMap(address, 2 * MIB, 2 * MIB, pages, 0));
    cuMemUnmap(address, 2 * MIB);
    cuMemMap(address, 4 * MIB, 0, pages, 0);
    SHOW(allow(address, host));
    SHOW(allow(address, numa));
    SHOW(allow(address, no_device));
    SHOW(allow(address, device));
    SHOW(cuMemGetAccess(&access, &device, address + 8));
    VALUE(access);
    SHOW(cuMemGetAccess(&access, &host, address));
    SHOW(cuMemGetAccess(&access, &device, address + 6 * MIB));
    SHOW(cuMemGetAccess(&access, &device, memory));
    VALUE(access);
    SHOW(cuMemRetainAllocationHandle(&pages, (void *)memory));
    SHOW(cuMemFreeAsync(address, stream));
    SHOW(cuIpcGetMemHandle(&(CUipcMemHandle){0}, address));
    SHOW(cuMemGetAddressRange(NULL, &size, address + 8));
    VALUE(size);
    SHOW(cuMemUnmap(address, 4 * MIB));

    // One mapping over two reservations.
    cuMemAddressFree(address, 8 * MIB);
    cuMemAddressReserve(&address, 2 * MIB, 0, address, 0);
    cuMemAddressReserve(&next, 2 * MIB, 0, address + 2 * MIB, 0);
    VALUE(next == address + 2 * MIB);
    SHOW(cuMemMap(address, 4 * MIB, 0, pages, 0));
    SHOW(cuMemAddressFree(next, 2 * MIB));
}

static int range(CUmem_range_attribute attribute, size_t count) {
    int value = 99;
    CUresult result = cuMemRangeGetAttribute(&value, sizeof value, attribute, address, count);
    return result ? 1000 + (int)result : value;
}

static CUresult prefetch_two(size_t second_index, size_t location_count, CUstream where) {
    return cuMemPrefetchBatchAsync((CUdeviceptr[]){address, address + MIB / 2}, (size_t[]){64, 64},
                                   2, (CUmemLocation[]){device, host, host},
                                   (size_t[]){0, second_index, 2}, location_count, 0, where);
}

static void managed_memory(void) {
    start();
    cuMemAllocManaged(&address, MIB, CU_MEM_ATTACH_GLOBAL);
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_ACCESSED_BY, numa));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_ACCESSED_BY, nearest));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_ACCESSED_BY, no_device));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, nowhere));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, no_device));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, nowhere));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, no_numa));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, no_device));
    SHOW(cuMemAdvise(address, 64, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, host));
    VALUE(range(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, 4096));
    VALUE(range(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE, 4096));
    VALUE(range(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID, 4096));
    VALUE(range(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE, MIB));
    VALUE(range(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID, MIB));
    VALUE(range(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID, MIB));
    SHOW(cuMemPrefetchAsync(address, 64, nowhere, 0, stream));
    SHOW(cuMemPrefetchAsync(address, 64, no_numa, 0, stream));
    SHOW(cuMemPrefetchAsync((CUdeviceptr)bytes, 64, device, 0, stream));
    SHOW(prefetch_two(1, 2, stream));
    SHOW(prefetch_two(0, 2, stream));
    SHOW(prefetch_two(2, 2, stream));
    SHOW(prefetch_two(1, 3, stream));
    SHOW(prefetch_two(1, 2, NULL));
    SHOW(cuStreamAttachMemAsync(stream, address + 8, 0, CU_MEM_ATTACH_SINGLE));
    SHOW(cuStreamAttachMemAsync(CU_STREAM_PER_THREAD, address, 0, CU_MEM_ATTACH_SINGLE));
    cuMemAllocManaged(&address, 100, CU_MEM_ATTACH_GLOBAL);
    SHOW(cuMemPrefetchAsync(address, 101, device, 0, stream));
    SHOW(cuMemAdvise(address, 101, CU_MEM_ADVISE_SET_READ_MOSTLY, device));
}

static CUresult copy_two(size_t second_index, size_t second_size, CUmemcpySrcAccessOrder order) {
    CUmemcpyAttributes how[] = {{CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL}, {order}};
    cuMemsetD32Async(memory, 0, 1, stream);
    CUresult result = cuMemcpyBatchAsync(
        (CUdeviceptr[]){memory, memory + 64}, (CUdeviceptr[]){(uintptr_t)&(int){5}, memory + 128},
        (size_t[]){4, second_size}, 2, how, (size_t[]){0, second_index}, 2, stream);
    cuMemcpyDtoH(&number, memory, 4);
    printf("  the first copy left %d\n", number);
    return result;
}

static void copies(void) {
    static char source[4 << 20];
    start();
    SHOW(copy_two(1, 4, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM));
    SHOW(copy_two(0, 4, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM));
    SHOW(copy_two(2, 4, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM));
    SHOW(copy_two(1, 0, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM));
    SHOW(copy_two(1, MIB, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM));
    SHOW(copy_two(1, 4, 0));
    CUDA_MEMCPY3D_BATCH_OP box = {{CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {memory}}},
                                  {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {memory + 64}}},
                                  {4, 1, 0},
                                  CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    SHOW(cuMemcpy3DBatchAsync(1, &box, 0, stream));
    CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = bytes,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = memory,
                          .WidthInBytes = 8,
                          .Height = 1,
                          .Depth = 1};
    SHOW((copy.srcPitch = (size_t)1 << 32, cuMemcpy3D(&copy)));
    SHOW((copy.srcPitch = 0, copy.srcLOD = 1, cuMemcpy3D(&copy)));
    cuMemAlloc(&address, sizeof source);
    for (size = MIB; size <= sizeof source; size *= 2) {
        printf("%zu pageable bytes ", size);
        AGAIN(stream, cuMemcpyHtoDAsync(address, source, size, stream));
    }
    cuMemAllocHost(&pointer, 64);
    cuMemAllocManaged(&address, 64, CU_MEM_ATTACH_GLOBAL);
    BLOCKS(stream, cuMemcpyAsync((CUdeviceptr)pointer, address, 64, stream));
    BLOCKS(stream, cuMemcpyAsync(address, (CUdeviceptr)pointer, 64, stream));
    BLOCKS(NULL, cuMemcpyHtoD(memory, pointer, 64));
    BLOCKS(NULL, cuMemcpyPeer(memory, context, memory + 64, context, 64));
    AGAIN(stream, cuModuleUnload(module));
    AGAIN(stream, cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
}

static CUarray array;
static CUmipmappedArray mipmap;

static CUresult make_array(size_t width, size_t height, size_t depth, unsigned kind) {
    return cuArray3DCreate(
        &array, &(CUDA_ARRAY3D_DESCRIPTOR){width, height, depth, CU_AD_FORMAT_FLOAT, 1, kind});
}

static CUresult make_mipmap(size_t width, size_t height) {
    return cuMipmappedArrayCreate(
        &mipmap, &(CUDA_ARRAY3D_DESCRIPTOR){width, height, 0, CU_AD_FORMAT_FLOAT, 1}, 2);
}

static CUresult make_texture(CUDA_RESOURCE_DESC resource, unsigned reading,
                             const CUDA_RESOURCE_VIEW_DESC *view) {
    return cuTexObjectCreate(&(CUtexObject){0}, &resource, &(CUDA_TEXTURE_DESC){.flags = reading},
                             view);
}

static CUresult linear_texture(CUdeviceptr at, size_t count) {
    return make_texture((CUDA_RESOURCE_DESC){CU_RESOURCE_TYPE_LINEAR,
                                             .res.linear = {at, CU_AD_FORMAT_FLOAT, 1, count}},
                        0, NULL);
}

static void arrays_and_textures(void) {
    start();
    SHOW(make_array(131072, 0, 0, 0));
    SHOW(make_array(32769, 0, 0, CUDA_ARRAY3D_SURFACE_LDST));
    SHOW(make_array(32769, 1, 0, CUDA_ARRAY3D_TEXTURE_GATHER));
    SHOW(make_array(32769, 0, 2, CUDA_ARRAY3D_LAYERED));
    SHOW(make_array(2, 2, 16385, CUDA_ARRAY3D_SURFACE_LDST));
    SHOW(make_array(2, 2, 2, 0));
    SHOW(cuArrayGetDescriptor(&(CUDA_ARRAY_DESCRIPTOR){0}, array));
    SHOW(make_mipmap(32768, 2));
    SHOW(make_mipmap(32769, 0));
    SHOW(make_mipmap(32769, 2));
    make_mipmap(8, 8);
    cuMipmappedArrayGetLevel(&array, mipmap, 1);
    SHOW(cuArrayDestroy(array));
    SHOW(make_texture((CUDA_RESOURCE_DESC){1, .res.mipmap = {mipmap}}, 0, NULL));
    make_array(8, 8, 0, 0);
    CUDA_RESOURCE_DESC plane = {.res.array = {array}};
    SHOW(make_texture(plane, CU_TRSF_SEAMLESS_CUBEMAP, NULL));
    SHOW(make_texture(plane, 1 << 20, NULL));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){0}));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){CU_RES_VIEW_FORMAT_UINT_1X32, 8, 8}));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){CU_RES_VIEW_FORMAT_UINT_1X32, 4, 8}));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){CU_RES_VIEW_FORMAT_UINT_1X16, 8, 8}));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){CU_RES_VIEW_FORMAT_NONE, 8, 8}));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){CU_RES_VIEW_FORMAT_NONE, 4, 8}));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){CU_RES_VIEW_FORMAT_UINT_1X32, 8, 4}));
    SHOW(make_texture(plane, 0, &(CUDA_RESOURCE_VIEW_DESC){CU_RES_VIEW_FORMAT_UINT_1X32, 8, 8, 1}));
    SHOW(make_texture(plane, 4, NULL));
    SHOW(make_texture(plane, 0x80, NULL));
    SHOW(make_texture(plane, 0x100, NULL));
    SHOW(linear_texture(memory, 0));
    SHOW(linear_texture(memory, MIB));
    SHOW(linear_texture(memory + 16, 64));
    SHOW(linear_texture(0, 0));
}

int main(void) {
    return RUN_GROUPS(GROUP(kinds_of_pointer), GROUP(pools), GROUP(virtual_memory),
                      GROUP(managed_memory), GROUP(copies), GROUP(arrays_and_textures));
}
