// cuMemset in all its forms.
#include "driver/graph_hooks.h"

CUresult fill_check_form(const CUDA_MEMSET_NODE_PARAMS *fill) {
    size_t element = fill->elementSize, row;
    REQUIRE_VALUE(element == 1 || element == 2 || element == 4);
    REQUIRE_VALUE(fill->dst % element == 0 && !__builtin_mul_overflow(fill->width, element, &row));
    REQUIRE_VALUE(fill->height == 1 || (fill->pitch >= row && fill->pitch % element == 0));
    return CUDA_SUCCESS;
}

CUresult fill_check(const CUDA_MEMSET_NODE_PARAMS *fill) {
    size_t span;
    TRY(fill_check_form(fill));
    REQUIRE_VALUE(!__builtin_mul_overflow(fill->height - 1, fill->pitch, &span) &&
                  !__builtin_add_overflow(span, fill->width * fill->elementSize, &span) &&
                  memory_allows(fill->dst, span, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
    return CUDA_SUCCESS;
}

static CUresult fill_async(CUDA_MEMSET_NODE_PARAMS area, CUstream handle) {
    ENTER_STREAM(stream, handle);
    return stream_submit(stream, &(Operation){OPERATION_FILL, .fill = area});
}

// Even these return early, unless the host can see the memory.
static CUresult fill(CUDA_MEMSET_NODE_PARAMS area) {
    ENTER_STREAM(stream, NULL);
    TRY(capture_check_submission(stream));
    const Allocation *allocation = allocation_at(area.dst);
    bool blocks =
        allocation && (allocation_memory_kind(allocation) != DEVICE_MEMORY ||
                       allocation->sync_memops || stream->context->flags & CU_CTX_SYNC_MEMOPS);
    TRY(fill_async(area, NULL));
    return blocks ? stream_finish(NULL) : CUDA_SUCCESS;
}

#define AREA(pitch, width, height)                                                                 \
    (CUDA_MEMSET_NODE_PARAMS) { to, pitch, value, sizeof value, width, height }

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
    return fill(AREA(0, count, 1));
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
    return fill(AREA(0, count, 1));
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
    return fill(AREA(0, count, 1));
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                      size_t height) {
    return fill(AREA(pitch, width, height));
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                       size_t height) {
    return fill(AREA(pitch, width, height));
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
    return fill(AREA(pitch, width, height));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
    return fill_async(AREA(0, count, 1), stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
    return fill_async(AREA(0, count, 1), stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
    return fill_async(AREA(0, count, 1), stream);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
    return fill_async(AREA(pitch, width, height), stream);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
    return fill_async(AREA(pitch, width, height), stream);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
    return fill_async(AREA(pitch, width, height), stream);
}
