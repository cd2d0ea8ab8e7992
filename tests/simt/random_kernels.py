#!/usr/bin/env python3
"""Checks that random kernels give their model's results, however they are compiled and run."""

import argparse
import ctypes
import json
import os
import platform
import subprocess
import sys

from kernels import Kernel

OLDER_CPU = {"x86_64": "haswell", "aarch64": "generic"}[platform.machine()]
SETTINGS = [
    {},
    {"HEDDLE_DEBUG": "lanes64", "HEDDLE_THREADS": "1"},
    {"HEDDLE_DEBUG": "lanes8,small-parts", "HEDDLE_THREADS": "3"},
    {"HEDDLE_DEBUG": "lanes1"},
    {"HEDDLE_DEBUG": "no-shapes,lanes16"},
    {"HEDDLE_CPU": OLDER_CPU},
]


def launch(library, seeds):
    """Prints each kernel's output, or its error."""
    cuda = ctypes.CDLL(library)
    context, module, function = (ctypes.c_void_p() for _ in range(3))
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    cuda.cuCtxSetCurrent(context)
    for seed in seeds:
        kernel = Kernel(seed)
        table = (ctypes.c_char * len(kernel.table)).from_buffer_copy(kernel.table)
        output = (ctypes.c_uint32 * kernel.output_words)()
        pointers = [ctypes.c_void_p(), ctypes.c_void_p()]
        for pointer, array in zip(pointers, (table, output), strict=True):
            cuda.cuMemAllocHost_v2(ctypes.byref(pointer), ctypes.c_size_t(ctypes.sizeof(array)))
            ctypes.memmove(pointer, array, ctypes.sizeof(array))
        values = [*pointers, *map(ctypes.c_uint32, kernel.uniforms)]
        arguments = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        status = (
            cuda.cuModuleLoadData(ctypes.byref(module), kernel.ptx().encode())
            or cuda.cuModuleGetFunction(ctypes.byref(function), module, kernel.name.encode())
            or cuda.cuLaunchKernel(
                function, kernel.grid, 1, 1, *kernel.block, 0, None, arguments, None
            )
            or cuda.cuCtxSynchronize()
        )
        ctypes.memmove(output, pointers[1], ctypes.sizeof(output))
        print(json.dumps(f"error {status}" if status else list(output)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="Heddle's libcuda.so.1")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=24, help="how many kernels")
    parser.add_argument("--show", action="store_true", help="print their PTX, and run nothing")
    parser.add_argument("--launch", action="store_true", help="run once, under this environment")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    if options.show:
        return print(*(Kernel(seed).ptx() for seed in seeds))
    if options.launch:
        return launch(options.library, seeds)
    expected = [Kernel(seed).expected() for seed in seeds]
    failures = 0
    for setting in SETTINGS:
        command = [sys.executable, *sys.argv, "--launch"]
        run = subprocess.run(command, env=os.environ | setting, stdout=subprocess.PIPE, check=True)
        for seed, right, line in zip(seeds, expected, run.stdout.splitlines(), strict=True):
            if (got := json.loads(line)) != right:
                failures += 1
                print(f"seed {seed}, {setting}: {got if isinstance(got, str) else 'wrong result'}")
    print(f"{len(SETTINGS) * len(seeds) - failures} passed, {failures} failed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
