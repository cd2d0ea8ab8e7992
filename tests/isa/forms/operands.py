"""The `operands` family: the ways of writing an operand that the ISA allows and compilers avoid."""

from __future__ import annotations

from forms.form import EXACT, MACHINE, Form, Forms, family
from forms.memory import Window

# %a0 to %a4
INPUTS = ["b32.bits", "b32.bits", "b64.bits", "pred.coin", "pred.coin"]
GLOBAL = "; ".join(Window("global").cell("")) + "; st.global.v4.b32 [%g1], {%a0, %a1, %t, -2}"
SHARED = "; ".join(Window("shared").cell("")) + "; st.shared.v4.b32 [%s1], {%a0, %a1, %t, -2}"
WORDS = ".global .align 16 .u32 SELF_w[8] = {11, 22, 33, 44, 55, 66, 77, 88};"
HALVES = "mov.b32 {%rs1, %rs2}, %a0"
CLUSTER = "barrier.cluster.arrive; barrier.cluster.wait"

# Each is a name, the results' types, the instructions, and perhaps what goes before the kernel.
CONSTANTS = [
    ("f32-in-b32", "b32", "xor.b32 %d0, %a0, 0f3F800000"),
    ("f64-in-b64", "b64", "xor.b64 %d0, %a2, 0d3FF0000000000001"),
    ("decimal-in-b64", "b64", "mov.b64 %d0, 1.5"),
    ("f32-in-f64", "f64", "mov.f64 %d0, 0f3FC00001"),
    ("f32-added-to-f64", "f64", "cvt.rn.f64.u32 %fd0, %a0; add.f64 %d0, %fd0, 0f3FC00001"),
    ("denormal-f32-in-f64", "f64", "mov.f64 %d0, 0f00000001"),
    ("huge-f64-in-f32", "f32 f32", "mov.f32 %d0, 1e300; mov.f32 %d1, 1e-42"),
    ("signalling-nan", "b32", "mov.f32 %f0, 0f7F800001; mov.b32 %d0, %f0"),
    ("nan-f64-in-f32", "b32", "mov.f32 %f0, 0dFFF4000000000001; mov.b32 %d0, %f0"),
    ("negated-hex", "f64", "mov.f64 %d0, -0d3FF0000000000000"),
    ("cvt-narrow", "b32 b32", "cvt.u32.u8 %d0, 300; cvt.s32.s8 %d1, 200"),
    ("cvt-saturating", "b32 b32", "cvt.sat.u8.s32 %d0, -5; cvt.sat.s16.u32 %d1, -5"),
    ("cvt-real", "b16 f32", "cvt.rn.f16.f32 %d0, 0.1; cvt.rz.f32.f64 %d1, 0.1"),
    ("cvt-to-real", "f32 f64", "cvt.rn.f32.u32 %d0, -1; cvt.rm.f64.s64 %d1, 0x7fffffffffffffff"),
    ("cvt-to-integer", "b32 b64", "cvt.rzi.s32.f32 %d0, 1e20; cvt.rni.u64.f64 %d1, -2.5"),
    ("wide", "b64 b64", "mul.wide.u32 %d0, %a0, -1; mad.wide.s32 %d1, %a0, 0xffffffff, -1"),
    ("wide-16", "b32 b32", f"{HALVES}; mul.wide.u16 %d0, %rs1, -3; mul.wide.s16 %d1, %rs1, 65533"),
    ("long-shift", "b64 b32", "shl.b64 %d0, %a2, 0x100000001; shr.u32 %d1, %a0, -1"),
    ("too-long", "b32 pred", "add.u32 %d0, %a0, 0x500000007; setp.lt.u32 %d1, %a0, 0x180000000"),
    ("field", "b32 b64", "bfe.u32 %d0, %a0, 20, 255; bfi.b64 %d1, %a2, -1, 4, 200"),
    ("division", "b32 b32", "div.s32 %d0, %a0, -1; rem.s32 %d1, %a0, 0x80000000"),
    ("first", "b32 b32", "sub.u32 %d0, 7, %a0; shl.b32 %d1, 1, %t"),
    ("selp", "b32 b32", "selp.b32 %d0, %a0, %a1, 1; selp.b32 %d1, %a0, %a1, 0"),
    ("slct", "b32 b32", "slct.b32.f32 %d0, %a0, %a1, 0f80000000; slct.b32.s32 %d1, %a0, 5, -1"),
    ("predicates", "pred pred", "xor.pred %d0, %a3, -1; setp.lt.and.u32 %d1, %a0, %a1, 1"),
    ("pack", "b32 b64", "mov.b32 %d0, {1, -2}; mov.b64 %d1, {%a0, -2}"),
    ("pack-reals", "b64", "mov.b64 %d0, {1.5, 0f40000000}"),
    ("pack-decimal", "b64", "mov.b64 %d0, {0.1, %a0}"),
    ("pack-f32-in-b128", "b64", "mov.b128 %rq0, {0f3FC00000, %a2}; mov.b128 {%d0, _}, %rq0"),
    ("vector-of-reals", "f32 f64", "mov.v2.f32 {%d0, %f0}, {0.1, 0.2}; mov.v2.f64 {%d1, %fd0}, {0f3FC00000, 0f3FC00000}"),
    ("f32-converted-as-f64", "f32 pred", "cvt.rn.f32.f64 %d0, 0f3FC00000; setp.gt.f64 %d1, 0f3FC00000, 1.0"),
    ("f32-stored-as-f64", "b64", f"{GLOBAL}; st.global.f64 [%g1], 0f3FC00000; ld.global.b64 %d0, [%g1]"),
    ("call-with-decimal", "b32", "call (%d0), SELF_f, (0.1)", ".func (.reg .b32 r) SELF_f(.param .b32 x) { ld.param.b32 r, [x]; ret; }"),
    ("call-with-f32", "f64", "call (%d0), SELF_f, (0f3FC00000)", ".func (.reg .f64 r) SELF_f(.param .f64 x) { ld.param.f64 r, [x]; ret; }"),
    ("initial-f32-in-f64", "b64", "ld.global.b64 %d0, [SELF_x]", ".global .f64 SELF_x = 0f3FC00000;"),
    ("initial-f32-in-b64", "b64", "ld.global.b64 %d0, [SELF_x]", ".global .b64 SELF_x = 0f3FC00000;"),
    ("initial-decimal-in-b32", "b32", "ld.global.b32 %d0, [SELF_x]", ".global .b32 SELF_x = 0.1;"),
    ("initial-decimal-in-b16", "b16", "ld.global.b16 %d0, [SELF_x]", ".global .b16 SELF_x = 0.1;"),
    ("initial-b128", "b64 b64", "ld.global.v2.b64 {%d0, %d1}, [SELF_x]", ".global .b128 SELF_x = -2;"),
    ("folded-denormals", "f32 f32 pred", "mul.ftz.f32 %d0, 0f00400000, 4.0; add.f32 %d1, 0f00000001, 0f00000002; setp.eq.ftz.f32 %d2, 0f00000001, 0.0"),
    ("folded-rounding", "f32 f64 f32", "add.rp.f32 %d0, 1.0, 1e-30; fma.rm.f64 %d1, 0.1, 0.1, -0.01; sub.rm.f32 %d2, 1.0, 1.0"),
    ("folded-extremes", "f32 f32 f64", "min.f32 %d0, 0f7F800001, 2.0; min.f32 %d1, 0.0, 0f80000000; max.f64 %d2, 0d8000000000000000, 0.0"),
    ("folded-nan-to-integer", "b32 b32 b64", "cvt.rzi.s32.f32 %d0, 0f7FC00000; cvt.rzi.u32.f64 %d1, 0d7FF8000000000000; cvt.rzi.s64.f32 %d2, 0f7FC00000"),
    ("folded-division", "b32 b32 b64", "div.s32 %d0, 0x80000000, -1; rem.s32 %d1, -7, 2; div.u64 %d2, -1, 3"),
    ("unpack", "b32 b32", "mov.b64 {%d0, %d1}, 0x100000002"),
    ("b128", "b64 b64", "mov.b128 %rq0, -2; mov.b128 {%d0, %d1}, %rq0"),
    ("store", "b32", f"{GLOBAL}; st.global.u8 [%g1+1], 300; ld.global.u32 %d0, [%g1]"),
    ("store-reals", "b64", f"{GLOBAL}; st.global.v2.f32 [%g1], {{0.1, 0d3FF0000010000001}}; ld.global.b64 %d0, [%g1]"),
    ("store-real-as-bits", "b64", f"{GLOBAL}; st.global.v2.b32 [%g1], {{0f3F800001, 0f40000000}}; ld.global.b64 %d0, [%g1]"),
    ("vote", "b32 pred", "vote.sync.ballot.b32 %d0, 1, -1; vote.sync.any.pred %d1, 0, -1"),
    ("shuffle", "b32 b32", "shfl.sync.up.b32 %d0, 7, 1, 0, -1; redux.sync.add.u32 %d1, 3, -1"),
    ("barrier", "b32", "bar.red.popc.u32 %d0, 0, 1"),
    ("call", "f32", "call (%d0), SELF_f, (1.5)", ".func (.reg .f32 r) SELF_f(.reg .f32 x) { neg.f32 r, x; ret; }"),
    ("call-bits", "b32", "call (%d0), SELF_f, (0f3FC00000)", ".func (.reg .b32 r) SELF_f(.param .b32 x) { ld.param.b32 r, [x]; ret; }"),
    ("register-of-other-type", "f32 b32", "mov.b32 %r1, 0x3fc00000; add.f32 %d0, %r1, %r1; mov.f32 %f0, 0.1; mov.b32 %d1, %f0"),
    ("register-wider", "b32 b32", "mov.s64 %rd0, -300; cvt.u32.u8 %d0, %rd0; cvt.s32.s16 %d1, %rd0"),
    ("register-as-address", "b32", f"{SHARED}; bar.sync 0; mov.u32 %s2, tile; ld.shared.u32 %d0, [%s2+36]"),
]  # fmt: skip

SINKS = [
    ("unpack", "b32 b16", "mov.b64 {_, %d0}, %a2; mov.b64 {_, _, %d1, _}, %a2"),
    ("load", "b32 b32", f"{GLOBAL}; ld.global.v4.b32 {{_, %d0, _, %d1}}, [%g1]"),
    ("setp", "pred pred", "setp.lt.u32 _|%d0, %a0, %a1; setp.lt.or.s32 %d1|_, %a0, %a1, !%a3"),
    ("lop3", "pred", "lop3.and.b32 _|%d0, %a0, %a1, 1, 0x80, %a3"),
    ("match", "pred b32", "match.all.sync.b32 _|%d0, %t, -1; match.all.sync.b32 %d1|_, 1, -1"),
    ("elect", "pred", "elect.sync _|%d0, -1"),
    ("atom", "b32", f"{GLOBAL}; atom.global.add.u32 _, [%g1], %a1; ld.global.u32 %d0, [%g1]"),
    ("call", "b32", "call (_), SELF_f, (%a0); mov.b32 %d0, 1", ".func (.reg .b32 r) SELF_f(.reg .b32 x) { not.b32 r, x; ret; }"),
]  # fmt: skip

WIDTHS = [
    ("ld.s8", "b16 b64", f"{GLOBAL}; ld.global.s8 %d0, [%g1+1]; ld.global.s8 %d1, [%g1+2]"),
    ("ld.f32", "b64", f"{GLOBAL}; ld.global.f32 %d0, [%g1]"),
    ("ld.b16-into-f32", "b32", f"{GLOBAL}; ld.global.b16 %f0, [%g1]; mov.b32 %d0, %f0"),
    ("ld.s32-into-b128", "b64 b64", f"{GLOBAL}; ld.global.s32 %rq0, [%g1]; mov.b128 {{%d0, %d1}}, %rq0"),
    ("ld.v2.s16", "b32 b32", f"{GLOBAL}; ld.global.v2.s16 {{%d0, %d1}}, [%g1]"),
    ("st.b8-from-f32", "b32", f"{GLOBAL}; mov.b32 %f0, %a1; st.global.b8 [%g1], %f0; ld.global.u32 %d0, [%g1]"),
    ("st.f32-from-b64", "b32", f"{GLOBAL}; st.global.f32 [%g1], %a2; ld.global.u32 %d0, [%g1]"),
    ("st.v2.f32-from-b64", "b64", f"{GLOBAL}; st.global.v2.f32 [%g1], {{%a2, %a2}}; ld.global.b64 %d0, [%g1]"),
    ("cvt.s8-into-b128", "b64 b64", "cvt.s8.s32 %rq0, %a0; mov.b128 {%d0, %d1}, %rq0"),
    ("st.b32-from-b128", "b32", f"{GLOBAL}; mov.b128 %rq0, {{%a2, %a2}}; st.global.b32 [%g1], %rq0; ld.global.u32 %d0, [%g1]"),
    ("cvt.s8", "b64 b64", "cvt.s8.u32 %d0, %a0; cvt.u8.s32 %d1, %a0"),
    ("cvt.s16.f32", "b32 b64", "cvt.rn.f32.s16 %f0, %a0; cvt.rzi.s16.f32 %d0, %f0; cvt.rzi.s32.f32 %d1, %f0"),
    ("cvt.f16", "b32 b64", "cvt.rn.f16.s16 %d0, %a0; cvt.rn.f32.s32 %d1, %a2"),
    ("cvt.f32-from-b64", "f64", "and.b64 %rd0, %a2, 0xffffffffbfffffff; cvt.f64.f32 %d0, %rd0"),
    ("b8", "b32 b32", ".reg .b8 %b<4>; mov.b32 {%b0, %b1, %b2, %b3}, %a0; mov.b32 %d0, {%b3, %b2, %b1, %b0}; cvt.s32.s8 %d1, %b2"),
    ("b128", "b32 b64", "mov.b128 %rq0, {%a0, %a1, %t, %a0}; mov.b128 %rq1, %rq0; mov.b128 {_, %d1}, %rq1; mov.b128 {_, %d0, _, _}, %rq1"),
    ("f16x2", "b32", ".reg .f16x2 %h; and.b32 %r0, %a0, 0xbfffbfff; mov.b32 %h, %r0; neg.f16x2 %h, %h; mov.b32 %d0, %h"),
    ("vector-as-scalar", "b64 b32", ".reg .v2 .b32 %v; mov.b64 %v, %a2; mov.b32 %d1, %v.y; mov.b32 %v.x, %a0; mov.b64 %d0, %v"),
    ("vector-in-memory", "b32", f"{GLOBAL}; .reg .v4 .b32 %v; ld.global.v4.b32 %v, [%g1]; st.global.v2.b32 [%g1], {{%v.w, %v.y}}; ld.global.u32 %d0, [%g1+4]"),
]  # fmt: skip

SPECIALS = [
    ("16-bit", "b16 b16", "mov.u16 %d0, %tid.x; mov.u16 %d1, %nctaid.y"),
    ("cvt", "b32 b64", "cvt.u32.u16 %d0, %ntid.x; cvt.u64.u32 %d1, %laneid"),
    ("vector", "b32 b32 b32", "mov.v4.u32 {%d0, %d1, _, %d2}, %ntid"),
    ("16-bit-vector", "b16 b16", "mov.v4.u16 {%d0, %d1, %rs1, %rs2}, %tid"),
    ("packed", "b64", "mov.b64 %d0, {%tid.x, %ntid.x}"),
    ("as-guard", "b32", "mov.u32 %d0, 1; @%is_explicit_cluster mov.u32 %d0, 2"),
    ("gridid", "pred", "mov.u32 %r0, %gridid; mov.u64 %rd0, %gridid; cvt.u32.u64 %r1, %rd0; setp.eq.u32 %d0, %r0, %r1"),
    ("smid", "pred", "mov.u32 %r0, %smid; mov.u32 %r1, %nsmid; setp.lt.u32 %d0, %r0, %r1"),
    ("current_graph_exec", "b64", "mov.u64 %d0, %current_graph_exec"),
    ("shadowed", "b32", ".reg .b32 %laneid; mov.b32 %laneid, %a0; mov.b32 %d0, %laneid"),
]  # fmt: skip

ADDRESSES = [
    ("cvta-offset", "b32", "cvta.global.u64 %g0, SELF_w+8; ld.u32 %d0, [%g0+4]", WORDS),
    ("cvta-index", "b32", "cvta.global.u64 %g0, SELF_w[3]; ld.u32 %d0, [%g0+-4]", WORDS),
    ("cvta-register-offset", "b32", "mov.u64 %g1, SELF_w; cvta.global.u64 %g0, %g1+8; ld.u32 %d0, [%g0]", WORDS),
    ("register-offset", "b32 b64", "add.u32 %d0, %a0+4, %a1; mov.u64 %d1, %a2+-8"),
    ("register-offset-elsewhere", "b64 pred b32", f"{GLOBAL}; mul.wide.u32 %d0, %a0+0x7fffffff, 3; setp.lt.u32 %d1, %a0+0x40000000, %a1; st.global.u32 [%g1], %a1+9; ld.global.u32 %d2, [%g1]"),
    ("expression", "b32", "ld.global.u32 %d0, [SELF_w + 2 * 4 + 4]", WORDS),
    ("shared-64", "b32", f"{SHARED}; cvt.u64.u32 %g0, %s1; ld.shared.u32 %d0, [%g0+4]"),
    ("shared-16", "b32", f"{SHARED}; cvt.u16.u32 %rs1, %s1; ld.shared.u32 %d0, [%rs1+4]"),
    ("shared-below", "b32", f"{SHARED}; sub.u32 %s2, %s1, 0x10000; ld.shared.u32 %d0, [%s2+0x10004]"),
    ("shared-cvta-32", "b32", f"{SHARED}; cvt.u64.u32 %g0, %s1; cvta.shared::cta.u64 %g0, %g0; cvta.to.shared::cluster.u64 %g0, %g0; ld.shared::cluster.u32 %d0, [%g0+4]"),
    ("local-32", "b32", ".local .align 4 .b8 own[16]; mov.u32 %s0, own+4; st.local.u32 [%s0+4], %a0; ld.local.u32 %d0, [own+8]"),
    ("mapa-variable", "b32 b32", f"{SHARED}; {CLUSTER}; mapa.shared::cluster.u32 %s2, tile+32, 0; ld.shared::cluster.u32 %d0, [%s2+8]; getctarank.shared::cluster.u32 %d1, tile+4; {CLUSTER}"),
    ("parameter", "pred", "mov.u64 %g0, scratch; ld.param.u64 %g1, [%g0]; ld.param.v2.u32 {%r0, %r1}, [scratch]; mov.b64 %g2, {%r0, %r1}; setp.eq.u64 %d0, %g1, %g2"),
    ("parameter-to", "pred", "cvta.param.u64 %g0, scratch; cvta.to.param.u64 %g0, %g0; ld.param.u64 %g1, [%g0]; ld.param.u64 %g2, [scratch]; setp.eq.u64 %d0, %g1, %g2"),
    ("parameter-in-callee", "pred", "mov.u64 %g0, scratch; call (%g1), SELF_f, (%g0); ld.param.u64 %g2, [scratch]; setp.eq.u64 %d0, %g1, %g2", ".func (.reg .b64 r) SELF_f(.reg .b64 x) { ld.param::entry.u64 r, [x]; ret; }"),
    ("function-32", "pred", "mov.u32 %r0, SELF_f; mov.u64 %g0, SELF_f; cvt.u32.u64 %r1, %g0; setp.eq.u32 %d0, %r0, %r1", ".func SELF_f() { ret; }"),
    ("cp.async-nothing", "b64", f"{SHARED}; cp.async.ca.shared.global [%s1], [%in], 8, 0; cp.async.wait_all; ld.shared.b64 %d0, [%s1]"),
    ("cp.async-negated", "b64", f"{SHARED}; cp.async.ca.shared.global [%s1], [%in+16], 8, !%a3; cp.async.wait_all; ld.shared.b64 %d0, [%s1]"),
]  # fmt: skip

# A result that is also a source or the guard, and guards on instructions that do more than one thing.
OVERLAPS = [
    ("swap", "b32 b32", "mov.v2.b32 {%a0, %a1}, {%a1, %a0}; mov.b32 %d0, %a0; mov.b32 %d1, %a1"),
    ("setp", "pred pred", "@%a3 setp.lt.xor.u32 %a3|%a4, %a0, %a1, %a4; mov.pred %d0, %a3; mov.pred %d1, %a4"),
    ("lop3", "b32 pred", "@!%a3 lop3.or.b32 %a0|%a3, %a0, %a1, 1, 0x80, %a4; mov.b32 %d0, %a0; mov.pred %d1, %a3"),
    ("carry", "b32", "add.cc.u32 %r0, %a0, %a1; @%a3 sub.cc.u32 %r0, %a0, %a1; @%a4 addc.cc.u32 %r0, %r0, -1; addc.u32 %d0, %r0, 0"),
    ("carry-across-branch", "b32", "add.cc.u32 %r0, %a0, %a1; @%a3 bra ON; not.b32 %r0, %r0; ON:; addc.u32 %d0, %r0, 0"),
    ("load", "b64 b64", f"{GLOBAL}; ld.global.v2.b64 {{%g1, %d1}}, [%g1]; mov.b64 %d0, %g1"),
    ("guarded-load", "b32 b32", f"{GLOBAL}; mov.v2.b32 {{%d0, %d1}}, {{1, 2}}; @%a3 ld.global.v2.b32 {{%d1, %d0}}, [%g1]"),
    ("guarded-unpack", "b32 b32", "mov.b32 %d0, 1; mov.b32 %d1, 2; @!%a3 mov.b64 {%d0, %d1}, %a2"),
    ("shuffle", "b32 pred", "mov.b32 %d0, -1; shfl.sync.down.b32 %d0|%d1, %a0, 3, 31, %d0"),
    ("match", "b32 pred", "mov.b32 %d0, -1; match.all.sync.b32 %d0|%d1, 5, %d0"),
    ("guarded-call", "b32", "mov.b32 %d0, %a0; @%a3 call (%d0), SELF_f, (%d0)", ".func (.reg .b32 r) SELF_f(.reg .b32 x) { not.b32 r, x; ret; }"),
    ("guarded-brx", "b32", "and.b32 %r0, %a0, 1; mov.b32 %d0, 0; WAYS: .branchtargets ONE, TWO; @%a3 brx.idx %r0, WAYS; add.u32 %d0, %d0, 4; ONE:; add.u32 %d0, %d0, 1; TWO:; add.u32 %d0, %d0, 2"),
    ("negated-predicates", "pred pred b32", "and.pred %d0, !%a3, !%a4; mov.pred %d1, !%a3; selp.b32 %d2, 1, 2, !%a4"),
    ("results", "b32 b32", "call (%d0, %d1), SELF_f, (%a0)", ".func (.reg .b32 r, .reg .b32 s) SELF_f(.reg .b32 x) { not.b32 r, x; brev.b32 s, x; ret; }"),
    ("short-argument", "b16", f"{HALVES}; call (%d0), SELF_f, (%rs2)", ".func (.reg .b16 r) SELF_f(.reg .b16 x) { not.b16 r, x; ret; }"),
    ("short-vector-argument", "b64", ".reg .v4 .b16 %v; mov.b64 %v, %a2; call (%v), SELF_f, (%v); mov.b64 %d0, %v", ".func (.reg .v4 .b16 r) SELF_f(.reg .v4 .b16 x) { mov.v4.b16 r, {x.w, x.x, x.z, x.y}; ret; }"),
    ("long-vector-argument", "b64 b64", ".reg .v2 .b64 %v; mov.b64 %v.x, %a2; mov.b64 %v.y, 5; call (%v), SELF_f, (%v); mov.v2.b64 {%d0, %d1}, %v", ".func (.reg .v2 .b64 r) SELF_f(.reg .v2 .b64 x) { sub.u64 r.x, x.y, x.x; not.b64 r.y, x.x; ret; }"),
    ("vector-argument", "b32 b32", ".reg .v2 .b32 %v; mov.b64 %v, %a2; call (%v), SELF_f, (%v); mov.v2.b32 {%d0, %d1}, %v", ".func (.reg .v2 .b32 r) SELF_f(.reg .v2 .b32 x) { mov.b32 r.x, x.y; not.b32 r.y, x.x; ret; }"),
]  # fmt: skip


def from_two_branches(one: str, other: str) -> str:
    return f"@%a3 bra OTHER; {one}; bra.uni DONE; OTHER:; {other}; DONE:"


# Threads meet at any two instructions of one kind.
MEETINGS = [
    ("ballot", "b32", from_two_branches("vote.sync.ballot.b32 %d0, %a4, -1; not.b32 %d0, %d0", "vote.sync.ballot.b32 %d0, !%a4, -1")),
    ("uni", "pred", from_two_branches("vote.sync.uni.pred %d0, !%a3, -1; not.pred %d0, %d0", "vote.sync.uni.pred %d0, %a3, -1")),
    ("match.all", "b32 pred", from_two_branches("match.all.sync.b32 %d0|%d1, 7, -1; not.b32 %d0, %d0", "match.all.sync.b32 %d0|%d1, 7, -1")),
    ("match.any", "b32", from_two_branches("and.b32 %r0, %a0, 3; match.any.sync.b32 %d0, %r0, -1; not.b32 %d0, %d0", "and.b32 %r0, %a1, 1; match.any.sync.b32 %d0, %r0, -1")),
    ("elect", "b32 pred", from_two_branches("elect.sync %d0|%d1, -1; not.b32 %d0, %d0", "elect.sync %d0|%d1, -1")),
    ("barrier.red-after-exit", "pred b32", "@%a3 exit; barrier.red.and.pred %d0, 0, !%a3; barrier.red.popc.u32 %d1, 0, %a4"),
    ("counted-barrier-after-exit", "b32", "@%a3 exit; barrier.red.popc.u32 %d0, 1, 64, %a4"),
]  # fmt: skip

# The block's last warp has 12 threads.
RAGGED = [
    ("shfl.down", "b32 pred", "shfl.sync.down.b32 %d0|%d1, %a0, 8, 31, -1"),
    ("shfl.bfly-of-sum", "b32", "add.u32 %r0, %a0, 77; shfl.sync.bfly.b32 %d0, %r0, 16, 31, -1"),
    ("shfl.idx-of-constant", "b32", "shfl.sync.idx.b32 %d0, 5, 31, 31, -1"),
    ("shfl.idx-of-index", "b32", "shfl.sync.idx.b32 %d0, %t, 31, 31, -1"),
    ("shfl-after-exit", "b32", "add.u32 %r0, %a0, 77; @%a3 exit; shfl.sync.bfly.b32 %d0, %r0, 1, 31, -1"),
    ("shfl-outside-mask", "b32", "mov.u32 %d0, 1; add.u32 %r0, %a0, 77; vote.sync.ballot.b32 %r1, %a3, -1; @%a3 shfl.sync.bfly.b32 %d0, %r0, 1, 31, %r1"),
    ("vote", "b32 pred", "vote.sync.ballot.b32 %d0, !%a3, -1; setp.lt.u32 %p0, %t, 44; vote.sync.all.pred %d1, %p0, -1"),
    ("redux", "b32 b32", "redux.sync.min.u32 %d0, %a0, -1; redux.sync.add.u32 %d1, 3, -1"),
    ("match.all", "b32 pred", "match.all.sync.b32 %d0|%d1, 9, -1"),
    ("barrier", "b32 pred", "bar.red.popc.u32 %d0, 1, 64, !%a3; setp.lt.u32 %p0, %t, 44; bar.red.and.pred %d1, 0, %p0"),
]  # fmt: skip


@family
def operands_forms() -> Forms:
    for group, rows in {
        "constant": CONSTANTS,
        "sink": SINKS,
        "width": WIDTHS,
        "special": SPECIALS,
        "address": ADDRESSES,
        "overlap": OVERLAPS,
        "meeting": MEETINGS,
    }.items():
        for name, outputs, body, *prelude in rows:
            yield Form(
                f"{group}:{name}", outputs.split(), INPUTS, body.split("; "), EXACT, 64, 1, prelude
            )
    for name, outputs, body in RAGGED:
        yield Form(f"ragged:{name}", outputs.split(), INPUTS, body.split("; "), MACHINE, 44)
