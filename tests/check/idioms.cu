// The same kinds of bug, as they look in code with templates, functors, views and groups.
#include "cases.h"
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <vector>
namespace cg = cooperative_groups;

template <class T> struct View {
    T *cells;
    int rows, columns;
    __device__ T &operator()(int row, int column) const { return cells[row * columns + column]; }
};
template <class Body> __global__ void each_cell(int rows, int columns, Body body) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * columns; i += gridDim.x * blockDim.x)
        body(i / columns, i % columns);
}

struct SwappedAxes {
    View<float> in, out;
    __device__ void operator()(int r, int c) const {
        out.cells[c * out.columns + r] = in(r, c); // BUG: out-of-bounds
    }
};
CASE(transposed_view_keeps_the_old_width) {
    Buffer<float> a(6 * 10), b(6 * 10);
    each_cell<<<2, 32>>>(6, 10, SwappedAxes{{a, 6, 10}, {b, 6, 10}});
}

__global__ void follow_edges(const int *starts, const int *targets, const float *ranks, float *out) {
    float sum = 0;
    for (int e = starts[threadIdx.x]; e < starts[threadIdx.x + 1]; e++)
        sum += __ldg(ranks + targets[e]); // BUG: out-of-bounds
    out[threadIdx.x] = sum;
}
CASE(graph_numbers_its_nodes_from_one) {
    std::vector<int> starts{0, 1, 2, 3, 4}, targets{2, 3, 4, 1};
    Buffer<> s(5), t(4);
    cudaMemcpy(s, starts.data(), 20, cudaMemcpyDefault);
    cudaMemcpy(t, targets.data(), 16, cudaMemcpyDefault);
    follow_edges<<<1, 4>>>(s, t, Buffer<float>(4), Buffer<float>(4));
}

__global__ void letters(const char *text, int *out) {
    __shared__ int seen[128];
    seen[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&seen[(signed char)text[threadIdx.x]], 1); // BUG: out-of-bounds
    __syncthreads();
    out[threadIdx.x] = seen[threadIdx.x];
}
CASE(signed_byte_indexes_a_table) {
    Buffer<char> text(128);
    cudaMemset(text, 0xFE, 1);
    letters<<<1, 128>>>(text, Buffer<>(128));
}

__global__ void stage(const int4 *in, int *out) {
    __shared__ int4 tile[32];
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 16); // BUG: out-of-bounds
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[threadIdx.x] = tile[threadIdx.x].y;
}
CASE(asynchronous_copy_of_a_short_array) {
    stage<<<1, 32>>>(Buffer<int4>(30), Buffer<>(32));
}

__global__ void pairs_of_halves(const __half *rows, int width, float *out) {
    __half2 two = ((const __half2 *)(rows + blockIdx.x * width))[threadIdx.x]; // BUG: misaligned
    out[blockIdx.x * 2 + threadIdx.x] = __low2float(two) + __high2float(two);
}
CASE(half2_in_rows_of_odd_width) { pairs_of_halves<<<2, 2>>>(Buffer<__half>(10), 5, Buffer<float>(4)); }

__global__ void stamp(unsigned long long *clock) {
    atomicMax(clock, 5ull); // BUG: misaligned
}
CASE(arena_hands_out_an_unaligned_counter) {
    Buffer<char> arena(64);
    stamp<<<1, 1>>>((unsigned long long *)(arena + 12));
}

struct Owner {
    int *data;
    Owner() { cudaMalloc(&data, 128); cudaMemset(data, 0, 128); }
    ~Owner() { cudaFree(data); }
};
__global__ void bump(int *data) {
    data[threadIdx.x]++; // BUG: use-after-free
}
static void by_value(Owner) {}
CASE(copy_of_an_owner_frees_its_memory) {
    Owner owner;
    by_value(owner);
    bump<<<1, 32>>>(owner.data);
}

__global__ void replayed(int *data) {
    data[threadIdx.x] = 2; // BUG: use-after-free
}
CASE(graph_outlives_its_buffer) {
    Stream s;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    {
        Buffer<> data(32);
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        replayed<<<1, 32, 0, s>>>(data);
        cudaStreamEndCapture(s, &graph);
        cudaGraphInstantiate(&exec, graph, 0);
    }
    cudaGraphLaunch(exec, s);
}

__global__ void smallest(const float *x, int *best) {
    atomicMin(best, (int)x[threadIdx.x]); // BUG: uninitialized
}
CASE(minimum_has_no_first_value) { smallest<<<1, 32>>>(Buffer<float>(32), Buffer<>(1, UNSET)); }

__global__ void diffuse(const float *old, float *next, int n) {
    int i = threadIdx.x;
    if (i > 0 && i < n - 1) next[i] = (old[i - 1] + old[i + 1]) / 2; // BUG: uninitialized
}
CASE(second_buffer_lacks_its_border) {
    Buffer<float> a(32), b(32, UNSET);
    diffuse<<<1, 32>>>(a, b, 32);
    diffuse<<<1, 32>>>(b, a, 32);
}

struct Ray { float origin[3], length; };
__global__ void aim(Ray *r) { for (float &x : r[threadIdx.x].origin) x = 1; }
__global__ void reach(const Ray *r, int *hits) {
    Ray ray = r[threadIdx.x]; // BUG: uninitialized
    hits[threadIdx.x] = ray.length > ray.origin[0];
}
CASE(one_field_is_never_set) {
    Buffer<Ray> rays(32, UNSET);
    aim<<<1, 32>>>(rays);
    reach<<<1, 32>>>(rays, Buffer<>(32));
}

__global__ void beta_zero(const float *a, float *c, float beta) {
    c[threadIdx.x] = a[threadIdx.x] + beta * c[threadIdx.x]; // BUG: uninitialized
}
CASE(zero_times_an_unset_value) { beta_zero<<<1, 32>>>(Buffer<float>(32), Buffer<float>(32, UNSET), 0); }

__device__ __noinline__ int block_total(int value) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0; // BUG: shared-race
    __syncthreads();
    atomicAdd(&total, value);
    __syncthreads();
    return total; // BUG: shared-race
}
__global__ void two_totals(int *x) { x[threadIdx.x] = block_total(1) * block_total(x[threadIdx.x] + 1); }
CASE(helper_is_called_twice_with_no_barrier_between) { two_totals<<<1, 64>>>(Buffer<>(64)); }

__global__ void tile_for_block(int *x) {
    __shared__ int s[32];
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    s[threadIdx.x] = x[threadIdx.x]; // BUG: shared-race
    tile.sync();
    x[threadIdx.x] = s[(threadIdx.x + 1) % 32]; // BUG: shared-race
}
CASE(tile_waits_but_reads_its_neighbour) { tile_for_block<<<1, 32>>>(Buffer<>(32)); }

__global__ void until_still(int *x) {
    __shared__ bool changed;
    do {
        changed = false; // BUG: shared-race
        __syncthreads();
        if (x[threadIdx.x] < 2) x[threadIdx.x]++, changed = true;
        __syncthreads();
    } while (changed); // BUG: shared-race
}
CASE(flag_is_cleared_while_others_test_it) { until_still<<<1, 64>>>(Buffer<>(64)); }

__global__ void mark(unsigned *bits) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bits[i / 32] |= 1u << i % 32; // BUG: global-race
}
CASE(bit_set_without_atomics) { mark<<<2, 32>>>(Buffer<unsigned>(2)); }

__device__ float best_score;
__global__ void keep_best(const float *x) {
    float mine = x[0] + blockIdx.x + 1;
    if (mine > best_score) best_score = mine; // BUG: global-race
}
CASE(test_then_set_of_a_variable) { keep_best<<<8, 1>>>(Buffer<float>(1)); }

__global__ void forgets_an_axis(float *out) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.y; // BUG: global-race
}
CASE(index_leaves_out_a_dimension_of_the_grid) { forgets_an_axis<<<dim3(2, 2), 32>>>(Buffer<float>(128)); }

__constant__ float factor;
__global__ void scale(float *x) { x[threadIdx.x] *= factor; }
CASE(constant_is_replaced_while_another_stream_reads_it) {
    Buffer<float> x(64);
    Stream streams[2];
    static float factors[2] = {2, 3};
    for (int i = 0; i < 2; i++) {
        cudaMemcpyToSymbolAsync(factor, &factors[i], 4, 0, cudaMemcpyHostToDevice, streams[i]); // BUG: stream-race
        scale<<<1, 32, 0, streams[i]>>>(x + 32 * i);
    }
}

__global__ void accumulate(int *x) { x[threadIdx.x] += 1; }
CASE(fill_is_in_another_stream) {
    Buffer<> x(32, UNSET);
    Stream work(cudaStreamNonBlocking);
    cudaMemset(x, 0, 128); // BUG: stream-race
    accumulate<<<1, 32, 0, work>>>(x);
}

__managed__ int progress;
__global__ void advance() { progress = 1; }
CASE(host_reads_a_managed_variable_at_once) {
    advance<<<1, 1>>>();
    printf("%d\n", progress); // BUG: stream-race
}

__device__ void settle(const cg::thread_block &block) {
    block.sync(); // BUG: barrier
}
__global__ void search(int *x) {
    for (int round = 0; round < 4; round++) {
        if (x[threadIdx.x] == 0 && threadIdx.x % 5 == round) continue;
        settle(cg::this_thread_block());
        x[threadIdx.x + 64] = round;
    }
}
CASE(continue_jumps_over_a_groups_wait) { search<<<1, 64>>>(Buffer<>(128)); }

__global__ void votes(int *x, int n) {
    for (int i = threadIdx.x; i < n; i += 32) {
        unsigned set = __ballot_sync(0xffffffff, x[i]); // BUG: barrier
        if (threadIdx.x == 0) x[n + i / 32] = set;
    }
    x[64 + threadIdx.x] = 1;
}
CASE(ballot_in_a_ragged_loop) { votes<<<1, 32>>>(Buffer<>(96), 40); }

CASE(growing_vector_drops_its_old_storage) {
    int *data = nullptr;
    for (size_t n = 16; n < 200; n *= 2) cudaMalloc(&data, n); // BUG: leak
    cudaFree(data);
}

CASE(pooled_memory_is_never_returned) {
    void *scratch;
    cudaMallocAsync(&scratch, 64, 0); // BUG: leak
}

__global__ void jagged(float **rows) {
    rows[threadIdx.x][0] = 1; // BUG: host-pointer
}
CASE(table_of_device_pointers_stays_on_the_host) {
    Buffer<float> a(4), b(4);
    std::vector<float *> rows{a, b};
    jagged<<<1, 2>>>(rows.data());
    cudaDeviceSynchronize();
}

__device__ int table[8];
__global__ void first_of(const int *from, int *out) {
    *out = *from; // BUG: host-pointer
}
CASE(host_passes_its_own_name_for_a_device_array) { first_of<<<1, 1>>>(table, Buffer<>(1)); }

CASE(grid_rounds_down_to_nothing) {
    int n = 20;
    accumulate<<<n / 32, 32>>>(Buffer<>(n)); // BUG: api-error
}

CASE(time_is_asked_of_an_event_never_recorded) {
    cudaEvent_t start, stop;
    float ms;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    cudaEventElapsedTime(&ms, start, stop); // BUG: api-error
}

CASE(symbol_is_named_by_a_string) {
    float one = 1;
    cudaMemcpyToSymbol("factor", &one, sizeof one); // BUG: api-error
}
