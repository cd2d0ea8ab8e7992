// Graphs of stream work. An executable graph is a private copy of one, and a launch follows its
// plan: the nodes in an order that keeps their edges. Everything here runs under the API lock.
#pragma once
#include "base/arena.h"
#include "driver/memory.h"
#include "driver/operation.h"

// Grows an ARRAY on the heap, to hold `extra` more items. False without memory.
#define HEAP_RESERVE(array, extra)                                                                 \
    heap_reserve(&(array).items, &(array).capacity, (array).count + (extra), sizeof *(array).items)
#define HEAP_PUSH(array, ...)                                                                      \
    ({                                                                                             \
        bool has_room = HEAP_RESERVE(array, 1);                                                    \
        if (has_room) (array).items[(array).count++] = (__VA_ARGS__);                              \
        has_room;                                                                                  \
    })
bool heap_reserve(void *items, size_t *capacity, size_t wanted, size_t size);
#define REQUIRE_MEMORY(condition) REQUIRE(condition, CUDA_ERROR_OUT_OF_MEMORY)

typedef struct Graph Graph;
typedef struct Node Node;
typedef struct Plan Plan;
typedef struct UserObject UserObject;

// What allocation nodes allocate. Its address is fixed for as long as anything refers to it.
typedef struct GraphMemory {
    unsigned references;
    Allocation *allocation;
    bool live;     // between its allocation and its free, in the order of submission
    bool mapped;   // counted as graph memory in use, until it is trimmed
    bool expected; // `live`, as a launch that is being checked would leave it
    // The graph that allocates it, and the node there that frees it last. These are only compared.
    const Graph *owner;
    const Node *freed_by;
    bool freed_elsewhere; // by a node of another graph
    CUmemPoolProps pool;
    CUmemAccessDesc *accesses;
    size_t access_count;
    LIST_ENTRY(GraphMemory) link;
} GraphMemory;

// A conditional handle is the address of `value`, to which kernels store.
typedef struct {
    unsigned value, initial, flags, references;
    bool used;
    CUcontext context;
} Condition;

// What a node does. It owns everything that it points at.
typedef struct {
    CUgraphNodeType type;
    CUcontext context;
    Operation operation;
    CUlaunchAttributeValue *attributes; // a kernel's, by CUlaunchAttributeID; NULL until one is set
    void **arguments; // a kernel's parameters, as they were given; NULL until they are asked for
    GraphMemory *memory;
    Condition *condition;
    CUgraphConditionalNodeType condition_type;
    CUgraph *children; // a child graph, or a condition's bodies
    unsigned child_count;
} Work;

typedef struct {
    Node *node;
    CUgraphEdgeData data;
} Edge;
typedef ARRAY(Edge) Edges;

struct Node {
    CUgraphNode handle;
    CUgraphNode original; // the node that it is a copy of
    Graph *graph;
    size_t index;
    Edges before, after;
    Work work;
    bool disabled;
};

typedef struct {
    UserObject *object;
    unsigned count;
} Holding;

struct Graph {
    CUgraph handle;
    Node *parent; // the node that owns it
    ARRAY(Node *) nodes;
    ARRAY(Condition *) conditions;
    ARRAY(Holding) holdings;
    CUgraphExec exec; // the latest made or updated from it
    bool capturing;
};

// ---- graph.c: the structure.

CUresult graph_find(CUgraph handle, Graph **graph);
CUresult node_find(CUgraphNode handle, Node **node);
static inline Graph *graph_child(const Work *work, unsigned index) {
    return handle_find(work->children[index], HANDLE_GRAPH);
}

CUresult graph_create(Graph **graph);
void graph_destroy(Graph *graph);
CUresult graph_copy(const Graph *graph, Graph **copy);
// A node is placed before its work is made, which may depend on its edges or take over a graph
// that the program holds. `data` is optional.
CUresult graph_add(Graph *graph, CUgraphNodeType type, const CUgraphNode *after,
                   const CUgraphEdgeData *data, size_t count, Node **added);
// Gives a new node its work, or removes it if `made` is a failure. Returns `made`.
CUresult node_complete(Node *node, Work *work, CUresult made);
void node_set_work(Node *node, Work *work);

// Whether any node of it or its children has one of the types, given as bits.
bool graph_contains(const Graph *graph, unsigned types);
enum {
    MEMORY_NODES = 1 << CU_GRAPH_NODE_TYPE_MEM_ALLOC | 1 << CU_GRAPH_NODE_TYPE_MEM_FREE,
    // A graph with these cannot be cloned, and has one executable form at a time.
    UNIQUE_NODES = MEMORY_NODES | 1 << CU_GRAPH_NODE_TYPE_CONDITIONAL,
};

// ---- capture.c

void capture_forget_graph(const Graph *graph);

// ---- graph_work.c: what nodes do.

// Checks `parameters`, and fills in their outputs. `old` is the work that this is to replace.
CUresult work_create(Work *work, const Node *node, CUgraphNodeParams *parameters, const Work *old);
CUresult work_from_operation(Work *work, const Node *node, const Stream *stream,
                             const Operation *operation);
static inline bool work_has_operation(const Work *work) {
    return work->type != CU_GRAPH_NODE_TYPE_EMPTY && !work->memory && !work->child_count;
}
CUresult work_keep_operation(Work *work, const Operation *operation);
CUresult work_copy(Work *copy, const Work *work);
void work_free(Work *work);
void condition_release(Condition *condition);
// As the node's own Get call gives them. Pointers stay good until the work changes.
CUresult work_parameters(Work *work, CUgraphNodeParams *parameters);

// ---- graph_kernels.c

CUresult kernel_work_create(Work *work, const CUDA_KERNEL_NODE_PARAMS_v3 *kernel, const Work *old);
CUresult kernel_work_capture(Work *work, const Stream *stream, const Launch *launch);
// NULL gives it the attributes of a new node.
CUresult kernel_work_keep_attributes(Work *work, const CUlaunchAttributeValue *attributes);
CUresult kernel_work_parameters(Work *work, CUDA_KERNEL_NODE_PARAMS_v3 *kernel);
int kernel_work_priority(const Work *work); // as it was asked for

// ---- graph_exec.c

typedef struct {
    CUgraphExec handle;
    Graph *graph;   // its own copy, whose nodes the program names by their originals
    CUgraph source; // that it was made or last updated from
    Plan *plan;     // NULL from a change until the next launch
    cuuint64_t flags;
    // A launch waits for the one before it, which `finished` follows on that stream.
    CUevent finished;
    CUcontext finished_context;
    unsigned long long last_stream;
} Exec;

CUresult exec_find(CUgraphExec handle, Exec **exec);
void exec_forget_plan(Exec *exec);

// ---- graph_memory.c

CUresult graph_memory_create(Work *work, const Node *node,
                             CUDA_MEM_ALLOC_NODE_PARAMS_v2 *parameters);
CUresult graph_memory_find(Work *work, const Node *node, CUdeviceptr address);
void graph_memory_release(GraphMemory *memory);
void graph_memory_set_live(GraphMemory *memory, bool live);

// ---- graph_objects.c

void user_object_retain(UserObject *object, unsigned count);
void user_object_release(UserObject *object, unsigned count);

// ---- graph_plan.c

// Fails with CUDA_ERROR_INVALID_VALUE if the edges make a cycle, and then gives the original of a
// node on it, if `culprit` is not NULL.
CUresult plan_create(const Graph *graph, Plan **made, CUgraphNode *culprit);
void plan_release(Plan *plan);
// May wait. With `auto_free`, allocations that an earlier launch left are freed first.
CUresult plan_launch(Plan *plan, CUstream stream, bool auto_free);
// Makes an event in a context that need not be current.
CUresult event_create_in(CUcontext context, CUevent *event);
