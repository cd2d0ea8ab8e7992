// Failures of the driver's calls. This file is built optimised, so that other instructions come
// between a call and the use of its result.
#include "cases.h"
#include <cuda.h>

static const char EMPTY_KERNEL[] = ".version 7.0\n.target sm_75\n.address_size 64\n.entry idle() { ret; }";
static volatile int failures, unrelated;

static CUfunction start() {
    CUcontext context;
    CUmodule module;
    CUfunction idle;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    cuModuleLoadData(&module, EMPTY_KERNEL);
    cuModuleGetFunction(&idle, module, "idle");
    return idle;
}

CASE(driver_was_never_started) {
    int count;
    cuDeviceGetCount(&count); // BUG: api-error
    unrelated = 1;
}

CASE(driver_launch_has_too_many_threads) {
    CUfunction idle = start();
    cuLaunchKernel(idle, 1, 1, 1, 4096, 1, 1, 0, nullptr, nullptr, nullptr); // BUG: api-error
    if (unrelated) failures = 2;
    if (cuCtxSynchronize()) abort();
}

CASE(driver_call_that_was_looked_up_fails) {
    start();
    CUresult (*release)(CUdeviceptr);
    cuGetProcAddress("cuMemFree", (void **)&release, CUDA_VERSION, 0, nullptr);
    release(0x1234); // BUG: api-error
    if (cuCtxSynchronize()) abort();
}

CASE(driver_call_in_the_threads_own_stream_fails) {
    start();
    CUresult (*clear)(CUdeviceptr, unsigned char, size_t);
    cuGetProcAddress("cuMemsetD8", (void **)&clear, CUDA_VERSION,
                     CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr);
    clear(0x1234, 0, 16); // BUG: api-error
    if (cuCtxSynchronize()) abort();
}

__attribute__((noinline)) static CUresult launch_wide(CUfunction kernel) {
    CUresult result = cuLaunchKernel(kernel, 1, 1, 1, 4096, 1, 1, 0, nullptr, nullptr, nullptr);
    unrelated = 3;
    return result;
}
CASE(driver_results_that_the_program_looks_at) {
    CUfunction idle = start();
    CUdeviceptr huge;
    if (cuMemAlloc(&huge, 1ull << 50) == CUDA_ERROR_OUT_OF_MEMORY) failures = failures + 1;
    failures = failures + (cuLaunchKernel(idle, 1, 1, 1, 4096, 1, 1, 0, nullptr, nullptr, nullptr) != 0);
    CUresult later = cuMemFree(0x1234);
    if (!unrelated && later) failures = failures + 1;
    if (launch_wide(idle)) failures = failures + 1;
    if (failures != 4) abort();
}
