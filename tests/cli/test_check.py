import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import HEDDLE, ROOT, Case, main

SAMPLES = ROOT / "tests/check/samples"
SOURCE = SAMPLES / "faults.cu"


def line_of(text):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


class Check(Case):
    """One program serves every test; its argument chooses what it does."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="heddle test ")
        cls.addClassCleanup(folder.cleanup)
        cls.home = Path(folder.name)
        # As an editor on Windows saves it, under a name that a URI must escape.
        cls.source = cls.home / "my kernels é.cu"
        cls.source.write_bytes(b"\xef\xbb\xbf" + SOURCE.read_bytes().replace(b"\n", b"\r\n"))
        cls.program = cls.home / "program"
        subprocess.run([HEDDLE, "cc", "-g", "-lineinfo", cls.source, "-o", cls.program], check=True)

    def findings(self, task, *options, status=1):
        self.heddle("check", "--json", "out.json", *options, self.program, task, status=status)
        return json.loads((self.folder / "out.json").read_text())["findings"]

    def kinds(self, task, *options, status=1):
        return [finding["kind"] for finding in self.findings(task, *options, status=status)]

    def test_a_race_is_told_with_both_sides_its_allocation_and_a_cure(self):
        report = self.heddle("check", self.program, "race", status=1).stderr
        for phrase in (
            "global-race: ",
            f"{self.source}:{line_of('*counter += ')}: ",
            "by thread 0 of block 0 in increment(int*)",
            "by thread 0 of block 1 in increment(int*)",
            "      *counter += blockIdx.x + 1;\n",
            f":{line_of('cudaMalloc(&data')}: 4096 bytes allocated in main",
            "Cure: Blocks run in any order",
            "heddle: 2 findings",
        ):
            self.assertIn(phrase, report)

    def test_repeats_fold_into_a_count(self):
        (finding,) = self.findings("overrun", "--only", "out-of-bounds")
        self.assertEqual(finding["count"], 3 * 8)
        self.assertIn("at offset 4096 of an allocation of 4096 bytes", finding["message"])

    def test_the_report_keeps_every_field_of_version_1(self):
        def holds(new, old):
            if isinstance(old, dict):
                return all(key in new and holds(new[key], old[key]) for key in old)
            if isinstance(old, list):
                return len(new) == len(old) and all(map(holds, new, old))
            return type(new) is type(old)

        done = self.heddle("check", "--json", "-", self.program, "overrun", status=1)
        sample = json.loads((SAMPLES / "report-1.json").read_text())
        self.assertTrue(holds(json.loads(done.stdout), sample), done.stdout)

    def test_a_clean_program_keeps_its_output_and_status(self):
        done = self.heddle("check", self.program, "status", status=7)
        self.assertEqual((done.stdout, done.stderr), ("done\n", "heddle: nothing found\n"))

    def test_findings_survive_a_crash(self):
        self.assertEqual(self.kinds("crash", status=128 + 6), ["global-race"])

    def test_without_memory_it_stops_checking_and_the_program_goes_on(self):
        done = self.heddle("check", "--json", "out.json", self.program, "large", status=1)
        report = json.loads((self.folder / "out.json").read_text())
        self.assertEqual(
            (done.stdout, report["exit_status"], report["complete"]), ("1\n", 0, False)
        )
        self.assertIn("not enough memory", done.stderr)
        self.assertIn("nothing found before checking stopped", done.stderr)

    def test_suppressions_can_come_from_a_pipe(self):
        script = 'echo "* *" | "$0" check --suppress /dev/stdin "$1" race'
        self.assertIn("(2 suppressed)", self.call("sh", "-c", script, HEDDLE, self.program).stderr)

    def test_each_process_is_checked(self):
        script = '"$0" race; "$0" overrun'
        report = self.heddle("check", "sh", "-c", script, self.program, status=1).stderr
        for phrase in "global-race", "out-of-bounds", "(2 times, 8192 bytes in all)":
            self.assertIn(phrase, report)

    def test_without_lines_it_names_the_flags(self):
        shutil.copy(SOURCE, self.folder / "a.cu")
        self.heddle("cc", "a.cu")
        report = self.heddle("check", "./a.out", "race", status=1).stderr
        for phrase in "PTX line", "build with -lineinfo", "build with -g":
            self.assertIn(phrase, report)

    def test_only_narrows_a_run(self):
        self.assertEqual(self.kinds("race", "--only", "leak,barrier"), ["leak"])
        self.assertEqual(self.kinds("race", "--only", "barrier", status=0), [])

    def test_equal_writes_are_reported_on_request(self):
        self.assertEqual(self.kinds("equal"), ["leak"])
        self.assertEqual(self.kinds("equal", "--equal-writes"), ["global-race", "leak"])

    def test_suppressions_match_kernels_files_and_lines(self):
        sample = (SAMPLES / "suppressions-1.txt").read_text()
        for text, left in (
            (sample, []),
            ("\ufeff" + sample.replace("\n", "\r\n"), []),
            (sample.replace("\n", "\r"), []),
            (f"*-race\tmy kernels é.cu:{line_of('*counter += ')}", ["leak"]),
            ("global-race my kernels é.cu:1\nleak main", ["global-race"]),
        ):
            with self.subTest(text):
                self.write("known", text)
                self.assertEqual(self.kinds("race", "--suppress", "known", status=bool(left)), left)

    def test_bad_input_is_named_before_the_run(self):
        self.refused(["check", "--only", "races", "true"], 2, "'races'")
        self.refused(["check", "--suppress", "absent", "true"], 1, "absent", "No such file")
        self.refused(["check", "--json", "no/folder", "true"], 1, "no/folder")
        self.refused(["check", "--json", self.source, "true"], 2, "overwrite")
        self.refused(["check", "--device", "gpu", "true"], 2, "only the CPU")
        self.refused(["run", "--schedule", "x", "true"], 2, "--schedule")
        for text, phrase in (
            ("leak *\nleek *", "known:2: there is no kind 'leek'"),
            ("leak", "name a kernel"),
            ("heddle suppressions 2", "version 1"),
            ("l\0e\0a\0k\0", "UTF-8"),
        ):
            self.write("known", text)
            self.refused(["check", "--suppress", "known", "true"], 1, phrase)

    def test_sarif_names_files_from_the_current_folder(self):
        report = self.folder / "out.sarif"
        self.folder = self.home
        self.heddle("check", "--sarif", report, self.program, "race", status=1)
        (run,) = json.loads(report.read_text())["runs"]
        race = run["results"][0]
        self.assertIn(race["ruleId"], [rule["id"] for rule in run["tool"]["driver"]["rules"]])
        self.assertEqual(
            race["locations"][0]["physicalLocation"],
            {
                "artifactLocation": {"uri": "my%20kernels%20%C3%A9.cu"},
                "region": {"startLine": line_of("*counter += ")},
            },
        )

    def arrivals(self, *options):
        output = self.heddle("run", *options, self.program, "arrivals").stdout
        return [int(word) for word in output.split()]

    def test_a_seed_shuffles_blocks_and_warps_the_same_way_each_time(self):
        fixed, one, two = (
            self.arrivals(*options)
            for options in (["--deterministic"], ["--schedule", "1"], ["--schedule", "2"])
        )
        self.assertEqual(fixed, list(range(32)))
        self.assertEqual(one, self.arrivals("--schedule", "1"))
        self.assertEqual(sorted(one), fixed)
        self.assertNotEqual(one, two)
        self.assertNotEqual([warp // 4 for warp in one], [warp // 4 for warp in fixed])
        self.assertNotEqual([warp % 4 for warp in one], [warp % 4 for warp in fixed])

    def test_order_names_the_first_kernel_that_changes_and_the_cause(self):
        (finding,) = self.findings("sums", "--order", "--only", "order")
        self.assertEqual(finding["kernel"], "add_floats(float*)")
        self.assertIn("launch 2 ", finding["message"])
        self.assertIn("floating-point atomic", finding["message"])
        self.assertEqual(finding["locations"][0]["line"], line_of("atomicAdd(total, 1.0f"))
        (finding,) = self.findings("overwrite", "--order", "--only", "order")
        self.assertIn("because of a race", finding["message"])
        self.assertEqual(self.kinds("equal", "--order", "--only", "order", status=0), [])

    def test_it_leaves_no_files_behind(self):
        self.heddle("check", self.program, "race", status=1, TMPDIR=self.folder)
        self.assertEqual(os.listdir(self.folder), [])


main()
