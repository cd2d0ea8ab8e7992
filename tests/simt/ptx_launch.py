"""Runs PTX through the libcuda that LIBCUDA names."""

import ctypes
import os


def run_kernel(ptx, threads, *buffers):
    """Runs the kernel `test` as one block on copies of the buffers, and gives those back."""
    cuda = ctypes.CDLL(os.environ["LIBCUDA"])
    context, module, function = (ctypes.c_void_p() for _ in range(3))
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    cuda.cuCtxSetCurrent(context)
    pointers = [ctypes.c_void_p() for _ in buffers]
    for pointer, buffer in zip(pointers, buffers, strict=True):
        cuda.cuMemAllocHost_v2(ctypes.byref(pointer), ctypes.c_size_t(len(buffer)))
        ctypes.memmove(pointer, buffer, len(buffer))
    arguments = (ctypes.c_void_p * len(pointers))(*map(ctypes.addressof, pointers))
    status = (
        cuda.cuModuleLoadData(ctypes.byref(module), ptx.encode())
        or cuda.cuModuleGetFunction(ctypes.byref(function), module, b"test")
        or cuda.cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, None, arguments, None)
        or cuda.cuCtxSynchronize()
    )
    if status:
        raise RuntimeError(f"CUDA error {status}")
    return [ctypes.string_at(p, len(buffer)) for p, buffer in zip(pointers, buffers, strict=True)]
