// Explicit graphs: edges, clones, children, updates, conditional and memory nodes, and user objects.
#include "common.h"
#include <atomic>
#include <thread>

// A failure is part of the recording, and the rest still runs.
#define check(status, call) [](int s) { if (s) printf("%s failed with status %d\n", call, s); }(status)
#define ASK(...) show(#__VA_ARGS__, __VA_ARGS__)
using Node = cudaGraphNode_t;
int *number;

__global__ void append(int *p, int digit) { *p = *p * 10 + digit; }
__global__ void put(int *p, int value) { *p = value; }
__global__ void move(int *to, const int *from) { *to = *from; }
__global__ void choose(cudaGraphConditionalHandle handle, unsigned value) { cudaGraphSetConditional(handle, value); }
__global__ void until(cudaGraphConditionalHandle handle, int *p, int limit) { cudaGraphSetConditional(handle, *p < limit); }

cudaGraph_t fresh() { cudaGraph_t g; CHECK(cudaGraphCreate(&g, 0)); return g; }
Node empty(cudaGraph_t g, std::vector<Node> after = {}) { Node n; CHECK(cudaGraphAddEmptyNode(&n, g, after.data(), after.size())); return n; }
template <class... A> Node kernel(cudaGraph_t g, std::vector<Node> after, void (*f)(A...), A... values) {
    void *arguments[] = {&values...};
    cudaKernelNodeParams p = {(void *)f, 1, 1, 0, arguments};
    Node n;
    CHECK(cudaGraphAddKernelNode(&n, g, after.data(), after.size(), &p));
    return n;
}
cudaGraphExec_t build(cudaGraph_t g, int flags = 0) { cudaGraphExec_t e; CHECK(cudaGraphInstantiate(&e, g, flags)); return e; }
void run(const char *what, cudaGraphExec_t e) {
    CHECK(cudaMemset(number, 0, 4));
    CHECK(cudaGraphLaunch(e, 0));
    printf("%s: %d\n", what, fetch(number));
}
void update(const char *what, cudaGraphExec_t e, cudaGraph_t g) {
    cudaGraphExecUpdateResultInfo info = {};
    cudaError_t error = cudaGraphExecUpdate(e, g, &info);
    printf("%s: %s, reason %d, names a node %d\n", what, cudaGetErrorName(error), info.result, info.errorNode != nullptr);
}

void edges() {
    cudaGraph_t g = fresh(), other = fresh(), clone;
    Node a = empty(g), b = empty(g, {a}), c = empty(g, {b, a}), foreign = empty(other), n, twice[] = {a, a}, from[4], to[4];
    auto name = [&](Node x) { return x == a ? 'a' : x == b ? 'b' : x == c ? 'c' : x ? '?' : '-'; };
    size_t count = 4;
    CHECK(cudaGraphGetEdges(g, from, to, nullptr, &count));
    printf("%zu edges:", count);
    for (int i = 0; i < 4; i++) printf(" %c%c", name(from[i]), name(to[i]));
    count = 2;
    CHECK(cudaGraphGetNodes(g, from, &count));
    printf("\nroom for two nodes: %zu, %c%c\n", count, name(from[0]), name(from[1]));
    count = 0;
    ASK(cudaGraphGetNodes(g, from, &count));
    ASK(cudaGraphCreate(&clone, 1));
    ASK(cudaGraphAddEmptyNode(&n, g, twice, 2));
    ASK(cudaGraphAddEmptyNode(&n, g, &foreign, 1));
    ASK(cudaGraphAddEmptyNode(&n, g, nullptr, 1));
    ASK(cudaGraphAddDependencies(g, &a, &b, nullptr, 1));
    ASK(cudaGraphAddDependencies(g, &a, &a, nullptr, 1));
    ASK(cudaGraphRemoveDependencies(g, &c, &a, nullptr, 1));
    ASK(cudaGraphAddDependencies(g, &c, &a, nullptr, 1));
    cudaGraphExec_t e;
    cudaGraphInstantiateParams how = {};
    ASK(cudaGraphInstantiateWithParams(&e, g, &how));
    printf("a cycle gives result %d\n", how.result_out);
    ASK(cudaGraphRemoveDependencies(g, &c, &a, nullptr, 1));
    CHECK(cudaGraphClone(&clone, g));
    ASK(cudaGraphNodeFindInClone(&n, b, clone));
    ASK(cudaGraphNodeFindInClone(&n, foreign, clone));
    CHECK(cudaGraphDestroyNode(b));
    CHECK(cudaGraphGetEdges(g, nullptr, nullptr, nullptr, &count));
    printf("edges without b: %zu\n", count);
    cudaKernelNodeParams launch;
    ASK(cudaGraphKernelNodeGetParams(a, &launch));
    ASK(cudaGraphInstantiate(&e, g, cudaGraphInstantiateFlagUpload));
    ASK(cudaGraphLaunch(build(fresh()), 0));

    Node first = kernel(g, {}, put, number, 1), second = kernel(g, {}, put, number, 2);
    cudaGraphEdgeData early = {cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
    ASK(cudaGraphAddDependencies(g, &a, &second, &early, 1));
    ASK(cudaGraphAddDependencies(g, &first, &second, &early, 1));
    count = 1;
    ASK(cudaGraphNodeGetDependencies(second, from, nullptr, &count));
    CHECK(cudaGraphKernelNodeGetParams(second, &launch));
    printf("kernel node: same function %d, argument %d\n", launch.func == (void *)put, *(int *)launch.kernelParams[1]);
    launch.blockDim = 2000;
    ASK(cudaGraphKernelNodeSetParams(second, &launch));
    cudaMemsetParams fill = {number, 0, 0, 3, 1, 1};
    ASK(cudaGraphAddMemsetNode(&n, g, nullptr, 0, &fill));
    ASK(cudaGraphAddMemcpyNode1D(&n, g, nullptr, 0, number, number, 1 << 30, cudaMemcpyDeviceToDevice));
}

void children_and_updates() {
    cudaGraph_t inner = fresh(), outer = fresh(), held;
    Node digit = kernel(inner, {}, append, number, 2), first = kernel(outer, {}, append, number, 1), child;
    CHECK(cudaGraphAddChildGraphNode(&child, outer, &first, 1, inner));
    Node last = kernel(outer, {child}, append, number, 3);
    cudaGraphExec_t e = build(outer);
    run("with a child", e);
    CHECK(cudaGraphChildGraphNodeGetGraph(child, &held));
    printf("the child is a copy: %d\n", held != inner);
    ASK(cudaGraphDestroy(held));
    cudaGraph_t seven = fresh();
    kernel(seven, {}, append, number, 7);
    ASK(cudaGraphExecChildGraphNodeSetParams(e, child, seven));
    run("with another child", e);
    empty(seven);
    ASK(cudaGraphExecChildGraphNodeSetParams(e, child, seven));
    ASK(cudaGraphNodeSetEnabled(e, child, 0));
    ASK(cudaGraphNodeSetEnabled(e, digit, 0));
    ASK(cudaGraphNodeSetEnabled(e, last, 0));
    update("same graph", e, outer);
    run("a disabled node stays so", e);

    auto pair = [](bool joined, int kind) {
        cudaGraph_t g = fresh();
        Node a = kernel(g, {}, append, number, 4);
        std::vector<Node> after(joined, a);
        kind == 2 ? empty(g, after) : kernel(g, after, kind ? put : append, number, 5);
        return g;
    };
    e = build(pair(true, 0));
    update("another function", e, pair(true, 1));
    run("which gives", e);
    update("another type", e, pair(true, 2));
    update("an edge fewer", e, pair(false, 0));
    update("no nodes", e, fresh());
    run("failures change nothing", e);
}

void conditionals() {
    auto conditional = [](cudaGraph_t g, std::vector<Node> after, cudaGraphConditionalHandle h, int type, unsigned size) {
        cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
        p.conditional = {h, cudaGraphConditionalNodeType(type), size};
        Node n;
        cudaError_t error = cudaGraphAddNode(&n, g, after.data(), nullptr, after.size(), &p);
        if (error) show("conditional node", error);
        return error ? nullptr : p.conditional.phGraph_out;
    };
    cudaGraphConditionalHandle h;
    for (int type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch})
        for (unsigned value : {0, 1, 2}) {
            cudaGraph_t g = fresh();
            CHECK(cudaGraphConditionalHandleCreate(&h, g));
            cudaGraph_t *bodies = conditional(g, {kernel(g, {}, choose, h, value)}, h, type, 2);
            if (!bodies) return;
            for (int i : {0, 1}) kernel(bodies[i], {}, append, number, 8 + i);
            printf("type %d, value %u", type, value), run("", build(g));
        }
    cudaGraph_t g = fresh(), clone;
    cudaGraphExec_t e;
    CHECK(cudaGraphConditionalHandleCreate(&h, g, 1, cudaGraphCondAssignDefault));
    cudaGraphInstantiateParams how = {};
    ASK(cudaGraphInstantiateWithParams(&e, g, &how));
    printf("an unused handle gives result %d\n", how.result_out);
    conditional(g, {}, h, cudaGraphCondTypeWhile, 2);
    cudaGraph_t body = *conditional(g, {}, h, cudaGraphCondTypeWhile, 1);
    conditional(g, {}, h, cudaGraphCondTypeIf, 1);
    kernel(body, {kernel(body, {}, append, number, 1)}, until, h, number, 1000);
    e = build(g);
    run("while", e), run("while again", e);
    cudaGraphExec_t second;
    ASK(cudaGraphInstantiate(&second, g));
    ASK(cudaGraphClone(&clone, g));
    Node n;
    ASK(cudaGraphAddChildGraphNode(&n, fresh(), nullptr, 0, g));
}

void memory() {
    auto allocate = [](cudaGraph_t g, Node *n) {
        cudaMemAllocNodeParams p = {};
        p.poolProps.allocType = cudaMemAllocationTypePinned;
        p.poolProps.location = {cudaMemLocationTypeDevice, 0};
        p.bytesize = 1 << 20;
        CHECK(cudaGraphAddMemAllocNode(n, g, nullptr, 0, &p));
        return (int *)p.dptr;
    };
    cudaGraph_t g = fresh(), clone;
    cudaGraphExec_t e, second;
    Node a, n;
    int *scratch = allocate(g, &a);
    Node used = kernel(g, {kernel(g, {a}, put, scratch, 42)}, move, number, (const int *)scratch);
    ASK(cudaGraphAddMemFreeNode(&n, g, &used, 1, number));
    ASK(cudaGraphAddMemFreeNode(&n, g, &used, 1, scratch));
    ASK(cudaGraphAddMemFreeNode(&n, g, &used, 1, scratch));
    e = build(g);
    run("scratch", e), run("scratch again", e);
    ASK(cudaGraphInstantiate(&second, g));
    ASK(cudaGraphClone(&clone, g));
    ASK(cudaGraphDestroyNode(used));
    ASK(cudaGraphRemoveDependencies(g, &used, &n, nullptr, 1));
    ASK(cudaGraphAddChildGraphNode(&n, fresh(), nullptr, 0, g));

    for (int flags : {0, (int)cudaGraphInstantiateFlagAutoFreeOnLaunch}) {
        g = fresh();
        int *kept = allocate(g, &a);
        kernel(g, {a}, put, kept, 43);
        e = build(g, flags);
        CHECK(cudaGraphLaunch(e, 0));
        printf("flags %d, kept %d\n", flags, fetch(kept));
        show("launch before it is freed", cudaGraphLaunch(e, 0));
        ASK(cudaFreeAsync(kept, 0));
        show("launch after", cudaGraphLaunch(e, 0));
        CHECK(cudaGraphExecDestroy(e)), CHECK(cudaGraphDestroy(g));
        printf("it outlives its graph: %d\n", fetch(kept));
        ASK(cudaFree(kept));
    }
}

void user_objects() {
    static std::atomic<bool> destroyed;
    cudaUserObject_t object;
    auto destroy = [](void *) { destroyed = true; };
    ASK(cudaUserObjectCreate(&object, nullptr, destroy, 1, 0));
    ASK(cudaUserObjectCreate(&object, nullptr, destroy, 0, cudaUserObjectNoDestructorSync));
    CHECK(cudaUserObjectCreate(&object, nullptr, destroy, 1, cudaUserObjectNoDestructorSync));
    cudaGraph_t g = fresh();
    CHECK(cudaGraphRetainUserObject(g, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t e = build(g);
    CHECK(cudaGraphDestroy(g));
    CHECK(cudaDeviceSynchronize());
    printf("destroyed while an executable graph holds it: %d\n", destroyed.load());
    CHECK(cudaGraphExecDestroy(e));
    for (int i = 0; i < 5000 && !destroyed; i++) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    printf("destroyed after: %d\n", destroyed.load());
}

int main() {
    number = zeros<int>(1);
    edges(), children_and_updates(), conditionals(), memory(), user_objects();
}
