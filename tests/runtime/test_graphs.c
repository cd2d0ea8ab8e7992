// What the recorded programs cannot show of graphs: order on random shapes, changes during a
// launch, dead handles, and the Graphviz output.
#include "program.h"
#include <malloc.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cudaGraph_t new_graph(void) {
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph) {
    cudaGraphExec_t exec;
    OK(cudaGraphInstantiate(&exec, graph, 0));
    return exec;
}

#define APPENDING(number, digit)                                                                   \
    &(struct cudaKernelNodeParams) {                                                               \
        &append_stub, one, one, 0, (void *[]) {                                                    \
            &(number), &(int) { digit }                                                            \
        }                                                                                          \
    }

static int turns_taken;
static void take_turn(void *turn) { *(int *)turn = ++turns_taken; }

static void every_edge_is_kept_in_random_graphs(void **state) {
    (void)state;
    enum { NODES = 40, EDGES = 90 };
    unsigned seed = 1;
    for (int round = 0; round < 20; round++) {
        cudaGraph_t graph = new_graph(), clone;
        cudaGraphNode_t nodes[NODES];
        int turns[NODES] = {0}, ranks[NODES], from[EDGES], to[EDGES];
        for (int i = 0; i < NODES; i++) {
            OK(cudaGraphAddHostNode(&nodes[i], graph, NULL, 0,
                                    &(struct cudaHostNodeParams){take_turn, &turns[i]}));
            ranks[i] = rand_r(&seed);
        }
        // Edges climb in rank, which makes no cycle and ignores the order in which nodes were made.
        for (int i = 0; i < EDGES;) {
            from[i] = rand_r(&seed) % NODES, to[i] = rand_r(&seed) % NODES;
            i += ranks[from[i]] < ranks[to[i]] &&
                 !cudaGraphAddDependencies(graph, &nodes[from[i]], &nodes[to[i]], NULL, 1);
        }
        cudaGraphExec_t exec = instantiate(graph);
        OK(cudaGraphClone(&clone, graph));
        if (round % 2) OK(cudaGraphExecUpdate(exec, clone, &(cudaGraphExecUpdateResultInfo){0}));
        turns_taken = 0;
        OK(cudaGraphLaunch(exec, 0));
        OK(cudaDeviceSynchronize());
        assert_int_equal(turns_taken, NODES);
        for (int i = 0; i < EDGES; i++) assert_in_range(turns[from[i]], 1, turns[to[i]] - 1);
    }
}

static void hold(void *semaphore) { sem_wait(semaphore); }

static void a_launch_in_flight_ignores_later_changes(void **state) {
    (void)state;
    int *number = new_number();
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle always;
    cudaGraphNode_t branch, inner;
    OK(cudaGraphConditionalHandleCreate(&always, graph, 1, cudaGraphCondAssignDefault));
    struct cudaGraphNodeParams condition = {cudaGraphNodeTypeConditional,
                                            .conditional = {always, cudaGraphCondTypeIf, 1}};
    OK(cudaGraphAddNode(&branch, graph, NULL, NULL, 0, &condition));
    OK(cudaGraphAddKernelNode(&inner, *condition.conditional.phGraph_out, NULL, 0,
                              APPENDING(number, 1)));
    cudaGraphExec_t exec = instantiate(graph);

    sem_t gate;
    sem_init(&gate, 0, 0);
    OK(cudaLaunchHostFunc(0, hold, &gate));
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaGraphExecKernelNodeSetParams(exec, inner, APPENDING(number, 2)));
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaGraphExecDestroy(exec));
    OK(cudaGraphDestroy(graph));
    sem_post(&gate);
    assert_int_equal(fetch(number), 12);
}

static void dead_handles_are_refused(void **state) {
    (void)state;
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    cudaEvent_t event;
    cudaStream_t stream;
    enum cudaGraphNodeType type;
    OK(cudaEventCreate(&event));
    OK(cudaStreamCreate(&stream));
    OK(cudaGraphAddEventRecordNode(&node, graph, NULL, 0, event));
    cudaGraphExec_t exec = instantiate(graph);
    OK(cudaEventDestroy(event));
    assert_int_equal(cudaGraphEventRecordNodeSetEvent(node, event), cudaErrorInvalidValue);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaStreamDestroy(stream));
    OK(cudaDeviceSynchronize());
    assert_int_equal(cudaGraphLaunch(exec, stream), cudaErrorInvalidResourceHandle);
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphExecDestroy(exec));
    assert_int_equal(cudaGraphDestroy(graph), cudaErrorInvalidValue);
    assert_int_equal(cudaGraphNodeGetType(node, &type), cudaErrorInvalidValue);
    assert_int_equal(cudaGraphLaunch(exec, 0), cudaErrorInvalidValue);
}

static void capture_and_launch(int *number, cudaStream_t stream) {
    cudaGraph_t graph;
    void *scratch;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&scratch, 1 << 20, stream));
    OK(append(number, 1, stream));
    OK(cudaFreeAsync(scratch, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    cudaGraphExec_t exec = instantiate(graph);
    OK(cudaGraphLaunch(exec, stream));
    OK(cudaGraphExecDestroy(exec));
    OK(cudaGraphDestroy(graph));
    OK(cudaStreamSynchronize(stream));
}

static void graphs_leave_no_memory_behind(void **state) {
    (void)state;
    int *number = new_number();
    cudaStream_t stream;
    uint64_t used;
    OK(cudaStreamCreate(&stream));
    for (int i = 0; i < 100; i++) capture_and_launch(number, stream);
    size_t before = mallinfo2().uordblks;
    for (int i = 0; i < 2000; i++) capture_and_launch(number, stream);
    assert_in_range(mallinfo2().uordblks, 0, before + 32000);
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
    assert_int_equal(used, 0);
}

static void a_captured_loop_reuses_the_memory_that_it_frees(void **state) {
    (void)state;
    cudaStream_t stream = cudaStreamPerThread;
    cudaGraph_t graph;
    void *rounds[3], *beside;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 3; i++) {
        if (i) OK(cudaFreeAsync(rounds[i - 1], stream));
        OK(cudaMallocAsync(&rounds[i], 4096, stream));
        OK(cudaMemsetAsync(rounds[i], i, 1, stream));
    }
    OK(cudaMallocAsync(&beside, 4096, stream));
    OK(cudaFreeAsync(beside, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    assert_true(rounds[0] == rounds[1] && rounds[1] == rounds[2] && beside != rounds[2]);
    cudaGraphExec_t exec = instantiate(graph);
    OK(cudaGraphLaunch(exec, stream));
    assert_int_equal(fetch(rounds[2]) & 0xff, 2);
    assert_int_equal(cudaGraphLaunch(exec, stream), cudaErrorInvalidValue);
    OK(cudaFree(rounds[2]));
    OK(cudaGraphLaunch(exec, stream));
}

static void a_captured_kernel_is_known_by_its_host_address(void **state) {
    (void)state;
    cudaGraph_t graph;
    cudaGraphNode_t node;
    struct cudaKernelNodeParams launch;
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    OK(append(NULL, 7, cudaStreamPerThread));
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphGetNodes(graph, &node, &(size_t){1}));
    OK(cudaGraphKernelNodeGetParams(node, &launch));
    assert_ptr_equal(launch.func, &append_stub);
    assert_int_equal(*(int *)launch.kernelParams[1], 7);
    OK(cudaGraphKernelNodeSetParams(node, &launch));
}

static void dot_output_shows_nodes_edges_and_children(void **state) {
    (void)state;
    int *number = NULL;
    cudaGraph_t graph = new_graph(), child = new_graph();
    cudaGraphNode_t first, second;
    OK(cudaGraphAddEmptyNode(&first, child, NULL, 0));
    OK(cudaGraphAddKernelNode(&first, graph, NULL, 0, APPENDING(number, 1)));
    OK(cudaGraphAddChildGraphNode(&second, graph, &first, 1, child));
    OK(cudaGraphDebugDotPrint(graph, "a graph.dot", cudaGraphDebugDotFlagsKernelNodeParams));
    char text[1024] = "";
    FILE *file = fopen("a graph.dot", "r");
    if (file) {
        assert_true(fread(text, 1, sizeof text - 1, file));
        fclose(file);
    }
    assert_non_null(strstr(text, "append\\n<<<(1, 1, 1), (1, 1, 1), 0>>>"));
    assert_non_null(strstr(text, "node_1_0 -> node_1_1;"));
    assert_non_null(strstr(text, "node_2_0 [label=\"0\\nEMPTY\"]"));
    assert_int_equal(cudaGraphDebugDotPrint(graph, "no folder/a.dot", 0), cudaErrorOperatingSystem);
}

int main(void) {
    register_program();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_edge_is_kept_in_random_graphs),
        cmocka_unit_test(a_launch_in_flight_ignores_later_changes),
        cmocka_unit_test(dead_handles_are_refused),
        cmocka_unit_test(graphs_leave_no_memory_behind),
        cmocka_unit_test(a_captured_loop_reuses_the_memory_that_it_frees),
        cmocka_unit_test(a_captured_kernel_is_known_by_its_host_address),
        cmocka_unit_test(dot_output_shows_nodes_edges_and_children),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
