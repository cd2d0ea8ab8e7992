"""nvcc's sequence for expf becomes the library's function, and one that only resembles it does not."""

import math
import random
import sys
import unittest
from array import array

from ptx_launch import launch_in_child, run_kernel

THREADS, BLOCKS = 256, 16

KERNEL = """.version 7.0
.target sm_70
.address_size 64
.entry test(.param .u64 data) {
    .reg .b32 i, x, other, share, whole, n, part, scale;
    .reg .b64 at;
    ld.param.u64 at, [data];
    mov.u32 i, %ctaid.x; mov.u32 n, %tid.x; mad.lo.u32 i, i, 256, n;
    mad.wide.u32 at, i, 4, at;
    ld.global.f32 x, [at]; add.f32 other, x, 1.0;
    fma.rn.f32 share, x, 0f3BBB989D, 0.5; cvt.sat.f32.f32 share, share;
    fma.rm.f32 whole, share, 252.0, 12582913.0;
    add.f32 n, whole, -12583039.0; neg.f32 n, n;
    fma.rn.f32 part, x, 0f3FB8AA3B, n; fma.rn.f32 part, x, 0f32A57060, part;
    shl.b32 scale, whole, 23; ex2.approx.ftz.f32 part, part;
    mul.f32 x, part, scale;
    st.global.f32 [at], x;
    ret;
}"""

NEAR_MISSES = [
    ("share, x, 0f3BBB989D", "share, other, 0f3BBB989D"),
    ("0f3BBB989D", "0f3CBB989D"),
    (", 0.5;", ", 0.25;"),
    ("cvt.sat.f32.f32 share, share;", ""),
    ("fma.rm", "fma.rp"),
    ("252.0", "250.0"),
    ("12582913.0", "12582914.0"),
    ("-12583039.0", "-12583038.0"),
    ("neg.f32 n, n;", ""),
    ("x, 0f3FB8AA3B", "other, 0f3FB8AA3B"),
    ("0f3FB8AA3B", "0f3FB8AA3C"),
    ("0f32A57060", "0f33A57060"),
    ("whole, 23", "whole, 22"),
    ("scale, whole", "scale, n"),
    ("mul.f32 x, part, scale", "add.f32 x, part, scale"),
    ("mul.f32 x, part, scale", "fma.rn.f32 x, other, scale, part"),
]


def inputs():
    dice = random.Random(1)
    edges = [0, -0.0, 1e-40, math.inf, -math.inf, 88.72283, 88.72284, -103.9, -104, 500, -1e30]
    rest = (dice.uniform(-110, 95) for _ in range(THREADS * BLOCKS - len(edges) - 1))
    return array("f", [math.nan, *edges, *rest])


def run(ptx):
    """The results' bits, and whether the directed rounding is gone."""
    out, log = launch_in_child(__file__, ptx, HEDDLE_DEBUG="tidy")
    return array("I", bytes.fromhex(out)), "call float @abi.rounded" not in log


class Exponential(unittest.TestCase):
    def test_the_sequence_is_within_two_ulps_of_the_exponential(self):
        expected = array("I", array("f", map(math.exp, inputs())).tobytes())
        for last in ("mul.f32 x, part, scale", "fma.rn.f32 x, scale, part, 0.0"):
            results, replaced = run(KERNEL.replace("mul.f32 x, part, scale", last))
            self.assertTrue(replaced)
            self.assertGreater(results[0] & 0x7FFFFFFF, 0x7F800000)
            self.assertEqual(results[1:6], expected[1:6])
            self.assertLessEqual(max(map(lambda a, b: abs(a - b), results[1:], expected[1:])), 2)

    def test_a_sequence_that_differs_in_any_way_is_left(self):
        for old, new in NEAR_MISSES:
            with self.subTest(old=old, new=new):
                self.assertEqual(KERNEL.count(old), 1)
                self.assertFalse(run(KERNEL.replace(old, new))[1])


if __name__ == "__main__":
    if sys.argv[1:] == ["--launch"]:
        (out,) = run_kernel(sys.stdin.read(), THREADS, inputs().tobytes(), blocks=BLOCKS)
        print(out.hex())
    else:
        unittest.main()
