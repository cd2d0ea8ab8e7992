// Does what its argument names, for the tests of the command's options and reports.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/resource.h>

__global__ void increment(int *counter) {
    *counter += blockIdx.x + 1;
}
__global__ void fill(int *data, int start) { data[start + threadIdx.x] = 1; }
__global__ void overwrite(int *last) { *last = blockIdx.x; }
__global__ void add_integers(int *total) { atomicAdd(total, threadIdx.x); }
__global__ void add_floats(float *total) { atomicAdd(total, 1.0f / (1 + threadIdx.x + 77 * blockIdx.x)); }
__global__ void arrive(int *queue) {
    if (threadIdx.x % 32 == 0) queue[1 + atomicAdd(queue, 1)] = 4 * blockIdx.x + threadIdx.x / 32;
}

// Leaves the process 300 MB more, which holds the array but not its shadow.
static void use_large_array() {
    size_t pages;
    int *large, last = 0;
    if (fscanf(fopen("/proc/self/statm", "r"), "%zu", &pages) != 1) abort();
    rlimit limit = {pages * 4096 + (300 << 20), RLIM_INFINITY};
    if (setrlimit(RLIMIT_AS, &limit) || cudaMalloc(&large, 100 << 20)) abort();
    fill<<<1, 32>>>(large, 0);
    cudaMemcpy(&last, large + 31, sizeof last, cudaMemcpyDeviceToHost);
    printf("%d\n", last);
}

int main(int, char **argv) {
    auto is = [&](const char *task) { return !strcmp(argv[1], task); };
    int *data, queue[33];
    cudaMalloc(&data, 4096);
    cudaMemset(data, 0, 4096);
    if (is("race") || is("crash")) increment<<<2, 1>>>(data);
    for (int i = 0; i < 3 && is("overrun"); i++) fill<<<1, 32>>>(data, 1000);
    if (is("equal") || is("large")) fill<<<2, 32>>>(data, 0);
    if (is("overwrite")) overwrite<<<16, 1>>>(data);
    if (is("sums")) add_integers<<<16, 64>>>(data + 1);
    if (is("sums")) add_floats<<<16, 64>>>((float *)data);
    if (is("arrivals")) arrive<<<8, 128>>>(data);
    cudaMemcpy(queue, data, sizeof queue, cudaMemcpyDeviceToHost);
    for (int i = 1; i < 33 && is("arrivals"); i++) printf("%d\n", queue[i]);
    if (is("large")) use_large_array();
    if (is("crash")) abort();
    if (!is("status")) return 0;
    cudaFree(data);
    puts("done");
    return 7;
}
