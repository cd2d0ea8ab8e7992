"""A loop whose rounds overlap gives the bits that it gives one round at a time."""

import json
import platform
import random
import sys
import unittest
from array import array

from ptx_launch import launch_in_child, run_kernel

THREADS = 32
SEEDS = range(36)
BLOCKS = 9  # each makes one round more than the last
RESULTS = ("sum0", "sum1", "sum2", "first", "last", "x", "old", "older", "count")

KERNEL = """.version 7.0
.target sm_70
.address_size 64
.entry test(.param .u64 table, .param .u64 out) {{
    .reg .pred p;
    .reg .b32 t, left, n, bits, count;
    .reg .b64 at, own;
    .reg .f32 q, x, first, last, old, older, own<3>, sum<3>, near<3>;
    .reg .f64 wide;
    ld.param.u64 at, [table];
    mov.u32 left, %ctaid.x; add.u32 left, left, 1;
    mov.u32 t, %tid.x;
    setp.ge.u32 p, t, {active}; @p ret;
    mad.wide.u32 own, t, 12, at;
    ld.global.f32 own0, [own]; ld.global.f32 own1, [own+4]; ld.global.f32 own2, [own+8];
    mov.f32 sum0, 0.0; mov.f32 sum1, 0.0; mov.f32 sum2, own1; mov.f32 last, 0.0;
    mov.f32 old, own0; mov.f32 older, own2; mov.u32 count, 0; mov.u32 n, 0;
LOOP:
    {body}
    add.s64 at, at, {stride};
    {end}
DONE:
    ld.param.u64 at, [out];
    mov.u32 n, %ctaid.x; mad.lo.u32 t, n, 32, t;
    mad.wide.u32 at, t, {size}, at;
    {stores}
    ret;
}}"""

ENDS = (
    "add.s32 left, left, -1; setp.ne.s32 p, left, 0; @p bra LOOP;",
    "add.s32 n, n, 1; setp.ge.s32 p, n, left; @p bra DONE; bra LOOP;",
    # The test reads memory, so it cannot be made ahead.
    """ld.global.u32 bits, [at]; shr.u32 bits, bits, 30; sub.s32 left, left, bits;
    add.s32 left, left, -1; setp.gt.s32 p, left, 0; @p bra LOOP;""",
)

# Each keeps x finite, since a NaN's bits depend on the order of operands.
STEPS = (
    "fma.rn.f32 x, x, 0.25, near{c};",
    "mul.rn.f32 x, x, own{c};",
    "sub.rn.f32 x, q, x;",
    "fma.rn.f32 x, x, x, 0.5; rsqrt.approx.f32 x, x;",
    "fma.rn.f32 x, x, x, 1.0; div.rn.f32 x, near{c}, x;",
    "abs.f32 x, x; sqrt.rn.f32 x, x;",
    "max.f32 x, x, near{c};",
    "setp.lt.f32 p, x, own{c}; selp.f32 x, near{c}, x, p; @p add.s32 count, count, 1;",
    "mov.b32 bits, x; xor.b32 bits, bits, t; mov.b32 x, bits;",
    "cvt.f64.f32 wide, x; fma.rn.f64 wide, wide, 0.3, 0.1; cvt.rn.f32.f64 x, wide;",
    "fma.rn.f32 x, older, 0.125, x;",
)


def kernel(chain, copies, end=ENDS[0], active=THREADS):
    """Each copy of the chain starts from three differences, and ends in three sums."""
    body = ""
    for copy in range(copies):
        for c in range(3):
            body += f"ld.global.f32 q, [at+{12 * copy + 4 * c}]; sub.rn.f32 near{c}, q, own{c};\n"
        body += "mul.rn.f32 x, near0, near1;" + ("" if copy else "mov.f32 first, x;") + chain
        body += "".join(f"fma.rn.f32 sum{c}, near{c}, x, sum{c};\n" for c in range(3))
    body += "fma.rn.f32 last, first, x, last; mov.f32 older, old; mov.f32 old, first;"
    stores = "".join(f"st.global.b32 [at+{4 * i}], {name};" for i, name in enumerate(RESULTS))
    return KERNEL.format(
        body=body, stride=12 * copies, end=end, active=active, size=4 * len(RESULTS), stores=stores
    )


def random_kernel(seed):
    dice = random.Random(seed)
    steps = dice.choices(STEPS, k=dice.randint(5, 9))
    chain = "\n".join(step.format(c=dice.randrange(3)) for step in steps)
    return kernel(chain, dice.choice((4, 8)), ENDS[seed % 3], dice.choice((THREADS, 21)))


def launch(ptx):
    dice = random.Random(1)
    table = array("f", (dice.random() for _ in range(1024))).tobytes()
    out = bytes(4 * len(RESULTS) * THREADS * BLOCKS)
    return run_kernel(ptx, THREADS, table, out, blocks=BLOCKS)[1].hex()


def run(kernels, debug):
    """Each kernel's results, and whether it was pipelined."""
    out, log = launch_in_child(
        __file__, json.dumps(kernels), HEDDLE_DEBUG=debug, HEDDLE_CPU="haswell"
    )
    modules = log.split("; ModuleID")[1:]
    return json.loads(out), ["load volatile <" in module for module in modules]


@unittest.skipUnless(platform.machine() == "x86_64", "only AVX2 code is pipelined")
class PipelinedLoops(unittest.TestCase):
    def test_random_loops_give_the_same_bits_for_any_count_of_rounds(self):
        kernels = [random_kernel(seed) for seed in SEEDS]
        results, pipelined = run(kernels, "optimised,lanes8")
        self.assertGreater(sum(pipelined), len(SEEDS) / 3)
        for seed, result, plain in zip(SEEDS, results, run(kernels, "lanes16")[0], strict=True):
            self.assertEqual(result, plain, f"seed {seed}")

    def test_long_chains_are_pipelined_unless_they_store_or_depend_on_each_other(self):
        chain = "fma.rn.f32 x, x, x, 0.5; rsqrt.approx.f32 x, x;" + 3 * "mul.rn.f32 x, x, x;"
        storing = chain + "st.global.f32 [own+2048], x;"
        dependent = "fma.rn.f32 x, sum0, 0.125, x;" + chain
        kernels = [kernel(body, 4) for body in (chain, storing, dependent)]
        self.assertEqual(run(kernels, "optimised")[1], [True, False, False])


if __name__ == "__main__":
    if sys.argv[1:] == ["--launch"]:
        json.dump([launch(ptx) for ptx in json.load(sys.stdin)], sys.stdout)
    else:
        unittest.main()
