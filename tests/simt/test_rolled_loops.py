"""A loop that nvcc has unrolled is rolled up again, and one that only resembles it is not."""

import random
import re
import sys
import unittest
from array import array

from ptx_launch import launch_in_child, run_kernel

THREADS = 64
WORDS = 4096

KERNEL = """.version 7.0
.target sm_70
.address_size 64
.entry test(.param .u64 table, .param .u64 out) {{
    .reg .pred p;
    .reg .b32 t, low, high, n, rest, j, sum, other, x, left;
    .reg .b64 base, at, a;
    ld.param.u64 base, [table];
    mov.u32 t, %tid.x;
    mad.wide.u32 at, t, 8, base;
    ld.global.u32 low, [at];
    ld.global.u32 high, [at+4];
    mov.u32 sum, 1;
    mov.u32 other, 1;
    {loops}
END:
    ld.param.u64 at, [out];
    mad.wide.u32 at, t, 8, at;
    st.global.v2.u32 [at], {{sum, other}};
    ret;
}}"""


def rounds(*offsets):
    return "".join(
        f"ld.global.u32 x, [a+{offset}]; mad.lo.u32 sum, sum, 33, x; xor.b32 other, other, sum;\n"
        for offset in offsets
    )


REST_FIRST = f"""
    setp.ge.s32 p, low, high; @p bra END;
    add.s32 x, low, 1; max.s32 left, high, x; sub.s32 n, left, low;
    and.b32 rest, n, 3; mov.u32 j, low;
    setp.eq.s32 p, rest, 0; @p bra BETWEEN;
    mad.wide.s32 a, low, 4, base;
SINGLE:
    {rounds(0)} add.s32 j, j, 1; add.s64 a, a, 4;
    add.s32 rest, rest, -1; setp.ne.s32 p, rest, 0; @p bra SINGLE;
BETWEEN:
    not.b32 x, low; add.s32 x, left, x; setp.lt.u32 p, x, 3; @p bra END;
    mad.wide.s32 a, j, 4, base; add.s64 a, a, 8;
GROUP:
    {rounds(-8, -4, 0, 4)} add.s64 a, a, 16;
    add.s32 j, j, 4; setp.lt.s32 p, j, high; @p bra GROUP;
"""

REST_LAST = f"""
    sub.s32 n, high, low; setp.lt.s32 p, n, 1; @p bra END;
    and.b32 rest, n, 3; mov.u32 j, 0;
    add.s32 x, n, -1; setp.lt.u32 p, x, 3; @p bra BETWEEN;
    sub.s32 left, n, rest; mad.wide.s32 a, low, 4, base;
GROUP:
    {rounds(0, 4, 8, 12)} add.s64 a, a, 16; add.s32 j, j, 4;
    add.s32 left, left, -4; setp.ne.s32 p, left, 0; @p bra GROUP;
BETWEEN:
    setp.eq.s32 p, rest, 0; @p bra END;
    mad.wide.s32 a, low, 4, base; mad.wide.s32 a, j, 4, a;
SINGLE:
    {rounds(0)} add.s64 a, a, 4;
    add.s32 rest, rest, -1; setp.ne.s32 p, rest, 0; @p bra SINGLE;
"""

BY_FOURS = f"""
    setp.ge.s32 p, low, high; @p bra END;
    not.b32 x, low; add.s32 left, x, high; shr.u32 n, left, 2; add.s32 n, n, 1;
    and.b32 rest, n, 3; mov.u32 j, low;
    setp.eq.s32 p, rest, 0; @p bra BETWEEN;
    mad.wide.s32 a, low, 4, base;
SINGLE:
    {rounds(0)} add.s32 j, j, 4; add.s64 a, a, 16;
    add.s32 rest, rest, -1; setp.ne.s32 p, rest, 0; @p bra SINGLE;
BETWEEN:
    setp.lt.u32 p, left, 12; @p bra END;
GROUP:
    mad.wide.s32 a, j, 4, base; {rounds(0, 16, 32, 48)}
    add.s32 j, j, 16; setp.lt.s32 p, j, high; @p bra GROUP;
"""

STORE = "st.global.u32 [at], sum;"
NEAR_MISSES = [
    (REST_FIRST, "[a+-4]", "[a+-8]"),
    (REST_FIRST, "add.s64 a, a, 16", "add.s64 a, a, 20"),
    (REST_FIRST, "add.s64 a, a, 8", "add.s64 a, a, 12"),
    (REST_FIRST, "add.s32 j, j, 1;", "add.s32 j, j, 2;"),
    (REST_FIRST, "setp.lt.u32 p, x, 3", "setp.lt.u32 p, x, 4"),
    (REST_FIRST, "setp.lt.u32 p, x, 3", "setp.lt.u32 p, x, 2"),
    (REST_FIRST, "setp.lt.s32 p, j, high", "setp.le.s32 p, j, high"),
    (REST_FIRST, "setp.ge.s32 p, low, high", "setp.gt.s32 p, low, high"),
    (REST_FIRST, "and.b32 rest, n, 3", "and.b32 rest, n, 1"),
    (REST_FIRST, "GROUP:\n", f"GROUP: {STORE}\n"),
    (BY_FOURS, "left, 12", "left, 13"),
    (BY_FOURS, "left, 12", "left, 16"),
    (BY_FOURS, "not.b32 x, low", "neg.s32 x, low"),
    (BY_FOURS, "shr.u32 n, left, 2", "shr.u32 n, left, 1"),
    (BY_FOURS, "add.s32 j, j, 16", "add.s32 j, j, 12"),
    (REST_LAST, "[a+12]; mad.lo.u32 sum, sum, 33", "[a+12]; mad.lo.u32 sum, sum, 31"),
    (REST_LAST, "add.s32 j, j, 4", "add.s32 j, j, 3"),
    (REST_LAST, "add.s32 left, left, -4", "add.s32 left, left, -2"),
    (REST_LAST, "BETWEEN:\n", "add.s32 other, other, 1; BETWEEN:\n"),
    (REST_LAST, "@p bra SINGLE;", "@p bra SINGLE; add.s32 sum, sum, 1;"),
    (REST_LAST, "@p bra SINGLE;", "@p bra SINGLE; mov.u32 other, x;"),
]


def table():
    """Each thread's bounds, and then the words that it reads."""
    numbers = random.Random(1)
    words = [numbers.getrandbits(32) for _ in range(WORDS)]
    for thread in range(THREADS):
        low = numbers.randrange(2 * THREADS + 4, WORDS // 2)
        words[2 * thread : 2 * thread + 2] = low, low + thread - 1
    return words


def launch(ptx):
    _, out = run_kernel(ptx, THREADS, array("I", table()).tobytes(), bytes(8 * THREADS))
    print(*array("I", out))


def run(loops, debug="tidy"):
    """The kernel's output, and whether its loop of groups is gone."""
    out, log = launch_in_child(__file__, KERNEL.format(loops=loops), HEDDLE_DEBUG=debug)
    loads = re.findall(r"call (?:\[(\d) x )?i32]? @abi\.load\.", log)
    return [int(word) for word in out.split()], sum(int(n or 1) for n in loads) < 7


def expected(step):
    words, results = table(), []
    for thread in range(THREADS):
        total = other = 1
        for word in words[words[2 * thread] : words[2 * thread + 1] : step]:
            total = (33 * total + word) % 2**32
            other ^= total
        results += total, other
    return results


class RolledLoops(unittest.TestCase):
    def test_each_way_of_unrolling_becomes_one_loop(self):
        for loops, step in ((REST_FIRST, 1), (REST_LAST, 1), (BY_FOURS, 4)):
            for debug in ("tidy,lanes1", "tidy,lanes16"):
                self.assertEqual(run(loops, debug), (expected(step), True))

    def test_loops_that_differ_in_any_way_are_left(self):
        for loops, old, new in NEAR_MISSES:
            with self.subTest(new):
                self.assertEqual(loops.count(old), 1)
                self.assertFalse(run(loops.replace(old, new))[1])


if __name__ == "__main__":
    sys.exit(launch(sys.stdin.read()) if sys.argv[1:] == ["--launch"] else unittest.main())
