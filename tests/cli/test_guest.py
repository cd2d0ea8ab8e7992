"""Heddle inside other programs: under gdb and perf, as a plug-in, and among other installations."""

import platform
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import PREFIX, Case, main

SOURCE = """extern "C" int printf(const char *, ...);
__global__ void halve(float *x, int n, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float value = x[i];
    for (int k = 0; k < rounds; k++) value = value * 0.5f + 1;
    x[i] = value;
}
extern "C" int compute(int n, int rounds) {
    float *x;
    if (cudaError_t error = cudaMallocManaged(&x, 4096)) return -error;
    halve<<<4, 256>>>(x, n, rounds);
    cudaError_t error = cudaDeviceSynchronize();
    return error ? -error : x[0];
}
extern "C" void start() { halve<<<1 << 20, 256>>>(nullptr, 0, 0); }
int main(int count, char **) { printf("%d\\n", compute(count > 1 ? 3 : 1024, 99)); }
"""

SWAP = """__global__ void swap(float2 *x) {
    __shared__ float tile[256];
    float2 pair = x[threadIdx.x];
    tile[threadIdx.x] = pair.x / pair.y;
    __syncthreads();
    x[threadIdx.x + 256] = x[int(expf(sinf(tile[255 - threadIdx.x]))) & 255];
}
int main() {
    float2 *x;
    cudaMalloc(&x, 4096);
    swap<<<1, 256>>>(x);
    return cudaDeviceSynchronize();
}
"""

RELOAD = """import ctypes, _ctypes, sys
for _ in range(3):
    plugin = ctypes.CDLL(sys.argv[1])
    print(plugin.compute(1024, 99))
    plugin.start()
    _ctypes.dlclose(plugin._handle)
    assert sys.argv[1] not in open("/proc/self/maps").read()
"""

LIST_DEVICES = """import ctypes, sys
cuda, count, uuid = ctypes.CDLL(sys.argv[1]), ctypes.c_int(), ctypes.create_string_buffer(17)
print("status", cuda.cuInit(0), end="")
cuda.cuDeviceGetCount(ctypes.byref(count))
for device in range(count.value):
    cuda.cuDeviceGetUuid(uuid, device)
    print("", uuid.value.split()[-1].decode(), end="")
"""


class Guest(Case):
    @classmethod
    def setUpClass(cls):
        builder = Case()
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        builder.folder = Path(folder.name)
        builder.write("halve.cu", SOURCE)
        builder.heddle("cc", "-lineinfo", "-Xcompiler", "-fPIC", "-c", "halve.cu")
        builder.heddle("cc", "halve.o", "-o", "halve")
        builder.heddle("cc", "-shared", "halve.o", "-o", "plugin.so")
        cls.program, cls.plugin = builder.folder / "halve", builder.folder / "plugin.so"

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_gdb_stops_on_a_line_whether_all_lanes_reach_it_or_some(self):
        steps = ["set breakpoint pending on", "break halve.cu:7", "run", "backtrace 1", "run some"]
        script = [f"--eval-command={step}" for step in steps]
        command = ["gdb", "-nx", "-batch", *script, self.program]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if "ptrace" in done.stderr:
            self.skipTest("this machine does not allow debugging")
        self.assertRegex(done.stdout, r"#0 .*halve .*at \S*halve.cu:7")
        self.assertEqual(done.stdout.count("hit Breakpoint 1"), 2, done.stdout)

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_gdb_stops_on_a_line_before_a_barrier_and_in_a_kernel_that_was_split(self):
        self.write("swap.cu", SWAP)
        self.heddle("cc", "-lineinfo", "swap.cu", "-o", "swap")
        steps = ["set breakpoint pending on", "break swap.cu:4", "run", "backtrace 1"]
        steps += ["set environment HEDDLE_DEBUG small-parts", "run", "backtrace 1"]
        command = ["gdb", "-nx", "-batch", *(f"--eval-command={step}" for step in steps), "./swap"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if "ptrace" in done.stderr:
            self.skipTest("this machine does not allow debugging")
        self.assertRegex(done.stdout, r"(?m)^#0 .*swap .*at .*swap.cu:4")
        self.assertRegex(done.stdout, r"(?m)^#0 .*swap.*part.*at .*swap.cu:4")

    def test_a_program_that_perf_starts_names_its_kernels(self):
        shell = 'echo $$; exec "$0"'
        done = self.call("sh", "-c", shell, self.program, PERF_BUILDID_DIR=self.folder)
        symbols = Path(f"/tmp/perf-{done.stdout.split()[0]}.map")
        self.addCleanup(symbols.unlink)
        self.assertRegex(symbols.read_text(), r"(?m)^\w+ \w+ halve\(float\*, int, int\)$")

    def test_a_plug_in_can_be_closed_with_its_kernel_running_and_opened_again(self):
        self.assertEqual(self.call(sys.executable, "-c", RELOAD, self.plugin).stdout, "2\n" * 3)

    def test_cached_code_is_not_used_by_another_build_or_for_another_cpu(self):
        libraries = self.folder / "lib"
        libraries.mkdir()
        for name in ("libcuda.so.1", "heddle-compiler"):
            shutil.copy2(PREFIX / "lib/heddle" / name, libraries)

        def outcome(**more):
            preload = "./lib/libcuda.so.1"
            done = self.call(
                self.program, LD_PRELOAD=preload, HEDDLE_CACHE="cache", HEDDLE_DEBUG="cache", **more
            )
            self.assertEqual(done.stdout, "2\n")
            return done.stderr.split()[2]

        self.assertEqual([outcome(), outcome()], ["miss:", "hit:"])
        older = {"x86_64": "haswell", "aarch64": "generic"}[platform.machine()]
        self.assertEqual(outcome(HEDDLE_CPU=older), "miss:")
        # Another build, of the same size and date: only its ID differs.
        compiler = libraries / "heddle-compiler"
        content = bytearray(compiler.read_bytes())
        compiler.unlink()
        content[content.index(b"\3\0\0\0GNU\0") + 8] ^= 1
        compiler.write_bytes(content)
        shutil.copystat(PREFIX / "lib/heddle/heddle-compiler", compiler)
        self.assertEqual([outcome(), outcome()], ["miss:", "hit:"])

    def test_visible_devices_are_picked_as_cards_are(self):
        command = sys.executable, "-S", "-c", LIST_DEVICES, PREFIX / "lib/heddle/libcuda.so.1"
        for visible, expected in {
            "2,0": "0 2 0",
            "1,7,0": "0 1",
            "": "100",
            "-1": "100",
            "5": "0 0 1 2",
            "GPU-8932f937": "0 0 1 2",
        }.items():
            done = self.call(*command, HEDDLE_DEVICES=3, CUDA_VISIBLE_DEVICES=visible)
            self.assertEqual(done.stdout, f"status {expected}")


if __name__ == "__main__":
    main()
