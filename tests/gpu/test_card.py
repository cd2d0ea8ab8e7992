"""The NVIDIA device. A copy of our libcuda plays the vendor's, unless HEDDLE_TEST_CARD is set."""

import json
import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "cli"))
from support import PREFIX, Case, main

REAL = bool(os.environ.get("HEDDLE_TEST_CARD"))
LIBRARIES = PREFIX / "lib/heddle"
HAS_CARD = REAL or os.path.exists("/dev/nvidiactl") or os.path.exists("/dev/dxg")


def setUpModule():
    if REAL:
        return
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    os.environ["HEDDLE_NVIDIA_DRIVER"] = shutil.copy(LIBRARIES / "libcuda.so.1", folder.name)
    Path(folder.name, "heddle-compiler").symlink_to(LIBRARIES / "heddle-compiler")


class Running(Case):
    def assert_all_ok(self, output, count):
        self.assertEqual(
            [line.split(": ")[1] for line in output.splitlines()], ["ok"] * count, output
        )

    def test_a_multi_gpu_program_uses_the_card_and_the_cpu_together(self):
        self.assert_all_ok(self.heddle("run", "--device", "all", HERE / "hybrid.cu").stdout, 20)

    def test_the_card_has_the_drivers_other_services(self):
        done = self.heddle("run", "--device", "gpu", HERE / "services.cu")
        self.assert_all_ok(done.stdout, 8)
        self.assertIn("only on the CPU, and device 0 is a card", done.stderr)

    def test_cards_come_before_the_cpu(self):
        def count(*options, **variables):
            return self.heddle("devices", *options, **variables).stdout.count("Device ")

        cards = count("--device", "gpu")
        self.assertEqual((count("--device", "cpu"), count()), (1, cards + 1))
        self.assertEqual(count(HEDDLE_DEVICE="gpu"), cards)

    def test_bench_gives_every_figure(self):
        report = self.heddle("devices", "--bench", "--device", "gpu").stdout
        figures = re.findall(r"([\d.]+) (?:and|GB/s|GFLOP/s|us)\b", report)
        self.assertEqual(len(figures), 8 * report.count("Device "), report)

    def test_a_bad_choice_is_named(self):
        self.refused(["run", "--device", "tpu", "true"], 2, "cpu, gpu or all", "'tpu'")
        self.refused(["run", "true"], 2, "HEDDLE_DEVICE", "'tpu'", HEDDLE_DEVICE="tpu")
        self.refused(["run", "--device", "gpu", "--gpu", "T4", "true"], 2, "--gpu")
        self.refused(["profile", "--device", "all", "true"], 2, "--counts")
        self.refused(["compare", "--tolerance", "some", "true"], 2, "--tolerance", "'some'")


class WithoutACard(Case):
    def test_asking_for_one_is_an_error(self):
        for command in ["run", "--device", "gpu", "true"], ["compare", "true"]:
            self.refused(command, 1, "no GPU", "/absent", HEDDLE_NVIDIA_DRIVER="/absent/lib.so")
            if not HAS_CARD:
                self.refused(command, 1, "no GPU", "driver", HEDDLE_NVIDIA_DRIVER="")

    def test_a_library_that_is_no_driver_is_refused(self):
        other = LIBRARIES / "libheddle-timer.so"
        self.refused(["devices", "--device", "gpu"], 1, "has no cu", HEDDLE_NVIDIA_DRIVER=other)

    def test_a_lone_copy_of_our_libcuda_does_not_take_itself_for_the_driver(self):
        shutil.copy(LIBRARIES / "libcuda.so.1", self.folder)
        start = "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0))"
        variables = {"HEDDLE_DEVICE": "gpu", "HEDDLE_NVIDIA_DRIVER": ""}
        done = self.call(sys.executable, "-c", start, LD_LIBRARY_PATH=self.folder, **variables)
        self.assertEqual(done.stdout == "0\n", HAS_CARD, done.stderr)

    def test_all_means_the_cpu(self):
        done = self.heddle("devices", "--device", "all", HEDDLE_NVIDIA_DRIVER="/absent/lib.so")
        self.assertEqual(done.stdout.count("Device "), 1)
        self.assertIn("only the CPU is used", done.stderr)


class Comparing(Case):
    def compare(self, way, *options, status=1):
        done = self.heddle("compare", *options, HERE / "differ.cu", way, status=status, stdin="7\n")
        self.assertEqual(done.stdout, "read 7\n")
        return re.sub(r"\s+", " ", done.stderr)

    def test_equal_results_agree_though_pointers_differ(self):
        self.assertIn("agree on 4 launches", self.compare("none", status=0))

    def test_the_kernel_place_and_values_are_named(self):
        self.assertIn(
            "launch 3 differs kernel spoil(int*, float*, Node*, int, float, float, int) "
            "memory allocation 2, of 2097152 bytes, parameter 2 "
            "offset 2097124 (element 524281) card 164 CPU 82",
            self.compare("float"),
        )

    def test_integers_have_no_tolerance(self):
        self.assertIn("card 1000000008 CPU 1000000007", self.compare("int"))

    def test_structures_and_variables_are_compared(self):
        self.assertRegex(self.compare("struct"), r"allocation 3.*offset 56.*float 1\.5\)")
        self.assertIn("variable total", self.compare("variable"))

    def test_rounding_is_tolerated_and_does_not_grow(self):
        self.assertIn("2 floats were within", self.compare("rounding", status=0))
        self.assertIn("launch 3 differs", self.compare("rounding", "--tolerance", "0"))

    def test_runs_that_part_ways_do_not_agree(self):
        self.assertIn("card magnify(float*) CPU spoil", self.compare("kernel"))
        self.assertRegex(
            self.compare("fault"), r"launch 4 .* card an illegal memory .* CPU no error"
        )
        self.assertIn("status is 1 on the card and 0 on the CPU", self.compare("status"))

    def test_a_program_without_launches_does_not_agree(self):
        self.refused(["compare", "true"], 1, "nothing was compared")


class Profiling(Case):
    def test_measured_times_stand_beside_the_counts(self):
        outputs = ["--json", "report.json", "--trace", "trace.json", "--html", "report.html"]
        done = self.heddle(
            "profile", "--device", "gpu", *outputs, HERE / "differ.cu", "none", stdin="7\n"
        )
        self.assertEqual(done.stdout, "read 7\n")
        self.assertRegex(done.stderr, r"(?s)Measured on .*Busy \d+%.*\nspoil +2 ")
        report = json.loads((self.folder / "report.json").read_text())
        measured = report["measured"]
        timed = {kernel["name"]: kernel for kernel in measured["kernels"]}
        self.assertEqual(sorted(timed), ["fill", "magnify", "spoil"])
        for kernel in report["kernels"]:
            card = timed[kernel["name"]]
            self.assertEqual(card["count"], kernel["launches"])
            self.assertEqual(card["seconds"], kernel["time"]["measured_seconds"])
            self.assertEqual(card["bytes"], kernel["counters"]["footprint_bytes"])
        busy = sum(row["seconds"] for row in measured["kernels"] + measured["copies"])
        idle = sum(row["gap_seconds"] for row in measured["kernels"] + measured["copies"])
        self.assertAlmostEqual((busy + idle) / measured["seconds"], 1, 2)
        self.assertAlmostEqual(100 * busy / measured["seconds"], measured["busy_percent"], 1)
        copies = {copy["name"]: copy["bytes"] for copy in measured["copies"]}
        self.assertEqual(copies, {"copy to host": 256})
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertEqual(
            [event["name"] for event in events if event["ph"] == "X"],
            ["fill", "spoil", "spoil", "magnify", "copy to host"],
        )


main()
