// Running a graph. A plan lists its work in one order that keeps the edges, and a launch submits
// that list to the stream: each kernel already has every core, so branches gain nothing by running
// side by side. A plan never changes, so a launch in flight is safe from updates to its graph.
#include "driver/graph.h"

#include "base/bits.h"
#include "base/settings.h"

typedef struct {
    CUgraphNodeType type;
    CUcontext context;
    Operation operation;
    GraphMemory *memory;
    Condition *condition;
    CUgraphConditionalNodeType condition_type;
    ARRAY(Plan *) bodies;
} Step;

// The steps of one node. `heddle check` finds a missing edge only if branches have streams of their
// own, so it alone has these.
typedef struct {
    size_t node, end;     // the node's index; the step after its last
    size_t branch;        // 0 for the launch's stream
    ARRAY(size_t) before; // indices of nodes
} NodeSteps;

struct Plan {
    unsigned references;
    ARRAY(Step) steps;
    ARRAY(NodeSteps) nodes;
    size_t branches;
    ARRAY(UserObject *) objects;
    bool has_conditions, has_memory;
    CUgraphNode on_cycle; // the original of a node, where planning fails for a cycle
};

void plan_release(Plan *plan) {
    if (--plan->references) return;
    ARRAY_EACH (step, plan->steps) {
        operation_free_clone(&step->operation);
        if (step->memory) graph_memory_release(step->memory);
        if (step->condition) condition_release(step->condition);
        ARRAY_EACH (body, step->bodies) plan_release(*body);
        free(step->bodies.items);
    }
    ARRAY_EACH (object, plan->objects) user_object_release(*object, 1);
    ARRAY_EACH (node, plan->nodes) free(node->before.items);
    free(plan->nodes.items);
    free(plan->steps.items);
    free(plan->objects.items);
    free(plan);
}

// ---- Planning.

static CUresult add_graph(Plan *plan, const Graph *graph, bool with_branches);

static CUresult add_node(Plan *plan, const Node *node) {
    const Work *work = &node->work;
    if (node->disabled || work->type == CU_GRAPH_NODE_TYPE_EMPTY) return CUDA_SUCCESS;
    if (work->type == CU_GRAPH_NODE_TYPE_GRAPH) return add_graph(plan, graph_child(work, 0), false);
    REQUIRE_MEMORY(HEAP_PUSH(plan->steps, (Step){work->type, work->context, .memory = work->memory,
                                                 .condition = work->condition,
                                                 .condition_type = work->condition_type}));
    Step *step = &plan->steps.items[plan->steps.count - 1];
    if (step->memory) {
        step->memory->references++;
        plan->has_memory = true;
    } else if (step->condition) {
        step->condition->references++;
        plan->has_conditions = true;
        REQUIRE_MEMORY(HEAP_RESERVE(step->bodies, work->child_count));
        for (; step->bodies.count < work->child_count; step->bodies.count++)
            TRY(plan_create(graph_child(work, step->bodies.count),
                            &step->bodies.items[step->bodies.count], &plan->on_cycle));
    } else {
        Operation clone;
        TRY(operation_clone(&work->operation, &clone));
        step->operation = clone;
    }
    return CUDA_SUCCESS;
}

// A node continues a branch whose last node it follows, if there is one.
static CUresult add_to_branch(Plan *plan, const Node *node) {
    REQUIRE_MEMORY(
        HEAP_PUSH(plan->nodes, (NodeSteps){node->index, plan->steps.count, plan->branches}));
    NodeSteps *added = &plan->nodes.items[plan->nodes.count - 1];
    ARRAY_EACH (edge, node->before) {
        REQUIRE_MEMORY(HEAP_PUSH(added->before, edge->node->index));
        const NodeSteps *earlier = added - 1;
        while (earlier->node != edge->node->index) earlier--;
        const NodeSteps *next = earlier + 1;
        while (next < added && next->branch != earlier->branch) next++;
        if (next == added) added->branch = MIN(added->branch, earlier->branch);
    }
    plan->branches += added->branch == plan->branches;
    return CUDA_SUCCESS;
}

// A node that was never reached follows another such, so going back long enough ends on a cycle.
static const Node *find_cycle(const Graph *graph, const size_t *edges_met) {
    const Node *node = graph->nodes.items[0];
    while (edges_met[node->index] == node->before.count) node = graph->nodes.items[node->index + 1];
    for (size_t steps = 0; steps < graph->nodes.count; steps++) {
        const Edge *edge = node->before.items;
        while (edges_met[edge->node->index] == edge->node->before.count) edge++;
        node = edge->node;
    }
    return node;
}

// Takes nodes in the order that they were made, except where one must wait for a later one.
static CUresult add_nodes(Plan *plan, const Graph *graph, bool with_branches, size_t *edges_met,
                          const Node **ready) {
    size_t added = 0;
    ARRAY_EACH (next, graph->nodes) {
        size_t count = 0;
        if (edges_met[(*next)->index] == (*next)->before.count) ready[count++] = *next;
        while (count) {
            const Node *node = ready[--count];
            TRY(add_node(plan, node));
            if (with_branches) TRY(add_to_branch(plan, node));
            added++;
            ARRAY_EACH (edge, node->after) {
                const Node *later = edge->node;
                if (++edges_met[later->index] == later->before.count &&
                    later->index < (*next)->index)
                    ready[count++] = later;
            }
        }
    }
    if (added == graph->nodes.count) return CUDA_SUCCESS;
    plan->on_cycle = find_cycle(graph, edges_met)->original;
    return CUDA_ERROR_INVALID_VALUE;
}

static CUresult add_graph(Plan *plan, const Graph *graph, bool with_branches) {
    ARRAY_EACH (holding, graph->holdings) {
        REQUIRE_MEMORY(HEAP_PUSH(plan->objects, holding->object));
        user_object_retain(holding->object, 1);
    }
    size_t *edges_met = calloc(graph->nodes.count + 1, sizeof *edges_met);
    const Node **ready = calloc(graph->nodes.count + 1, sizeof *ready);
    CUresult result = edges_met && ready ? add_nodes(plan, graph, with_branches, edges_met, ready)
                                         : CUDA_ERROR_OUT_OF_MEMORY;
    free(edges_met);
    free(ready);
    return result;
}

CUresult plan_create(const Graph *graph, Plan **made, CUgraphNode *culprit) {
    Plan *plan = calloc(1, sizeof *plan);
    REQUIRE_MEMORY(plan);
    plan->references = 1;
    CUresult result = add_graph(plan, graph, settings()->tool == TOOL_CHECK);
    if (culprit) *culprit = plan->on_cycle;
    if (result)
        plan_release(plan);
    else
        *made = plan;
    return result;
}

// ---- Running. Streams go by their handles, since any submission may wait.

static CUresult run_operation(CUstream handle, const Operation *operation) {
    Stream *stream;
    TRY(stream_find(handle, &stream));
    return operation_run(stream, operation);
}

static CUresult run_later(CUstream stream, void (*function)(void *, CUresult), void *data,
                          HostCallKind kind) {
    return run_operation(stream,
                         &(Operation){OPERATION_HOST_FUNCTION,
                                      .host = {.internal = function, .data = data, .kind = kind}});
}

CUresult event_create_in(CUcontext context, CUevent *event) {
    TRY(cuCtxPushCurrent(context));
    CUresult result = cuEventCreate(event, CU_EVENT_DISABLE_TIMING);
    cuCtxPopCurrent(&context);
    return result;
}

static CUresult order_streams(CUstream earlier, CUstream later) {
    Stream *stream;
    CUevent event;
    TRY(stream_find(earlier, &stream));
    TRY(event_create_in(stream->context->handle, &event));
    CUresult result = run_operation(earlier, &(Operation){OPERATION_RECORD, .event = {event}})
                          ?: run_operation(later, &(Operation){OPERATION_WAIT, .event = {event}});
    cuEventDestroy(event);
    return result;
}

static CUresult open_side_stream(CUcontext handle, CUstream *side) {
    Context *context;
    return context_find(handle, &context) ?: stream_open_side(context, side);
}

// A node of another context runs on a stream of that context, in its turn.
static CUresult run_elsewhere(CUstream stream, const Step *step) {
    CUstream side;
    TRY(open_side_stream(step->context, &side));
    CUresult result = order_streams(stream, side) ?: run_operation(side, &step->operation);
    return stream_close_side(side, result ?: order_streams(side, stream));
}

static CUresult run_step(CUstream handle, const Step *step) {
    Stream *stream;
    TRY(stream_find(handle, &stream));
    if (step->memory) {
        graph_memory_set_live(step->memory, step->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC);
        return CUDA_SUCCESS;
    }
    if (step->context && step->context != stream->context->handle)
        return run_elsewhere(handle, step);
    return operation_run(stream, &step->operation);
}

// Waits for the work before each look at the condition.
static CUresult run_conditional(CUstream side, const Step *step) {
    do {
        TRY(stream_finish(side));
        unsigned body = step->condition_type == CU_GRAPH_COND_TYPE_SWITCH ? step->condition->value
                                                                          : !step->condition->value;
        if (body >= step->bodies.count) break;
        ARRAY_EACH (inner, step->bodies.items[body]->steps)
            TRY(inner->condition ? run_conditional(side, inner) : run_step(side, inner));
    } while (step->condition_type == CU_GRAPH_COND_TYPE_WHILE);
    return CUDA_SUCCESS;
}

// The launch's stream is held in this host function while the bodies run on another.
static void decide(void *data, CUresult fault) {
    const Step *step = data;
    CUstream side;
    Context *context;
    api_lock();
    if (!fault && !open_side_stream(step->context, &side)) {
        CUresult result =
            stream_close_side(side, run_conditional(side, step) ?: stream_finish(side));
        // No caller is left to take an error, so the context does.
        if (result && !context_find(step->context, &context)) context->error = result;
    }
    api_unlock();
}

static void assign_defaults(void *data, CUresult fault) {
    const Plan *plan = data;
    ARRAY_EACH (step, plan->steps) {
        if (!step->condition) continue;
        if (step->condition->flags & CU_GRAPH_COND_ASSIGN_DEFAULT)
            step->condition->value = step->condition->initial;
        ARRAY_EACH (body, step->bodies) assign_defaults(*body, fault);
    }
}

static void finish_launch(void *plan, CUresult fault) {
    (void)fault;
    api_lock();
    plan_release(plan);
    api_unlock();
}

// Nothing may be allocated twice over, nor freed before it is allocated.
static CUresult check_memory(const Plan *plan, bool auto_free) {
    ARRAY_EACH (step, plan->steps) {
        if (step->memory) step->memory->expected = step->memory->live;
    }
    ARRAY_EACH (step, plan->steps) {
        if (!step->memory) continue;
        bool allocates = step->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
        REQUIRE_VALUE(step->memory->expected != allocates || (allocates && auto_free));
        step->memory->expected = allocates;
    }
    return CUDA_SUCCESS;
}

static CUresult submit_step(CUstream stream, Step *step) {
    return step->condition ? run_later(stream, decide, step, HOST_CALL_ANYTHING)
                           : run_step(stream, step);
}

// `ends` gets an event for each node.
static CUresult submit_branches(Plan *plan, CUcontext context, CUstream *streams, CUevent *ends) {
    for (size_t i = 1; i < plan->branches; i++) {
        TRY(open_side_stream(context, &streams[i]));
        TRY(order_streams(streams[0], streams[i]));
    }
    size_t next = 0;
    ARRAY_EACH (node, plan->nodes) {
        CUstream stream = streams[node->branch];
        ARRAY_EACH (before, node->before)
            TRY(run_operation(stream, &(Operation){OPERATION_WAIT, .event = {ends[*before]}}));
        while (next < node->end) TRY(submit_step(stream, &plan->steps.items[next++]));
        TRY(event_create_in(context, &ends[node->node]));
        TRY(run_operation(stream, &(Operation){OPERATION_RECORD, .event = {ends[node->node]}}));
    }
    return CUDA_SUCCESS;
}

static CUresult submit_side_by_side(Plan *plan, CUstream handle) {
    Stream *stream;
    TRY(stream_find(handle, &stream));
    CUstream *streams = calloc(plan->branches, sizeof(CUstream));
    CUevent *ends = calloc(plan->nodes.count, sizeof(CUevent));
    if (streams) streams[0] = handle;
    CUresult result = streams && ends
                          ? submit_branches(plan, stream->context->handle, streams, ends)
                          : CUDA_ERROR_OUT_OF_MEMORY;
    for (size_t i = 1; streams && i < plan->branches && streams[i]; i++) {
        result = stream_close_side(streams[i], order_streams(streams[i], handle) ?: result);
    }
    for (size_t i = 0; ends && i < plan->nodes.count; i++)
        if (ends[i]) cuEventDestroy(ends[i]);
    free(streams);
    free(ends);
    return result;
}

static CUresult submit_steps(Plan *plan, CUstream stream) {
    if (plan->has_conditions) TRY(run_later(stream, assign_defaults, plan, HOST_CALL_PLAIN));
    if (plan->branches > 1) return submit_side_by_side(plan, stream);
    ARRAY_EACH (step, plan->steps) TRY(submit_step(stream, step));
    return CUDA_SUCCESS;
}

CUresult plan_launch(Plan *plan, CUstream stream, bool auto_free) {
    if (plan->has_memory) TRY(check_memory(plan, auto_free));
    plan->references++;
    CUresult result = submit_steps(plan, stream);
    // If the stream will not take the release, the plan is kept: queued work may still need it.
    if (plan->has_conditions || plan->has_memory || plan->objects.count)
        return run_later(stream, finish_launch, plan, HOST_CALL_CLEANUP) ?: result;
    plan_release(plan);
    return result;
}
