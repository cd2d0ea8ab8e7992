import re
import struct
import sys

from support import Case, main

# Laid out as NVIDIA's static runtime is, between a program's own functions with similar names.
STAND_IN = """#include <dlfcn.h>
#include <stdio.h>
#define BODY { for (volatile int i = 0; i < 3; i++) dlopen("absent", RTLD_NOW); return -1; }
int cudaOwnBefore(void) { return 1; }
static int cudaGetExportTable(void) BODY
static int __cudaRegisterFatBinary(void) BODY
static int __cudaLaunchKernel(void) BODY
static int %s(void) BODY
static int cudaRuntimeGetVersion(int *version) { return -1; }
static int cudaNeverHeardOf(void) BODY
static int libcudart_static_last(void) BODY
int cudaOwnAfter(void) { return 2; }
__attribute__((constructor)) static void report(void) {
    int version = 0, status = cudaRuntimeGetVersion(&version);
    printf("%%d %%d %%d %%d %%d\\n", status, version / 1000, cudaNeverHeardOf(), cudaOwnBefore(), cudaOwnAfter());
}
int main(void) { return 0; }
"""


class Loader(Case):
    def test_a_static_runtime_is_redirected_wherever_it_is(self):
        self.write("12.c", STAND_IN % "cudaGetDeviceProperties_v2")
        self.write("13.c", STAND_IN % "cudaGetDeviceProperties")
        self.write("empty.c", "int main(void) { return 0; }")
        self.call("cc", "12.c", "-no-pie", "-o", "program")
        self.call("cc", "13.c", "-shared", "-fPIC", "-o", "lib13.so")
        self.call("cc", "empty.c", "-Wl,--no-as-needed", "./lib13.so", "-o", "linked")
        loads = [sys.executable, "-c", "import ctypes; ctypes.CDLL('./lib13.so')"]
        for major, command in (12, ["sh", "-c", "./program; :"]), (13, ["./linked"]), (13, loads):
            done = self.heddle("run", *command)
            self.assertEqual(done.stdout, f"0 {major} 801 1 2\n")
            self.assertEqual(done.stderr, "heddle: cudaNeverHeardOf is not supported\n")

    def assert_redirected(self, *command):
        self.assertEqual(self.heddle("run", *command).stdout, "0 13 801 1 2\n")

    def test_a_library_found_by_an_empty_search_entry_is_redirected(self):
        self.write("13.c", STAND_IN % "cudaGetDeviceProperties")
        self.write("empty.c", "int main(void) { return 0; }")
        self.call("cc", "13.c", "-shared", "-fPIC", "-o", "lib13.so")
        self.call("cc", "empty.c", "-Wl,--no-as-needed", "-L.", "-l13")
        self.assert_redirected("sh", "-c", "LD_LIBRARY_PATH=:$LD_LIBRARY_PATH ./a.out")

    def test_a_program_started_through_the_loader_is_redirected(self):
        self.write("13.c", STAND_IN % "cudaGetDeviceProperties")
        self.call("cc", "13.c")
        loader = re.search(rb"/lib[^\0]*/ld-[^\0]*", (self.folder / "a.out").read_bytes())[0]
        self.assert_redirected("sh", "-c", '"$0" ./a.out', loader.decode())

    def test_a_program_that_counts_its_sections_as_a_huge_one_does_is_redirected(self):
        self.write("13.c", STAND_IN % "cudaGetDeviceProperties")
        self.call("cc", "13.c")
        content = bytearray((self.folder / "a.out").read_bytes())
        sections, count, names = struct.unpack_from("<Q12xHH", content, 0x28)
        struct.pack_into("<HH", content, 0x3C, 0, 0xFFFF)
        struct.pack_into("<QI", content, sections + 0x20, count, names)
        (self.folder / "a.out").write_bytes(content)
        self.assert_redirected("sh", "-c", "./a.out")

    def test_our_library_wins_over_an_rpath(self):
        self.write("theirs.c", "int cuDriverGetVersion(int *v) { return 9; }")
        self.write(
            "main.c",
            "int cuDriverGetVersion(int *);\nint main(void) { int v; return cuDriverGetVersion(&v); }",
        )
        self.call("cc", "theirs.c", "-shared", "-Wl,-soname,libcuda.so.1", "-o", "libcuda.so.1")
        self.call("cc", "main.c", "libcuda.so.1", f"-Wl,--disable-new-dtags,-rpath,{self.folder}")
        self.call("./a.out", status=9)
        self.heddle("run", "./a.out", status=0)

    def test_a_child_may_use_much_static_tls(self):
        self.write(
            "big.c",
            '__attribute__((tls_model("initial-exec"))) __thread char big[8192];\nint use(void) { return big[9] + 3; }',
        )
        self.write("main.c", "int use(void);\nint main(void) { return use(); }")
        self.call("cc", "big.c", "-shared", "-fPIC", "-o", "libbig.so")
        self.call("cc", "main.c", "./libbig.so")
        self.heddle("run", "./a.out", status=3)


main()
