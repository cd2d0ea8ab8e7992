// What stream capture allows, and what it makes. card_capture.expected is what an H100 printed.
#include "card.h"

static CUstream idle, joined;
static CUevent event, outside;
static CUgraph graph;
static CUgraphExec exec;
static CUdeviceptr managed;

static void start_streams(void) {
    start();
    cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -2);
    cuStreamCreate(&idle, CU_STREAM_NON_BLOCKING);
    cuStreamCreate(&joined, CU_STREAM_NON_BLOCKING);
    cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    cuEventCreate(&outside, 0);
    cuEventRecord(outside, idle);
    cuMemAllocManaged(&managed, MIB, CU_MEM_ATTACH_GLOBAL);
    cuMemAllocHost(&pointer, 4096);
    cuCtxSynchronize();
}

static CUresult launch_in(CUstream where) {
    return cuLaunchKernel(kernel("nothing"), 1, 1, 1, 1, 1, 1, 0, where, NULL, NULL);
}

static CUresult follow(CUstream later, CUstream earlier) {
    return cuEventRecord(event, earlier) ?: cuStreamWaitEvent(later, event, 0);
}

static void finish(const char *call, CUresult result) {
    size_t nodes = 0;
    CUresult ended = cuStreamEndCapture(stream, &graph);
    if (!ended) cuGraphGetNodes(graph, NULL, &nodes);
    printf("%s: %d, ends with %d, %zu nodes\n", call, result, ended, nodes);
    cuCtxSynchronize();
}

#define DURING(...)                                                                                \
    (cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), launch_in(stream),               \
     finish(#__VA_ARGS__, (__VA_ARGS__)))

static const CUmemLocation on_device = {CU_MEM_LOCATION_TYPE_DEVICE};

static CUresult copy_batch(CUstream where) {
    CUmemcpyAttributes how = {CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    return cuMemcpyBatchAsync(&memory, &(CUdeviceptr){memory + 64}, &(size_t){4}, 1, &how,
                              &(size_t){0}, 1, where);
}

static void copies_beside_a_capture(void) {
    start_streams();
    DURING(cuMemcpyHtoD(memory, bytes, 4));
    DURING(cuMemcpyDtoH(bytes, memory, 4));
    DURING(cuMemcpyDtoH(pointer, memory, 4));
    DURING(cuMemcpyDtoD(memory, memory + 64, 4));
    DURING(cuMemsetD8(memory, 0, 4));
    DURING(cuMemsetD8(managed, 0, 4));
    DURING(cuMemcpyDtoHAsync(bytes, memory, 4, idle));
    DURING(copy_batch(idle));
    DURING(cuMemPrefetchAsync(managed, 64, on_device, 0, idle));
    DURING(cuMemAdvise(managed, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, on_device));
    DURING(cuStreamAttachMemAsync(idle, managed, 0, CU_MEM_ATTACH_GLOBAL));
    DURING(cuStreamSynchronize(NULL));
}

static void memory_beside_a_capture(void) {
    start_streams();
    CUmemoryPool pool;
    CUmemGenericAllocationHandle pages;
    CUarray array;
    DURING(cuMemFree(0));
    DURING(cuMemGetInfo(&size, &pitch));
    DURING(cuMemAllocAsync(&address, 64, idle));
    cuMemAllocAsync(&address, 64, idle);
    DURING(cuMemFreeAsync(address, idle));
    cuMemAllocAsync(&address, 64, idle);
    DURING(cuMemFree(address));
    DURING(cuMemPoolCreate(&pool, &(CUmemPoolProps){1, .location = on_device}));
    cuMemPoolCreate(&pool, &(CUmemPoolProps){1, .location = on_device});
    DURING(cuMemPoolTrimTo(pool, 0));
    DURING(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &size));
    DURING(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &size));
    DURING(cuMemPoolSetAccess(pool, &(CUmemAccessDesc){on_device, 3}, 1));
    DURING(cuDeviceGetDefaultMemPool(&(CUmemoryPool){0}, 0));
    DURING(cuMemPoolDestroy(pool));
    DURING(cuMemHostRegister(bytes, 64, 0));
    cuMemHostRegister(bytes, 64, 0);
    DURING(cuMemHostUnregister(bytes));
    DURING(cuMemAddressReserve(&address, 2 * MIB, 0, 0, 0));
    DURING(cuMemCreate(&pages, 2 * MIB, &(CUmemAllocationProp){1, .location = on_device}, 0));
    DURING(cuMemMap(address, 2 * MIB, 0, pages, 0));
    DURING(cuMemSetAccess(address, 2 * MIB, &(CUmemAccessDesc){on_device, 3}, 1));
    DURING(cuMemUnmap(address, 2 * MIB));
    DURING(cuMemRelease(pages));
    CUDA_ARRAY_DESCRIPTOR shape = {8, 8, CU_AD_FORMAT_FLOAT, 1};
    DURING(cuArrayCreate(&array, &shape));
    cuArrayCreate(&array, &shape);
    CUsurfObject surface = 0;
    DURING(cuSurfObjectCreate(&surface, &(CUDA_RESOURCE_DESC){.res.array = {array}}));
    DURING(cuSurfObjectDestroy(surface));
    CUtexObject texture = 0;
    DURING(cuTexObjectCreate(&texture, &(CUDA_RESOURCE_DESC){.res.array = {array}},
                             &(CUDA_TEXTURE_DESC){0}, NULL));
    cuTexObjectCreate(&texture, &(CUDA_RESOURCE_DESC){.res.array = {array}},
                      &(CUDA_TEXTURE_DESC){0}, NULL);
    DURING(cuTexObjectDestroy(texture));
    DURING(cuMemFreeHost(NULL));
    DURING(cuArrayDestroy(array));
    DURING(cuIpcGetMemHandle(&(CUipcMemHandle){0}, memory));
    DURING(cuDeviceGraphMemTrim(0));
}

static void objects_beside_a_capture(void) {
    start_streams();
    CUmodule other;
    CUstream made;
    CUevent fresh;
    CUgraph empty;
    float milliseconds;
    DURING(cuModuleLoadData(&other, KERNELS));
    DURING(cuModuleUnload(other));
    DURING(cuStreamCreate(&made, 0));
    DURING(cuStreamDestroy(made));
    DURING(cuEventCreate(&fresh, 0));
    DURING(cuEventQuery(fresh));
    DURING(cuEventSynchronize(fresh));
    DURING(cuStreamWaitEvent(stream, fresh, 0));
    DURING(cuEventSynchronize(outside));
    DURING(cuEventElapsedTime(&milliseconds, outside, outside));
    DURING(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
    DURING(cuCtxRecordEvent(context, fresh));
    DURING(cuCtxWaitEvent(context, outside));
    DURING(cuGraphCreate(&empty, 0));
    DURING(cuGraphInstantiate(&exec, empty, 0));
    cuGraphInstantiate(&exec, empty, 0);
    DURING(cuGraphUpload(exec, idle));
    DURING(cuGraphLaunch(exec, idle));
    DURING(cuGraphUpload(exec, stream));
    DURING(cuGraphExecUpdate(exec, empty, &(CUgraphExecUpdateResultInfo){0}));
    DURING(cuGraphExecDestroy(exec));
    DURING(cuGraphDestroy(empty));
    DURING(cuStreamGetFlags(idle, &flags));
}

static CUgraph under_way(void) {
    CUgraph growing = NULL;
    cuStreamGetCaptureInfo(stream, &(CUstreamCaptureStatus){0}, NULL, &growing, NULL, NULL, NULL);
    return growing;
}

static void in_the_captured_stream(void) {
    start_streams();
    CUgraph clone;
    DURING(cuMemPrefetchAsync(managed, 64, on_device, 0, stream));
    DURING(cuStreamAttachMemAsync(stream, managed, 0, CU_MEM_ATTACH_GLOBAL));
    DURING(copy_batch(stream));
    DURING(cuMemcpyDtoDAsync(memory, memory + 64, 0, stream));
    DURING(cuMemsetD8Async(memory, 0, 0, stream));
    DURING(cuMemcpyDtoDAsync(memory, memory + 64, MIB, stream));
    DURING(cuMemcpyDtoDAsync(memory, 0, 4, stream));
    DURING(cuMemsetD32Async(memory + 2, 0, 1, stream));
    DURING(cuStreamWriteValue32(stream, memory, 1, 0));
    DURING(cuStreamWriteValue32(stream, memory + 2, 1, 0));
    DURING(cuLaunchHostFunc(stream, NULL, NULL));
    DURING(cuEventRecord(NULL, stream));
    DURING(cuMemAllocAsync(&address, 0, stream));
    DURING(cuMemAllocFromPoolAsync(&address, 64, NULL, stream));
    DURING(cuMemFreeAsync(memory, stream));
    DURING(cuStreamGetPriority(stream, &number));
    DURING(cuStreamGetFlags(stream, &flags));
    DURING(cuStreamGetId(stream, &(unsigned long long){0}));
    DURING(cuStreamGetCtx(stream, &(CUcontext){0}));
    DURING(cuStreamGetDevice(stream, &number));
    DURING(cuGraphInstantiate(&exec, under_way(), 0));
    DURING(cuGraphClone(&clone, under_way()));
    DURING(cuStreamBeginCaptureToGraph(idle, under_way(), NULL, NULL, 0, 2));
    cuStreamEndCapture(idle, &clone);
}

static void events(void) {
    start_streams();
    CUevent marker;
    cuEventCreate(&marker, 0);
    DURING(cuEventRecordWithFlags(marker, stream, CU_EVENT_RECORD_EXTERNAL), cuEventQuery(marker));
    DURING(cuEventRecordWithFlags(marker, stream, 1), cuStreamWaitEvent(stream, marker, 0));
    DURING(cuEventRecord(event, stream), cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_EXTERNAL));
    DURING(cuStreamWaitEvent(stream, event, 0));
    DURING(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_EXTERNAL));
    DURING(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
    SHOW(cuEventQuery(event));
    cuGraphInstantiate(&exec, graph, 0);
    SHOW(cuGraphLaunch(exec, stream));
    SHOW(cuEventSynchronize(event));
    DURING(cuEventRecordWithFlags(marker, stream, 1), cuStreamWaitEvent(joined, marker, 0));
    DURING(follow(joined, stream), launch_in(joined), cuStreamDestroy(joined));
}

static void describe_node(CUgraphNode node) {
    CUkernelNodeAttrValue value = {0};
    CUgraphNode before[2];
    CUgraphEdgeData edges[2] = {0};
    size_t count = 2;
    cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value);
    cuGraphNodeGetDependencies(node, before, edges, &count);
    printf("  priority %d, %zu edges, port %d, type %d\n", value.priority, count, edges->from_port,
           edges->type);
}

static void describe_last_node(void) {
    CUgraphNode nodes[4];
    size_t count = 4;
    if (!cuGraphGetNodes(graph, nodes, &count)) describe_node(nodes[count - 1]);
}

static CUresult launch_with(CUlaunchAttributeID id, CUlaunchAttributeValue value) {
    CUlaunchAttribute attribute = {id, .value = value};
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, stream, &attribute, 1};
    return cuLaunchKernelEx(&config, kernel("nothing"), NULL, NULL);
}

static void kernel_attributes(void) {
    start_streams();
    const CUlaunchAttributeValue on = {.priority = 1}, urgent = {.priority = -4};
    const CUlaunchAttributeValue early = {.programmaticEvent = {event}};
    DURING(launch_in(stream));
    describe_last_node();
    DURING(launch_with(CU_LAUNCH_ATTRIBUTE_PRIORITY, urgent));
    describe_last_node();
    DURING(launch_with(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, on));
    describe_last_node();
    DURING(cuMemsetD8Async(memory, 0, 4, stream),
           launch_with(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, on));
    describe_last_node();
    DURING(launch_with(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT, early),
           cuStreamWaitEvent(joined, event, 0), launch_in(joined), follow(stream, joined));
    describe_last_node();
}

static void allocation_from(CUmemPoolProps properties) {
    CUmemoryPool pool = NULL;
    CUgraphNode nodes[2];
    CUDA_MEM_ALLOC_NODE_PARAMS made = {0};
    SHOW(cuMemPoolCreate(&pool, &properties));
    DURING(cuMemAllocFromPoolAsync(&address, 64, pool, stream));
    if (graph && !cuGraphGetNodes(graph, nodes, &(size_t){2}))
        cuGraphMemAllocNodeGetParams(nodes[1], &made);
    printf("  type %d, location %d, handles %d, %zu bytes\n", made.poolProps.allocType,
           made.poolProps.location.type, made.poolProps.handleTypes, made.bytesize);
}

static void allocations(void) {
    start_streams();
    allocation_from((CUmemPoolProps){CU_MEM_ALLOCATION_TYPE_PINNED, .location = on_device});
    allocation_from((CUmemPoolProps){CU_MEM_ALLOCATION_TYPE_PINNED, 1, on_device});
    allocation_from(
        (CUmemPoolProps){CU_MEM_ALLOCATION_TYPE_PINNED, 0, {CU_MEM_LOCATION_TYPE_HOST}});
    allocation_from((CUmemPoolProps){CU_MEM_ALLOCATION_TYPE_MANAGED, .location = on_device});
}

#define RELAXED(...)                                                                               \
    (cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED), launch_in(stream),              \
     finish(#__VA_ARGS__, (__VA_ARGS__)))

static void a_relaxed_capture(void) {
    start_streams();
    RELAXED(cuStreamGetFlags(stream, &flags));
    RELAXED(cuStreamGetId(stream, &(unsigned long long){0}));
    RELAXED(cuStreamGetDevice(stream, &number));
    RELAXED(cuGraphInstantiate(&exec, under_way(), 0));
    RELAXED(cuMemAllocAsync(&address, 64, idle));
    RELAXED(cuMemFreeAsync(address, idle));
    RELAXED(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
    RELAXED(cuMemsetD8Async(memory, 0, 64 * MIB, stream));
    SHOW(cuGraphInstantiate(&exec, graph, 0));
    RELAXED(cuMemsetD8Async(0, 0, 4, stream));
}

static void kinds_of_copy(const char *what) {
    CUgraphNode nodes[2];
    CUDA_MEMCPY3D copy = {0};
    cuGraphGetNodes(graph, nodes, &(size_t){2});
    cuGraphMemcpyNodeGetParams(nodes[1], &copy);
    CUgraphExecUpdateResultInfo info;
    printf("  %s: from %d to %d, %zu by %zu, updates %d\n", what, copy.srcMemoryType,
           copy.dstMemoryType, copy.WidthInBytes, copy.Height,
           cuGraphExecUpdate(exec, graph, &info));
}

static CUresult copy_rows(CUdeviceptr to, size_t step) {
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = memory + 512,
                          .srcPitch = step,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = to,
                          .dstPitch = step,
                          .WidthInBytes = 16,
                          .Height = 2};
    return cuMemcpy2DAsync(&copy, stream);
}

static void captured_copies(void) {
    start_streams();
    DURING(cuMemcpyAsync(memory, memory + 64, 4, stream));
    cuGraphInstantiate(&exec, graph, 0);
    kinds_of_copy("the same");
    DURING(cuMemcpyDtoDAsync(memory, memory + 64, 4, stream));
    kinds_of_copy("named");
    DURING(cuMemcpyAsync(memory, (CUdeviceptr)pointer, 4, stream));
    kinds_of_copy("pinned");
    DURING(cuMemcpyAsync(memory, managed, 4, stream));
    kinds_of_copy("managed");
    DURING(cuMemcpyHtoDAsync(memory, bytes, 4, stream));
    kinds_of_copy("pageable");
    for (size_t step = 16; step <= 32; step *= 2) {
        DURING(copy_rows(memory, step));
        cuGraphInstantiate(&exec, graph, 0);
        DURING(copy_rows(memory + 64, step));
        kinds_of_copy("moved rows");
    }
}

int main(void) {
    return RUN_GROUPS(GROUP(copies_beside_a_capture), GROUP(memory_beside_a_capture),
                      GROUP(objects_beside_a_capture), GROUP(in_the_captured_stream), GROUP(events),
                      GROUP(kernel_attributes), GROUP(allocations), GROUP(a_relaxed_capture),
                      GROUP(captured_copies));
}
