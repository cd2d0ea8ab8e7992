// Races between streams, and with the host.
#include "cases.h"

__global__ void produce(int *x) { x[threadIdx.x] = threadIdx.x; }
__global__ void consume(const int *x, int *out) { out[threadIdx.x] = x[threadIdx.x] + 1; }

CASE(default_stream_orders_blocking_streams) {
    Buffer<> x(32), out(32);
    Stream a, b;
    produce<<<1, 32, 0, a>>>(x);
    consume<<<1, 32>>>(x, out);
    produce<<<1, 32, 0, b>>>(x);
}

CASE(order_passes_through_a_third_stream) {
    Buffer<> x(32), out(32);
    Stream a, b, c;
    cudaEvent_t event;
    cudaEventCreate(&event);
    produce<<<1, 32, 0, a>>>(x);
    cudaEventRecord(event, a);
    cudaStreamWaitEvent(b, event);
    cudaEventRecord(event, b);
    cudaStreamWaitEvent(c, event);
    consume<<<1, 32, 0, c>>>(x, out);
}

CASE(host_polls_a_stream_until_it_is_done) {
    Buffer<> x(32), out(32);
    Stream a, b;
    produce<<<1, 32, 0, a>>>(x);
    while (cudaStreamQuery(a) == cudaErrorNotReady) {}
    consume<<<1, 32, 0, b>>>(x, out);
}

CASE(streams_work_on_halves_of_pinned_memory) {
    int *host;
    cudaMallocHost(&host, 256);
    Buffer<> x(64);
    Stream streams[2];
    for (int i = 0; i < 2; i++) {
        host[32 * i] = i;
        cudaMemcpyAsync(x + 32 * i, host + 32 * i, 128, cudaMemcpyHostToDevice, streams[i]);
        produce<<<1, 32, 0, streams[i]>>>(x + 32 * i);
        cudaMemcpyAsync(host + 32 * i, x + 32 * i, 128, cudaMemcpyDeviceToHost, streams[i]);
    }
    for (int i = 0; i < 2; i++) {
        cudaStreamSynchronize(streams[i]);
        if (host[32 * i + 5] != 5) abort();
    }
    cudaFreeHost(host);
}

__global__ void tally(int *total) { atomicAdd(total, 1); }
CASE(streams_share_an_atomic_total) {
    Buffer<> total(1);
    Stream a, b;
    tally<<<2, 32, 0, a>>>(total);
    tally<<<2, 32, 0, b>>>(total);
}

CASE(blocking_copies_need_no_wait) {
    Buffer<> x(32), out(32);
    int *pinned, *managed;
    cudaMallocHost(&pinned, 128);
    cudaMallocManaged(&managed, 128);
    cudaMemcpy(x, pinned, 128, cudaMemcpyHostToDevice);
    pinned[0] = 1;
    produce<<<1, 32>>>(managed);
    cudaMemcpy(pinned, x, 128, cudaMemcpyDeviceToHost);
    managed[0] += pinned[0];
    cudaMemcpy(x, managed, 128, cudaMemcpyDefault);
    managed[0] = 2;
    cudaFreeHost(pinned);
    cudaFree(managed);
}

CASE(graph_joins_its_branches) {
    Buffer<> x(64), out(64);
    Stream a, b;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaEventCreate(&event);
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, a);
    cudaStreamWaitEvent(b, event);
    produce<<<1, 32, 0, a>>>(x);
    produce<<<1, 32, 0, b>>>(x + 32);
    cudaEventRecord(event, b);
    cudaStreamWaitEvent(a, event);
    consume<<<1, 64, 0, a>>>(x, out);
    cudaStreamEndCapture(a, &graph);
    cudaGraphInstantiate(&exec, graph);
    for (int i = 0; i < 3; i++) cudaGraphLaunch(exec, a);
}

CASE(graph_lacks_an_edge) {
    Buffer<> x(32), out(32);
    Stream a, b;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaEventCreate(&event);
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, a);
    cudaStreamWaitEvent(b, event);
    produce<<<1, 32, 0, a>>>(x);
    consume<<<1, 32, 0, b>>>(x, out);
    cudaEventRecord(event, b);
    cudaStreamWaitEvent(a, event);
    cudaStreamEndCapture(a, &graph);
    cudaGraphInstantiate(&exec, graph);
    cudaGraphLaunch(exec, a); // BUG: stream-race
}

CASE(event_is_recorded_before_the_work) {
    Buffer<> x(32), out(32);
    Stream a, b;
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, a);
    produce<<<1, 32, 0, a>>>(x); // BUG: stream-race
    cudaStreamWaitEvent(b, event);
    consume<<<1, 32, 0, b>>>(x, out); // BUG: stream-race
}

CASE(non_blocking_stream_ignores_the_default_one) {
    Buffer<> x(32), out(32);
    Stream a(cudaStreamNonBlocking);
    cudaDeviceSynchronize();
    produce<<<1, 32, 0, a>>>(x); // BUG: stream-race
    consume<<<1, 32>>>(x, out);  // BUG: stream-race
}

CASE(host_waits_for_the_wrong_stream) {
    Buffer<> x(32);
    Stream a, b;
    int host[32];
    produce<<<1, 32, 0, a>>>(x); // BUG: stream-race
    cudaStreamSynchronize(b);
    cudaMemcpyAsync(host, x, sizeof host, cudaMemcpyDeviceToHost, b); // BUG: stream-race
    cudaDeviceSynchronize();
}

CASE(next_upload_overwrites_what_a_kernel_reads) {
    Buffer<> x(32), out(32);
    Stream a, b;
    int host[32] = {};
    consume<<<1, 32, 0, a>>>(x, out);                                 // BUG: stream-race
    cudaMemcpyAsync(x, host, sizeof host, cudaMemcpyHostToDevice, b); // BUG: stream-race
}

CASE(host_reads_managed_memory_without_waiting) {
    int *x;
    cudaMallocManaged(&x, 128);
    produce<<<1, 32>>>(x);
    printf("%d\n", x[3]); // BUG: stream-race
    cudaFree(x);
}

CASE(host_reads_a_download_without_waiting) {
    Buffer<> x(32);
    int *host;
    cudaMallocHost(&host, 128);
    cudaMemcpyAsync(host, x, 128, cudaMemcpyDeviceToHost);
    printf("%d\n", host[3]); // BUG: stream-race
    cudaFreeHost(host);
}

CASE(host_refills_a_buffer_that_is_being_uploaded) {
    Buffer<> x(32);
    int *host;
    cudaMallocHost(&host, 128);
    cudaMemcpyAsync(x, host, 128, cudaMemcpyHostToDevice);
    host[3] = 1; // BUG: stream-race
    cudaFreeHost(host);
}

__constant__ int factors[2];
__global__ void scale(int *x, int slot) { x[threadIdx.x] *= factors[slot] + factors[0]; }
static void replace_factor(int slot, cudaStream_t stream) {
    static const int three = 3;
    cudaMemcpyToSymbolAsync(factors, &three, sizeof three, slot * sizeof three, cudaMemcpyDefault, stream);
}
CASE(streams_use_their_own_constants) {
    Buffer<> x(32);
    Stream a, b;
    scale<<<1, 32, 0, a>>>(x, 0);
    replace_factor(1, b);
}

CASE(constant_is_replaced_under_a_kernel) {
    Buffer<> x(32);
    Stream a, b;
    scale<<<1, 32, 0, a>>>(x, 1); // BUG: stream-race
    replace_factor(0, b);
}
