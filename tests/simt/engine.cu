// Runs the kernel that its argument names, and prints the status and one number.
#include <climits>
#include <cstdio>
#include <cstring>

__global__ void sum(int *out) { atomicAdd(out, threadIdx.x); }

__global__ void deadlock(int *) {
    if (threadIdx.x < 32)
        asm volatile("bar.sync 1, 64;");
    else
        asm volatile("bar.sync 2, 64;");
}

__global__ void absent_partners(int *out) {
    if (threadIdx.x % 32 < 16) atomicAdd(out, __shfl_sync(~0u, 1, 0));
    __syncthreads();
}

__device__ __noinline__ int descend(int depth) {
    __syncthreads();
    return depth ? descend(depth - 1) * descend(depth / 2) + 1 : 1;
}

__global__ void recursive_barrier(int *out) { *out = descend(*out + 3); }

// Block 0 waits for the last, which has not started.
__global__ void wait_for_later_block(volatile int *out) {
    if (blockIdx.x == gridDim.x - 1) *out = 7;
    while (*out != 7) {}
}

// The polling thread meets the others at a barrier in every round.
__global__ void poll_between_barriers(volatile int *out) {
    __shared__ int seen;
    if (blockIdx.x == gridDim.x - 1) *out = 7;
    do {
        __syncthreads();
        if (threadIdx.x == 0) seen = *out;
        __syncthreads();
    } while (seen != 7);
}

// Each lane divides by the same number, and compares with a 64-bit division.
__global__ void divide(int *wrong) {
    const int divisors[] = {1, 3, -3, 7, 49, 641, 65537, INT_MAX, INT_MIN, -1 << 16};
    for (int divisor : divisors) {
        divisor += *(volatile int *)wrong;
        for (int step = -1; step <= 1; step++) {
            int n = (unsigned)(INT_MAX / divisor) / (threadIdx.x + 1) * divisor * (threadIdx.x % 2 * 2 - 1) + step;
            long long wide = n, unsigned_wide = (unsigned)n;
            asm("" : "+l"(wide), "+l"(unsigned_wide));
            if (n / divisor != wide / divisor || (unsigned)n / divisor != unsigned_wide / (unsigned)divisor) *wrong = 1;
        }
    }
}

__device__ bool is_root_of(float x, float root) {
    double exact = 1 / sqrt((double)x);
    return isnan(x) ? isnan(root) : root == exact || fabs(root - exact) <= exact * 0x1.12p-23;
}

// The root of a distance takes a shorter way, and another if it is softened and so cannot be 0.
// They are tried on millions of values, from 0 to infinity, against the bound of 2^-22.9.
__global__ void root_of_distance(int *wrong) {
    float zero = *(volatile int *)wrong, distance = ldexpf(1 + zero, 3 * threadIdx.x - 81);
    if (threadIdx.x == 0) distance = zero / zero;
    for (unsigned step = threadIdx.x; step < 1 << 23; step += blockDim.x) {
        float scaled = distance * __uint_as_float(0x3f800000 + step);
        float softened = fmaf(scaled, scaled, 1e-30f), plain = fmaf(scaled, scaled, zero);
        if (!is_root_of(softened, rsqrtf(softened)) || !is_root_of(plain, rsqrtf(plain))) *wrong = 1;
    }
}

// Each thread checks its neighbour's indices, and the count of threads that a barrier and a vote see.
__global__ void know_own_shape(dim3 shape, int *wrong) {
    __shared__ uint3 indices[1024];
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    unsigned flat = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    indices[flat] = threadIdx;
    unsigned arrived = __syncthreads_count(1), next = (flat + 1) % threads;
    unsigned voters = __popc(__ballot_sync(__activemask(), 1));
    if (arrived != shape.x * shape.y * shape.z || voters != min(32u, threads - flat / 32 * 32) ||
        indices[next].x != next % shape.x || indices[next].y != next / shape.x % shape.y ||
        indices[next].z != next / shape.x / shape.y)
        atomicAdd(wrong, 1);
}

static void sweep_block_sizes(int *wrong) {
    for (unsigned x = 1; x <= 16; x++)
        for (dim3 shape : {dim3(x), dim3(x, 3), dim3(x, 2, 3), dim3(x + 80), dim3(1, 1, x)})
            know_own_shape<<<2, shape>>>(shape, wrong);
}

// No barrier parts each round's reading of the sums from the next round's writing.
__global__ void reuse_after_reading(int *wrong) {
    __shared__ int sums[32], total;
    for (int round = 1; round < 4 + *wrong; round++) {
        if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = total = round;
        __syncthreads();
        if (sums[threadIdx.x % 32 / 4] != round || total != round) *wrong = -1;
    }
}

#define TRY(kernel, blocks) if (!strcmp(argv[1], #kernel)) kernel<<<blocks, 64>>>(out)

int main(int, char **argv) {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    *out = 0;
    TRY(sum, 1);
    TRY(deadlock, 1);
    TRY(absent_partners, 1);
    TRY(recursive_barrier, 1);
    TRY(wait_for_later_block, 20);
    TRY(poll_between_barriers, 20);
    TRY(divide, 1);
    TRY(root_of_distance, 1);
    if (!strcmp(argv[1], "reuse_after_reading")) reuse_after_reading<<<1, 256>>>(out);
    if (!strcmp(argv[1], "sweep_block_sizes")) sweep_block_sizes(out);
    cudaError_t launch = cudaGetLastError(), status = launch ? launch : cudaDeviceSynchronize();
    printf("%s %d\n", cudaGetErrorName(status), status ? 0 : *out);
}
