"""Runs PTX through the libcuda that LIBCUDA names."""

import ctypes
import os
import subprocess
import sys


def run_kernel(ptx, block, *buffers, name="test", blocks=1, words=()):
    """Runs a kernel on copies of the buffers, and gives those back.

    `block` is a count of threads, or three. `words` are 32-bit parameters after the buffers.
    """
    block = (block, 1, 1) if isinstance(block, int) else block
    cuda = ctypes.CDLL(os.environ["LIBCUDA"])
    context, module, function = (ctypes.c_void_p() for _ in range(3))
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    cuda.cuCtxSetCurrent(context)
    pointers = [ctypes.c_void_p() for _ in buffers]
    for pointer, buffer in zip(pointers, buffers, strict=True):
        cuda.cuMemAllocHost_v2(ctypes.byref(pointer), ctypes.c_size_t(len(buffer)))
        ctypes.memmove(pointer, buffer, len(buffer))
    values = [*pointers, *map(ctypes.c_uint32, words)]
    arguments = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    status = (
        cuda.cuModuleLoadData(ctypes.byref(module), ptx.encode())
        or cuda.cuModuleGetFunction(ctypes.byref(function), module, name.encode())
        or cuda.cuLaunchKernel(function, blocks, 1, 1, *block, 0, None, arguments, None)
        or cuda.cuCtxSynchronize()
    )
    if status:
        raise RuntimeError(f"CUDA error {status}")
    return [ctypes.string_at(p, len(buffer)) for p, buffer in zip(pointers, buffers, strict=True)]


def launch_in_child(script, text, **variables):
    """Runs `script --launch` on the text, since settings are read once. Gives its output and log."""
    done = subprocess.run(
        [sys.executable, script, "--launch"],
        input=text,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout, done.stderr
