#!/usr/bin/env python3
"""Copies with each size, vector length and stride, in blocks that leave some lanes off."""

import itertools
import random
import sys

from ptx_launch import run_kernel

KERNEL = """.version 7.0
.target sm_70
.address_size 64
.entry test(.param .u64 from, .param .u64 to) {{
    .reg .pred p;
    .reg .b32 t;
    .reg .b64 source, target;
    .reg .b{register} x<4>;
    ld.param.u64 source, [from];
    ld.param.u64 target, [to];
    mov.u32 t, %tid.x;
    mad.wide.u32 source, t, {pitch}, source;
    mad.wide.u32 target, t, {pitch}, target;
    {leave}
    ld.global{form} {values}, [source];
    st.global{form} [target], {values};
    ret;
}}"""


def copies_rightly(size, count, stride, threads, absent):
    width = size * count
    pitch = width * stride
    ptx = KERNEL.format(
        register=max(8 * size, 16),
        pitch=pitch,
        leave=f"setp.eq.u32 p, t, {absent}; @p ret;" if absent else "",
        form=f".v{count}.b{8 * size}" if count > 1 else f".b{8 * size}",
        values="{" + ", ".join(f"x{i}" for i in range(count)) + "}" if count > 1 else "x0",
    )
    source = random.Random(pitch).randbytes(pitch * threads)
    expected = bytearray(len(source))
    for start in (thread * pitch for thread in range(threads) if thread != absent):
        expected[start : start + width] = source[start : start + width]
    return run_kernel(ptx, threads, source, bytes(len(source)))[1] == expected


def pads_rightly():
    """Rows of three words become rows of six, in a block of three threads."""
    ptx = KERNEL.format(register=32, pitch=12, leave="", form=".b32", values="x0").replace(
        "st.global.b32 [target], x0;",
        """ld.global.b32 x1, [source+4]; ld.global.b32 x2, [source+8]; mov.b32 x3, 7;
        mad.wide.u32 target, t, 12, target;
        st.global.v2.f32 [target], {x0, x1}; st.global.v2.f32 [target+8], {x2, x3};
        st.global.v2.f32 [target+16], {x3, x3};""",
    )
    source = bytes(range(36))
    expected = b"".join(source[row : row + 12] + b"\7\0\0\0" * 3 for row in (0, 12, 24))
    return run_kernel(ptx, 3, source, bytes(72))[1] == expected


def main():
    cases = [
        (size, count, stride, *block)
        for size, count, stride in itertools.product((1, 2, 4, 8), (1, 2, 4), (1, 2, 3, 4))
        for block in ((3, None), (64, 37))
        if size * count <= 16
    ]
    failed = [case for case in cases if not copies_rightly(*case)]
    failed += [] if pads_rightly() else ["padded rows"]
    print(f"{len(cases) + 1 - len(failed)} passed, {len(failed)} failed", *failed, sep="\n")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
