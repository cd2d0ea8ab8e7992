"""The table of cards, `heddle occupancy` and `heddle run --gpu`."""

import json

import profiling
import support

CAPABILITIES = """1.0 1.1 1.2 1.3 2.0 2.1 3.0 3.2 3.5 3.7 5.0 5.2 5.3 6.0 6.1 6.2 7.0 7.2 7.5 8.0 8.6
8.7 8.8 8.9 9.0 10.0 10.3 11.0 12.0 12.1"""


class Cards(profiling.Case):
    def occupancy(self, gpu, *options):
        return json.loads(self.heddle("occupancy", "--gpu", gpu, *options, "--json", "-").stdout)

    def test_every_compute_capability_has_a_card(self):
        rows = self.heddle("devices", "--list").stdout.splitlines()[1:]
        self.assertEqual({row.split()[-5] for row in rows}, set(CAPABILITIES.split()))

    def test_names_are_matched_loosely(self):
        for name, card, multiprocessors in [
            ("quadro-fx-4600", "Quadro FX 4600", 12),
            ("gtx980m", "GeForce GTX 980M", 12),
            ("GTX 980", "GeForce GTX 980", 16),
            ("3060", "GeForce RTX 3060", 28),
            ("NVIDIA GeForce RTX 4090", "GeForce RTX 4090", 128),
            ("t4", "Tesla T4", 40),
            ("V100", "Tesla V100-SXM2-16GB", 80),
            ("a100 80gb", "NVIDIA A100-SXM4-80GB", 108),
            ("h100_pcie", "NVIDIA H100 PCIe", 114),
            ("h200", "NVIDIA H200", 132),
        ]:
            printed = self.heddle("devices", "--gpu", name).stdout
            self.assertRegex(printed, rf"(?s)^{card}\n.*Multiprocessors +{multiprocessors},")

    def test_an_unknown_name_gets_suggestions(self):
        self.refused(["devices", "--gpu", "rtx 4091"], 2, "Did you mean", "RTX 4090")

    def test_lists_this_machine(self):
        self.assertIn("Device 0: ", self.heddle("devices").stdout)

    def test_a_quadro_fx_4600_holds_twelve_blocks_of_512(self):
        answer = self.occupancy("fx4600", "--threads", "512", "--blocks", "13")
        self.assertEqual((answer["blocks_per_sm"], answer["resident_blocks"]), (1, 12))
        self.assertEqual((answer["waves"], answer["last_wave_blocks"]), (2, 1))
        self.assertEqual((answer["limited_by"], answer["best_threads"]), ("threads", 384))

    def test_says_why_no_block_fits(self):
        printed = self.heddle("occupancy", "--gpu", "fx4600", "--threads", "513").stdout
        self.assertIn("at most 512 threads", printed)

    def test_a_bad_size_is_refused(self):
        self.refused(["occupancy", "--gpu", "t4", "--threads", "many"], 2, "--threads")

    def test_run_enforces_the_architecture(self):
        no_kernel_image = 209
        program = [profiling.SCENARIOS, "uncoalesced"]
        self.heddle("run", "--gpu", "h100", *program)
        self.heddle(
            "run", "--gpu", "t4", "--flags", "-arch=sm_90", *program, status=no_kernel_image
        )

    def test_a_source_file_is_built_for_the_card(self):
        on_device = (
            "#ifdef __CUDA_ARCH__\n#define VALUE __CUDA_ARCH__\n#else\n#define VALUE 0\n#endif\n"
        )
        self.write("a.cu", on_device + support.PRINTER)
        for gpu, printed in ("3060", "860\n"), ("1080", "700\n"):
            done = self.heddle("run", "--gpu", gpu, "a.cu")
            self.assertEqual(done.stdout, printed)


support.main()
