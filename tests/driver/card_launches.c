// Launch attributes, functions, memory words and contexts. card_launches.expected is what an H100
// printed.
#include "card.h"

static CUresult launch_with(CUlaunchAttributeID id, CUlaunchAttributeValue value) {
    CUlaunchAttribute attribute = {id, .value = value};
    CUlaunchConfig config = {4, 1, 1, 1, 1, 1, 0, stream, &attribute, 1};
    return cuLaunchKernelEx(&config, kernel("bump"), NULL, NULL);
}

#define WITH(name, ...)                                                                            \
    launch_with(CU_LAUNCH_ATTRIBUTE_##name, (CUlaunchAttributeValue){__VA_ARGS__})

static int blocks_run(void) {
    cuModuleGetGlobal(&address, NULL, module, "counter");
    cuMemcpyDtoH(&number, address, sizeof number);
    cuMemsetD32(address, 0, 1);
    return number;
}

static void attributes(void) {
    start();
    CUevent timed, plain;
    cuEventCreate(&timed, 0);
    cuEventCreate(&plain, CU_EVENT_DISABLE_TIMING);
    blocks_run();
    SHOW(WITH(PROGRAMMATIC_EVENT, .programmaticEvent = {timed}));
    SHOW(WITH(PROGRAMMATIC_EVENT, .programmaticEvent = {NULL}));
    SHOW(WITH(LAUNCH_COMPLETION_EVENT, .launchCompletionEvent = {timed}));
    VALUE(blocks_run());
    SHOW(WITH(PROGRAMMATIC_EVENT, .programmaticEvent = {plain, CU_EVENT_RECORD_EXTERNAL}));
    SHOW(WITH(LAUNCH_COMPLETION_EVENT, .launchCompletionEvent = {plain}));
    SHOW(WITH(CLUSTER_DIMENSION, .clusterDim = {0, 0, 0}));
    SHOW(WITH(PREFERRED_CLUSTER_DIMENSION, .preferredClusterDim = {2, 1, 1}));
    SHOW(WITH(SYNCHRONIZATION_POLICY, .syncPolicy = CU_SYNC_POLICY_SPIN));
    SHOW(WITH(PREFERRED_SHARED_MEMORY_CARVEOUT, .sharedMemCarveout = 101));
    SHOW(WITH(PREFERRED_SHARED_MEMORY_CARVEOUT, .sharedMemCarveout = -1));
    SHOW(WITH(PREFERRED_CLUSTER_DIMENSION, .preferredClusterDim = {0, 0, 0}));
    SHOW(WITH(PREFERRED_CLUSTER_DIMENSION, .preferredClusterDim = {1, 1, 1}));
    SHOW(WITH(SYNCHRONIZATION_POLICY, .syncPolicy = CU_SYNC_POLICY_AUTO));
    SHOW(WITH(MEM_SYNC_DOMAIN, .memSyncDomain = 7));
    SHOW(WITH(ACCESS_POLICY_WINDOW, .accessPolicyWindow = {(void *)memory, 64, 2}));
    SHOW(launch_with(15, (CUlaunchAttributeValue){0}));
    cuFuncSetAttribute(kernel("bump"), CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 2);
    SHOW(WITH(IGNORE, .priority = 0));
    CUstreamAttrValue value = {.syncPolicy = 9};
    SHOW(cuStreamSetAttribute(stream, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value));
    SHOW(cuStreamSetAttribute(stream, CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN, &value));
    SHOW(cuCtxSynchronize());
}

static void functions(void) {
    start();
    const char *name;
    CUlibrary library;
    CUkernel found;
    SHOW(cuFuncGetName(&name, NULL));
    SHOW(cuKernelGetName(&name, NULL));
    SHOW(cuFuncGetAttribute(&number, 0, NULL));
    SHOW(cuModuleEnumerateFunctions((CUfunction[1]){0}, 1, module));
    cuLibraryLoadData(&library, KERNELS, NULL, NULL, 0, NULL, NULL, 0);
    cuLibraryGetKernel(&found, library, "nothing");
    SHOW(cuLibraryEnumerateKernels((CUkernel[1]){0}, 1, library));
    cuCtxSetCurrent(NULL);
    SHOW(cuLibraryGetManaged(&address, &size, library, "shared_total"));
    SHOW(cuLibraryGetGlobal(&address, &size, library, "counter"));
    SHOW(cuLaunchKernel((CUfunction)found, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
    SHOW(cuMemcpyDtoDAsync(memory, memory + 64, 4, stream));
    SHOW(cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, memory));
    SHOW(cuMemGetAddressRange(&address, &size, memory));
    SHOW(cuMemFree(memory));
    cuCtxSetCurrent(context);
    for (CUfunc_cache each = 0; each <= CU_FUNC_CACHE_PREFER_EQUAL; each++) {
        cuFuncSetCacheConfig(kernel("nothing"), each);
        cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, kernel("nothing"), 100, 20000);
        printf("blocks with cache preference %d: %d\n", each, number);
    }
    cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, kernel("bump"), 100, 20000);
    printf("blocks where the context prefers the cache: %d\n", number);
}

static void words(void) {
    start();
    CUstreamBatchMemOpParams item = {.operation = CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES};
    SHOW(cuStreamWaitValue32(stream, memory, 0, CU_STREAM_WAIT_VALUE_FLUSH));
    SHOW(cuStreamWriteValue32(stream, memory, 0, CU_STREAM_WAIT_VALUE_FLUSH));
    SHOW(cuStreamBatchMemOp(stream, 0, &item, 0));
    SHOW(cuStreamBatchMemOp(stream, 1, &item, 0));
    CUstreamBatchMemOpParams many[257];
    for (int i = 0; i < 257; i++)
        many[i] =
            (CUstreamBatchMemOpParams){.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, memory}};
    SHOW(cuStreamBatchMemOp(stream, 256, many, 0));
    SHOW(cuStreamBatchMemOp(stream, 257, many, 0));
}

static void contexts(void) {
    start();
    CUcontext own, as_context;
    CUgreenCtx green;
    CUdevResource whole, part;
    CUdevResourceDesc description;
    CUevent event, foreign;
    unsigned long long id, current_id;
    SHOW(cuCtxGetExecAffinity(&(CUexecAffinityParam){0}, CU_EXEC_AFFINITY_TYPE_SM_COUNT));
    cuEventCreate(&event, 0);
    cuEventRecord(event, stream);
    cuCtxCreate(&own, NULL, 0, 0);
    cuEventCreate(&foreign, 0);
    cuEventRecord(foreign, NULL);
    cuCtxSynchronize();
    SHOW(cuEventElapsedTime(&(float){0}, event, foreign));
    SHOW(cuMemsetD8(memory, 0, 4));
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    cuEventRecord(event, stream);
    SHOW(cuCtxWaitEvent(own, event));
    SHOW(cuStreamEndCapture(stream, &(CUgraph){0}));
    cuCtxDestroy(own);

    cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM);
    cuDevSmResourceSplitByCount(&part, &(unsigned){1}, &whole, NULL, 0, 8);
    cuDevResourceGenerateDesc(&description, &part, 1);
    SHOW(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    SHOW(cuGreenCtxGetId(NULL, &id));
    cuCtxFromGreenCtx(&as_context, green);
    cuCtxPushCurrent(as_context);
    cuGreenCtxGetId(green, &id);
    cuGreenCtxGetId(NULL, &current_id);
    VALUE(id == current_id);
    cuStreamCreate(&stream, 0);
    cuCtxPopCurrent(NULL);
    cuGreenCtxDestroy(green);
    SHOW(cuStreamQuery(stream));
}

int main(void) {
    return RUN_GROUPS(GROUP(attributes), GROUP(functions), GROUP(words), GROUP(contexts));
}
