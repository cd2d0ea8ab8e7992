// Launching, and the loads and the ending that all kernels share.
#pragma once
#include "kernels.h"
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

constexpr unsigned THREADS = 256; // of a simple kernel's block
constexpr unsigned VECTOR = 8;    // channels that a thread takes together

extern cudaStream_t stream;
// Whether a kernel may be set up while the one before it runs; see await_inputs.
extern bool launches_overlap;

inline const char *describe(cudaError_t status) {
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

__host__ DEVICE unsigned parts_of(unsigned count, unsigned size) {
    return (count + size - 1) / size;
}
__host__ DEVICE unsigned rows_of(const Layout &layout) { return layout.outer * layout.inner; }

template <class... Parameters, class... Arguments>
const char *launch(void (*kernel)(Parameters...), dim3 blocks, unsigned threads, size_t shared,
                   const Arguments &...arguments) {
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {blocks, dim3(threads), shared, stream, &overlap, launches_overlap};
    return describe(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// Every kernel calls this before it touches a tensor.
DEVICE void await_inputs() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Divides numbers below 2^31 with a multiplication.
struct Divisor {
    unsigned value, factor, shift;

    explicit Divisor(unsigned divisor) : value(divisor), shift(0) {
        while ((1ull << shift) < divisor) shift++;
        factor = unsigned((((1ull << shift) - divisor) << 32) / divisor + 1);
    }
    // Leaves the quotient in `n`, and returns the remainder.
    DEVICE unsigned take(unsigned &n) const {
        unsigned whole = n;
        n = (__umulhi(n, factor) + n) >> shift;
        return whole - n * value;
    }
};

// ---- Loads of N neighbours, where N is 1 or VECTOR.

DEVICE void unpack_halves(uint4 packed, float (&x)[VECTOR]) {
    unsigned words[] = {packed.x, packed.y, packed.z, packed.w};
    UNROLL for (int i = 0; i < 4; i++) {
        x[2 * i] = __half2float(__ushort_as_half((unsigned short)words[i]));
        x[2 * i + 1] = __half2float(__ushort_as_half((unsigned short)(words[i] >> 16)));
    }
}

DEVICE void load(const float *from, float (&x)[1]) { x[0] = *from; }
DEVICE void load(const __half *from, float (&x)[1]) { x[0] = __half2float(*from); }
DEVICE void load(const float *from, float (&x)[VECTOR]) {
    float4 a = ((const float4 *)from)[0], b = ((const float4 *)from)[1];
    x[0] = a.x, x[1] = a.y, x[2] = a.z, x[3] = a.w, x[4] = b.x, x[5] = b.y, x[6] = b.z, x[7] = b.w;
}
DEVICE void load(const __half *from, float (&x)[VECTOR]) { unpack_halves(*(const uint4 *)from, x); }
DEVICE void load(const int8_t *from, float (&x)[VECTOR]) {
    uint2 packed = *(const uint2 *)from;
    UNROLL for (int i = 0; i < 8; i++) x[i] = int8_t((i < 4 ? packed.x : packed.y) >> i % 4 * 8);
}
template <int N> DEVICE void load(const Source &source, unsigned at, float (&x)[N]) {
    if (source.is_half) load((const __half *)source.data + at, x);
    else load((const float *)source.data + at, x);
}

// The element at an index in ONNX's order.
DEVICE float element(const Source &source, unsigned index) {
    const Layout &layout = source.layout;
    if (layout.pitch > 1) {
        unsigned line = index / layout.inner, outer = line / layout.channels;
        unsigned row = outer * layout.inner + (index - line * layout.inner);
        index = row * layout.pitch + (line - outer * layout.channels);
    }
    float x[1];
    load(source, index, x);
    return x[0];
}

// ---- The ending.

// Unlike fminf and fmaxf, this lets a NaN through.
DEVICE float clip(float x, float low, float high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

template <int N> DEVICE void activate(const Activation &f, float (&x)[N]) {
    if (f.kind == ACTIVATION_NONE) return;
    if (f.kind == ACTIVATION_CLIP) {
        UNROLL for (int i = 0; i < N; i++) x[i] = clip(x[i], f.a, f.b);
    } else if (f.kind == ACTIVATION_LEAKY) {
        UNROLL for (int i = 0; i < N; i++) x[i] *= x[i] < 0 ? f.a : 1;
    } else if (f.kind == ACTIVATION_SIGMOID || f.kind == ACTIVATION_SILU) {
        UNROLL for (int i = 0; i < N; i++)
            x[i] = __fdividef(f.kind == ACTIVATION_SILU ? x[i] : 1, 1 + __expf(-x[i]));
    } else {
        UNROLL for (int i = 0; i < N; i++)
            x[i] = (f.kind == ACTIVATION_HARD_SWISH ? x[i] : 1) * clip(fmaf(f.a, x[i], f.b), 0, 1);
    }
}

// Adding 1.5 * 2^23 rounds to an integer, and leaves it in the low bits.
DEVICE unsigned quantize(float x, float inverse_step, float zero) {
    return __float_as_uint(fminf(fmaxf(fmaf(x, inverse_step, zero), -128), 127) + 12582912.0f);
}

DEVICE unsigned pack_halves(float low, float high) {
    __half2 pair = __floats2half2_rn(low, high);
    return *(unsigned *)&pair;
}

DEVICE unsigned pack_bytes(const unsigned *q) {
    return (q[0] & 255) | (q[1] & 255) << 8 | (q[2] & 255) << 16 | q[3] << 24;
}

// Loaded apart from `store`, so that the wait for them overlaps other work.
template <int N> struct InverseSteps {
    float at[N] = {};

    DEVICE InverseSteps(const Sink &sink, unsigned channel) {
        if (sink.bytes) load(sink.quantizer.inverse_steps + channel, at);
    }
};

DEVICE void store(const Sink &sink, unsigned at, const float (&x)[1],
                  const InverseSteps<1> &steps) {
    if (sink.floats) sink.floats[at] = x[0];
    if (sink.halves) sink.halves[at] = __half_as_ushort(__float2half_rn(x[0]));
    if (sink.bytes) sink.bytes[at] = (int8_t)quantize(x[0], steps.at[0], sink.quantizer.zero);
}

DEVICE void store(const Sink &sink, unsigned at, const float (&x)[VECTOR],
                  const InverseSteps<VECTOR> &steps) {
    if (sink.floats) {
        ((float4 *)(sink.floats + at))[0] = make_float4(x[0], x[1], x[2], x[3]);
        ((float4 *)(sink.floats + at))[1] = make_float4(x[4], x[5], x[6], x[7]);
    }
    if (sink.halves)
        *(uint4 *)(sink.halves + at) = make_uint4(pack_halves(x[0], x[1]), pack_halves(x[2], x[3]),
                                                  pack_halves(x[4], x[5]), pack_halves(x[6], x[7]));
    if (sink.bytes) {
        unsigned q[VECTOR];
        UNROLL for (int i = 0; i < 8; i++) q[i] = quantize(x[i], steps.at[i], sink.quantizer.zero);
        *(uint2 *)(sink.bytes + at) = make_uint2(pack_bytes(q), pack_bytes(q + 4));
    }
}

template <int N>
DEVICE void finish(const Sink &sink, unsigned row, unsigned channel, float (&x)[N]) {
    unsigned at = row * sink.layout.pitch + channel;
    InverseSteps<N> steps(sink, channel);
    float a[N], b[N];
    if (sink.scale) {
        load(sink.scale + channel, a);
        load(sink.shift + channel, b);
        UNROLL for (int i = 0; i < N; i++) x[i] = fmaf(x[i], a[i], b[i]);
    }
    if (sink.residual.data) {
        load(sink.residual, at, a);
        UNROLL for (int i = 0; i < N; i++) x[i] += a[i];
    }
    activate(sink.activation, x);
    // Padding may have met 0 / 0, and weights of zero do not stop a NaN.
    UNROLL for (int i = 0; i < N; i++) x[i] = channel + i < sink.layout.channels ? x[i] : 0;
    store(sink, at, x, steps);
}
