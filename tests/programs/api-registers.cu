// flags: -arch=sm_90
// A kernel's registers limit its block size and its occupancy.
#include "common.h"

// Keeps N values alive at once.
template <int N> __device__ void churn(volatile float *data) {
    float held[N];
#pragma unroll
    for (int i = 0; i < N; i++) held[i] = data[i];
#pragma unroll
    for (int i = 0; i < N; i++) data[N + i] = held[N - 1 - i];
}

template <int R> __global__ void __maxnreg__(R) limited(float *data) { churn<R>(data); }
__global__ void __launch_bounds__(128) bounded(float *data) { churn<100>(data); }

void ask(const char *name, void (*kernel)(float *), float *data, bool exact = true) {
    cudaFuncAttributes attributes;
    int blocks, grid, block;
    CHECK(cudaFuncGetAttributes(&attributes, kernel));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 128, 0));
    CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel));
    int most = attributes.maxThreadsPerBlock;
    if (exact) printf("%s: %d registers, %d blocks of 128, best %d\n", name, attributes.numRegs, blocks, block);
    for (int threads : {most, most + 1, 1024, 1025}) {
        kernel<<<1, threads>>>(data);
        printf("%s, %d threads", name, threads), show("", cudaGetLastError());
    }
}

int main() {
    float *data = zeros<float>(1024);
    ask("40", limited<40>, data);
    ask("72", limited<72>, data);
    ask("100", limited<100>, data);
    ask("bounded", bounded, data, false);
    show("synchronise", cudaDeviceSynchronize());
}
