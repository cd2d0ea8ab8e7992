"""How kernels wait, how their code is cached, and the settings that steer both."""

import platform
import unittest
from pathlib import Path

from support import Case

SOURCE = Path(__file__).with_name("engine.cu")


class Engine(Case):
    def run_kernel(self, name, **variables):
        done = self.heddle("run", SOURCE, name, **variables)
        return done.stdout.strip(), done.stderr

    def test_a_deadlock_is_reported_with_the_waiting_lines(self):
        result, report = self.run_kernel("deadlock")
        self.assertEqual(result, "cudaErrorLaunchTimeout 0")
        self.assertRegex(report, r"32 threads, the first being 0, wait at \S*engine.cu:10 ")
        self.assertRegex(report, r"32 threads, the first being 32, wait at \S*engine.cu:12 ")

    def test_a_mask_that_names_absent_lanes_warns_and_goes_on(self):
        result, report = self.run_kernel("absent_partners")
        self.assertEqual(result, "cudaSuccess 32")
        self.assertIn("never reach it", report)

    def test_a_barrier_under_recursion_is_refused_by_name(self):
        result, report = self.run_kernel("recursive_barrier")
        self.assertNotIn("cudaSuccess", result)
        self.assertRegex(report, "recursive function .*descend")

    def test_one_worker_starts_the_block_that_others_wait_for(self):
        for kernel in ("wait_for_later_block", "poll_between_barriers"):
            self.assertEqual(self.run_kernel(kernel, HEDDLE_THREADS=1), ("cudaSuccess 7", ""))

    def test_warps_read_a_result_after_a_barrier_before_any_overwrites_it(self):
        self.assertEqual(self.run_kernel("reuse_after_reading")[0], "cudaSuccess 0")

    def test_division_by_one_number_is_exact_beside_its_multiples(self):
        self.assertEqual(self.run_kernel("divide")[0], "cudaSuccess 0")

    def test_the_root_of_a_distance_is_within_the_bound(self):
        for cpu in ("", "haswell") if platform.machine() == "x86_64" else ("",):
            result, _ = self.run_kernel("root_of_distance", HEDDLE_CPU=cpu)
            self.assertEqual(result, "cudaSuccess 0")

    def test_many_block_sizes_share_code_for_each_count_of_warps(self):
        result, log = self.run_kernel("sweep_block_sizes", HEDDLE_DEBUG="cache")
        self.assertEqual(result, "cudaSuccess 0")
        self.assertEqual(log.count("know_own_shape"), 12 + 3)

    def test_a_damaged_or_shared_cache_entry_is_compiled_again(self):
        def outcome():
            result, log = self.run_kernel("sum", HEDDLE_CACHE=self.folder, HEDDLE_DEBUG="cache")
            self.assertEqual(result, "cudaSuccess 2016")
            return log.split()[2]

        self.assertEqual([outcome(), outcome()], ["miss:", "hit:"])
        (entry,) = (self.folder / "kernels").iterdir()
        whole = entry.read_bytes()
        for damaged in (whole[:100], whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]):
            entry.write_bytes(damaged)
            self.assertEqual(outcome(), "miss:")
        entry.chmod(0o666)
        self.assertEqual([outcome(), outcome()], ["miss:", "hit:"])

    def test_each_stage_can_be_printed(self):
        _, log = self.run_kernel("sum", HEDDLE_DEBUG="ptx,lower,shapes,widen,asm,time,launch")
        for text in (".entry", "@abi.atomic", "gangs of", "atomicrmw", ".text", "took", "<<<"):
            self.assertIn(text, log)

    @unittest.skipUnless(platform.machine() == "x86_64", "names an x86 CPU")
    def test_code_for_an_older_cpu_uses_only_its_registers(self):
        result, log = self.run_kernel("divide", HEDDLE_CPU="haswell", HEDDLE_DEBUG="asm")
        self.assertEqual(result, "cudaSuccess 0")
        self.assertIn("%ymm", log)
        self.assertNotIn("%zmm", log)

    def test_bad_settings_are_named(self):
        result, log = self.run_kernel("sum", HEDDLE_THREADS="many", HEDDLE_DEBUG="shape")
        self.assertEqual(result, "cudaSuccess 2016")
        self.assertIn("HEDDLE_THREADS=many", log)
        self.assertIn("no flag 'shape'", log)
        result, log = self.run_kernel("sum", HEDDLE_CPU="pentium")
        self.assertNotIn("cudaSuccess", result)
        self.assertIn("HEDDLE_CPU=pentium", log)


if __name__ == "__main__":
    unittest.main()
