// Filling, allocating and moving memory in a stream's order.
#include "runtime/runtime.h"
#include <cuda_runtime_api.h>

cudaError_t cudaMemset(void *target, int value, size_t size) {
    return IN_CONTEXT(size ? cuMemsetD8(address_of(target), value, size) : 0);
}
cudaError_t cudaMemsetAsync(void *target, int value, size_t size, cudaStream_t stream) {
    return IN_CONTEXT(size ? cuMemsetD8Async(address_of(target), value, size, stream) : 0);
}

// `stream` is NULL for the blocking form.
static Status fill_rectangle(CUdeviceptr target, size_t pitch, int value, size_t width,
                             size_t height, const cudaStream_t *stream) {
    if (!width || !height) return cudaSuccess;
    return stream ? cuMemsetD2D8Async(target, pitch, value, width, height, *stream)
                  : cuMemsetD2D8(target, pitch, value, width, height);
}

static Status fill_box(struct cudaPitchedPtr target, int value, struct cudaExtent extent,
                       const cudaStream_t *stream) {
    if (!extent.width || !extent.height) return cudaSuccess;
    if (extent.depth && extent.height > target.ysize) return cudaErrorInvalidValue;
    if (extent.height == target.ysize)
        extent = (struct cudaExtent){extent.width, extent.height * extent.depth, 1};
    Status status = cudaSuccess;
    for (size_t z = 0; z < extent.depth && !status; z++)
        status = fill_rectangle(address_of(target.ptr) + z * target.pitch * target.ysize,
                                target.pitch, value, extent.width, extent.height, stream);
    return status;
}

cudaError_t cudaMemset2D(void *target, size_t pitch, int value, size_t width, size_t height) {
    return IN_CONTEXT(fill_rectangle(address_of(target), pitch, value, width, height, NULL));
}
cudaError_t cudaMemset2DAsync(void *target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return IN_CONTEXT(fill_rectangle(address_of(target), pitch, value, width, height, &stream));
}
cudaError_t cudaMemset3D(struct cudaPitchedPtr target, int value, struct cudaExtent extent) {
    return IN_CONTEXT(fill_box(target, value, extent, NULL));
}
cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr target, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
    return IN_CONTEXT(fill_box(target, value, extent, &stream));
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    return IN_CONTEXT(cuMemAllocAsync((CUdeviceptr *)pointer, size, stream));
}
cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    return IN_CONTEXT(cuMemAllocFromPoolAsync((CUdeviceptr *)pointer, size, pool, stream));
}
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return IN_CONTEXT(pointer ? cuMemFreeAsync(address_of(pointer), stream) : 0);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags) {
    return IN_CONTEXT(cuStreamAttachMemAsync(stream, address_of(pointer), size, flags));
}
cudaError_t STREAMED(cudaMemPrefetchAsync_v2)(const void *pointer, size_t size,
                                              struct cudaMemLocation location, unsigned flags,
                                              cudaStream_t stream) {
    return IN_CONTEXT(
        cuMemPrefetchAsync(address_of(pointer), size, driver_location(location), flags, stream));
}
cudaError_t cudaMemPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
                                      struct cudaMemLocation *locations, size_t *firsts,
                                      size_t location_count, unsigned long long flags,
                                      cudaStream_t stream) {
    return IN_CONTEXT(cuMemPrefetchBatchAsync((CUdeviceptr *)pointers, sizes, count,
                                              (CUmemLocation *)locations, firsts, location_count,
                                              flags, stream));
}
cudaError_t cudaMemDiscardBatchAsync(void **pointers, size_t *sizes, size_t count,
                                     unsigned long long flags, cudaStream_t stream) {
    return IN_CONTEXT(cuMemDiscardBatchAsync((CUdeviceptr *)pointers, sizes, count, flags, stream));
}
cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
                                                struct cudaMemLocation *locations, size_t *firsts,
                                                size_t location_count, unsigned long long flags,
                                                cudaStream_t stream) {
    return IN_CONTEXT(cuMemDiscardAndPrefetchBatchAsync((CUdeviceptr *)pointers, sizes, count,
                                                        (CUmemLocation *)locations, firsts,
                                                        location_count, flags, stream));
}
