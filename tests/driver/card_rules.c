// Prints what the driver answers at the edges of its rules. card_rules.expected is what an H200
// (driver 580.178.04) printed. Each group runs in a process of its own.
#include "card.h"

static CUresult launch(const char *name, unsigned blocks, unsigned x, unsigned y) {
    return cuLaunchKernel(kernel(name), blocks, 1, 1, x, y, 1, 0, NULL, NULL, NULL);
}

static void contexts(void) {
    CUcontext own, current;
    unsigned long long id;
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    SHOW(cuCtxSynchronize());
    SHOW(cuCtxPopCurrent(&current));
    SHOW(cuMemFree(0));
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuCtxCreate(&own, NULL, 3, 0));
    SHOW(cuCtxCreate(&own, NULL, 0, 99));
    start();
    SHOW(cuCtxDestroy(context));
    SHOW(cuCtxPushCurrent(NULL));
    SHOW(cuCtxEnablePeerAccess(context, 0));
    SHOW(cuCtxDisablePeerAccess(context));
    SHOW(cuCtxGetFlags(&flags));
    VALUE(flags);
    SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_BLOCKING_SYNC));
    SHOW(cuCtxGetFlags(&flags));
    VALUE(flags);
    SHOW(cuCtxCreate(&own, NULL, 0, 0));
    SHOW(cuCtxGetFlags(&flags));
    VALUE(flags);
    SHOW(launch("nothing", 1, 1, 1));
    SHOW(cuLaunchKernel(kernel("nothing"), 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
    SHOW(cuMemcpyHtoD(memory, bytes, 4));
    SHOW(cuCtxDestroy(own));
    cuCtxGetCurrent(&current);
    VALUE(current == context);
    SHOW(cuDevicePrimaryCtxReset(0));
    SHOW(cuDevicePrimaryCtxGetState(0, &flags, &number));
    VALUE(flags);
    VALUE(number);
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuCtxGetId(NULL, &id));
    SHOW(cuCtxGetDevice(&number));
    SHOW(cuDevicePrimaryCtxRetain(&current, 0));
    VALUE(current == context);
}

static void limits(void) {
    start();
    for (CUlimit limit = 0; limit <= CU_LIMIT_MAX; limit++) {
        size = 0;
        CUresult result = cuCtxGetLimit(&size, limit);
        if (limit != CU_LIMIT_PERSISTING_L2_CACHE_SIZE)
            printf("limit %d: %s %zu\n", limit, name_of(result), size);
    }
    SHOW(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1001));
    cuCtxGetLimit(&size, CU_LIMIT_STACK_SIZE);
    VALUE(size);
    SHOW(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, MIB));
    SHOW(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 1000));
    cuCtxGetLimit(&size, CU_LIMIT_MALLOC_HEAP_SIZE);
    VALUE(size);
    SHOW(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 20 * MIB + 1));
    cuCtxGetLimit(&size, CU_LIMIT_MALLOC_HEAP_SIZE);
    VALUE(size);
    SHOW(cuCtxSetLimit(CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, 4));
    SHOW(cuCtxSetLimit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 256));
    SHOW(cuCtxGetStreamPriorityRange(NULL, &number));
    VALUE(number);
    SHOW(cuCtxGetApiVersion(context, &flags));
    VALUE(flags);
    SHOW(cuDeviceGetAttribute(&number, 0, 0));
    SHOW(cuDeviceGetP2PAttribute(&number, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0));
    SHOW(cuDeviceGetByPCIBusId(&number, "nonsense"));
}

static void allocations(void) {
    start();
    SHOW(cuMemAlloc(&address, 0));
    SHOW(cuMemAllocHost(&pointer, 0));
    SHOW(cuMemAllocManaged(&address, 0, CU_MEM_ATTACH_GLOBAL));
    SHOW(cuMemAllocPitch(&address, &pitch, 0, 1, 4));
    SHOW(cuMemAllocPitch(&address, &pitch, 100, 3, 3));
    SHOW(cuMemAllocPitch(&address, &pitch, 513, 3, 4));
    VALUE(pitch);
    SHOW(cuMemFree(0));
    SHOW(cuMemFreeHost(NULL));
    SHOW(cuMemGetAddressRange(&address, &size, (CUdeviceptr)bytes));
    SHOW(cuMemHostAlloc(&pointer, 64, CU_MEMHOSTALLOC_PORTABLE));
    SHOW(cuMemHostGetFlags(&flags, pointer));
    VALUE(flags);
    SHOW(cuMemHostRegister(pointer, 64, 0));
    SHOW(cuMemHostUnregister(pointer));
    SHOW(cuMemFree((CUdeviceptr)pointer));
    SHOW(cuMemHostRegister((void *)memory, 64, 0));
    SHOW(cuMemHostRegister(bytes, 64, 0));
    SHOW(cuMemHostRegister(bytes + 32, 64, 0));
    SHOW(cuMemHostRegister(bytes + 128, 64, 0));
    SHOW(cuMemcpyHtoD(memory, bytes + 128, 512));
    SHOW(cuMemHostUnregister(bytes + 8));
    SHOW(cuMemFreeHost(bytes));
    SHOW(cuModuleGetGlobal(&address, &size, module, "counter"));
    SHOW(cuMemFree(address));
    SHOW(cuMemcpyHtoD(address, bytes + 2048, 8));
}

// How many bytes each attribute writes, for memory that the driver knows and that it does not.
static void pointers(void) {
    start();
    for (CUpointer_attribute each = 1; each <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE;
         each++) {
        if (each == CU_POINTER_ATTRIBUTE_P2P_TOKENS) continue;
        printf("attribute %d:", each);
        for (int form = 0; form < 4; form++) {
            _Alignas(8) unsigned char value[16];
            void *values[] = {memset(value, 0xa5, sizeof value)};
            CUdeviceptr asked = form % 2 ? (CUdeviceptr)bytes : memory + 4;
            CUresult result = form < 2 ? cuPointerGetAttribute(value, each, asked)
                                       : cuPointerGetAttributes(1, &each, values, asked);
            int written = sizeof value;
            while (written && value[written - 1] == 0xa5) written--;
            printf(" %d/%d", result, result ? 0 : written);
        }
        printf("\n");
    }
}

static void copies(void) {
    start();
    SHOW(cuMemcpyDtoD(memory, (CUdeviceptr)bytes, 4));
    SHOW(cuMemcpyHtoD((CUdeviceptr)bytes, bytes + 8, 4));
    SHOW(cuMemcpyDtoD(memory, memory + 1020, 8));
    SHOW(cuMemcpyDtoH(NULL, memory, 4));
    SHOW(cuMemcpyHtoD(0, NULL, 0));
    SHOW(cuMemcpy((CUdeviceptr)bytes, (CUdeviceptr)bytes + 8, 4));
    SHOW(cuMemsetD32(memory + 2, 0, 1));
    SHOW(cuMemsetD8((CUdeviceptr)bytes, 0, 1));
    SHOW(cuMemsetD8(0, 0, 0));
    SHOW(cuMemsetD2D8(memory, 4, 0, 8, 1));
    SHOW(cuMemsetD2D8(memory, 4, 0, 8, 2));
    SHOW(cuMemsetD2D32(memory, 18, 0, 2, 2));
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = bytes,
                          .srcPitch = 4,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = memory,
                          .dstPitch = 16,
                          .WidthInBytes = 8,
                          .Height = 1};
    SHOW((copy.srcPitch = 4, cuMemcpy2D(&copy)));
    SHOW((copy.srcPitch = 0, cuMemcpy2D(&copy)));
    SHOW((copy.Height = 2, cuMemcpy2D(&copy)));
    SHOW((copy.srcPitch = 8, copy.srcXInBytes = 4, cuMemcpy2D(&copy)));
    CUDA_MEMCPY3D box = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                         .srcHost = bytes,
                         .srcPitch = 8,
                         .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                         .dstDevice = memory,
                         .dstPitch = 16,
                         .dstHeight = 4,
                         .WidthInBytes = 8,
                         .Height = 2,
                         .Depth = 1};
    SHOW((box.srcHeight = 0, cuMemcpy3D(&box)));
    SHOW((box.srcHeight = 1, cuMemcpy3D(&box)));
    SHOW((box.srcHeight = 0, box.Depth = 2, cuMemcpy3D(&box)));
    SHOW((box.srcHeight = 1, cuMemcpy3D(&box)));
}

// ---- Which calls wait for a stream that is held up.

static void blocking_copies(void) {
    start();
    CUdeviceptr managed, pinned;
    cuMemAllocManaged(&managed, 4096, CU_MEM_ATTACH_GLOBAL);
    cuMemAllocHost(&pointer, 4096);
    pinned = (CUdeviceptr)pointer;
    BLOCKS(NULL, cuMemcpyHtoD(memory, bytes, 64));
    BLOCKS(NULL, cuMemcpyDtoD(memory, memory + 64, 64));
    BLOCKS(NULL, cuMemcpy(managed, memory, 64));
    BLOCKS(NULL, cuMemsetD8(memory, 0, 64));
    BLOCKS(NULL, cuMemsetD8(managed, 0, 64));
    BLOCKS(NULL, cuMemsetD8(pinned, 0, 64));
    BLOCKS(stream, cuMemcpyHtoDAsync(memory, bytes, 64, stream));
    BLOCKS(stream, cuMemcpyDtoHAsync(bytes, memory, 64, stream));
    BLOCKS(stream, cuMemcpyDtoHAsync(pointer, memory, 64, stream));
    BLOCKS(stream, cuMemcpyAsync(pinned, pinned + 64, 64, stream));
    BLOCKS(stream, cuMemcpyAsync(pinned, (CUdeviceptr)bytes, 64, stream));
    BLOCKS(stream, cuMemcpyAsync(managed, (CUdeviceptr)bytes, 64, stream));
}

static void blocking_streams(void) {
    start();
    CUstream other, independent;
    CUevent event;
    cuStreamCreate(&other, 0);
    cuStreamCreate(&independent, CU_STREAM_NON_BLOCKING);
    cuEventCreate(&event, 0);
    AGAIN(stream, cuStreamQuery(NULL));
    AGAIN(stream, cuStreamSynchronize(NULL));
    AGAIN(NULL, cuStreamQuery(stream));
    AGAIN(NULL, cuStreamSynchronize(stream));
    AGAIN(independent, cuStreamSynchronize(NULL));
    AGAIN(stream, cuMemAlloc(&address, 64));
    AGAIN(independent, cuMemFree(address));
    cuMemAllocHost(&pointer, 64);
    AGAIN(independent, cuMemFreeHost(pointer));
    cuMemAllocAsync(&address, 64, other);
    AGAIN(independent, cuMemFree(address));
    AGAIN(stream, cuStreamDestroy(stream));
}

static void call_from_host_function(void *unused) {
    (void)unused;
    CUcontext current;
    SHOW(cuDeviceGetCount(&number));
    SHOW(cuCtxGetCurrent(&current));
    SHOW(cuStreamQuery(stream));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuMemFree(memory));
}

static void streams(void) {
    start();
    CUstream other;
    CUevent event, last;
    float milliseconds;
    SHOW(cuStreamCreate(&other, 2));
    SHOW(cuStreamCreateWithPriority(&other, 0, -100));
    cuStreamGetPriority(other, &number);
    VALUE(number);
    SHOW(cuStreamDestroy(NULL));
    SHOW(cuStreamDestroy(CU_STREAM_PER_THREAD));
    SHOW(cuEventCreate(&event, CU_EVENT_INTERPROCESS));
    SHOW(cuEventCreate(&event, 8));
    SHOW(cuEventQuery(NULL));
    SHOW(cuEventDestroy(NULL));
    cuEventCreate(&event, 0);
    cuEventCreate(&last, 0);
    SHOW(cuStreamWaitEvent(stream, event, 0));
    SHOW(cuStreamWaitEvent(stream, NULL, 0));
    SHOW(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_EXTERNAL));
    SHOW(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
    cuEventRecord(event, stream);
    cuEventRecord(last, stream);
    cuCtxSynchronize();
    SHOW(cuEventElapsedTime(&milliseconds, last, event));
    SHOW(cuStreamWriteValue32(stream, memory + 2, 1, 0));
    SHOW(cuStreamWriteValue32(stream, (CUdeviceptr)bytes, 1, 0));
    SHOW(cuStreamAddCallback(stream, NULL, NULL, 0));
    CUipcEventHandle shared;
    SHOW(cuIpcGetEventHandle(&shared, event));
    cuLaunchHostFunc(stream, call_from_host_function, NULL);
    cuCtxSynchronize();
}

static void report(CUstream unused, CUresult status, void *data) {
    (void)unused, (void)data;
    printf("the callback gets %s\n", name_of(status));
}

static void after_a_fault(void) {
    start();
    CUevent event;
    CUfunction function, fail = kernel("fail");
    cuEventCreate(&event, 0);
    cuLaunchHostFunc(NULL, hold, NULL);
    cuLaunchKernel(fail, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    cuStreamAddCallback(NULL, report, NULL, 0);
    released = 1;
    CUresult result = cuCtxSynchronize();
    usleep(100000);
    printf("synchronise: %s\n", name_of(result));
    SHOW(cuCtxGetDevice(&number));
    SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
    SHOW(cuMemGetInfo(&size, &pitch));
    SHOW(cuEventQuery(event));
    SHOW(cuEventDestroy(event));
    SHOW(cuStreamDestroy(stream));
    SHOW(cuModuleGetFunction(&function, module, "nothing"));
    SHOW(cuModuleUnload(module));
    SHOW(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
    SHOW(cuDevicePrimaryCtxReset(0));
}

static CUresult launch_cluster(const char *name, unsigned blocks, unsigned cluster) {
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                   .value.clusterDim = {cluster, 1, 1}};
    CUlaunchConfig config = {blocks, 1, 1, 32, 1, 1, .attrs = &attribute, .numAttrs = 1};
    return cuLaunchKernelEx(&config, kernel(name), NULL, NULL);
}

static CUresult launch_packed(size_t packed_size) {
    CUdeviceptr packed[8] = {memory};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &packed_size, CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(kernel("append"), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra);
}

static void launches(void) {
    start();
    SHOW(launch("absent", 1, 1, 1));
    SHOW(launch("append", 1, 1, 1));
    SHOW(launch("bounded", 1, 65, 1));
    SHOW(launch("bounded", 1, 8, 8));
    SHOW(launch("exact", 1, 32, 2));
    SHOW(launch("exact", 1, 64, 1));
    SHOW(launch("exact", 1, 1, 1));
    SHOW(launch("paired", 4, 32, 1));
    SHOW(launch("paired", 3, 32, 1));
    SHOW(launch_cluster("paired", 4, 4));
    SHOW(launch_cluster("nothing", 4, 0));
    SHOW(launch_cluster("nothing", 16, 16));
    SHOW(launch_packed(8));
    SHOW(launch_packed(12));
    SHOW(launch_packed(16));
    SHOW(launch_packed(64));
    CUfunction nothing = kernel("nothing");
    SHOW(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
    SHOW(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, -1));
    SHOW(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101));
    SHOW(cuFuncSetAttribute(kernel("paired"), CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 4));
    SHOW(cuFuncGetParamInfo(kernel("append"), 2, &size, &pitch));
    for (CUfunction_attribute each = 0; each < CU_FUNC_ATTRIBUTE_MAX; each++)
        if (each != CU_FUNC_ATTRIBUTE_NUM_REGS &&
            !cuFuncGetAttribute(&number, each, kernel("paired")))
            printf("%d=%d ", each, number);
    printf("\n");
    SHOW(cuCtxSynchronize());
}

#define OCCUPANCY(name, threads, shared)                                                           \
    number = -1;                                                                                   \
    flags = cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, kernel(name), threads, shared);   \
    printf("occupancy of %s, %d threads, %d bytes: %s %d\n", name, threads, shared,                \
           name_of(flags), number)

static void occupancy(void) {
    start();
    OCCUPANCY("nothing", 0, 0);
    OCCUPANCY("nothing", 1025, 0);
    OCCUPANCY("nothing", 100, 20000);
    OCCUPANCY("nothing", 128, 60000);
    OCCUPANCY("bounded", 128, 0);
    int grid;
    SHOW(cuOccupancyMaxPotentialBlockSize(&grid, &number, kernel("nothing"), NULL, 0, 0));
    VALUE(number);
    SHOW(cuOccupancyMaxPotentialBlockSize(&grid, &number, kernel("nothing"), NULL, 0, 700));
    VALUE(number);
    for (int blocks = 1; blocks <= 32; blocks *= 2) {
        size = 0;
        CUresult result =
            cuOccupancyAvailableDynamicSMemPerBlock(&size, kernel("nothing"), blocks, 128);
        printf("shared memory for %d blocks: %s %zu\n", blocks, name_of(result), size);
    }
    cuFuncSetAttribute(kernel("nothing"), CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 0);
    OCCUPANCY("nothing", 100, 20000);
    cuFuncSetAttribute(kernel("nothing"), CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50);
    OCCUPANCY("nothing", 100, 20000);
}

static void modules(void) {
    start();
    CUmodule other;
    CUlibrary library;
    CUkernel found;
    CUlinkState link;
    SHOW(cuModuleLoadData(&other, NULL));
    SHOW(cuModuleLoadData(&other, ""));
    SHOW(cuModuleLoadData(&other, "not a module at all, only some words"));
    SHOW(cuModuleLoadData(&other, ".version 99.0\n.target sm_90\n.address_size 64\n"));
    SHOW(cuModuleLoadData(&other, ".version 8.7\n.target sm_120\n.address_size 64\n"));
    SHOW(cuModuleLoadData(&other, ".version 8.0\n.target sm_90\n.address_size 64\n"));
    SHOW(cuModuleLoad(&other, "/no/such/file.ptx"));
    SHOW(cuModuleUnload(NULL));
    SHOW(cuModuleGetGlobal(NULL, NULL, module, "counter"));
    SHOW(cuModuleGetGlobal(&address, &size, module, "absent"));
    SHOW(cuLibraryLoadData(&library, KERNELS, NULL, NULL, 0, NULL, NULL, 0));
    SHOW(cuLibraryGetKernel(&found, library, "absent"));
    SHOW(cuLibraryGetManaged(&address, &size, library, "counter"));
    SHOW(cuLibraryGetManaged(&address, &size, library, "shared_total"));
    SHOW(cuLibraryGetGlobal(&address, &size, library, "shared_total"));
    SHOW(cuLibraryGetModule(&other, library));
    SHOW(cuModuleUnload(other));
    static char caller[] = PTX_HEADER ".extern .func absent();\n.entry k() { call absent; ret; }\n";
    SHOW(cuModuleLoadData(&other, caller));
    SHOW(cuLinkCreate(0, NULL, NULL, &link));
    SHOW(cuLinkAddData(link, CU_JIT_INPUT_PTX, caller, sizeof caller, "caller", 0, NULL, NULL));
    SHOW(cuLinkComplete(link, &pointer, &size));
}

static void entry_points(void) {
    CUdriverProcAddressQueryResult status = 99;
    SHOW(cuGetProcAddress("cuAbsent", &pointer, 12000, 0, &status));
    VALUE(status);
    SHOW(cuGetProcAddress("cuMemAlloc_v2", &pointer, 12000, 0, &status));
    VALUE(status);
    SHOW(cuGetProcAddress("cuGraphLaunch", &pointer, 9000, 0, &status));
    VALUE(status);
    SHOW(cuGetProcAddress("cuInit", &pointer, 13020, 0, &status));
    VALUE(status);
    SHOW(cuGetProcAddress("cuInit", &pointer, 12000, 3, &status));
    SHOW(cuGetProcAddress("cuInit", &pointer, 12000, 4, &status));
}

static void virtual_memory(void) {
    start();
    CUmemAllocationProp on_device = {CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemAccessDesc right = {on_device.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
    CUmemGenericAllocationHandle pages;
    SHOW(cuMemGetAllocationGranularity(&size, &on_device, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    VALUE(size);
    SHOW(cuMemAddressReserve(&address, 4096, 0, 0, 0));
    SHOW(cuMemAddressReserve(&address, 8 * MIB, 0, 0, 0));
    SHOW(cuMemCreate(&pages, MIB, &on_device, 0));
    SHOW(cuMemCreate(&pages, 4 * MIB, &on_device, 0));
    SHOW(cuMemMap(address, 6 * MIB, 0, pages, 0));
    SHOW(cuMemMap(address, 4 * MIB, 0, pages, 0));
    SHOW(cuMemMap(address + 2 * MIB, 4 * MIB, 0, pages, 0));
    SHOW(cuMemcpyDtoH(bytes, address, 4));
    SHOW(cuMemSetAccess(address, 6 * MIB, &right, 1));
    SHOW(cuMemSetAccess(address, 2 * MIB, &right, 1));
    SHOW(cuMemSetAccess(address, 4 * MIB, &right, 1));
    SHOW(cuMemcpyDtoH(bytes, address, 4));
    SHOW(cuMemExportToShareableHandle(&number, pages, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
    SHOW(cuMemFree(address));
    SHOW(cuMemAddressFree(address, 8 * MIB));
    SHOW(cuMemUnmap(address, 2 * MIB));
    SHOW(cuMemUnmap(address, 8 * MIB));
    SHOW(cuMemUnmap(address, 4 * MIB));
    SHOW(cuMemAddressFree(address, 4 * MIB));
    SHOW(cuMemRelease(pages));
}

static void pools_and_hints(void) {
    start();
    CUmemoryPool pool;
    uint64_t amount = 1;
    cuDeviceGetDefaultMemPool(&pool, 0);
    SHOW(cuMemAllocAsync(&address, 0, stream));
    SHOW(cuMemFreeAsync(0, stream));
    SHOW(cuMemAllocAsync(&address, (size_t)1 << 50, stream));
    SHOW(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &amount));
    SHOW(cuMemAllocAsync(&address, 1000, stream));
    cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &amount);
    VALUE(amount);
    SHOW(cuMemFreeAsync(address + 8, stream));
    SHOW(cuMemFreeAsync(address, stream));
    cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &amount);
    VALUE(amount);
    cuCtxSynchronize();
    cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &amount);
    VALUE(amount);
    CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0}, absent = {device.type, 99};
    SHOW(cuMemPrefetchAsync(memory, 64, device, 0, stream));
    SHOW(cuMemAdvise(memory, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, device));
    SHOW(cuStreamAttachMemAsync(stream, memory, 0, CU_MEM_ATTACH_SINGLE));
    cuMemAllocManaged(&address, MIB, CU_MEM_ATTACH_GLOBAL);
    SHOW(cuMemPrefetchAsync(address, 0, device, 0, stream));
    SHOW(cuMemPrefetchAsync(address, 2 * MIB, device, 0, stream));
    SHOW(cuMemPrefetchAsync(address, 64, absent, 0, stream));
    SHOW(cuStreamAttachMemAsync(NULL, address, 0, CU_MEM_ATTACH_SINGLE));
    SHOW(cuMemFreeAsync(address, stream));
    CUipcMemHandle shared;
    SHOW(cuIpcGetMemHandle(&shared, (CUdeviceptr)bytes));
    SHOW(cuIpcGetMemHandle(&shared, memory + 8));
    SHOW(cuIpcOpenMemHandle(&address, shared, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    SHOW(cuMemFreeAsync(memory, stream));
}

static CUresult make_texture(CUdeviceptr at, CUarray_format format, unsigned reading,
                             CUfilter_mode filter) {
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_PITCH2D,
                                   .res.pitch2D = {at, format, 1, 4, 4, 32}};
    CUtexObject object;
    return cuTexObjectCreate(&object, &resource,
                             &(CUDA_TEXTURE_DESC){.filterMode = filter, .flags = reading}, NULL);
}

static void textures(void) {
    start();
    CUarray array;
    CUmipmappedArray mipmap;
    CUsurfObject surface;
    CUDA_ARRAY3D_DESCRIPTOR shape = {8, 4, 0, CU_AD_FORMAT_FLOAT, 3};
    SHOW(cuArray3DCreate(&array, &shape));
    SHOW((shape.NumChannels = 1, cuArray3DCreate(&array, &shape)));
    SHOW(cuMemcpyHtoA(array, 0, bytes, 64));
    SHOW(cuMemcpyHtoA(array, 2, bytes, 4));
    SHOW(cuMemcpyHtoA(array, 0, bytes, 6));
    SHOW(cuSurfObjectCreate(&surface, &(CUDA_RESOURCE_DESC){.res.array = {array}}));
    SHOW(cuArrayDestroy(NULL));
    SHOW(cuMipmappedArrayCreate(&mipmap, &shape, 9));
    SHOW(cuMipmappedArrayGetLevel(&array, mipmap, 3));
    SHOW(cuMipmappedArrayGetLevel(&array, mipmap, 4));
    SHOW(make_texture(memory + 32, CU_AD_FORMAT_FLOAT, 0, CU_TR_FILTER_MODE_POINT));
    SHOW(make_texture(0, CU_AD_FORMAT_FLOAT, 0, CU_TR_FILTER_MODE_POINT));
    SHOW(make_texture(memory, CU_AD_FORMAT_SIGNED_INT32, 0, CU_TR_FILTER_MODE_POINT));
    SHOW(make_texture(memory, CU_AD_FORMAT_SIGNED_INT8, CU_TRSF_READ_AS_INTEGER,
                      CU_TR_FILTER_MODE_LINEAR));
    SHOW(cuTexObjectDestroy(0));
}

int main(void) {
    return RUN_GROUPS(GROUP(contexts), GROUP(limits), GROUP(allocations), GROUP(pointers),
                      GROUP(copies), GROUP(blocking_copies), GROUP(blocking_streams),
                      GROUP(streams), GROUP(launches), GROUP(occupancy), GROUP(modules),
                      GROUP(entry_points), GROUP(virtual_memory), GROUP(pools_and_hints),
                      GROUP(textures), GROUP(after_a_fault));
}
