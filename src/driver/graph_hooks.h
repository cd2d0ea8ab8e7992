// What the rest of the driver asks of graphs and stream capture. All run under the API lock.
#pragma once
#include "driver/memory.h"
#include "driver/operation.h"

// Lets a kernel start before the one that it follows has ended.
#define PROGRAMMATIC_EDGE                                                                          \
    ((CUgraphEdgeData){.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,                        \
                       .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC})

// Sees every operation first. True if it is not to run: a capture took it, or it breaks one.
bool capture_divert(Stream *stream, const Operation *operation, CUresult *result);

// Before the host waits for or queries one of these, or uses a stream in a way that no graph can
// hold. Each fails if that breaks a capture.
CUresult capture_check_stream(Stream *stream);
CUresult capture_check_event(Event *event);
CUresult capture_check_context(Context *context);
// Before a call such as cuMemAlloc, which the capture modes may forbid.
CUresult capture_check_unsafe_call(void);

// Before work that no graph can hold, and that does not make the host wait.
CUresult capture_check_submission(Stream *stream);
// Before the questions that a card will not answer about a stream that is being captured.
CUresult capture_check_query(Stream *stream);
// A launch that is refused spoils its stream's capture.
void capture_spoil(Stream *stream);

// Before each is destroyed.
void capture_forget_stream(Stream *stream);
void capture_forget_event(Event *event);

// The program frees an ALLOCATION_GRAPH outside any graph.
CUresult graph_memory_free(Allocation *allocation);
// The same, in a stream's order.
CUresult graph_memory_free_in(Stream *stream, Allocation *allocation);
