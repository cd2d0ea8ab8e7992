// What a card cannot be asked about graphs: where it crashes, and where two devices are needed.
#include "fixture.h"

static CUgraph new_graph(void) {
    CUgraph graph = NULL;
    OK(cuGraphCreate(&graph, 0));
    return graph;
}

TEST(a_graph_cannot_be_its_own_descendant) {
    CUgraph graph = new_graph(), child;
    CUgraphNode node;
    CUgraphExec exec;
    OK(cuGraphAddChildGraphNode(&node, graph, NULL, 0, new_graph()));
    OK(cuGraphChildGraphNodeGetGraph(node, &child));
    FAILS(INVALID_VALUE, cuGraphAddChildGraphNode(&node, graph, NULL, 0, graph));
    FAILS(INVALID_VALUE, cuGraphAddChildGraphNode(&node, child, NULL, 0, graph));
    OK(cuGraphInstantiate(&exec, graph, 0));
    OK(cuGraphLaunch(exec, NULL));
}

TEST(a_capture_whose_graph_goes_with_its_parent_is_spoiled) {
    CUgraph graph = new_graph(), child;
    CUgraphNode node;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    OK(cuGraphAddChildGraphNode(&node, graph, NULL, 0, new_graph()));
    OK(cuGraphChildGraphNodeGetGraph(node, &child));
    OK(cuStreamBeginCaptureToGraph(stream, child, NULL, NULL, 0, CU_STREAM_CAPTURE_MODE_RELAXED));
    OK(launch(kernel("nothing"), stream, NULL));
    OK(cuGraphDestroy(graph));
    FAILS(STREAM_CAPTURE_INVALIDATED, launch(kernel("nothing"), stream, NULL));
    FAILS(STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(stream, &child));
}

TEST(a_destroyed_event_still_orders_the_graphs_that_hold_it) {
    CUgraph recorder = new_graph(), waiter = new_graph();
    CUstream first = new_stream(CU_STREAM_NON_BLOCKING),
             second = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent event = new_event();
    CUgraphNode node;
    CUgraphExec record, wait;
    OK(cuGraphAddEventRecordNode(&node, recorder, NULL, 0, event));
    OK(cuGraphAddEventWaitNode(&node, waiter, NULL, 0, event));
    OK(cuGraphInstantiate(&record, recorder, 0));
    OK(cuGraphInstantiate(&wait, waiter, 0));
    OK(cuEventDestroy(event));
    FAILS(INVALID_HANDLE, cuEventRecord(event, first));
    hold(first);
    OK(cuGraphLaunch(record, first));
    OK(cuGraphLaunch(wait, second));
    FAILS(NOT_READY, cuStreamQuery(second));
    released = true;
    OK(cuStreamSynchronize(second));
}

TEST(a_captured_allocation_is_on_its_pools_device) {
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUmemoryPool pool;
    CUdeviceptr address;
    CUgraph graph;
    CUgraphNode node;
    CUDA_MEM_ALLOC_NODE_PARAMS made;
    OK(cuDeviceGetDefaultMemPool(&pool, 1));
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuMemAllocFromPoolAsync(&address, 64, pool, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphGetNodes(graph, &node, &(size_t){1}));
    OK(cuGraphMemAllocNodeGetParams(node, &made));
    assert_int_equal(made.poolProps.location.id, 1);
}

int main(void) {
    setenv("HEDDLE_DEVICES", "2", true);
    const struct CMUnitTest tests[] = {
        IN_CONTEXT(a_graph_cannot_be_its_own_descendant),
        IN_CONTEXT(a_capture_whose_graph_goes_with_its_parent_is_spoiled),
        IN_CONTEXT(a_destroyed_event_still_orders_the_graphs_that_hold_it),
        IN_CONTEXT(a_captured_allocation_is_on_its_pools_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
