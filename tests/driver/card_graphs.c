// What graphs may hold, and how they may change. card_graphs.expected is what an H100 printed.
#include "card.h"

static CUgraph graph, other;
static CUgraphNode node, last;
static CUgraphExec exec;

static CUgraph fresh(void) {
    CUgraph made = NULL;
    cuGraphCreate(&made, 0);
    return made;
}

static CUresult add(CUgraph to, CUgraphNodeParams parameters) {
    return cuGraphAddNode(&node, to, NULL, NULL, 0, &parameters);
}

static CUgraph holding(CUgraphNodeParams parameters) {
    CUgraph made = fresh();
    CUresult result = add(made, parameters);
    if (result) printf("  cannot add the node: %s\n", name_of(result));
    return made;
}

#define NODE(type, ...) ((CUgraphNodeParams){CU_GRAPH_NODE_TYPE_##type, __VA_ARGS__})

static CUgraphNodeParams launch(const char *name, unsigned threads) {
    return NODE(KERNEL, .kernel = {kernel(name), 1, 1, 1, threads, 1, 1});
}

static CUgraphNodeParams copy(CUmemorytype from_type, CUdeviceptr from, size_t width,
                              size_t height) {
    return NODE(MEMCPY, .memcpy = {.copyCtx = context,
                                   .copyParams = {.srcMemoryType = from_type,
                                                  .srcHost = (void *)from,
                                                  .srcDevice = from,
                                                  .srcPitch = 64,
                                                  .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                                  .dstDevice = memory,
                                                  .dstPitch = 64,
                                                  .WidthInBytes = width,
                                                  .Height = height,
                                                  .Depth = 1}});
}

static CUgraphNodeParams fill(CUdeviceptr at, size_t pitch_bytes, unsigned value, unsigned element,
                              size_t width, size_t height) {
    return NODE(MEMSET, .memset = {at, pitch_bytes, value, element, width, height, context});
}

static CUgraphNodeParams allocation(size_t count) {
    return NODE(MEM_ALLOC,
                .alloc = {{1, .location = {CU_MEM_LOCATION_TYPE_DEVICE}}, .bytesize = count});
}

static CUdeviceptr allocate_in(CUgraph owner) {
    CUgraphNodeParams parameters = allocation(64);
    cuGraphAddNode(&last, owner, NULL, NULL, 0, &parameters);
    return parameters.alloc.dptr;
}

static CUresult free_in(CUgraph where, CUgraphNode *after, CUdeviceptr at) {
    return cuGraphAddMemFreeNode(&node, where, after, !!after, at);
}

static CUresult run(CUgraph what) {
    return cuGraphInstantiate(&exec, what, 0) ?: cuGraphLaunch(exec, stream) ?: cuCtxSynchronize();
}

static void nodes(void) {
    start();
    graph = fresh();
    SHOW(add(graph, copy(CU_MEMORYTYPE_DEVICE, memory + 512, 0, 1)));
    SHOW(add(graph, copy(CU_MEMORYTYPE_DEVICE, memory + 512, 4, 0)));
    SHOW(add(graph, fill(memory, 0, 0, 1, 4, 0)));
    SHOW(add(graph, fill(memory, 0, 0x1234, 1, 4, 1)));
    SHOW(add(graph, fill(memory, 0, 0x12345, 2, 4, 1)));
    SHOW(add(graph, fill(memory, 0, 0, 1, MIB, 1)));
    SHOW(add(graph, fill((CUdeviceptr)bytes, 0, 0, 1, 4, 1)));
    SHOW(add(graph, launch("nothing", 0)));
    SHOW(add(graph, launch("bounded", 65)));
    SHOW(add(graph, launch("paired", 1)));
    SHOW(add(graph, NODE(EVENT_RECORD)));
    SHOW(add(graph, NODE(EMPTY, .reserved2 = 1)));
    SHOW(add(graph, allocation(0)));
    SHOW(cuGraphAddMemsetNode(&node, graph, NULL, 0,
                              &(CUDA_MEMSET_NODE_PARAMS){memory, 0, 0, 1, 4, 1}, NULL));

    CUdeviceptr packed[2] = {memory, 7};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &(size_t){12}, CU_LAUNCH_PARAM_END};
    CUDA_KERNEL_NODE_PARAMS held = {kernel("append"), 1, 1, 1, 1, 1, 1, .extra = extra};
    SHOW(cuGraphAddKernelNode(&node, graph, NULL, 0, &held));
    SHOW(cuGraphKernelNodeGetParams(node, &held));
    VALUE(!!held.extra);
    VALUE(!!held.kernelParams);
    SHOW(cuGraphKernelNodeSetParams(node, &held));
    CUkernelNodeAttrValue value = {.priority = -100};
    SHOW(cuGraphKernelNodeSetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value));
    cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value);
    VALUE(value.priority);
    SHOW(cuGraphInstantiate(&exec, graph = fresh(), 5 | 8));
    SHOW(cuGraphInstantiate(&exec, graph, 16));

    CUDA_GRAPH_INSTANTIATE_PARAMS how = {0};
    cuGraphAddEmptyNode(&last, graph, NULL, 0);
    cuGraphAddEmptyNode(&node, graph, &last, 1);
    cuGraphAddDependencies(graph, &node, &last, NULL, 1);
    SHOW(cuGraphInstantiateWithParams(&exec, graph, &how));
    VALUE(how.hErrNode_out == node || how.hErrNode_out == last);
}

static void children(void) {
    start();
    CUgraph child;
    graph = holding(NODE(GRAPH, .graph = {holding(launch("nothing", 1))}));
    cuGraphChildGraphNodeGetGraph(node, &child);
    SHOW(add(child, allocation(64)));
    SHOW(free_in(child, NULL, allocate_in(fresh())));
    SHOW(cuGraphInstantiate(&exec, child, 0));
    SHOW(run(graph));
}

static void moved_children(void) {
    start();
    other = fresh();
    free_in(other, &last, allocate_in(other));
    SHOW(add(graph = fresh(), NODE(GRAPH, .graph = {other, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE})));
    SHOW(add(other, allocation(64)));
    SHOW(cuGraphInstantiate(&exec, other, 0));
    SHOW(run(graph));
    SHOW(cuGraphDestroy(other));
}

static void change(const char *what, CUgraphNodeParams was, CUgraphNodeParams now) {
    CUgraphExecUpdateResultInfo info = {0};
    cuGraphInstantiate(&exec, holding(was), 0);
    CUresult one = cuGraphExecNodeSetParams(exec, node, &now);
    cuGraphInstantiate(&exec, holding(was), 0);
    CUresult whole = cuGraphExecUpdate(exec, holding(now), &info);
    printf("%s: one node %d; the graph %d, reason %d\n", what, one, whole, info.result);
}

static CUgraphNodeParams words(CUstreamBatchMemOpType type, unsigned count) {
    static CUstreamBatchMemOpParams pool[32], *next = pool;
    for (unsigned i = 0; i < count; i++)
        *next++ = (CUstreamBatchMemOpParams){.writeValue = {type, memory}};
    return NODE(BATCH_MEM_OP, .memOp = {context, count, next - count});
}

static void updates(void) {
    start();
    const CUmemorytype DEVICE = CU_MEMORYTYPE_DEVICE, HOST = CU_MEMORYTYPE_HOST;
    const CUdeviceptr near = memory + 512;
    cuMemAlloc(&address, 64 * MIB);
    cuMemAllocHost(&pointer, 4096);
    CUdeviceptr pinned = (CUdeviceptr)pointer, pageable = (CUdeviceptr)bytes;
    change("a longer copy", copy(DEVICE, near, 4, 1), copy(DEVICE, near, 64, 1));
    change("another allocation", copy(DEVICE, near, 4, 1), copy(DEVICE, address, 4, 1));
    change("unified", copy(DEVICE, near, 4, 1), copy(CU_MEMORYTYPE_UNIFIED, near, 4, 1));
    change("device to pinned", copy(DEVICE, near, 4, 1), copy(HOST, pinned, 4, 1));
    change("pinned to pageable", copy(HOST, pinned, 4, 1), copy(HOST, pageable, 4, 1));
    change("other pageable", copy(HOST, pageable, 4, 1), copy(HOST, pageable + 64, 8, 1));
    change("unified to pinned", copy(CU_MEMORYTYPE_UNIFIED, near, 4, 1),
           copy(CU_MEMORYTYPE_UNIFIED, pinned, 4, 1));
    change("whole rows", copy(DEVICE, near, 64, 2), copy(DEVICE, address, 64, 2));
    change("the same rows", copy(DEVICE, near, 4, 2), copy(DEVICE, near, 4, 2));
    change("other rows", copy(DEVICE, near, 4, 2), copy(DEVICE, address, 4, 2));
    change("wider rows", copy(DEVICE, near, 4, 2), copy(DEVICE, near, 8, 2));
    change("more rows", copy(DEVICE, near, 4, 1), copy(DEVICE, near, 4, 2));
    change("a longer fill", fill(address, 0, 0, 1, 4, 1), fill(address, 0, 1, 1, 64 * MIB, 1));
    change("wider elements", fill(address, 0, 0, 1, 4, 1), fill(address, 0, 1, 4, 4, 1));
    change("a pinned fill", fill(address, 0, 0, 1, 4, 1), fill(pinned, 0, 1, 1, 4, 1));
    change("other filled rows", fill(address, 64, 0, 1, 4, 2), fill(memory, 64, 1, 1, 4, 2));
    change("another pitch", fill(address, 64, 0, 1, 4, 2), fill(address, 128, 1, 1, 4, 2));
    change("more filled rows", fill(address, 64, 0, 1, 4, 1), fill(address, 64, 1, 1, 4, 2));
    const CUstreamBatchMemOpType WRITE = CU_STREAM_MEM_OP_WRITE_VALUE_32;
    change("the same words", words(WRITE, 1), words(WRITE, 1));
    change("more words", words(WRITE, 1), words(WRITE, 2));
    change("a wait for a write", words(WRITE, 1), words(CU_STREAM_MEM_OP_WAIT_VALUE_32, 1));
    change("another type", launch("nothing", 1), fill(address, 0, 0, 1, 4, 1));
    change("empty", NODE(EMPTY), NODE(EMPTY));
    change("an allocation", allocation(64), allocation(128));

    CUgraphExecUpdateResultInfo info = {0};
    for (int flag = 0; flag <= CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY; flag += 8) {
        cuGraphInstantiate(&exec, graph = holding(launch("nothing", 1)), flag);
        cuGraphKernelNodeSetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                                      &(CUkernelNodeAttrValue){.priority = -1});
        SHOW(cuGraphExecUpdate(exec, graph, &info));
        VALUE(info.result);
    }
}

static void graph_memory(void) {
    start();
    CUgraphExec first;
    CUgraphExecUpdateResultInfo info = {0};
    address = allocate_in(graph = fresh());
    SHOW(cuMemFree(address));
    SHOW(cuMemFreeAsync(address, stream));
    SHOW(free_in(other = fresh(), NULL, address));
    SHOW(free_in(fresh(), NULL, address));
    SHOW(free_in(graph, &last, address));
    SHOW(run(other));
    cuGraphExecDestroy(exec);
    SHOW(run(graph));
    first = exec;
    SHOW(run(other));
    SHOW(cuGraphLaunch(exec, stream));
    SHOW(cuGraphLaunch(first, stream));
    SHOW(cuMemFree(address));
    SHOW(cuMemFree(address));

    address = allocate_in(graph = fresh());
    SHOW(free_in(graph, NULL, address));
    address = allocate_in(graph = fresh());
    SHOW(free_in(graph, &last, address));
    SHOW(cuGraphAddDependencies(graph, &node, &last, NULL, 1));

    allocate_in(graph = fresh());
    allocate_in(other = fresh());
    cuGraphInstantiate(&first, graph, 0);
    SHOW(cuGraphExecUpdate(first, other, &info));
    SHOW(cuGraphInstantiate(&exec, other, 0));
    SHOW(cuGraphInstantiate(&exec, graph, 0));
}

static CUgraph with_condition(unsigned initial, unsigned digit, CUgraph *body) {
    CUgraph made = fresh();
    CUgraphConditionalHandle handle;
    cuGraphConditionalHandleCreate(&handle, made, context, initial, CU_GRAPH_COND_ASSIGN_DEFAULT);
    CUgraphNodeParams choice =
        NODE(CONDITIONAL, .conditional = {handle, .size = 1, .ctx = context});
    cuGraphAddNode(&last, made, NULL, NULL, 0, &choice);
    *body = *choice.conditional.phGraph_out;
    add(*body, fill(memory, 0, digit, 4, 1, 1));
    return made;
}

static void ignore(void *unused) { (void)unused; }

static void in_a_body(const char *what, CUgraphNodeParams parameters) {
    CUgraph body, whole = with_condition(1, 1, &body);
    CUDA_GRAPH_INSTANTIATE_PARAMS how = {0};
    CUresult added = add(body, parameters), made = cuGraphInstantiateWithParams(&exec, whole, &how);
    printf("%s in a body: added %d, instantiated %d, result %d\n", what, added, made,
           how.result_out);
}

static void conditions(void) {
    start();
    CUgraph body;
    CUevent event;
    CUgraphExecUpdateResultInfo info = {0};
    cuEventCreate(&event, 0);
    in_a_body("a host function", NODE(HOST, .host = {ignore}));
    in_a_body("a record", NODE(EVENT_RECORD, .eventRecord = {event}));
    in_a_body("an allocation", allocation(64));
    in_a_body("a pageable copy", copy(CU_MEMORYTYPE_HOST, (CUdeviceptr)bytes, 4, 1));
    in_a_body("a word", words(CU_STREAM_MEM_OP_WRITE_VALUE_32, 1));
    cuMemsetD32(memory, 0, 1);
    SHOW(run(with_condition(0, 1, &body)));
    SHOW(cuGraphExecUpdate(exec, other = with_condition(1, 2, &body), &info));
    cuGraphDestroy(other);
    SHOW(cuGraphLaunch(exec, stream));
    cuMemcpyDtoH(&number, memory, 4);
    VALUE(number);
    cuGraphConditionalHandleCreate(&(CUgraphConditionalHandle){0},
                                   other = with_condition(1, 2, &body), context, 0, 0);
    SHOW(cuGraphExecUpdate(exec, other, &info));
    VALUE(info.result);
    SHOW(cuGraphInstantiate(&exec, body, 0));
    SHOW(cuGraphDestroyNode(last));
}

static void order(void) {
    start();
    bytes[0] = 1;
    cuGraphInstantiate(&exec, holding(copy(CU_MEMORYTYPE_HOST, (CUdeviceptr)bytes, 1, 1)), 0);
    bytes[0] = 2;
    BLOCKS(stream, cuGraphLaunch(exec, stream));
    cuMemcpyDtoH(bytes + 1, memory, 1);
    VALUE(bytes[1]);
    AGAIN(stream, cuGraphLaunch(exec, stream) ?: cuGraphExecDestroy(exec));
}

static void a_destroyed_event(void) {
    start();
    CUevent event;
    cuEventCreate(&event, 0);
    cuGraphInstantiate(&exec, graph = holding(NODE(EVENT_RECORD, .eventRecord = {event})), 0);
    SHOW(cuEventDestroy(event));
    SHOW(cuGraphLaunch(exec, stream));
    SHOW(cuCtxSynchronize());
}

int main(void) {
    return RUN_GROUPS(GROUP(nodes), GROUP(children), GROUP(moved_children), GROUP(updates),
                      GROUP(graph_memory), GROUP(conditions), GROUP(order),
                      GROUP(a_destroyed_event));
}
